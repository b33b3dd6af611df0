"""Writes vectors in the formats of other tools."""

import gzip
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

import numpy as np
lazy import polars as pl

from sentjax.utils.errors import InputError
from sentjax.utils.storage import open_atomic_file

log = logging.getLogger(__name__)

# Characters that a word must not contain: the format's separators, and surrogates, which UTF-8 cannot encode.
_SEPARATOR_PATTERN = r"[ \t-\r\ud800-\udfff]"
_INVALID_WORD_PATTERNS = {
    "word2vec": _SEPARATOR_PATTERN,
    "word2vec-binary": _SEPARATOR_PATTERN,
    "glove": _SEPARATOR_PATTERN,
    # The projector skips blank lines, which would misalign all later labels.
    "projector": r"[\t\n\r\ud800-\udfff]|^[\s\ufeff]*$",
}
FORMATS = tuple(_INVALID_WORD_PATTERNS)

_VALUES_PER_BLOCK = 2**22


def export_vectors(
    path: Path,
    format: str | None,
    words: Sequence[str],
    matrix: np.ndarray,
    columns: Mapping[str, np.ndarray | None],
    overwrite: bool,
) -> None:
    """Writes `words` and `matrix` [words, dimensions] to `path`, gzipped if it ends in `.gz`.

    The projector format writes `words` and `columns` (each [words] or None) to a second file.
    """
    if format is None:
        format = "word2vec-binary" if path.name.lower().endswith((".bin", ".bin.gz")) else "word2vec"
    _check_words(words, format)
    contents = {path: _serialize_blocks(format, words, matrix)}
    if format == "projector":
        labels_path = path.with_name(f"{path.stem}.metadata.tsv")
        contents[labels_path] = _serialize_labels(words, columns)
    with ExitStack() as stack:  # no file is replaced until all are written
        files = {
            file_path: stack.enter_context(open_atomic_file(file_path, overwrite)) for file_path in contents
        }
        for file_path, file in files.items():
            for block in contents[file_path]:
                file.write(gzip.compress(block, 6, mtime=0) if file_path.suffix == ".gz" else block)
            file.flush()
    if format == "projector":
        log.info("the projector's labels are in %s", labels_path)


def _check_words(words: Sequence[str], format: str) -> None:
    if format not in FORMATS:
        raise InputError(f"unknown format {format!r}: `format` is one of {', '.join(FORMATS)}")
    invalid_words = list(filter(re.compile(_INVALID_WORD_PATTERNS[format]).search, words))
    if invalid_words:
        examples = ", ".join(map(repr, invalid_words[:5])) + (
            f" and {len(invalid_words) - 5:,} more" * (len(invalid_words) > 5)
        )
        raise InputError(
            f"the {format} format cannot represent {examples}: use the native format, "
            "or train on tokens without whitespace, such as new_york"
        )


def _serialize_blocks(format: str, words: Sequence[str], matrix: np.ndarray) -> Iterator[bytes]:
    if format.startswith("word2vec"):
        yield b"%d %d\n" % matrix.shape
    block_size = max(1, _VALUES_PER_BLOCK // matrix.shape[1])
    for start in range(0, len(words), block_size):
        block_words, rows = words[start : start + block_size], matrix[start : start + block_size]
        if format == "word2vec-binary":
            records = zip(block_words, rows.astype("<f4"), strict=True)
            yield b"".join(b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in records)
        else:
            table = pl.from_numpy(rows, orient="row")
            if format == "projector":
                yield _serialize_table(table, "\t")
            else:
                yield _serialize_table(table.insert_column(0, pl.Series("word", block_words)), " ")


def _serialize_labels(words: Sequence[str], columns: Mapping[str, np.ndarray | None]) -> Iterator[bytes]:
    table = pl.DataFrame(
        {"word": words} | {name: values for name, values in columns.items() if values is not None}
    )
    # The projector expects no header if there is only one column.
    yield _serialize_table(table, "\t", header=table.width > 1)


def _serialize_table(table: pl.DataFrame, separator: str, header: bool = False) -> bytes:
    """Floats are written with the fewest digits that round-trip exactly."""
    buffer = BytesIO()
    table.write_csv(buffer, separator=separator, include_header=header, quote_style="never")
    return buffer.getvalue()
