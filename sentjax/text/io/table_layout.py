"""Detects the title rows, header, first data row and columns of a table."""

from collections import Counter
from dataclasses import dataclass

from sentjax.text.io import column_names as names
from sentjax.text.io.column_names import matches_name, normalize_column_name
from sentjax.text.io.columns import Column, is_identifier, is_label_value, sample_columns
from sentjax.text.io.headers import (
    are_bare_names,
    differs_from_data,
    is_default_pandas_header,
    is_header_above_values,
    is_header_with_label_value,
    is_survey_prompt,
)

_MAX_TITLE_ROWS = 20


@dataclass(frozen=True)
class TableLayout:
    """The structure of a table, as detected from its first rows."""

    data_start: int  # The index of the first data row.
    title_row_count: int  # The non-empty rows above the data, excluding the header.
    header: list[str] | None
    columns: list[Column]
    coverage: float  # The fraction of rows that have a cell in every column.
    is_ragged: bool

    def is_table(self, separator: str, has_table_extension: bool) -> bool:
        """Whether the file is a table and not prose with commas. `has_table_extension` relaxes the test."""
        nonempty_columns = [column for column in self.columns if column.cells]
        is_rectangular = not self.is_ragged and self.coverage >= 0.9
        if has_table_extension and (self.header or is_rectangular):
            return True
        if len(nonempty_columns) < 2 or self.coverage < 0.75:
            return False
        has_values = any(len(column.cells) > 1 and column.has_label_values() for column in nonempty_columns)
        return has_values or separator == "\t" or (is_rectangular and self.header is not None)

    def resemble_data_rows(self, lines: list[list[str]]) -> bool:
        """Whether every line has all cells, with a label value or an id in each column of that type."""
        column_count = len(self.columns)
        if len(lines) < 2 or min(map(len, lines)) < max(column_count, 2):
            return False
        predicates = [
            (column.index, is_label_value if column.has_label_values() else is_identifier)
            for column in self.columns
            if column.has_label_values() or column.compute_match_fraction(is_identifier) == 1
        ]
        if not predicates:
            return len(lines) > 2 and not any(line[1].startswith(" ") for line in lines)
        # Separators inside the text shift the later cells, so also index from the end of the line.
        return all(
            predicate(line[index]) or predicate(line[index - column_count])
            for line in lines
            for index, predicate in predicates
        )


def detect_layout(rows: list[list[str]], requested_names: set[str]) -> TableLayout:
    """Detects the header and the columns of a table.

    Args:
      rows: the cells of the first rows, of which at least one is non-empty.
      requested_names: the normalised column names that the user specified.
    """
    data_start, has_header = _find_data_start(rows, requested_names)
    header = rows[data_start - 1] if has_header else None
    body = [row for row in rows[data_start:] if count_nonempty_cells(row) and row != header]
    length_counts = Counter(map(len, body))
    # Unquoted separators in a text can only add cells, so the column count is the smallest common length.
    common_lengths = [
        length for length, count in length_counts.items() if length > 1 and count >= len(body) / 20
    ]
    column_count = len(header) if header else min(common_lengths, default=1)
    if header and column_count == 1:
        body = [[",".join(row)] for row in body]
    complete_rows = [row for row in body if len(row) >= column_count]
    columns = sample_columns(
        header,
        [row for row in complete_rows if len(row) == column_count] or complete_rows or [[""] * column_count],
    )
    title_row_count = sum(1 for row in rows[:data_start] if count_nonempty_cells(row)) - has_header
    return TableLayout(
        data_start,
        title_row_count,
        header,
        columns,
        len(complete_rows) / max(len(body), 1),
        is_ragged=len(common_lengths) > 1,
    )


def count_nonempty_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _find_data_start(rows: list[list[str]], requested_names: set[str]) -> tuple[int, bool]:
    """Returns the index of the first data row, and whether the preceding row is a header."""

    def count_names(index: int) -> int:
        return sum(
            normalize_column_name(cell) in requested_names or matches_name(cell, names.TEXT, names.LABEL)
            for cell in rows[index]
        )

    def is_text_column_name(cell: str) -> bool:
        return normalize_column_name(cell) in requested_names or matches_name(
            cell, names.TEXT, names.SECONDARY_TEXT
        )

    nonempty_indices = [index for index, row in enumerate(rows) if count_nonempty_cells(row)][
        :_MAX_TITLE_ROWS
    ]
    multi_cell_indices = [index for index in nonempty_indices if count_nonempty_cells(rows[index]) > 1]
    starts_with_name = any(
        is_text_column_name(cell) or is_survey_prompt(cell) for cell in rows[nonempty_indices[0]]
    )
    if not multi_cell_indices:
        header_indices = (
            i
            for i in nonempty_indices[:5]
            if any(
                normalize_column_name(cell) in requested_names or matches_name(cell, names.TEXT)
                for cell in rows[i]
            )
        )
        return next(
            ((index + 1, True) for index in header_indices),
            (nonempty_indices[0] + 1, True) if starts_with_name else (0, False),
        )

    value_row_indices = _find_value_rows(rows, multi_cell_indices)
    best_index = max(multi_cell_indices, key=count_names)
    name_count = count_names(best_index)
    is_single_name = starts_with_name and len(rows[nonempty_indices[0]]) == 1
    if (
        is_single_name
        and name_count < 2
        and not _are_table_rows([rows[index] for index in nonempty_indices[1:]])
    ):
        return nonempty_indices[0] + 1, True
    # A single name well above the data may be part of a title, such as "Reviews, May".
    if name_count == 1 and value_row_indices and best_index < value_row_indices[0] - 1:
        name_count = are_bare_names(rows[best_index]) or not are_bare_names(rows[value_row_indices[0] - 1])
    if name_count > 1 or (
        name_count
        and (best_index < value_row_indices[0] if value_row_indices else best_index == multi_cell_indices[0])
    ):
        return best_index + 1, True
    if not value_row_indices:
        header_candidates = (
            i
            for i in multi_cell_indices[:3]
            if differs_from_data(rows[i], [rows[j] for j in multi_cell_indices if j > i])
        )
        return next(
            ((index + 1, True) for index in header_candidates),
            (nonempty_indices[0] + 1, True) if is_single_name else (0, False),
        )

    first_value_row = rows[value_row_indices[0]]
    if is_default_pandas_header(first_value_row) or (
        value_row_indices[0] == multi_cell_indices[0]
        and is_header_with_label_value(first_value_row, [rows[i] for i in multi_cell_indices[1:]])
    ):
        return value_row_indices[0] + 1, True
    for index in reversed(multi_cell_indices[: multi_cell_indices.index(value_row_indices[0])]):
        if is_header_above_values(rows[index], first_value_row):
            # Among consecutive header-like rows, all but the first are texts with a mistyped label.
            while index and len(rows[index - 1]) == len(first_value_row) and are_bare_names(rows[index - 1]):
                index -= 1
            return index + 1, True
    return next(
        index for index in nonempty_indices if index in multi_cell_indices or not rows[index][0].strip()
    ), False


def _are_table_rows(rows: list[list[str]]) -> bool:
    """Whether `rows` are table rows, and not texts that were split at their commas."""
    complete_rows = [
        row for row in rows if len(row) > 1 and (not row[1].startswith(" ") or is_label_value(row[-1]))
    ]
    return len(complete_rows) >= 0.9 * len(rows)


def _find_value_rows(rows: list[list[str]], indices: list[int]) -> list[int]:
    """Returns the `indices` whose rows have a label value in the column with the most label values."""
    column_indices = [*range(max(len(rows[index]) for index in indices)), -1]
    indices_by_column = (
        [i for i in indices if column_index < len(rows[i]) and is_label_value(rows[i][column_index])]
        for column_index in column_indices
    )
    value_row_indices = max(indices_by_column, key=len)
    # Require a third of the rows, because prose occasionally has a label word such as "no" between commas.
    return value_row_indices if len(value_row_indices) >= len(indices) / 3 else []
