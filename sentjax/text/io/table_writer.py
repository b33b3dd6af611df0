"""Writes tables as CSV, TSV, xlsx or Parquet, so that spreadsheets never evaluate a text as a formula."""

import io
import json
import math
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
lazy from xlsxwriter import Workbook

from sentjax.text.io.spreadsheets import FORMULA_PATTERN, NUMBER_PATTERN, get_table_format
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import open_atomic_file

EXCEL_MAX_ROWS, EXCEL_MAX_COLUMNS, EXCEL_MAX_CELL_LENGTH = 1 << 20, 1 << 14, (1 << 15) - 1


def write_batches(path: PathLike, batches: Iterable[pl.DataFrame], overwrite: bool = False) -> None:
    """Writes a table atomically.

    Args:
      path: the output file. The extension .csv, .xlsx or .parquet selects the format; the default is TSV.
      batches: one or more data frames with the same schema.
      overwrite: whether an existing file may be replaced.
    """
    file_format = get_table_format(path)
    with open_atomic_file(path, overwrite) as file:
        if file_format == "parquet":
            _write_parquet(file, batches)
        elif file_format == "xlsx":
            _write_workbook(file, map(_flatten_batch, batches), path)
        else:
            _write_delimited(file, map(_flatten_batch, batches), "," if file_format == "csv" else "\t")


def _flatten_batch(batch: pl.DataFrame) -> pl.DataFrame:
    """Converts all non-numeric, non-boolean columns to strings, because a cell supports no other type."""

    def flatten_column(column: pl.Series) -> pl.Series:
        if column.dtype.is_numeric() or column.dtype == pl.Boolean:
            return column
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
            return pl.Series(column.name, map(_serialize_value, column.to_list()), pl.String)
        return column.cast(pl.String)

    return pl.DataFrame(list(map(flatten_column, batch)))


def _serialize_value(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_serialize_value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)


def _write_delimited(file: BinaryIO, batches: Iterable[pl.DataFrame], separator: str) -> None:
    if separator == ",":  # Without a byte-order mark, Excel decodes a CSV with the system code page.
        file.write("\ufeff".encode())
    for index, batch in enumerate(batches):
        header = pl.DataFrame({name: [name] for name in batch.columns})
        for part in (batch,) if index else (header, batch):
            escaped = pl.DataFrame([_escape_formulas(column, part.width > 1) for column in part])
            # Write through Python, not polars, so that a full disk raises an OSError with its errno.
            buffer = io.BytesIO()
            escaped.write_csv(buffer, include_header=False, separator=separator)
            file.write(buffer.getbuffer())


def _escape_formulas(column: pl.Series, has_other_columns: bool) -> pl.Series:
    """Prefixes an apostrophe to each cell that a spreadsheet would evaluate as a formula."""
    if column.dtype != pl.String:
        return column
    indices = column.str.contains(FORMULA_PATTERN).arg_true()
    indices = indices.filter(~column.gather(indices).str.contains(NUMBER_PATTERN))
    if len(indices):
        column = column.clone().scatter(indices, "'" + column.gather(indices))
    # Polars quotes an empty string but not a null. Only a single-column row needs quotes, to be non-blank.
    return column.replace("", None) if has_other_columns else column.fill_null("")


def _write_parquet(file: BinaryIO, batches: Iterable[pl.DataFrame]) -> None:
    """Streams one temporary file per batch into `file`, because polars cannot append to a Parquet file."""
    with tempfile.TemporaryDirectory() as directory:
        part_paths = []
        for index, batch in enumerate(batches):
            part_paths.append(Path(directory, str(index)))
            batch.write_parquet(part_paths[-1], compression="lz4")
        pl.scan_parquet(part_paths, glob=False).sink_parquet(file, row_group_size=1 << 15)


def _write_workbook(file: BinaryIO, batches: Iterator[pl.DataFrame], path: PathLike) -> None:
    def make_limit_error(problem: str) -> InputError:
        return InputError(f"{path} cannot store {problem}, which is Excel's limit: use the extension .csv")

    first_batch = next(batches)
    if first_batch.width > EXCEL_MAX_COLUMNS:
        raise make_limit_error(f"over {EXCEL_MAX_COLUMNS:,} columns")
    rows = chain(
        [first_batch.columns], (row for batch in chain([first_batch], batches) for row in batch.iter_rows())
    )
    with (
        tempfile.TemporaryDirectory() as directory,
        Workbook(file, {"constant_memory": True, "tmpdir": directory, "use_zip64": True}) as workbook,
    ):
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row_index, row in enumerate(rows):
            if row_index == EXCEL_MAX_ROWS:
                raise make_limit_error(f"over {EXCEL_MAX_ROWS:,} rows")
            for column_index, cell in enumerate(row):
                # Excel counts UTF-16 code units, of which an emoji has two.
                if isinstance(cell, str) and len(cell.encode("utf-16-le")) > 2 * EXCEL_MAX_CELL_LENGTH:
                    name = first_batch.columns[column_index]
                    raise make_limit_error(
                        f"{name!r:.40} of row {row_index:,}, with over {EXCEL_MAX_CELL_LENGTH:,} characters"
                    )
                if cell is not None and cell != "":
                    _write_cell(sheet, row_index, column_index, cell)


def _write_cell(sheet: Any, row_index: int, column_index: int, cell: Any) -> None:
    if isinstance(cell, bool):
        sheet.write_boolean(row_index, column_index, cell)
    elif not isinstance(cell, str) and math.isfinite(cell) and abs(cell) < 1e15:  # Excel keeps 15 digits.
        sheet.write_number(row_index, column_index, cell)
    elif (text := str(cell)).startswith("<r>") and text.endswith("</r>"):
        # Written as one string, XlsxWriter would treat it as rich-text markup.
        sheet.write_rich_string(row_index, column_index, text[0], text[1], text[2:])
    else:
        sheet.write_string(row_index, column_index, text)
