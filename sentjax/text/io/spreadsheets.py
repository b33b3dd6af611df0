"""Output table formats, and the patterns for escaping spreadsheet formulas."""

import re
from pathlib import Path

from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike

# Also matches after leading apostrophes, so that removing one apostrophe always reverses the escaping.
FORMULA_PATTERN = r"^'*[\s\x1c-\x1f]*[=+\-@]"
NUMBER_PATTERN = r"^[+-]([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def unescape_formula(cell: str) -> str:
    """Removes the leading apostrophe that prevents a spreadsheet from evaluating `cell` as a formula."""
    return cell[1:] if cell.startswith("'") and re.match(FORMULA_PATTERN, cell) else cell


def get_table_format(path: PathLike) -> str:
    """Returns "csv", "xlsx" or "parquet" by the extension of `path`, and "tsv" by default.

    Raises `InputError` for an extension of a format that is not written, such as .xls or .json.
    """
    extension = Path(path).suffix.lower()[1:]
    if extension == "xls":
        raise InputError(f"{path} has an unsupported extension: use .xlsx or .csv, which Excel opens")
    if extension in ("json", "jsonl", "gz", "zip"):
        raise InputError(f"{path} has an unsupported extension: use .csv, .tsv, .xlsx or .parquet")
    return extension if extension in ("csv", "xlsx", "parquet") else "tsv"
