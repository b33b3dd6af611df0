"""Reads batches of texts and labels from a file or directory in any supported format."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

import polars as pl

from sentjax.text.io.files import is_parquet, is_workbook
from sentjax.text.io.labels import InvalidLabelError, LabelColumnSource
from sentjax.text.io.read_options import ColumnKey, ColumnKeys, ReadRequest
from sentjax.text.io.rows import read_row_batches
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextBatch:
    """A batch of texts. All batches of a file have the same fields and dtypes.

    Attributes:
      texts: [N] String, or List(String) if the file is already tokenised. `read_texts` yields no empty text.
      labels: [N] the raw labels, null for an unlabelled text. Pass those of all batches to `parse_labels`.
      tags: [N] List(String), the part-of-speech tags stored in the file.
      label_source: how the label column was selected, as in `Labels.column`.
    """

    texts: pl.Series
    labels: pl.Series | None = None
    tags: pl.Series | None = None
    label_source: LabelColumnSource = "named"


def read_texts(
    path: PathLike,
    *,
    text_column: ColumnKeys = None,
    label_column: ColumnKey = None,
    encoding: str | None = None,
) -> Iterator[TextBatch]:
    """Yields the batches of a corpus, detecting its format. Empty texts are skipped, and their count logged.

    Args:
      path: a file (optionally gzipped), a directory of classes, or a data set name (`sst`, `sst:dev`).
      text_column: a name or a 1-based number; required if several columns could contain the texts.
        The columns of a list are concatenated.
      label_column: likewise for the labels. "none" ignores the labels in any format.
      encoding: required if detection fails.
    """
    empty_count = 0
    for rows in read_row_batches(ReadRequest(parse_local_path(path), text_column, label_column, encoding)):
        is_nonempty = rows.texts != ""
        empty_count += int((~is_nonempty).sum())
        if is_nonempty.any():
            fields = (rows.texts if rows.tokens is None else rows.tokens, rows.labels, rows.tags)
            texts, labels, tags = (None if field is None else field.filter(is_nonempty) for field in fields)
            columns = rows.detected_format.columns
            yield TextBatch(
                cast(pl.Series, texts), labels, tags, columns.label_source if columns else "usual"
            )
    if empty_count:
        log.info("%s: skipped %d empty texts", path, empty_count)


@contextmanager
def suppress_reader_logs() -> Iterator[None]:
    """Suppresses this package's INFO logs, so that a second pass over a file does not repeat them."""
    package_logger = logging.getLogger(__package__)
    previous_level = package_logger.level
    package_logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        package_logger.setLevel(previous_level)


@contextmanager
def add_label_error_location(
    path: PathLike,
    *,
    text_column: ColumnKeys = None,
    label_column: ColumnKey = None,
    encoding: str | None = None,
) -> Iterator[None]:
    """Converts an `InvalidLabelError` to an `InputError` with the label's line number.

    The file is reread up to that label, so the arguments must equal those passed to `read_texts`.
    """
    try:
        yield
    except InvalidLabelError as error:
        with suppress_reader_logs():
            line_number = _find_line_number(
                error.text_index, ReadRequest(parse_local_path(path), text_column, label_column, encoding)
            )
        if line_number is None:
            raise InputError(f"{path}, {error}") from None
        unit = "row" if is_workbook(path) or is_parquet(path) else "line"
        hint = " If that is a header, name its column in `label_column`." if line_number == 1 else ""
        raise InputError(f"{path}, {unit} {line_number}: {error.args[0]}{hint}") from None


def _find_line_number(text_index: int, request: ReadRequest) -> int | None:
    for rows in read_row_batches(request):
        row_indices = (rows.texts != "").arg_true()
        if text_index < len(row_indices):
            return None if rows.line_numbers is None else rows.line_numbers[row_indices[text_index]]
        text_index -= len(row_indices)
    return None
