"""Parses dates in common formats, and bins them into the periods of a trend."""

import logging
import re
from datetime import UTC, date, datetime

import polars as pl
from dateutil import parser

from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

MAX_PERIODS = 40
MAX_TREND_LINES = 6  # groups drawn in a trend chart
MIN_TEXTS_PER_PERIOD = 30  # on average; relaxed for small data, which may always have 6 periods
MAX_THREE_DAY_PERIODS = 7  # longer ranges are easier to read as weeks
_PERIOD_INTERVALS = {
    "day": "1d",
    "3-day period": "3d",
    "week": "1w",
    "month": "1mo",
    "quarter": "1q",
    "year": "1y",
}

_ZONE_PATTERN = r" ?(?:Z|UTC|GMT|[CEMP][SD]T|[+-]\d\d:?\d\d)"
_TIME_PATTERN = rf"(?i)[T ]*(?:at )?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?:{_ZONE_PATTERN})*"
_match_day_and_month = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2,4}").fullmatch
_match_timestamp = re.compile(r"\d{9,10}(\d{3})?(\.0+)?").fullmatch


def parse_dates(cells: pl.Series) -> pl.Series:
    """Parses strings into a `pl.Date` series, with null for an unparsable cell. Times are ignored."""
    cells = cells.str.replace(_TIME_PATTERN, "").str.replace_all("[年月]", "-").str.strip_chars(" -日号,")
    unique_cells = [cell for cell in cells.drop_nulls().unique(maintain_order=True) if cell]
    is_day_first = _is_day_first(unique_cells)
    cell_to_date = {cell: _parse_date(cell, is_day_first) for cell in unique_cells}
    dates = (
        cells.replace_strict(cell_to_date, default=None, return_dtype=pl.Date)
        if cell_to_date
        else cells.clear()
    )
    if 2 * dates.count() <= (cells != "").sum():
        example = next((f" (found {cell!r:.40})" for cell, day in cell_to_date.items() if day is None), "")
        raise InputError(f"`date_column` has too few dates such as 2024-03-31{example}: pass another column")
    if dates.has_nulls():
        log.warning("%d texts have no parsable date and are excluded from the trend", dates.null_count())
    return dates


def assign_periods(dates: pl.Series, text_count: int) -> tuple[str, pl.Series, pl.Series]:
    """Bins `dates` by the shortest period that does not give too many bins.

    Args:
      text_count: the number of texts behind one trend line, which limits the number of periods.

    Returns:
      The name of the period, the start of each date's period, and all period starts in order.
    """
    max_periods = min(MAX_PERIODS, max(6, text_count // MIN_TEXTS_PER_PERIOD))
    for name, interval in _PERIOD_INTERVALS.items():
        starts = dates.dt.truncate(interval)
        days = starts.drop_nulls().sort()
        all_starts = pl.date_range(days[0], days[-1], interval, eager=True)
        if (
            len(all_starts) <= (min(max_periods, MAX_THREE_DAY_PERIODS) if interval == "3d" else max_periods)
            or name == "year"
        ):
            break
    return name, starts, all_starts


def _is_day_first(cells: list[str]) -> bool:
    matches = [match for match in map(_match_day_and_month, cells) if match]
    max_first, max_second = (max((int(match[part]) for match in matches), default=0) for part in (1, 3))
    if max_first > 12 and max_second > 12:
        raise InputError("the dates mix day-first and month-first formats: write them all as YYYY-MM-DD")
    ambiguous = [match for match in matches if match[2] != "." and int(match[1]) != int(match[3])]
    if max(max_first, max_second) <= 12 and ambiguous:
        raise InputError(f"the order of day and month in {ambiguous[0][0]} is ambiguous: use YYYY-MM-DD")
    return max_second <= 12


def _parse_date(cell: str, is_day_first: bool) -> date | None:
    if timestamp := _match_timestamp(cell):
        return datetime.fromtimestamp(float(cell) / (1000 if timestamp[1] else 1), UTC).date()
    try:
        # Missing fields are taken from `default`, so year 1 marks a cell that has no year.
        parsed = parser.parse(
            cell,
            dayfirst=is_day_first and bool(_match_day_and_month(cell)),
            default=datetime(1, 1, 1),
            ignoretz=True,
        )
    except ValueError, OverflowError:
        return None
    return parsed.date() if 1900 <= parsed.year < 2200 else None
