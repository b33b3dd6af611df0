"""64-bit phrase hashes, so that millions of phrases can be built and looked up as arrays.

The hash is a polynomial in the code points. Spaces and hyphens only mark the end of a word, and Chinese has
no such mark: "well-made" equals "well made", and 性价比高 has one hash for every segmentation. Stored scorers
contain these hashes, so the function must never change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentjax.text.normalization import is_han_code

_BASE = np.uint64(0xD6E8FEB86659FD93)
_WORD_END_FLAG = np.uint64(1 << 21)  # above every code point
_WORD_START_FLAG = np.uint64(1 << 22)
_NGRAM_SALT = np.uint64(0xA0761D6478BD642F)  # distinguishes an n-gram from an identical word
_NGRAM_LENGTHS = {False: (3, 4, 5), True: (1, 2)}  # keyed by is_han


class Hashes(NamedTuple):
    """The polynomial hashes of a sequence of phrases.

    Attributes:
      value: uint64 [phrases] the hash.
      power: uint64 [phrases] `_BASE ** length`, which multiplies the hash of an appended phrase.
    """

    value: np.ndarray
    power: np.ndarray

    def select_phrases(self, selection: np.ndarray | slice) -> Hashes:
        """Returns the hashes at `selection`: indices, a mask or a slice."""
        return Hashes(self.value[selection], self.power[selection])

    def concatenate_with(self, following: Hashes) -> Hashes:
        """Returns the hash of each phrase followed by the corresponding phrase of `following`."""
        return Hashes(self.value + self.power * following.value, self.power * following.power)


class PhraseHasher:
    """Hashes `phrases`, their prefixes and their character n-grams, from one flat array of code points."""

    def __init__(self, phrases: Sequence[str]) -> None:
        text = " ".join(phrases) + " "
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
        is_separator, is_han = (codes == ord(" ")) | (codes == ord("-")), is_han_code(codes)
        codes[:-1][~is_han[:-1] & (is_separator | is_han)[1:]] |= _WORD_END_FLAG
        phrase_lengths = np.fromiter(map(len, phrases), np.intp, len(phrases))
        self.phrase_indices = np.arange(len(phrases)).repeat(phrase_lengths + 1)[
            ~is_separator[: phrase_lengths.sum() + len(phrase_lengths)]
        ]
        self.codes, self.is_han = codes[~is_separator], is_han[~is_separator]
        self.lengths = np.bincount(self.phrase_indices, minlength=len(phrases))
        self.ends = self.lengths.cumsum()
        self.positions = np.arange(len(self.codes)) - (self.ends - self.lengths)[self.phrase_indices]
        self.powers = np.cumprod(np.r_[np.uint64(1), np.full(self.lengths.max(initial=0), _BASE)])
        self.prefix_sums = np.cumsum(np.r_[np.uint64(0), self.codes * self.powers[self.positions + 1]])

    def hash_phrases(self) -> Hashes:
        """Returns one hash for each phrase."""
        return Hashes(
            self.prefix_sums[self.ends] - self.prefix_sums[self.ends - self.lengths],
            self.powers[self.lengths],
        )

    def hash_prefixes(self) -> np.ndarray:
        """Returns uint64 hashes of all proper prefixes that end at a word end or a Chinese character."""
        is_prefix_end = (self.is_han | (self.codes >= _WORD_END_FLAG)) & (
            self.positions + 1 < self.lengths[self.phrase_indices]
        )
        (prefix_ends,) = is_prefix_end.nonzero()
        return self.prefix_sums[prefix_ends + 1] - self.prefix_sums[prefix_ends - self.positions[prefix_ends]]

    def hash_char_ngrams(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns two [n-grams] arrays: the phrase index and the uint64 hash of each character n-gram."""
        codes = np.where((self.positions == 0) & ~self.is_han, self.codes | _WORD_START_FLAG, self.codes)
        remaining, rolling, phrase_indices, hashes = (
            self.lengths[self.phrase_indices] - self.positions,
            codes * _BASE,
            [],
            [],
        )
        for length in range(1, max(_NGRAM_LENGTHS[False]) + 1):
            is_selected = np.where(
                self.is_han, length in _NGRAM_LENGTHS[True], length in _NGRAM_LENGTHS[False]
            )
            is_selected &= remaining >= length
            phrase_indices.append(self.phrase_indices[is_selected])
            hashes.append(rolling[is_selected] + _NGRAM_SALT)
            rolling = (codes + np.roll(rolling, -1)) * _BASE
        return np.concatenate(phrase_indices), np.concatenate(hashes)


class HashIndex:
    """An index over sorted, distinct uint64 `keys`. They are uniform, so their top bits select a bucket."""

    def __init__(self, keys: np.ndarray) -> None:
        bucket_bits = len(keys).bit_length() + 1
        self._shift = np.uint64(64 - bucket_bits)
        self._keys = np.append(keys, ~np.uint64(0))
        bucket_sizes = np.bincount((keys >> self._shift).view(np.int64), minlength=1 << bucket_bits)
        self._bucket_starts = np.cumsum(bucket_sizes, dtype=np.int32) - bucket_sizes.astype(np.int32)

    def find_indices(self, queries: np.ndarray) -> np.ndarray:
        """Returns int32 [queries]: the index in `keys` of each uint64 hash in `queries`, or -1."""
        indices = self._bucket_starts.take((queries >> self._shift).view(np.int64))
        probed_keys = self._keys.take(indices)
        (unresolved,) = (probed_keys < queries).nonzero()
        while len(unresolved):
            indices[unresolved] += 1
            probed_keys[unresolved] = next_keys = self._keys.take(indices[unresolved])
            unresolved = unresolved[next_keys < queries[unresolved]]
        return np.where(probed_keys == queries, indices, np.int32(-1))


def mask_first_occurrences(item_ids: np.ndarray, text_indices: np.ndarray) -> np.ndarray:
    """Returns bool [items]: whether each item is the first with its id in its text.

    Args:
      item_ids: [items] non-negative integers.
      text_indices: [items] the text of each item, non-decreasing.
    """
    keys = item_ids.astype(np.int64) << 32 | np.arange(len(item_ids))
    keys.sort()
    indices = keys & 0xFFFFFFFF
    keys += text_indices.take(indices) - indices
    is_first = np.ones(len(item_ids), bool)
    is_first[indices[1:][keys[1:] == keys[:-1]]] = False
    return is_first
