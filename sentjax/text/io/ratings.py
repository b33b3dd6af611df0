"""Parses numeric labels, and infers their rating scale."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

_NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[+-]?\d\d?)?"
RANGE_PATTERN = r"([+-]?\d{1,9}) ?(?:-|–|\.\.|to) ?([+-]?\d{1,9})"
# A number with an optional scale ("4", "4,0", "4分", "4 stars", "4/5", "3 (0-4)"), or symbols ("★★★★☆").
_RATING = re.compile(
    rf"(?P<number>{_NUMBER})[ -]?"
    rf"(?:分|(?P<stars>stars?|颗?星)|(?:/|out of|of) ?(?P<top>5|10|100)(?: stars)?|\({RANGE_PATTERN}\))?"
    r"|(?P<symbols>(?:[★⭐]\ufe0f?){1,5})☆{0,4}"
)

ScaleBounds = tuple[int, int]


def parse_rating(label: str) -> float | None:
    """Returns the numeric value of `label`, a result of `normalize_label`, or None if it is not a rating."""
    if not (match := _RATING.fullmatch(label)):
        return None
    star_symbols = match["symbols"]
    return float(
        len(star_symbols.replace("\ufe0f", "")) if star_symbols else match["number"].replace(",", ".")
    )


def parse_explicit_scale(label: str) -> ScaleBounds | None:
    """Returns the scale bounds that `label` states, such as (1, 5) for "4/5", or None."""
    if not (match := _RATING.fullmatch(label)):
        return None
    if maximum := 5 if match["stars"] or match["symbols"] else match["top"]:
        return 1, int(maximum)
    return (int(match[4]), int(match[5])) if match[4] else None


def infer_rating_scale(counts: Mapping[str, int]) -> tuple[ScaleBounds | None, str | None]:
    """Returns the scale bounds of most ratings, and a label inconsistent with them. Either may be None.

    Args:
      counts: the number of texts with each normalised numeric label.
    """
    scale_counts: Counter[ScaleBounds | None] = Counter()
    rating_counts: Counter[float] = Counter()
    for label, count in counts.items():
        scale_counts[parse_explicit_scale(label)] += count
        rating_counts[parse_rating(label) or 0] += count
    bounds: ScaleBounds | None
    if scale := scale_counts.most_common(1)[0][0]:
        bounds = (0, scale[1]) if scale[1] >= 10 and scale[0] == 1 and 0 in rating_counts else scale
    elif outliers := _find_outliers(rating_counts):
        return None, next(label for label in counts if parse_rating(label) in outliers)
    else:
        scale = bounds = _match_standard_scale(rating_counts)
    conflicting_labels = (
        label
        for label in counts
        if scale and (explicit_scale := parse_explicit_scale(label)) and explicit_scale[1] != scale[1]
    )
    return bounds, next(conflicting_labels, None)


def _match_standard_scale(numbers: Collection[float]) -> ScaleBounds | None:
    """Returns the only standard scale that fits `numbers`, or None. 1/2, 0/1/2 and 0 to 5 are ambiguous."""
    low, high = min(numbers), max(numbers)
    if 4 < high <= 5 and low >= 0.5:
        return 1, 5
    if 9 < high <= 10 and low >= 0:
        return int(low >= 0.5), 10
    is_standard = (low, high) in ((0, 1), (0, 4)) or 0 < -low == high <= 10
    return (int(low), int(high)) if is_standard and all(number % 1 == 0 for number in numbers) else None


def _find_outliers(counts: Counter[float]) -> list[float]:
    """Returns the rare highest or lowest ratings whose removal would change the inferred scale."""
    total, full_scale = counts.total(), _match_standard_scale(counts)
    for numbers in (sorted(counts, reverse=True), sorted(counts)):
        outlier_count = 0
        for split_index in range(1, min(len(numbers) - 1, 20)):
            outlier_count += counts[numbers[split_index - 1]]
            if outlier_count > max(total / 20, total >= 10):
                break
            trimmed_scale = _match_standard_scale(numbers[split_index:])
            if trimmed_scale == full_scale or (trimmed_scale, full_scale) == ((1, 10), (0, 10)):
                continue
            # An endpoint of a scale can legitimately be rare, so it gets a stricter threshold.
            if full_scale and abs(numbers[0] - numbers[split_index]) <= 1:
                are_outliers = bool(trimmed_scale) and outlier_count <= max(total / 500, total >= 30)
            else:
                are_outliers = bool(
                    trimmed_scale or (full_scale and abs(numbers[split_index - 1] - numbers[split_index]) > 1)
                )
            if are_outliers:
                return numbers[:split_index]
    return []
