"""Builds a corpus's vocabulary and token ids from its `Pieces`."""

import tempfile
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sentjax.corpus.pieces import Pieces, memory_map_ids


class EncodedTokens(NamedTuple):
    """The fields of `Corpus` with the same names."""

    words: tuple[str, ...]
    counts: np.ndarray
    ids: np.ndarray
    offsets: np.ndarray
    marks: np.ndarray


def count_tokens(pieces: Pieces, min_tokens: int) -> tuple[np.ndarray, np.ndarray]:
    """The text lengths [texts], and the counts of `pieces.reader.words` in texts of at least `min_tokens`."""
    lengths = np.zeros(len(pieces.offsets) - 1, np.int64)
    counts = np.zeros(len(pieces.reader.words), np.int64)
    for texts, tokens in pieces.iterate_tokens():
        lengths[texts] = block_lengths = np.diff(tokens.offsets)
        counts += np.bincount(
            tokens.ids[(block_lengths >= min_tokens).repeat(block_lengths)], minlength=len(counts)
        )
    return lengths, counts


def encode_tokens(
    pieces: Pieces, lengths: np.ndarray, counts: np.ndarray, is_kept: np.ndarray, key: Callable[[str], str]
) -> EncodedTokens:
    """Assigns word ids to the tokens of the kept texts. Variants with the same `key` are one word."""
    words, totals, ranks = _rank_words(pieces.reader.words, counts, key)
    with tempfile.TemporaryFile() as ids, tempfile.TemporaryFile() as marks:
        for texts, tokens in pieces.iterate_tokens():
            mask = is_kept[texts].repeat(lengths[texts])
            ids.write(ranks[tokens.ids[mask]].data)
            marks.write(tokens.marks[mask].data)
        offsets = np.cumsum(np.r_[0, lengths[is_kept]])
        return EncodedTokens(words, totals, memory_map_ids(ids), offsets, memory_map_ids(marks, np.uint8))


def _rank_words(
    variants: list[str], counts: np.ndarray, key: Callable[[str], str]
) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The sorted words, their counts, and each variant's word id. A word takes its most frequent variant."""
    used = np.array(sorted(np.flatnonzero(counts).tolist(), key=variants.__getitem__))
    by_count = used[np.argsort(-counts[used], kind="stable")]  # a stable sort keeps ties in order
    canonical_by_key: dict[str, int] = {}
    canonical, totals = np.zeros(len(variants), np.intp), np.zeros_like(counts)
    canonical[by_count] = [
        canonical_by_key.setdefault(key(variants[index]), index) for index in by_count.tolist()
    ]
    np.add.at(totals, canonical, counts)
    order = used[np.argsort(-totals[used], kind="stable")][: len(canonical_by_key)]
    ranks = np.zeros(len(variants), np.int32)
    ranks[order] = np.arange(len(order))
    return tuple(variants[index] for index in order.tolist()), totals[order], ranks[canonical]
