"""Reads all rows of a file or directory in any supported format, so results can be joined by position."""

import io
import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, starmap
from pathlib import Path

import polars as pl

from sentjax.text.io import named_corpora, records, treebanks
from sentjax.text.io.delimited import (
    SAMPLE_LINE_COUNT,
    detect_separator,
    read_blocks,
    read_head,
    split_numbered_rows,
)
from sentjax.text.io.directories import list_classes, list_partitions
from sentjax.text.io.files import (
    detect_encoding,
    is_parquet,
    is_workbook,
    open_text,
    read_non_ascii_lines,
    read_text,
)
from sentjax.text.io.json_tables import read_json_batches
from sentjax.text.io.parquet import read_parquet_batches, read_partition_batches
from sentjax.text.io.read_options import ColumnKey, ColumnKeys, ReadRequest
from sentjax.text.io.records import DetectedFormat, RowBatch, TextRecord, batch_records, join_text_columns
from sentjax.text.io.table_layout import count_nonempty_cells, detect_layout
from sentjax.text.io.tables import check_first_row, read_delimited_batches, read_workbook_batches
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import read_bundle_kind

log = logging.getLogger(__name__)

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_TABLE_EXTENSION = re.compile(r"(?i)\.(csv|tsv|jsonl?|ndjson|parquet|xlsx)(\.gz)?$")
_FASTTEXT_LABEL = re.compile(r"__label__([^\s,]+)(?:\s*,)?")


def read_all_rows(
    path: PathLike,
    *,
    text_column: ColumnKeys = None,
    label_column: ColumnKey = None,
    encoding: str | None = None,
) -> Iterator[RowBatch]:
    """Yields batches of all rows below the header. If the label column is ambiguous, labels are omitted.

    An empty line is a row in plain text and in a single-column table, but not in a multi-column table.

    Args:
      path: a file, a directory of classes or a data set name, but not a prepared corpus.
      text_column: as in `read_texts`.
      label_column: as in `read_texts`.
      encoding: detected if it is None.
    """
    if read_bundle_kind(path):
        raise InputError(f"{path} does not store the rows to join results to: pass the original file")
    return read_row_batches(
        ReadRequest(parse_local_path(path), text_column, label_column, encoding, preserve_rows=True)
    )


def read_row_batches(request: ReadRequest) -> Iterator[RowBatch]:
    """Yields the batches of `request.path` and logs its format. Raises `InputError` if it has no texts."""
    source = named_corpora.resolve_corpus_name(request.path)
    if isinstance(source, Path):
        batches = _read_path(replace(request, path=source))
    else:
        _check_no_columns(request)
        batches = batch_records(DetectedFormat("a public data set"), starmap(TextRecord, source))
    has_texts = False
    for index, rows in enumerate(batches):
        if index == 0:
            log.info("%s: %s", request.path, rows.detected_format)
        has_texts = has_texts or (rows.texts != "").any()
        yield rows if request.reads_labels else replace(rows, labels=None)
    if not has_texts:
        raise InputError(f"{request.path} contains no texts; check the path and `text_column`.")


def _read_path(request: ReadRequest) -> Iterator[RowBatch]:
    if request.path.is_dir():
        if partitions := list_partitions(request.path):
            return read_partition_batches(request, partitions)
        return batch_records(
            DetectedFormat("a directory, labelled by subdirectory or file name"),
            _read_directory_records(request),
        )
    if is_parquet(request.path):
        return read_parquet_batches(request)
    return read_workbook_batches(request) if is_workbook(request.path) else _read_text_file(request)


def _read_directory_records(request: ReadRequest) -> Iterator[TextRecord]:
    """Yields one text per file or, if each class has one file or only tables, every text in each file."""
    classes = list_classes(request.path)
    has_many_texts_per_file = all(
        len(files) == 1 or all(map(_TABLE_EXTENSION.search, files)) for _, files in classes
    )
    _check_no_columns(replace(request, text_column=None) if has_many_texts_per_file else request)
    for label, files in classes:
        if has_many_texts_per_file:
            for file in files:
                for rows in _read_path(replace(request, path=Path(file), label_column="none")):
                    yield from (TextRecord(text, label) for text in rows.texts if text)
        else:
            # Encoding detection is unreliable on a short text, so all files of a class are pooled.
            encoding = request.encoding or detect_encoding(request.path / label, read_non_ascii_lines(*files))
            yield from (TextRecord(read_text(file, encoding), label) for file in files)


def _read_text_file(request: ReadRequest) -> Iterator[RowBatch]:
    path = request.path
    request = replace(request, encoding=request.encoding or detect_encoding(path, read_non_ascii_lines(path)))
    with open_text(path, request.encoding) as file:
        head = read_head(file)
    first_lines = "".join(list(filter(str.strip, head))[:3])
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if _JSON_START.match(first_lines) or suffix in (".jsonl", ".ndjson", ".json"):
        yield from read_json_batches(request)
    elif first_lines:
        with open_text(path, request.encoding) as file:
            yield from _read_text_blocks(request, suffix, head, read_blocks(file, records.BATCH_CHARACTERS))


def _read_text_blocks(
    request: ReadRequest, suffix: str, head: list[str], blocks: Iterator[str]
) -> Iterator[RowBatch]:
    path, lines = request.path, chain.from_iterable(map(io.StringIO, blocks))
    texts: Iterator[TextRecord]
    if suffix == ".conllu" or treebanks.is_conllu(head):
        format_name, texts = "CoNLL-U", starmap(TextRecord, treebanks.read_conllu_sentences(path, lines))
    elif treebanks.is_treebank(head):
        format_name, texts = "trees", starmap(TextRecord, treebanks.read_tree_sentences(path, head, lines))
    elif _is_fasttext(head):
        format_name, texts = "fastText's labelled lines", _read_fasttext_records(request, lines)
    else:
        return _read_table_or_lines(request, suffix in (".csv", ".tsv"), head, blocks)
    _check_no_columns(request)
    return batch_records(DetectedFormat(format_name, request.encoding), texts)


def _read_table_or_lines(
    request: ReadRequest, has_table_extension: bool, head: list[str], blocks: Iterator[str]
) -> Iterator[RowBatch]:
    separator = detect_separator(head)
    line_numbers, rows = zip(*islice(split_numbered_rows(head, separator), SAMPLE_LINE_COUNT), strict=True)
    if not any(map(count_nonempty_cells, rows)):
        return
    layout = detect_layout(list(rows), request.normalized_column_names)
    if layout.is_table(separator, has_table_extension) or request.text_columns:
        yield from read_delimited_batches(
            request, head, blocks, (*line_numbers, len(head) + 1)[layout.data_start], layout, separator
        )
        return
    _check_no_columns(request)
    if has_table_extension:
        check_first_row(request, list(filter(None, map(str.strip, head))))
    for block in blocks:
        lines = pl.Series("text", block[:-1].split("\n"))
        yield RowBatch(
            DetectedFormat("plain text, one text a line,", request.encoding),
            lines.to_frame(),
            join_text_columns(lines),
        )


def _check_no_columns(request: ReadRequest) -> None:
    if request.text_columns or (request.label_column is not None and request.reads_labels):
        raise InputError(f"{request.path} has no columns; omit `text_column` and `label_column`.")


def _is_fasttext(head: list[str]) -> bool:
    """Whether any line starts with `__label__` or, as labels may appear anywhere, most lines contain it."""
    labelled_lines = [line.lstrip() for line in head if "__label__" in line]
    return len(labelled_lines) > len(head) / 2 or any(line.startswith("__label__") for line in labelled_lines)


def _read_fasttext_records(request: ReadRequest, lines: Iterable[str]) -> Iterator[TextRecord]:
    for line_number, line in enumerate(lines, 1):
        parts = _FASTTEXT_LABEL.split(line)
        labels = set(parts[1::2])
        if len(labels) > 1 and request.reads_labels and not request.preserve_rows:
            raise InputError(
                f"{request.path}, line {line_number} has several labels; keep one __label__ on each line."
            )
        if not line.isspace():
            yield TextRecord(
                " ".join(parts[::2]).strip(), labels.pop() if len(labels) == 1 else "", None, line_number
            )
