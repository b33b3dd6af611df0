"""Readers of the binary formats of word2vec and GloVe, and the validation that all vector readers share."""

import codecs
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from sentjax.text.io.files import open_bytes
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

VectorBlock = tuple[list[str], np.ndarray]  # words and their vectors [words, dimensions]

MAX_DIMENSIONS = 2**16
MAX_INFERRED_DIMENSIONS = 2**12
MAX_WORD_BYTES = 2**16
VALUES_PER_BLOCK = 2**20

# A UTF-8 word and the space after it. The last character may be truncated.
_WORD_PATTERN = re.compile(rb"\n?(?:[!-~]|[\xc2-\xf4][\x80-\xbf]{1,3})++[\xc2-\xf4]? ")
_MAX_PROBED_RECORDS = 50


def check_shape(location: str, row_count: int, dimensions: int) -> None:
    """Raises `InputError` if a header's shape is unsupported or too large to allocate."""
    message = f"{location}: the header declares {row_count:,} vectors of {dimensions:,} dimensions"
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise InputError(f"{message}, but sentjax reads 1 to {MAX_DIMENSIONS:,} dimensions: fix the header")
    try:
        np.empty((row_count, dimensions), np.float32)  # reserves address space only
    except MemoryError, ValueError:
        raise InputError(f"{message}, which exceeds the memory: fix the header or use fewer words") from None


def may_be_truncated(word: bytes) -> bool:
    """word2vec truncates a word at 98 bytes and GloVe at 999, even within a multibyte character."""
    return len(word) >= 98


def decode_word(path: Path | str, word: bytes, encoding: str) -> str:
    try:
        if may_be_truncated(word):  # an incremental decoder drops an incomplete last character
            return codecs.getincrementaldecoder(encoding)().decode(word)
        return word.decode(encoding)
    except UnicodeError, LookupError:
        raise InputError(
            f"{path}: the word {word[:40]!r} is not valid {encoding}: pass `encoding`, or copy the file again"
        ) from None


def read_word2vec_blocks(
    path: Path, file: IO[bytes], dimensions: int, encoding: str
) -> Iterator[VectorBlock]:
    """Yields the records of `file` in blocks. A record is a word, a space and `dimensions` float32 values.

    word2vec ends each record with a newline, and gensim does not.
    """
    record_pattern = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (MAX_WORD_BYTES, 4 * dimensions), re.DOTALL)
    vector_count, buffer = 0, b""
    while len(buffer) < MAX_WORD_BYTES + 4 * dimensions + 2 and (chunk := file.read(4 * VALUES_PER_BLOCK)):
        buffer, offset, words, vector_bytes = buffer + chunk, 0, [], []
        while match := record_pattern.match(buffer, offset):
            words.append(decode_word(path, match[1], encoding))
            vector_bytes.append(match[2])
            offset = match.end()
        vector_count, buffer = vector_count + len(words), buffer[offset:]
        yield words, np.frombuffer(b"".join(vector_bytes), "<f4").reshape(-1, dimensions)
    if buffer.strip():
        raise InputError(f"{path} is truncated after {vector_count} vectors: copy it again")


def infer_word2vec_dimensions(prefix: bytes) -> int | None:
    """Infers the vector dimension of a headerless binary file from its first bytes, `prefix`.

    Returns the smallest dimension for which `prefix` parses as consecutive records, or None.
    """

    def parses_as_records(vector_size_bytes: int) -> bool:
        offset, vector_bytes = 0, list[bytes]()
        while len(vector_bytes) < _MAX_PROBED_RECORDS and prefix[offset : offset + 2] not in (b"", b"\n"):
            word_match = _WORD_PATTERN.match(prefix, offset)
            if not word_match or (offset := word_match.end() + vector_size_bytes) > len(prefix):
                return False
            vector_bytes.append(prefix[word_match.end() : offset])
        return len(vector_bytes) > 1 and are_plausible_weights(b"".join(vector_bytes), "<f4")

    return next(
        (
            dimensions
            for dimensions in range(1, MAX_INFERRED_DIMENSIONS + 1)
            if parses_as_records(4 * dimensions)
        ),
        None,
    )


def are_plausible_weights(data: bytes, dtype: str) -> bool:
    """Whether `data`, read as `dtype`, has the magnitudes of trained weights. Text bytes do not."""
    magnitudes = np.abs(np.frombuffer(data, dtype, len(data) // np.dtype(dtype).itemsize))
    with np.errstate(invalid="ignore"):
        return not data.isascii() and bool(
            (magnitudes < 1e4).all() and (magnitudes > 1e-12).sum() > len(magnitudes) / 2
        )


def read_glove_blocks(path: Path, file: IO[bytes], encoding: str) -> Iterator[VectorBlock]:
    """Yields the sum of the word vectors and the context vectors in GloVe's binary output.

    The file contains only float64 values: the vector and bias of each word, then those of each context.
    The words come from `vocab.txt` in the same directory.
    """
    vocabulary_path = path.with_name("vocab.txt")
    if not vocabulary_path.is_file():
        raise InputError(
            f"{path} contains numbers but no words, like GloVe's binary output: "
            "put its vocabulary file beside it as vocab.txt, or pass GloVe's .txt output"
        )
    with open_bytes(vocabulary_path) as lines:
        words = [decode_word(vocabulary_path, line.split()[0], encoding) for line in lines if line.strip()]
    data = file.read()
    if not words or len(data) % (2 * 8 * len(words)) or len(data) == 2 * 8 * len(words):
        raise InputError(
            f"{path} does not match the {len(words):,} words of {vocabulary_path}: "
            "copy both from one run of GloVe"
        )
    log.info("%s: GloVe's binary output, with the words of %s", path, vocabulary_path)
    word_vectors, context_vectors = np.frombuffer(data, "<f8").reshape(2, len(words), -1)[:, :, :-1]
    yield words, np.add(word_vectors, context_vectors, dtype=np.float32)
