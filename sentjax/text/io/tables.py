"""Reads rows from delimited text and from workbooks. All cells are read as strings."""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import cast

import polars as pl

from sentjax.text.io.column_names import deduplicate_names
from sentjax.text.io.columns import choose_columns, is_identifier
from sentjax.text.io.delimited import SAMPLE_LINE_COUNT, build_row_pattern, split_numbered_rows
from sentjax.text.io.files import read_sheet
from sentjax.text.io.headers import may_be_header
from sentjax.text.io.read_options import ReadRequest
from sentjax.text.io.records import (
    DetectedFormat,
    RowBatch,
    batch_by_characters,
    clean_label_column,
    join_text_columns,
)
from sentjax.text.io.table_layout import TableLayout, count_nonempty_cells, detect_layout
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

_TRUSTED_QUOTED_LINE_COUNT = 20
_MAX_PATTERN_COLUMNS = 500  # Polars limits the size of a regular expression.


def read_workbook_batches(request: ReadRequest) -> Iterator[RowBatch]:
    sheet_name, rows = read_sheet(request.path)
    if any(map(count_nonempty_cells, rows)):
        first_index = next(index for index, row in enumerate(rows) if count_nonempty_cells(row))
        layout = detect_layout(
            rows[first_index : first_index + SAMPLE_LINE_COUNT], request.normalized_column_names
        )
        start = first_index + layout.data_start
        yield from _RowBatchBuilder(
            request, DetectedFormat(f"the sheet {sheet_name!r}"), layout, " "
        ).batch_rows(enumerate(rows[start:], start + 1))


def read_delimited_batches(
    request: ReadRequest,
    head: list[str],
    blocks: Iterator[str],
    line_number: int,
    layout: TableLayout,
    separator: str,
) -> Iterator[RowBatch]:
    """Yields the batches of a delimited file.

    Args:
      request: the path and the read options.
      head: the first lines, from `read_head`.
      blocks: the whole file, from `read_blocks`.
      line_number: the 1-based number of the first data line.
      layout: the layout detected from `head`.
      separator: the cell separator.
    """
    # If many lines have quoted cells, assume that a CSV writer quoted all of them correctly.
    quoted_line_count = sum(f'{separator}"' in text or text.startswith('"') for text in head)
    for rows in _parse_blocks(request, blocks, line_number, layout, separator):
        if separator != "\t" and quoted_line_count < _TRUSTED_QUOTED_LINE_COUNT:
            _check_quotes(request, rows, layout, separator)
        yield rows


def _check_quotes(request: ReadRequest, rows: RowBatch, layout: TableLayout, separator: str) -> None:
    """Rejects a quoted cell whose lines resemble data rows, as when two unmatched quotes enclose rows."""
    is_multiline = rows.table.select(pl.any_horizontal(pl.all().str.contains("\n", literal=True))).to_series()
    for index in is_multiline.arg_true():
        lines = [text.split(separator) for text in separator.join(rows.table.row(index)).split("\n") if text]
        if layout.resemble_data_rows(lines):
            raise InputError(
                f"{request.path}, line {cast(pl.Series, rows.line_numbers)[index]} opens a quote that "
                f"merges {len(lines)} rows into one cell; "
                "remove it or, if they are one text, save the table as xlsx."
            )


def _parse_blocks(
    request: ReadRequest, blocks: Iterator[str], line_number: int, layout: TableLayout, separator: str
) -> Iterator[RowBatch]:
    """Parses blocks with polars until one is not well-formed, and then falls back to splitting row by row."""
    format_name = {",": "CSV", "\t": "TSV"}.get(separator, f"CSV with {separator!r}")
    builder = _RowBatchBuilder(
        request,
        DetectedFormat(format_name if len(layout.columns) > 1 else "one column", request.encoding),
        layout,
        separator,
    )
    blocks = _skip_lines(line_number - 1, blocks)
    for block in blocks:
        if (cells := _parse_with_polars(block, separator, builder.names)) is None:
            lines = chain.from_iterable(map(io.StringIO, chain([block], blocks)))
            yield from builder.batch_rows(
                split_numbered_rows(lines, separator, line_number, len(builder.names))
            )
            return
        line_count = block.count("\n")
        row_line_counts = pl.repeat(1, pl.len(), dtype=pl.Int64)
        if line_count > len(cells):
            row_line_counts += pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        yield builder.build_batch(
            cells, cells.select(line_number + row_line_counts.cum_sum() - row_line_counts).to_series()
        )
        line_number += line_count


def _skip_lines(line_count: int, blocks: Iterator[str]) -> Iterator[str]:
    for block in blocks:
        *skipped, rest = block.split("\n", line_count)
        line_count -= len(skipped)
        if rest:
            yield rest


def _parse_with_polars(block: str, separator: str, names: list[str]) -> pl.DataFrame | None:
    """Returns the cells of `block`, or None if it is not well-formed."""
    if len(names) == 1 and separator == "\t" and "\t\n" not in block:
        separator = "\x1f"  # in a single-column table, a tab is part of the text
    quote = '"' if block.startswith('"') or '"' in block and _has_quoted_cell(block, separator) else None
    if len(names) > _MAX_PATTERN_COLUMNS:
        return None
    if (
        not pl.Series([block])
        .str.contains(build_row_pattern(separator, len(names), quote is not None))
        .item()
    ):
        return None
    # A dummy header prevents polars from skipping leading empty lines or a byte-order mark.
    header = separator.join(map(str, range(len(names))))
    cells = pl.read_csv(
        f"{header}\n{block}".encode(),
        separator=separator,
        quote_char=quote,
        infer_schema=False,
        empty_string_is_null=False,
    )
    cells.columns = names
    return cells


def _has_quoted_cell(block: str, separator: str) -> bool:
    return f'{separator}"' in block or '\n"' in block


def check_first_row(request: ReadRequest, cells: list[str]) -> None:
    """With `request.preserve_rows`, rejects an ambiguous header, which could shift every result by a row."""
    if request.preserve_rows and cells and may_be_header(cells):
        raise InputError(
            f"{request.path}: the first row, {cells[0]!r:.60}, may be a header or a text; "
            "if it is a header pass it as `text_column`, otherwise add a header such as 'text' above it."
        )


class _RowBatchBuilder:
    """Builds `RowBatch` objects from a table's cells, extracting the texts and the labels."""

    def __init__(
        self, request: ReadRequest, detected_format: DetectedFormat, layout: TableLayout, separator: str
    ) -> None:
        self.path, self.header, self.separator = request.path, layout.header, separator
        self.names = deduplicate_names(layout.header or [""] * len(layout.columns))
        self.columns = choose_columns(request, layout.columns)
        # A label value or an id in the first row identifies it as data.
        if not (
            layout.header
            or any(
                column.has_label_values() or column.compute_match_fraction(is_identifier) == 1
                for column in layout.columns
            )
        ):
            check_first_row(request, self.columns.texts[-1].cells)
        self.text_index = self.columns.texts[-1].index
        header = "a header" if layout.header else "no header"
        header += f" below {layout.title_row_count} title row{'s' * (layout.title_row_count > 1)}" * bool(
            layout.title_row_count
        )
        self.detected_format = replace(detected_format, header=header, columns=self.columns)

    def build_batch(self, cells: pl.DataFrame, line_numbers: pl.Series) -> RowBatch:
        label = self.columns.label
        texts = join_text_columns(*(cells.to_series(column.index) for column in self.columns.texts))
        labels = clean_label_column(cells.to_series(label.index)) if label else None
        if self.header and (cells.to_series(self.text_index) == self.header[self.text_index]).any():
            matches = (pl.nth(index) == name for index, name in enumerate(self.header))
            is_header = cells.select(pl.all_horizontal(matches)).to_series()
            texts = texts.set(is_header, "")
            labels = None if labels is None else labels.set(is_header, None)
        return RowBatch(self.detected_format, cells, texts, labels, line_numbers)

    def batch_rows(self, rows: Iterable[tuple[int, list[str]]]) -> Iterator[RowBatch]:
        """Batches (line number, cells) pairs. An empty line is a row only in a single-column table."""
        column_count, ragged_count = len(self.names), 0
        rows = (row for row in rows if column_count == 1 or len(row[1]) > 1 or count_nonempty_cells(row[1]))
        for batch in batch_by_characters(rows, lambda row: sum(map(len, row[1])) + 8 * column_count):
            line_numbers, cells = zip(*batch, strict=True)
            ragged_count += sum(len(row) != column_count for row in cells)
            columns = zip(
                *(row if len(row) == column_count else self._normalize_row_length(row) for row in cells),
                strict=True,
            )
            yield self.build_batch(
                pl.DataFrame(dict(zip(self.names, columns, strict=True))), pl.Series(line_numbers)
            )
        if ragged_count and column_count > 1:
            log.info(
                "%s: rows with missing cells, or with extra cells merged into the text: %d",
                self.path,
                ragged_count,
            )

    def _normalize_row_length(self, row: list[str]) -> list[str]:
        """Pads a short row. Extra cells come from separators in an unquoted text, and are merged into it."""
        column_count, text_index = len(self.names), self.text_index
        while len(row) > column_count and text_index < column_count - 1 and not row[-1].strip():
            row = row[:-1]
        if len(row) < column_count:
            return row + [""] * (column_count - len(row))
        end = text_index + 1 + len(row) - column_count
        return [
            *row[:text_index],
            self.separator.join(row[text_index:end]).rstrip(self.separator),
            *row[end:],
        ]
