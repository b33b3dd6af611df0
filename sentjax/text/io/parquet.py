"""Reads rows from a Parquet file, or from a directory of partitions as written by Spark and pandas."""

import io
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sentjax.text.io.columns import choose_columns, sample_columns
from sentjax.text.io.delimited import SAMPLE_LINE_COUNT
from sentjax.text.io.files import open_bytes, translate_parquet_errors
from sentjax.text.io.read_options import ReadRequest
from sentjax.text.io.records import (
    BATCH_CHARACTERS,
    DetectedFormat,
    RowBatch,
    clean_label_column,
    convert_to_text,
    join_text_columns,
)
from sentjax.utils.errors import InputError


def read_parquet_batches(request: ReadRequest) -> Iterator[RowBatch]:
    with open_bytes(request.path) as file, translate_parquet_errors(request.path):
        yield from _collect_batches(
            request, pl.scan_parquet(file if isinstance(file, io.BufferedReader) else file.read())
        )


def read_partition_batches(request: ReadRequest, files: list[str]) -> Iterator[RowBatch]:
    """Reads `files` as one table. A Hive-style directory such as `year=2024` adds a column."""
    is_hive_partitioned = "=" in str(Path(files[0]).parent.relative_to(request.path))
    with translate_parquet_errors(request.path):
        yield from _collect_batches(
            request, pl.scan_parquet(files, glob=False, hive_partitioning=is_hive_partitioned)
        )


def _collect_batches(request: ReadRequest, table: pl.LazyFrame) -> Iterator[RowBatch]:
    sample = table.head(SAMPLE_LINE_COUNT).collect()
    rows = [list(map(convert_to_text, row)) for row in sample.iter_rows()]
    columns = choose_columns(request, sample_columns(sample.columns, rows))
    characters_per_row = 32 + sum(len(cell) for row in rows for cell in row) // max(len(rows), 1)
    row_number = 1
    for batch in table.collect_batches(chunk_size=1 + BATCH_CHARACTERS // characters_per_row):
        yield RowBatch(
            DetectedFormat("Parquet", columns=columns),
            batch,
            join_text_columns(
                *(_cast_to_strings(request, batch.to_series(column.index)) for column in columns.texts)
            ),
            clean_label_column(_cast_to_strings(request, batch.to_series(columns.label.index)))
            if columns.label
            else None,
            pl.int_range(row_number, row_number := row_number + len(batch), eager=True),
        )


def _cast_to_strings(request: ReadRequest, column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.String, pl.Binary):
        return pl.Series(map(convert_to_text, column.to_list()), dtype=pl.String)
    try:
        return column.cast(pl.String)
    except pl.exceptions.ComputeError:
        raise InputError(
            f"{request.path}: column {column.name!r} contains bytes that are not UTF-8; save it as text."
        ) from None
