"""Selects the text and label columns of a table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sentjax.text.io import column_names as names
from sentjax.text.io.column_names import matches_name, normalize_column_name
from sentjax.text.io.label_words import EMOTIONS, GRADES
from sentjax.text.io.labels import LabelColumnSource, normalize_label
from sentjax.text.io.ratings import parse_rating
from sentjax.text.io.read_options import ReadRequest
from sentjax.text.normalization import HAN_RANGES
from sentjax.utils.errors import InputError

_LETTER = re.compile(r"[^\W\d]")
_PROSE = re.compile(rf"[^\W\d][.,!?]* [^\W\d]|[\u3040-\u30ff{HAN_RANGES}]{{4}}")


def is_label_value(cell: str) -> bool:
    """Whether `cell` is a number or a label word, and therefore neither a text nor a column name."""
    return _is_label_word(cell) or parse_rating(normalize_label(cell[:40])) is not None


def is_identifier(cell: str) -> bool:
    """Whether `cell` resembles an id, a date or an e-mail address."""
    return bool(re.search(r"[\d@]", cell)) and cell.count(" ") < 3 and cell.isascii()


def _is_label_word(cell: str) -> bool:
    label = normalize_label(cell[:40])
    return label in GRADES or label in EMOTIONS


def _is_prose(cell: str) -> bool:
    """Whether `cell` has several words and is not a personal name such as "Ann Lee"."""
    return bool(_PROSE.search(cell)) and not (cell.istitle() and cell.count(" ") < 3 and cell.isascii())


@dataclass(frozen=True)
class Column:
    """A sample of one table column.

    Attributes:
      index: the 0-based column index.
      name: the header cell, or None if the table has no header.
      cells: the non-empty cells of the sampled rows.
    """

    index: int
    name: str | None
    cells: list[str]

    def __str__(self) -> str:
        if self.name:
            return repr(self.name[:40])
        return f"{self.index + 1} ({self.cells[0][:20]!r})" if self.cells else str(self.index + 1)

    def compute_match_fraction(self, predicate: Callable[[str], object]) -> float:
        return sum(map(bool, map(predicate, self.cells))) / max(len(self.cells), 1)

    def has_label_values(self) -> bool:
        return self.compute_match_fraction(is_label_value) > 2 / 3

    def has_prose(self) -> bool:
        return self.compute_match_fraction(_is_prose) >= 0.3 and not matches_name(self.name, names.METADATA)

    def has_label_words(self) -> bool:
        """Whether at least 1/3 of the cells are label words. `parse_labels` reports the invalid ones."""
        return self.compute_match_fraction(_is_label_word) >= 1 / 3

    def has_ratings(self) -> bool:
        numbers = [parse_rating(normalize_label(cell)) for cell in self.cells]
        is_row_index = len(numbers) > 2 and any(numbers == list(range(n, n + len(numbers))) for n in (0, 1))
        return (
            self.has_label_values() and all(abs(number or 0) <= 10 for number in numbers) and not is_row_index
        )

    def is_categorical(self) -> bool:
        return (
            1 < len(set(self.cells)) <= len(self.cells) / 2
            or 0 < self.compute_match_fraction(is_label_value) <= 2 / 3
        )


def sample_columns(header: Sequence[str] | None, rows: Sequence[Sequence[str]]) -> list[Column]:
    """Builds a `Column` for each column of a table sample.

    Args:
      header: the column names, or None if the table has no header.
      rows: the first data rows, all of the same length.
    """
    column_names = [None] * len(rows[0]) if header is None else [name.strip() for name in header]
    return [
        Column(index, name, [row[index].strip() for row in rows if normalize_label(row[index][:40])])
        for index, name in enumerate(column_names)
    ]


class ColumnSelection(NamedTuple):
    """The columns selected for reading. `str` formats them for the log.

    Attributes:
      texts: the text columns, which are concatenated. The last is the main one.
      label: the label column, or None.
      label_source: how `label` was selected, as in `Labels.column`.
      unused_prose: other columns that contain prose.
      label_candidates: categorical columns, which are reported if `label` is None.
      role: as in `ReadRequest`.
    """

    texts: list[Column]
    label: Column | None
    label_source: LabelColumnSource
    unused_prose: list[Column]
    label_candidates: list[Column]
    role: str

    def __str__(self) -> str:
        texts = " + ".join(map(str, self.texts))
        parts = [f"texts in column{'s' * (len(self.texts) > 1)} {texts}"]
        if self.unused_prose:
            parts[0] += f", not in {_format_columns(self.unused_prose, 5)} (`text_column`)"
        if self.label:
            parts.append(
                f"{self.role} {'guessed to be ' * (self.label_source == 'guessed')}in column {self.label}"
            )
        elif self.label_candidates:
            parts.append(f"{_format_columns(self.label_candidates, 5)} not used as labels (`label_column`)")
        return "; ".join(parts)


def choose_columns(request: ReadRequest, columns: list[Column]) -> ColumnSelection:
    """Selects the text and label columns, and raises `InputError` if the selection is ambiguous.

    Args:
      request: its `text_column` and `label_column` take precedence over detection.
      columns: the result of `sample_columns`.
    """
    path, label = request.path, None
    if request.label_column is not None and request.reads_labels:
        label = find_column(path, columns, request.label_column, "`label_column`")
    texts = [find_column(path, columns, key, "`text_column`") for key in request.text_columns]
    if label in texts:
        raise InputError(f"{path}: `text_column` and `label_column` both name column {label}; change one.")
    remaining = [column for column in columns if column is not label]
    texts = texts or _prepend_title_column(_choose_text_column(path, remaining), remaining)
    remaining = [
        column for column in remaining if column not in texts and not matches_name(column.name, names.INDEX)
    ]
    label_source: LabelColumnSource = "named"
    label_candidates = []
    if request.label_column is None:
        label = _choose_label_column(request, remaining)
        label_source = "usual" if label and matches_name(label.name, names.LABEL) else "guessed"
        label_candidates = (
            [] if request.preserve_rows else [column for column in remaining if column.is_categorical()]
        )
    reported = [label] if label else [label, *label_candidates]
    unused_prose = [column for column in remaining if column not in reported and column.has_prose()]
    return ColumnSelection(
        texts,
        label,
        label_source,
        [] if request.text_columns else unused_prose,
        label_candidates,
        request.role,
    )


def find_column(path: Path, columns: list[Column], key: str | int, parameter_name: str) -> Column:
    """Returns the only column that matches `key`, or raises `InputError`.

    Args:
      path: the table's file, for the error message.
      columns: the result of `sample_columns`.
      key: an exact name, a 1-based column number or a normalised name, tried in that order.
      parameter_name: the parameter that supplied `key`, in backticks, for the error message.
    """
    matches = (
        [column for column in columns if column.name == key]
        or [column for column in columns if str(column.index + 1) == str(key)]
        or [
            column
            for column in columns
            if column.name and normalize_column_name(column.name) == normalize_column_name(str(key))
        ]
    )
    if len(matches) != 1:
        problem = "several columns" if matches else "no column"
        raise InputError(
            f"{path} has {problem} {key!r}; set {parameter_name} to a name or a 1-based number "
            f"of one of {_format_columns(columns)}."
        )
    return matches[0]


def _choose_text_column(path: Path, columns: list[Column]) -> Column:
    non_label_columns = [column for column in columns if not column.has_label_values()]
    name_matches = [column for column in non_label_columns if matches_name(column.name, names.TEXT)]
    prose = [column for column in non_label_columns if column.has_prose()]
    non_title_prose = [column for column in prose if not matches_name(column.name, names.TITLE)]
    if non_title_prose and all(
        column.is_categorical() and not column.compute_match_fraction(_is_prose) for column in name_matches
    ):
        # A column named `content` may be categorical, with values such as "photo" and "video".
        name_matches = name_matches and name_matches + non_title_prose
    alphabetic_columns = [
        column for column in non_label_columns if column.compute_match_fraction(_LETTER.search) >= 0.5
    ]
    candidates = (
        name_matches
        or non_title_prose
        or [column for column in alphabetic_columns if matches_name(column.name, names.SECONDARY_TEXT)]
        or prose
        or [column for column in columns if matches_name(column.name, names.TEXT)]
        or [
            column
            for column in alphabetic_columns
            if not matches_name(column.name, names.INDEX, names.METADATA)
        ]
    )
    if len(candidates) != 1:
        problem = "several columns could contain the texts" if candidates else "no text column was detected"
        raise InputError(
            f"{path}: {problem}; pass `text_column` with one or more of "
            f"{_format_columns(candidates or columns)}."
        )
    return candidates[0]


def _prepend_title_column(text_column: Column, columns: list[Column]) -> list[Column]:
    """Returns `text_column`, preceded by the title column if there is one.

    A title shared by many texts names a film or a product, so it is not treated as part of the text.
    """
    for column in columns:
        if (
            column is not text_column
            and matches_name(column.name, names.TITLE)
            and not column.has_label_values()
        ):
            is_mostly_unique = (
                len(set(column.cells)) > min(len(set(text_column.cells)), len(column.cells)) / 2
            )
            if is_mostly_unique and column.compute_match_fraction(_LETTER.search) >= 0.5:
                return [column, text_column]
    return [text_column]


def _choose_label_column(request: ReadRequest, columns: list[Column]) -> Column | None:
    name_matches = [column for column in columns if matches_name(column.name, names.LABEL)]
    label_word_columns = [column for column in columns if column.has_label_words()]
    rating_columns = [
        column for column in columns if column.has_ratings() and column not in label_word_columns
    ]
    if columns and columns[0].name is None:
        candidates = label_word_columns + rating_columns or [
            column for column in columns if column.is_categorical()
        ]
        is_unambiguous = True
    else:
        # With several unrecognised column names, yes/no or small numbers could be votes instead of labels.
        candidates = name_matches or label_word_columns + rating_columns
        is_unambiguous = bool(name_matches) or len(columns) == 1
    if len(candidates) == 1 and is_unambiguous:
        return candidates[0]
    if candidates and not request.preserve_rows:
        raise InputError(
            f"{request.path}: the labels could be in column {_format_columns(candidates)}; "
            "pass `label_column` with a name, a number or 'none'."
        )
    return None


def _format_columns(columns: list[Column], limit: int = 30) -> str:
    return ", ".join(map(str, columns[:limit])) + (", ..." if len(columns) > limit else "")
