"""The record of the training data of vectors, so that an evaluation can exclude that data.

A text's hash is a polynomial in its letters, modulo 2^64. It ignores case, accents, digits, punctuation and
token boundaries, so `did n't` and `Didn't!` hash equally. Saved vectors store these hashes, so the function
must never change. Since 0.3 the words are converted to simplified Chinese first; before, they were not.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentjax.text.normalization import simplify_words

_BASE = np.uint64(0x9E3779B97F4A7C15)  # odd, so that its powers are invertible modulo 2^64
_ESCAPES = ("lrb", "rrb", "lsb", "rsb", "lcb", "rcb", "amp", "quot", "lt", "gt", "br")  # -LRB-, &amp;, <br>
_BLOCK_SIZE = 2**14
_ADJACENT_SLICES = slice(None, -1), slice(1, None)

Index = np.ndarray | slice


@dataclass(frozen=True, eq=False)
class Provenance:
    """The training data of a run.

    Attributes:
      text_hashes: uint64 [texts] the distinct `hash_texts` of the training texts, sorted and read-only.
      lexicon: the words of any lexicon that was used in training, as normalised by the tokeniser.
      complete: false if these vectors derive from others that had no provenance.
    """

    text_hashes: np.ndarray
    lexicon: frozenset[str] = frozenset()
    complete: bool = True

    def __post_init__(self) -> None:
        hashes = np.unique(np.asarray(self.text_hashes, np.uint64))
        hashes = hashes[hashes != 0]  # every text without letters hashes to 0
        hashes.flags.writeable = False
        object.__setattr__(self, "text_hashes", hashes)

    def contains_texts(
        self, words: Sequence[str], ids: np.ndarray, offsets: np.ndarray, hashes: np.ndarray | None = None
    ) -> np.ndarray:
        """Returns bool [texts]: whether each text is in the training data.

        Args:
          words, ids, offsets: as for `hash_texts`.
          hashes: [texts] `hash_texts` of the simplified words, if already computed.
        """
        simplified = simplify_words(words)
        hash_variants = [hash_texts(simplified, ids, offsets) if hashes is None else hashes]
        if list(words) != list(simplified):
            hash_variants.append(hash_texts(words, ids, offsets))
        return np.any([np.isin(variant, self.text_hashes) for variant in hash_variants], axis=0)

    @staticmethod
    def merge_records(*records: Provenance | None) -> Provenance | None:
        """The provenance of vectors that derive from several others; None if all `records` are None."""
        known = [record for record in records if record is not None]
        if not known:
            return None
        return Provenance(
            np.concatenate([record.text_hashes for record in known]),
            frozenset().union(*(record.lexicon for record in known)),
            complete=all(record is not None and record.complete for record in records),
        )


def hash_texts(words: Sequence[str], ids: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Returns uint64 [texts], where text i is the `words` at `ids[offsets[i]:offsets[i + 1]]`."""
    return hash_spans(words, ids, offsets, *_ADJACENT_SLICES)


def hash_spans(
    words: Sequence[str], ids: np.ndarray, boundaries: np.ndarray, first: Index, last: Index
) -> np.ndarray:
    """Returns uint64 [spans]: the hashes of the spans from `boundaries[first]` to `boundaries[last]`.

    Args:
      words: the vocabulary.
      ids: [tokens] indices into `words`.
      boundaries: sorted indices into `ids`.
      first, last: [spans] indices into `boundaries`, or slices of it.
    """
    hashes = _hash_words(words)
    hashes[np.isin(hashes[:, 0], _hash_words(_ESCAPES)[:, 0])] = 0, 1
    return _combine_hashes(hashes, ids, boundaries, first, last)[:, 0].copy()


def _hash_words(words: Sequence[str]) -> np.ndarray:
    codes = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), "<u4")
    code_counts = np.bincount(codes)
    letters = np.zeros(len(code_counts), np.uint64)
    letters[code_counts > 0] = [_get_letter_code(chr(code)) for code in np.flatnonzero(code_counts)]
    character_hashes = np.stack([letters, np.where(letters > 0, _BASE, np.uint64(1))], axis=1)
    offsets = np.r_[0, np.fromiter(map(len, words), np.int64, len(words)).cumsum()]
    return _combine_hashes(character_hashes, codes, offsets, *_ADJACENT_SLICES)


def _get_letter_code(character: str) -> int:
    """The code point of a letter in lower case and without accents; 0 for any other character."""
    if unicodedata.category(character) not in ("Lu", "Ll", "Lt", "Lo"):
        return 0
    base_letters = [part for part in unicodedata.normalize("NFKD", character.casefold()) if part.isalpha()]
    return ord(base_letters[0] if len(base_letters) == 1 else character.lower()[0])


def _combine_hashes(
    item_hashes: np.ndarray, ids: np.ndarray, boundaries: np.ndarray, first: Index, last: Index
) -> np.ndarray:
    """Hashes spans of `item_hashes[ids]`. Each input and output row is (hash, `_BASE ** letter_count`).

    A span's hash is the difference of two prefix sums of one polynomial over all `ids`, divided by the power
    at the span's end.
    """
    sums, powers = np.zeros(len(boundaries), np.uint64), np.ones(len(boundaries), np.uint64)
    total, power = sums[:1], powers[:1]
    for start in range(0, len(ids), _BLOCK_SIZE):
        block = item_hashes.take(ids[start : start + _BLOCK_SIZE], axis=0)
        block[:1, 1] *= power
        running_power = np.cumprod(block[:, 1])
        terms = block[:, 0] * running_power
        terms[:1] += total
        running_sum = np.cumsum(terms)
        in_block = slice(*np.searchsorted(boundaries, [start, start + _BLOCK_SIZE], side="right"))
        block_indices = boundaries[in_block] - start - 1
        sums[in_block], powers[in_block] = running_sum[block_indices], running_power[block_indices]
        total, power = running_sum[-1:], running_power[-1:]
    inverses = powers
    # Newton's iteration doubles the number of correct bits, and an odd number is its own inverse modulo 8.
    for _ in range(5):
        inverses = inverses * (2 - powers * inverses)
    return np.stack([(sums[last] - sums[first]) * inverses[last], powers[last] * inverses[first]], axis=1)
