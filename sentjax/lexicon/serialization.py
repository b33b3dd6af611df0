"""The formats that `Lexicon.save` writes: sentjax's table, and vaderSentiment's lexicon file."""

import csv
import io
import logging
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

lazy from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE

from sentjax.lexicon.entry import Entry
from sentjax.lexicon.table_writing import write_table
from sentjax.text.io.files import open_bytes
from sentjax.text.io.spreadsheets import get_table_format, unescape_formula
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import open_atomic_file

log = logging.getLogger(__name__)

_HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?word([\t,])score(\1weight)?(\1count)?(\1uncertainty)?(\1categories)?\r?\n"
)


def save_table(entries: Sequence[Entry], path: PathLike, overwrite: bool) -> None:
    for entry in entries:
        if any(not name or "|" in name for name in entry.categories):
            raise InputError(
                f"a category of {entry.word!r} is empty or contains the separator '|': rename it"
            )
    optional_columns: dict[str, list[object]] = {
        "weight": [entry.weight for entry in entries],
        "count": [entry.text_count for entry in entries],
        "uncertainty": [entry.uncertainty for entry in entries],
        "categories": ["|".join(entry.categories) or None for entry in entries],
    }
    columns = {name: column for name, column in optional_columns.items() if column.count(None) < len(column)}
    # An explicit sign marks 0 as neutral even if no score is negative. Numeric cells cannot store it.
    has_numeric_cells = get_table_format(path) in ("xlsx", "parquet") and any(
        entry.score < 0 for entry in entries
    )
    rows = (
        [entry.word, float(entry.score) if has_numeric_cells else f"{float(entry.score):+}", *cells]
        for entry, *cells in zip(entries, *columns.values(), strict=True)
    )
    write_table(path, ["word", "score", *columns], rows, overwrite)


def read_saved(path: Path) -> list[Entry] | None:
    """Returns the exact entries of an unedited table from `save_table`, or None for any other file."""
    with open_bytes(path) as file:
        header = _HEADER.fullmatch(file.readline(100))
        if not header:
            return None
        content = header[0] + file.read()
    try:
        text = io.StringIO(content.decode("utf-8-sig"), newline="")
        return list(map(_parse_saved_entry, csv.DictReader(text, delimiter=header[1].decode(), strict=True)))
    except ValueError, csv.Error:
        return None


def _parse_saved_entry(row: dict) -> Entry:
    """Raises ValueError on an edited row, so that the caller falls back to the lenient `read_table`."""
    if None in row or None in row.values() or not row["score"].startswith(("+", "-")):
        raise ValueError
    word, score = unescape_formula(row["word"]).strip(" "), float(row["score"])
    weight, uncertainty = (float(row[name]) if row.get(name) else None for name in ("weight", "uncertainty"))
    count = int(row["count"]) if row.get("count") else None
    is_in_range = math.isfinite(weight or 0) and (count or 0) >= 0 and 0 <= (uncertainty or 0) < math.inf
    if not (word and is_in_range and -1 <= score <= 1):
        raise ValueError
    categories = tuple(filter(None, unescape_formula(row.get("categories", "")).split("|")))
    return Entry(word, score, categories, weight, count, uncertainty)


def save_vader(lexicon: Mapping[str, float], path: PathLike, overwrite: bool) -> None:
    # vaderSentiment stops applying "not" or "very" as modifiers if they are in its lexicon.
    scores = {
        word: score
        for word, score in lexicon.items()
        if score and word not in BOOSTER_DICT and word not in NEGATE and not word.endswith("n't")
    }
    if len(scores) < len(lexicon):
        log.info(
            "%s: omitted %d neutral words, negations and intensifiers",
            path,
            len(lexicon) - len(scores),
        )
    with open_atomic_file(path, overwrite) as file:
        # The last two columns are the standard deviation and the individual ratings.
        file.writelines(f"{word}\t{4 * score}\t0\t[]\n".encode() for word, score in scores.items())
