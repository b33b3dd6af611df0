"""Matches phrases, such as names and topics, in tokenised texts by incremental hashing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from sentjax.text.tokens import Tokens

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class PhraseMatches(NamedTuple):
    """The tokens `starts[i]:ends[i]` are an occurrence of the phrase `phrase_ids[i]`."""

    starts: np.ndarray
    ends: np.ndarray
    phrase_ids: np.ndarray

    def select_spans(self, indices: np.ndarray) -> PhraseMatches:
        return PhraseMatches(*(column[indices] for column in self))


def extend_hashes(hashes: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Returns the hashes of n-grams after appending one word id from `ids` to each."""
    return hashes * _HASH_MULTIPLIER + ids.astype(np.uint64) + np.uint64(1)


def assign_canonical_ids(
    words: Sequence[str], key: Callable[[str], str]
) -> tuple[np.ndarray, dict[str, int]]:
    """Returns [words] the index of the first word with the same `key`, and a dict from key to that index."""
    key_to_id: dict[str, int] = {}
    return np.array(
        [key_to_id.setdefault(key(word), index) for index, word in enumerate(words)], np.int32
    ), key_to_id


def find_phrase_spans(
    tokens: Tokens, key: Callable[[str], str], phrases: Sequence[tuple[int, Sequence[str]]]
) -> PhraseMatches:
    """Finds every occurrence of each phrase, sorted by position.

    Args:
      key: normalises a word; two words match if their keys are equal.
      phrases: (phrase id, words) pairs. Several phrases may share an id.
    """
    canonical_ids, key_to_id = assign_canonical_ids(tokens.words, key)
    patterns = [(phrase_id, [key_to_id.get(key(word), -1) for word in words]) for phrase_id, words in phrases]
    patterns = [(phrase_id, ids) for phrase_id, ids in patterns if ids and -1 not in ids]
    (starts,) = np.isin(canonical_ids, [ids[0] for _, ids in patterns]).take(tokens.ids).nonzero()
    pattern_hashes = np.zeros(len(patterns), np.uint64)
    phrase_ids, lengths = (
        np.array(values, int)
        for values in ([pattern_id for pattern_id, _ in patterns], [len(ids) for _, ids in patterns])
    )
    hashes = np.zeros(len(starts), np.uint64)
    text_ends = tokens.offsets[tokens.offsets.searchsorted(starts, "right")]
    matches = [pl.DataFrame(schema=dict.fromkeys(PhraseMatches._fields, pl.Int64))]
    for length in range(1, lengths.max(initial=0) + 1):
        pattern_hashes = extend_hashes(pattern_hashes, np.array([ids[:length][-1] for _, ids in patterns]))
        hashes = extend_hashes(hashes, canonical_ids.take(tokens.ids.take(starts + length - 1)))
        complete_patterns = (
            pl.DataFrame({"hash": pattern_hashes, "phrase_ids": phrase_ids})
            .filter(lengths == length)
            .unique()
        )
        candidates = pl.DataFrame({"starts": starts, "ends": starts + length, "hash": hashes})
        matches.append(candidates.join(complete_patterns, on="hash").drop("hash"))
        is_prefix = np.isin(hashes, pattern_hashes[lengths > length]) & (starts + length < text_ends)
        starts, hashes, text_ends = starts[is_prefix], hashes[is_prefix], text_ends[is_prefix]
    return PhraseMatches(*(column.to_numpy() for column in pl.concat(matches).sort(PhraseMatches._fields)))
