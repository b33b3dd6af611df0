"""Parses generic tables of words with scores, categories or both."""

import logging
import math
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from sentjax.lexicon.entry import Entry
from sentjax.text.io.label_words import GRADES
from sentjax.text.io.labels import normalize_label
from sentjax.text.io.spreadsheets import unescape_formula
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

# Each tuple is in descending order of priority.
WORD_HEADERS = ("word", "words", "term", "token", "phrase", "词语", "词", "词汇")
_SCORE_HEADERS = ("score", "polarity", "sentiment", "valence", "value", "label", "分数", "得分", "极性")
_EMOTION_HEADERS = ("emotion", "emotions", "情绪", "categories")
_CATEGORY_HEADERS = (*_EMOTION_HEADERS, "category", "类别")  # for a table without scores
# Column name to `Entry` field.
_STATISTIC_FIELDS = {"weight": "weight", "count": "text_count", "uncertainty": "uncertainty"}
_TOTAL_LABELS = ("total", "totals", "grand total", "sum", "合计", "总计", "总和")
_HEADER_SEARCH_LINES = 20

_TO_ASCII_NUMBER = str.maketrans(",．−－＋", "..--+")
_ACCOUNTING_MINUS = re.compile(r"^\(([\d.,]+)\)$|^([\d.,]+)-$")
_THOUSANDS_SEPARATOR = re.compile(r"[,.\s'](?=\d{3}(?!\d))")


class Line(NamedTuple):
    number: int
    cells: list[str]  # the last is not empty

    def get_cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


class _ColumnLayout(NamedTuple):
    word: int
    score: int | None
    categories: int | None = None
    header: Sequence[str] = ()  # in lower case


def parse_number(cell: str) -> float | None:
    try:
        number = float(cell.translate(_TO_ASCII_NUMBER))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def parse_score(cell: str) -> float | None:
    number = parse_number(_ACCOUNTING_MINUS.sub(r"-\1\2", cell))
    return GRADES.get(normalize_label(cell)) if number is None else number


def read_table(path: Path, lines: list[Line]) -> list[Entry]:
    columns, lines = _find_named_columns(lines) or _infer_two_columns(path, lines)
    if _ends_in_total(columns, lines):
        log.info("%s: skipped line %d as a total row", path, lines.pop().number)
    if columns.categories is None and "category" in columns.header:
        log.info("%s: ignored the column category; rename it to categories to read it", path)
    # A saved table reaches this parser only if it was edited.
    was_saved = list(columns.header[:2]) == ["word", "score"]
    entries = []
    for line in lines:
        word, cell = line.get_cell(columns.word), line.get_cell(columns.score)
        categories = _parse_categories(columns, line)
        score = _infer_sign(categories) if columns.score is None else parse_score(cell)
        if not word or score is None:
            raise InputError(
                f"{path}, line {line.number}: expected a word and a number or positive, negative or neutral, "
                f"not {word[:40]!r} and {cell[:40]!r}: correct or delete the line"
            )
        entries.append(Entry(unescape_formula(word) if was_saved else word, score, categories))
    for name in sorted(_STATISTIC_FIELDS.keys() & columns.header):
        entries = _add_statistic(path, name, columns.header.index(name), lines, entries)
    # A saved table filtered to its positive words has no negative score, but 0 is still neutral.
    keeps_scale = "uncertainty" in columns.header or all(
        line.get_cell(columns.score)[:1] == "+" for line in lines
    )
    if was_saved and keeps_scale and all(abs(entry.score) <= 1 for entry in entries):
        return entries
    is_numeric = sum(bool(re.search(r"\d", line.get_cell(columns.score))) for line in lines) > len(lines) / 2
    if (outlier_index := _find_outlier([entry.score for entry in entries])) is not None:
        raise InputError(
            f"{path}, line {lines[outlier_index].number}: the score {entries[outlier_index].score:g} "
            "is far from the others and would set the scale for all: "
            "correct it, or write every score between -1 and 1"
        )
    return _rescale_scores(path, entries, is_numeric)


def _parse_categories(columns: _ColumnLayout, line: Line) -> tuple[str, ...]:
    if columns.categories is None:
        return ()
    cell = line.get_cell(columns.categories)
    if columns.header[columns.categories] in ("emotion", "emotions", "情绪"):
        return tuple(re.findall(r"[^\s,;|，、]+", cell.lower()))
    return tuple(filter(None, map(str.strip, re.split(r"[,;|，、]", unescape_formula(cell)))))


def _infer_sign(categories: tuple[str, ...]) -> int:
    """Infers the score in a table without scores from categories such as "positive" or "negative"."""
    grades = [GRADES.get(normalize_label(name), 0) for name in categories]
    return any(grade > 0 for grade in grades) - any(grade < 0 for grade in grades)


def _ends_in_total(columns: _ColumnLayout, lines: list[Line]) -> bool:
    """Since "total" is also a word, its row must have the sum, no score, or the only capitalized word."""
    word = lines[-1].get_cell(columns.word).rstrip(":：") if len(lines) > 1 else ""
    if word.lower() not in _TOTAL_LABELS:
        return False
    *scores, total = (parse_score(line.get_cell(columns.score)) for line in lines)
    if columns.score is not None and (
        total is None or math.isclose(total, sum(filter(None, scores)), abs_tol=1e-6)
    ):
        return True
    return word[0].isupper() and not any(line.get_cell(columns.word)[:1].isupper() for line in lines[:-1])


def _add_statistic(
    path: Path, name: str, column: int, lines: list[Line], entries: list[Entry]
) -> list[Entry]:
    """Adds the weight, count or uncertainty column to `entries`, unless a cell is invalid for `name`."""
    values: list[Any] = []
    for line in lines:
        cell = _ACCOUNTING_MINUS.sub(r"-\1\2", line.get_cell(column))
        value = parse_number(_THOUSANDS_SEPARATOR.sub("", cell) if name == "count" else cell)
        is_valid = value is not None and (name == "weight" or value >= 0)
        if normalize_label(cell) and not (is_valid and (name != "count" or (value or 0) % 1 == 0)):
            log.info("%s: ignored the column %s, as line %d has %r in it", path, name, line.number, cell)
            return entries
        values.append(value)
    field = _STATISTIC_FIELDS[name]
    return [entry._replace(**{field: value}) for entry, value in zip(entries, values, strict=True)]


def _find_named_columns(lines: list[Line]) -> tuple[_ColumnLayout, list[Line]] | None:
    for header_index, header in enumerate(lines[:_HEADER_SEARCH_LINES]):
        names = [cell.lower() for cell in header.cells]
        word_column, score_column = _find_column(WORD_HEADERS, names), _find_column(_SCORE_HEADERS, names)
        category_column = _find_column(_CATEGORY_HEADERS if score_column is None else _EMOTION_HEADERS, names)
        if word_column is None or (score_column is None and category_column is None):
            continue
        body = [line for line in lines[header_index:] if line.cells != header.cells]
        # Scores under an unrecognized header, such as "category", are left to `_infer_two_columns`.
        if score_column is not None or not any(
            _is_score_column(body, column) for column in range(len(names)) if column != word_column
        ):
            return _ColumnLayout(word_column, score_column, category_column, names), body
    return None


def _is_score_column(lines: list[Line], column: int) -> bool:
    return all(parse_score(line.get_cell(column)) is not None for line in lines)


def _find_column(names: Sequence[str], cells: list[str]) -> int | None:
    return next((cells.index(name) for name in names if name in cells), None)


def _infer_two_columns(path: Path, lines: list[Line]) -> tuple[_ColumnLayout, list[Line]]:
    """Without a known header there must be exactly two columns; the one that parses holds the scores."""
    lines = lines[next((index for index, line in enumerate(lines) if sum(map(bool, line.cells)) > 1), 0) :]
    used_columns = sorted({column for line in lines for column, cell in enumerate(line.cells) if cell})
    if len(used_columns) != 2:
        raise InputError(
            f"{path} has {len(used_columns)} columns and is in no published format: "
            "add a header row that names one column 'word' and one 'score'"
        )

    def has_score(line: Line, column: int) -> bool:
        return parse_score(line.get_cell(column)) is not None

    def rank_score_column(column: int) -> tuple[bool, int, int]:  # numbers first: "good" is a label too
        number_count = sum(parse_number(line.get_cell(column)) is not None for line in lines)
        return number_count >= len(lines) / 2, sum(has_score(line, column) for line in lines), column

    word_column, score_column = sorted(used_columns, key=rank_score_column)
    # A header has a name in the score column; "n/a" or "about 3" there is an invalid score to report.
    name = normalize_label(lines[0].get_cell(score_column))
    if not has_score(lines[0], score_column) and name != "inf" and re.fullmatch(r"[^\d#]+", name):
        lines = lines[1:]
    if lines and lines[0].number > 1:
        log.info("%s: read from line %d; skipped the preceding lines as a header", path, lines[0].number)
    return _ColumnLayout(word_column, score_column), lines


def _find_outlier(scores: list[float]) -> int | None:
    """Returns the index of an outlier in magnitude, or of the only negative score in a long table."""
    order = sorted(range(len(scores)), key=lambda index: -abs(scores[index]))
    magnitudes = [abs(scores[index]) for index in order if scores[index]]
    if len(magnitudes) < 3 or magnitudes[0] <= 1:
        return None
    max_ratio, max_outliers = (
        (5, 1 + len(magnitudes) // 10) if len(magnitudes) < 20 else (3, 2 + len(magnitudes) // 50)
    )
    if any(
        larger > max(1, max_ratio * smaller) for larger, smaller in pairwise(magnitudes[: max_outliers + 1])
    ):
        return order[0]
    negative_indices = [index for index, score in enumerate(scores) if score < 0]
    return negative_indices[0] if len(negative_indices) == 1 and len(scores) >= 50 else None


def _rescale_scores(path: Path, entries: list[Entry], is_numeric: bool) -> list[Entry]:
    scores = {entry.score for entry in entries}
    if is_numeric and scores == {0, 1}:
        log.info("%s: 0 -> negative, 1 -> positive", path)
        return [entry._replace(score=2 * entry.score - 1) for entry in entries]
    if is_numeric and scores - {1} and min(scores) >= 0:
        raise InputError(
            f"{path}: the scores run from {min(scores):g} to {max(scores):g}, so neutral is unclear: "
            "subtract the neutral score from each, or write positive, negative or neutral"
        )
    max_magnitude = max(map(abs, scores | {1}))
    if max_magnitude > 1:
        log.info("%s: scores divided by %g", path, max_magnitude)
    return [
        entry._replace(
            score=entry.score / max_magnitude,
            uncertainty=entry.uncertainty and entry.uncertainty / max_magnitude,
        )
        for entry in entries
    ]
