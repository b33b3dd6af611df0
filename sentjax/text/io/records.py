"""The row batches that the readers of all formats yield."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from sentjax.text.io.columns import ColumnSelection
from sentjax.text.io.files import format_cell

BATCH_CHARACTERS = 1 << 21

_CHARACTERS_PER_TOKEN = 16
_CHARACTERS_PER_ROW = 32  # The fixed memory overhead of a row.


@dataclass(frozen=True)
class DetectedFormat:
    """Everything detected about a file except its label scale. `str` formats it for the log."""

    format: str
    encoding: str | None = None
    header: str | None = None
    columns: ColumnSelection | None = None

    def __str__(self) -> str:
        encoding = self.encoding and f" in {self.encoding.removesuffix('-sig').replace('ascii', 'utf-8')}"
        return "; ".join(map(str, filter(None, [self.format + (encoding or ""), self.header, self.columns])))


@dataclass(frozen=True)
class RowBatch:
    """A batch of rows. All batches of a file have the same fields and dtypes.

    Attributes:
      detected_format: the file's format, encoding, header and selected columns.
      table: [N] rows with all the file's columns. Parquet keeps its dtypes; other formats give strings.
      texts: [N] String, "" for a row without a text.
      labels: [N] String, the raw labels; null for an unlabelled row.
      line_numbers: [N] the first line of each row, or its row number, if the format has either.
      tokens: [N] List(String), if the file is already tokenised.
      tags: [N] List(String), the part-of-speech tags stored in the file.
    """

    detected_format: DetectedFormat
    table: pl.DataFrame
    texts: pl.Series
    labels: pl.Series | None = None
    line_numbers: pl.Series | None = None
    tokens: pl.Series | None = None
    tags: pl.Series | None = None


class TextRecord(NamedTuple):
    """One text from a format without columns."""

    text: str | list[str]  # A list contains the tokens.
    label: str | None = None  # "" if this text is unlabelled, and None if the file has no labels.
    tags: list[str] | None = None
    line_number: int | None = None


def batch_by_characters[T](items: Iterable[T], count_characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Groups `items` into lists of about `BATCH_CHARACTERS`, as measured by `count_characters`."""
    batch, character_count = [], 0
    for item in items:
        batch.append(item)
        character_count += _CHARACTERS_PER_ROW + count_characters(item)
        if character_count >= BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def batch_records(detected_format: DetectedFormat, records: Iterable[TextRecord]) -> Iterator[RowBatch]:
    """Yields `records` as batches with a `text` column, and a `label` column if they have labels."""
    for batch in batch_by_characters(records, _estimate_characters):
        texts, labels, tags, line_numbers = zip(*batch, strict=True)
        tokens = None if isinstance(texts[0], str) else _build_token_series("text", texts)
        table = pl.DataFrame([pl.Series("text", texts) if tokens is None else tokens.list.join(" ")])
        if labels[0] is not None:
            table = table.with_columns(pl.Series("label", labels, pl.String))
        yield RowBatch(
            detected_format,
            table,
            join_text_columns(table["text"]),
            None if labels[0] is None else clean_label_column(table["label"]),
            pl.Series(line_numbers, dtype=pl.Int64),
            tokens,
            None if tags[0] is None else _build_token_series("tags", tags),
        )


def convert_to_text(value: object) -> str:
    """Converts a typed cell to text. A list is joined as tokens, and a dict gives ""."""
    parts = value if isinstance(value, list) else [value]
    text = " ".join(format_cell(part) for part in parts if not isinstance(part, dict | list))
    # Drop unpaired surrogates, as in a truncated tweet: JSON can encode them, but UTF-8 cannot.
    return text if text.isascii() else text.encode(errors="ignore").decode()


def join_text_columns(*columns: pl.Series) -> pl.Series:
    """Concatenates `columns` row by row, with a blank line between non-empty cells."""
    texts, *remaining_columns = (cells.str.strip_chars().fill_null("") for cells in columns)
    for cells in remaining_columns:
        texts = (texts + "\n\n" + cells).str.strip_chars()
    return texts.alias("text")


def clean_label_column(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().replace("", None).alias("label")


def _estimate_characters(record: TextRecord) -> int:
    return len(record.text) * (1 if isinstance(record.text, str) else _CHARACTERS_PER_TOKEN)


def _build_token_series(name: str, lists: Iterable[list[str]]) -> pl.Series:
    # Many times faster than building each list separately. No token contains a newline.
    return pl.Series(name, list(map("\n".join, lists)), pl.String).str.split("\n")
