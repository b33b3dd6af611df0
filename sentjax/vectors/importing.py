"""Reads the text and binary vector files of word2vec, GloVe, fastText and gensim, detected by content."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from pathlib import Path

import numpy as np
lazy import polars as pl

from sentjax.text.io.files import detect_encoding, open_bytes, open_text, read_non_ascii_lines
from sentjax.utils.errors import InputError
from sentjax.vectors import binary_formats, fasttext
from sentjax.vectors.binary_formats import VectorBlock, decode_word

log = logging.getLogger(__name__)

_HEADER_PATTERN = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*\n")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_UNSUPPORTED_FORMATS = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): (
        "a pickle, which is unsafe to load: write it with gensim's save_word2vec_format"
    ),
    (b"PK\x03\x04",): "a zip archive: extract it",
    (b"\x93NUMPY",): "an array without words: pass both to sentjax.Vectors",
}


def read_vector_file(path: Path, encoding: str | None = None) -> VectorBlock:
    """Returns the words and their matrix. A duplicate word keeps its first vector, as in gensim."""
    blocks = list(_read_blocks(path, encoding))
    words = [word for block_words, _ in blocks for word in block_words]
    first_rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if word:
            first_rows.setdefault(word, row)
    if not first_rows:
        raise InputError(
            f"{path} contains no vectors: pass a sentjax directory or a word2vec, GloVe or .vec file"
        )
    matrix = np.concatenate([rows for _, rows in blocks])
    for row in np.flatnonzero(~np.isfinite(matrix).all(axis=1))[:1]:
        raise InputError(
            f"{path}: the vector of {words[row]!r:.60} is not finite: retrain, or copy the file again"
        )
    if len(first_rows) == len(words):
        return words, matrix
    if empty_count := words.count(""):
        log.info("%s: skipped %d vectors with no word", path, empty_count)
    if duplicate_count := len(words) - empty_count - len(first_rows):
        log.info(
            "%s: skipped %d duplicates of a word, and kept the first vector of each", path, duplicate_count
        )
    return list(first_rows), matrix[list(first_rows.values())]


def _read_blocks(path: Path, encoding: str | None) -> Iterator[VectorBlock]:
    with open_bytes(path) as file:
        prefix, word_encoding = file.read(2**20), encoding or "utf-8"
        short_prefix = prefix[: 2**12]
        header = _HEADER_PATTERN.match(short_prefix)
        file.seek(0)
        for signatures, description in _UNSUPPORTED_FORMATS.items():
            if prefix.startswith(signatures):
                raise InputError(f"{path} is {description}")
        if prefix.startswith(fasttext.SIGNATURE):
            yield from fasttext.read_fasttext_blocks(path, file, word_encoding)
        elif header and _is_binary(short_prefix[header.end() :], int(header[2])):
            row_count, dimensions = _parse_shape(path, header)
            file.seek(header.end())
            yield from _check_row_count(
                path, row_count, binary_formats.read_word2vec_blocks(path, file, dimensions, word_encoding)
            )
        elif (
            not header
            and _is_binary(short_prefix, 2)
            and (inferred_dimensions := binary_formats.infer_word2vec_dimensions(prefix))
        ):
            yield from binary_formats.read_word2vec_blocks(path, file, inferred_dimensions, word_encoding)
        elif binary_formats.are_plausible_weights(short_prefix, "<f8"):
            yield from binary_formats.read_glove_blocks(path, file, word_encoding)
        else:
            yield from _read_text_blocks(path, _read_utf8_lines(path, encoding))


def _read_utf8_lines(path: Path, encoding: str | None) -> Iterator[tuple[int, bytes]]:
    """Yields the number and the UTF-8 bytes of each non-blank line.

    Bytes split on ASCII whitespace only, so U+00A0 stays inside its word.
    """
    untruncated_lines = (
        line
        for line in read_non_ascii_lines(path)
        if not binary_formats.may_be_truncated(_get_first_word(line))
    )
    with open_text(path, encoding or detect_encoding(path, untruncated_lines), "surrogateescape") as text:
        for line_number, line in enumerate(text, 1):
            if (utf8 := line.encode(errors="surrogateescape")).strip():
                yield line_number, utf8


def _get_first_word(line: bytes) -> bytes:
    return b"".join(line.split(maxsplit=1)[:1])


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether no decimal numbers follow the first word, and `body` has bytes that text would not contain."""
    if _count_trailing_numbers(body.lstrip().partition(b"\n")[0]) >= min(dimensions, 2):
        return False
    first_vector = body.lstrip().partition(b" ")[2][: 4 * dimensions]
    return not first_vector.isascii() or bool(_CONTROL_BYTE.search(body))


def _parse_shape(path: Path, header: re.Match[bytes]) -> tuple[int, int]:
    row_count, dimensions = map(int, header.groups())
    binary_formats.check_shape(f"{path}, line 1", row_count, dimensions)
    return row_count, dimensions


def _check_row_count(
    path: Path, expected_count: int | None, blocks: Iterable[VectorBlock]
) -> Iterator[VectorBlock]:
    row_count = 0
    for block in blocks:
        row_count += len(block[0])
        yield block
    if expected_count not in (None, row_count):
        raise InputError(
            f"{path}, line 1: the header declares {expected_count} vectors "
            f"but the file contains {row_count}: copy it again if it is truncated, or fix the header"
        )


def _read_text_blocks(path: Path, lines: Iterator[tuple[int, bytes]]) -> Iterator[VectorBlock]:
    line_number, first_line = next(lines, (0, b""))
    if not first_line:
        return
    if header := _HEADER_PATTERN.fullmatch(first_line):
        row_count, dimensions = _parse_shape(path, header)
    else:
        row_count, dimensions = None, _count_trailing_numbers(first_line)
        lines = chain([(line_number, first_line)], lines)
        if not dimensions:
            raise InputError(
                f"{path}, line {line_number}: expected a word and its numbers, separated by spaces: "
                "pass a sentjax directory or a word2vec, GloVe or .vec file"
            )
    batches = iter(lambda: list(islice(lines, 1 + binary_formats.VALUES_PER_BLOCK // dimensions)), [])
    yield from _check_row_count(path, row_count, (_parse_lines(path, batch, dimensions) for batch in batches))


def _parse_lines(path: Path, lines: Iterable[tuple[int, bytes]], dimensions: int) -> VectorBlock:
    line_numbers, words, value_fields = [], [], []
    for line_number, line in lines:
        word, _, rest = line.rstrip().partition(b" ")
        if not rest or rest.count(b" ") != dimensions - 1 or b"\t" in line:
            word, rest = _split_irregular_line(f"{path}, line {line_number}", line, dimensions)
        line_numbers.append(line_number)
        words.append(
            word.decode() if word.isascii() else decode_word(f"{path}, line {line_number}", word, "utf-8")
        )
        value_fields.append(rest)
    # With one value per line, the single CSV column is the matrix in row-major order.
    column = b"\n".join([b"number", *value_fields, b""]).replace(b" ", b"\n")
    values = pl.read_csv(
        column, schema={"number": pl.Float32}, separator=" ", quote_char=None, ignore_errors=True
    )
    matrix = values.to_series().to_numpy().reshape(-1, dimensions)  # an unparsable value becomes NaN
    for row, column_index in np.argwhere(~np.isfinite(matrix))[:1]:
        value = value_fields[row].split(b" ")[column_index].decode(errors="replace")
        raise InputError(
            f"{path}, line {line_numbers[row]}: {value[:40]!r} is not a finite number such as -0.25: "
            "fix or delete the line"
        )
    return words, matrix


def _split_irregular_line(location: str, line: bytes, dimensions: int) -> tuple[bytes, bytes]:
    """Splits a line that has tabs, repeated spaces, or a word that is empty or contains spaces."""
    fields = line.split()
    if line[:1].isspace() and len(fields) == dimensions:
        return b"", b" ".join(fields)
    if (count := _count_trailing_numbers(line)) != dimensions:
        raise InputError(f"{location}: expected {dimensions} numbers, found {count}: fix or delete the line")
    return b" ".join(fields[:-dimensions]), b" ".join(fields[-dimensions:])


def _count_trailing_numbers(line: bytes) -> int:
    """Counts the numeric fields that end `line`. The first field is the word, even if it is numeric."""
    return len(list(takewhile(_is_number, line.split()[:0:-1])))


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
