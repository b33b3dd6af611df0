"""Reads a fastText model (`.bin`). A word's vector is the mean of its row and the rows of its n-grams."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
lazy from scipy.sparse import csr_array

from sentjax.utils.errors import InputError
from sentjax.vectors.binary_formats import (
    MAX_WORD_BYTES,
    VALUES_PER_BLOCK,
    VectorBlock,
    check_shape,
    decode_word,
)

SIGNATURE = b"\xba\x16\x4f\x2f"

_LATEST_VERSION = 12
_SUPERVISED = 3
_END_OF_LINE = b"</s>"
_WORDS_PER_BLOCK = 2**15


def read_fasttext_blocks(path: Path, file: IO[bytes], encoding: str) -> Iterator[VectorBlock]:
    def make_corruption_error() -> InputError:
        return InputError(f"{path} is a fastText model that is truncated or corrupt: copy it again")

    def read_struct(layout: str) -> tuple[Any, ...]:
        try:
            return struct.unpack(layout, file.read(struct.calcsize(layout)))
        except struct.error:
            raise make_corruption_error() from None

    def read_entry() -> bytes:
        word = bytearray()
        while (byte := file.read(1)).strip(b"\0") and len(word) < MAX_WORD_BYTES:
            word += byte
        read_struct("<qb")  # skips the count and the entry type (word or label)
        return bytes(word)

    # The layout is that of saveModel in fastText's fasttext.cc.
    version, model_type, bucket_count, min_n, max_n = read_struct("<4xi28x4i12x")
    if version > _LATEST_VERSION:
        raise InputError(f"{path} is a fastText model of version {version}: pass its .vec file")
    if bucket_count == 0 or (version < _LATEST_VERSION and model_type == _SUPERVISED):
        max_n = 0
    entry_count, word_count, pruned_index_size = read_struct("<2i12xq")
    # A classifier's labels follow its words in the dictionary.
    words = [read_entry() for _ in range(entry_count)][:word_count]
    if pruned_index_size >= 0 or read_struct("<?")[0]:
        raise InputError(f"{path} is a quantised fastText model: pass the original .bin or .vec file")
    row_count, dimensions = read_struct("<2q")
    if bucket_count < 0 or row_count != len(words) + bucket_count:
        raise make_corruption_error()
    check_shape(str(path), row_count, dimensions)
    table = np.empty((row_count, dimensions), "<f4")
    for chunk in np.array_split(table.ravel(), 1 + table.size // VALUES_PER_BLOCK):
        if len(data := file.read(chunk.nbytes)) < chunk.nbytes:
            raise make_corruption_error()
        chunk[:] = np.frombuffer(data, "<f4")

    for start in range(0, len(words), _WORDS_PER_BLOCK):
        block_words = words[start : start + _WORDS_PER_BLOCK]
        word_indices, hashes = _hash_ngrams(block_words, min_n, max_n)
        block_indices = np.arange(len(block_words))
        word_indices, table_rows = (
            np.r_[block_indices, word_indices],
            np.r_[start + block_indices, len(words) + hashes % max(bucket_count, 1)],
        )
        weights = (1 / np.bincount(word_indices)).astype(np.float32)[word_indices]
        means = csr_array((weights, (word_indices, table_rows)), (len(block_words), row_count)) @ table
        yield [decode_word(path, word, encoding) for word in block_words], means


def _hash_ngrams(words: list[bytes], min_n: int, max_n: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the word index and the hash (FNV-1a over signed bytes) of each character n-gram of `<word>`."""
    bracketed = [b"" if word == _END_OF_LINE else b"<%b>" % word for word in words]
    lengths = np.array(list(map(len, bracketed)))
    data = np.frombuffer(b"".join(bracketed) + b"\0", np.int8)
    starts_character = data >= -64  # UTF-8 continuation bytes are -128 to -65
    offsets = np.flatnonzero(starts_character[:-1])
    word_indices = np.repeat(np.arange(len(words)), lengths)[offsets]
    hashes, char_counts = np.full(len(offsets), 2166136261, np.uint32), np.zeros(len(offsets), int)
    ends = np.cumsum(lengths)
    ngrams = [np.zeros((2, 0), np.int64)]
    while len(offsets):  # each iteration extends every n-gram by one byte
        hashes = (hashes ^ data[offsets].astype(np.uint32)) * np.uint32(16777619)
        offsets = offsets + 1
        is_char_boundary, is_last = starts_character[offsets], offsets == ends[word_indices]
        char_counts += is_char_boundary
        is_lone_bracket = (char_counts == 1) & (
            is_last | (offsets - 1 == ends[word_indices] - lengths[word_indices])
        )
        is_ngram = is_char_boundary & (min_n <= char_counts) & (char_counts <= max_n) & ~is_lone_bracket
        ngrams.append(np.stack([word_indices[is_ngram], hashes[is_ngram]]))
        is_active = ~is_last & (char_counts < max_n)
        offsets, word_indices, hashes, char_counts = (
            offsets[is_active],
            word_indices[is_active],
            hashes[is_active],
            char_counts[is_active],
        )
    word_indices, hashes = np.concatenate(ngrams, axis=1)
    return word_indices, hashes
