"""Detects missing values in lists and data frames."""


def is_missing(value: object) -> bool:
    """Whether `value` is None, NaN, NA or NaT. A string such as "nan" is not missing."""
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
