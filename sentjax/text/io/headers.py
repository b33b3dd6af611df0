"""Heuristics that detect a header row whose cells are not common column names."""

import re

from sentjax.text.io import column_names as names
from sentjax.text.io.column_names import matches_name, normalize_column_name
from sentjax.text.io.columns import is_identifier, is_label_value
from sentjax.text.io.label_words import BOOLEAN_WORDS, GRADES
from sentjax.text.io.labels import normalize_label
from sentjax.text.normalization import HAN, HAN_RANGES

# Text that is too long for a column name and is not a survey question.
_SENTENCE = re.compile(rf"(?!.*[?:？：])(?:(?:\S+ +){{4}}|.*{HAN}(?:[，。！]|{HAN}{{8}}))")
# A name without digits or a leading space. Title rows often have a date, or a space after a comma.
_BARE_NAME = re.compile(r"[^\W\d]\D*")
# A survey prompt: a question number such as "Q3", or a question addressed to the respondent.
_SURVEY_PROMPT = re.compile(
    r"(?i)q\d+([._-]\w+|[.:)] .*)?|(请问|请|您)[^，。！]{0,60}([?？:：]|建议|意见|评价|看法)"
    r"|(\d+[.)] )?(what|how(?! (can|could|dare) you)|why(?! (do|would) you)|which|is there|do you|any)\b"
    r"[^.!]*\b(you|your|we|our|us)\b[^.!]*[?:](\s*\(.*\))?"
    r"|(please )?(tell us (about|how|what|why)|describe (your|the|how|what)"
    r"|(share|leave|enter|write|add) (your|any) (\w+ )?(thought|comment|feedback|review|experience)s?)\b.*"
)
_QUESTION = re.compile(r"[?:？：]\W*$")
_WORD = re.compile(rf"{HAN}{{1,2}}|[^\W{HAN_RANGES}]+")


def may_be_header(cells: list[str]) -> bool:
    """Whether `cells[0]` could be a column name: a question or a short phrase, unlike most other cells."""
    first_cell, *remaining_cells = cells
    if _QUESTION.search(first_cell):
        return sum(bool(_QUESTION.search(cell)) for cell in remaining_cells) < len(remaining_cells) / 2
    word_count = len(_WORD.findall(first_cell[:200]))
    longer_count = sum(len(_WORD.findall(cell[:200])) > word_count for cell in remaining_cells)
    is_bare_name = (
        word_count <= 3 and not re.search(r"[,.!，。！]", first_cell) and not is_label_value(first_cell)
    )
    return is_bare_name and longer_count > len(remaining_cells) * 2 / 3


def is_survey_prompt(cell: str) -> bool:
    return bool(_SURVEY_PROMPT.fullmatch(cell.strip()[:300]))


def _is_column_name(cell: str) -> bool:
    patterns = names.SECONDARY_TEXT, names.TITLE, names.INDEX, names.METADATA
    return is_survey_prompt(cell) or (
        matches_name(cell, *patterns) and bool(normalize_column_name(cell)) and not is_label_value(cell)
    )


def differs_from_data(row: list[str], rows_below: list[list[str]]) -> bool:
    """Whether `row` has a column name above non-names, or a word above only ids, dates or addresses."""
    rows_below = [other_row for other_row in rows_below if len(other_row) >= len(row)]
    if any(all(map(is_identifier, column)) for column in zip(row, *rows_below, strict=False)):
        return False
    if (
        not rows_below
        or not _has_short_cells(row)
        or (len(row) > 1 and row[1].startswith(" ") and not _is_column_name(row[1]))
    ):
        return False
    return any(
        (_is_column_name(cell) and not any(map(_is_column_name, column)))
        or (_BARE_NAME.fullmatch(cell) and "@" not in cell and all(map(is_identifier, column)))
        for cell, *column in zip(row, *rows_below, strict=False)
    )


def _has_short_cells(row: list[str]) -> bool:
    return all(is_survey_prompt(cell) or (len(cell) <= 60 and not _SENTENCE.match(cell)) for cell in row)


def is_default_pandas_header(row: list[str]) -> bool:
    """Whether `row` is 0, 1, 2, ..., the header that pandas writes for unnamed columns."""
    cells = row if row[0] else row[1:]
    return cells == list(map(str, range(len(cells))))


def is_header_above_values(previous_row: list[str], row: list[str]) -> bool:
    """Whether `previous_row` is a header: short cells, with a word above each label value of `row`."""
    pairs = list(zip(previous_row, row, strict=False))[not previous_row[0] :]  # An index may be unnamed.
    value_headers = [normalize_label(name) for name, cell in pairs if is_label_value(cell)]
    are_names_or_questions = all(_has_short_cells([cell]) or _QUESTION.search(cell) for cell in previous_row)
    return (
        bool(value_headers)
        and all(value_headers)
        and (are_names_or_questions or any(map(_is_column_name, value_headers)))
    )


def are_bare_names(row: list[str]) -> bool:
    return len(row) > 1 and all(_BARE_NAME.fullmatch(cell) and not _SENTENCE.match(cell) for cell in row)


def is_header_with_label_value(row: list[str], rows_below: list[list[str]]) -> bool:
    """Whether `row` is a header despite containing a label value, like `text,negative` above 0s and 1s."""
    rows_below = [other_row for other_row in rows_below if len(other_row) == len(row)]
    if not rows_below or not _has_short_cells(row):
        return False
    for cell, *column in zip(row, *rows_below, strict=True):
        labels = set(map(normalize_label, column))
        are_boolean_or_integer = len(labels) > 1 and all(
            label in BOOLEAN_WORDS or label.isdecimal() for label in labels
        )
        if normalize_label(cell) in GRADES.keys() - BOOLEAN_WORDS and are_boolean_or_integer:
            return True
        if matches_name(cell, names.TEXT) and all(len(_WORD.findall(text[:200])) > 1 for text in column):
            return True
    return False
