"""Each word as a weighted sum of its whole-word row and the rows of the subwords that it shares."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sentjax.vectors import Vectors
from sentjax.vectors.subwords import extract_char_ngrams

# The whole-word row has the weight of this many subwords.
WHOLE_WORD_WEIGHT = 4
MAX_SUBWORDS = 31


class SubwordIndex(NamedTuple):
    """Maps each word to rows of a table. Rows 0 to V - 1 are whole words, and the rest are subword groups.

    Subwords that occur in exactly the same words would get identical updates, so they share one row.

    Attributes:
      subwords: the subwords that occur in at least two words.
      groups: [subwords] the group index of each subword.
      rows: int32 [V, slots] a word's whole-word row, then its subwords' rows, then -1.
      weights: float32 [V, slots]; each word's squares sum to 1, so every word learns at the same rate.
    """

    subwords: list[str]
    groups: np.ndarray
    rows: np.ndarray
    weights: np.ndarray

    @classmethod
    def from_words(cls, words: Sequence[str], subwords: bool = True, grouped: bool = True) -> SubwordIndex:
        """Indexes the character n-grams of a vocabulary.

        Args:
          words: the vocabulary, of V words.
          subwords: if false, each word has only its whole-word row.
          grouped: whether subwords that occur in exactly the same words share a row.
        """
        word_ngrams = [extract_char_ngrams(word) if subwords else [] for word in words]
        shared = [
            subword for subword, count in Counter(chain.from_iterable(word_ngrams)).items() if count > 1
        ]
        subword_to_id = {subword: index for index, subword in enumerate(shared)}
        id_lists = [
            [subword_to_id[subword] for subword in ngrams if subword in subword_to_id][:MAX_SUBWORDS]
            for ngrams in word_ngrams
        ]
        counts = np.array([len(ids) for ids in id_lists])
        word_ids, subword_ids = (
            np.arange(len(words)).repeat(counts),
            np.fromiter(chain.from_iterable(id_lists), np.intp),
        )
        canonical_ids = (
            _find_canonical_ids(word_ids, subword_ids, len(shared)) if grouped else np.arange(len(shared))
        )
        _, groups, group_sizes = np.unique(canonical_ids, return_inverse=True, return_counts=True)

        is_canonical = canonical_ids[subword_ids] == subword_ids
        slot_counts = 1 + np.bincount(word_ids[is_canonical], minlength=len(words))
        rows, raw_weights = (
            np.full((len(words), slot_counts.max()), -1, np.int32),
            np.zeros((len(words), slot_counts.max())),
        )
        is_group = np.arange(1, slot_counts.max()) < slot_counts[:, None]
        rows[:, 1:][is_group] = len(words) + groups[subword_ids[is_canonical]]
        raw_weights[:, 1:][is_group] = group_sizes[groups[subword_ids[is_canonical]]]
        # A subword unique to one word would duplicate its whole-word row, which takes its weight instead.
        total = WHOLE_WORD_WEIGHT + np.array([len(ngrams) for ngrams in word_ngrams])
        rows[:, 0], raw_weights[:, 0] = np.arange(len(words)), total - counts
        return cls(shared, groups, rows, np.sqrt(raw_weights / total[:, None], dtype=np.float32))

    @property
    def row_count(self) -> int:
        """The number of rows in the embedding table."""
        return len(self.rows) + int(self.groups.max(initial=-1)) + 1

    def compose_word_vectors(self, table: np.ndarray) -> np.ndarray:
        """[V, D] the word vectors, from `table` [row_count, D]."""
        vectors = np.zeros((len(self.rows), table.shape[1]), table.dtype)
        for rows, weights in zip(self.rows.T, self.weights.T, strict=True):
            vectors[rows >= 0] += table[rows[rows >= 0]] * weights[rows >= 0, None]
        return vectors

    def initialize_table(self, words: Sequence[str], table: np.ndarray, initial: Vectors) -> None:
        """Initialises `table` in place from existing vectors.

        Args:
          words: the vocabulary.
          table: [row_count, D]. Subword rows are copied from `initial`. Whole-word rows get the residual,
            so that each word that `initial` has composes to its vector there.
          initial: the vectors to start from.
        """
        if source := initial.subwords:
            matched_ids = [
                index for index, subword in enumerate(self.subwords) if subword in source.key_to_index
            ]
            source_rows = [source.key_to_index[self.subwords[index]] for index in matched_ids]
            rows = len(words) + self.groups[matched_ids]
            table[rows] = 0
            np.add.at(
                table, rows, source.vectors[source_rows] * self._compute_group_scales()[matched_ids, None]
            )
        known_rows = [row for row, word in enumerate(words) if initial.has_vector(word)]
        residuals = initial[[words[row] for row in known_rows]] - self.compose_word_vectors(table)[known_rows]
        table[known_rows] += residuals / self.weights[known_rows, :1]

    def ungroup_values(self, values: np.ndarray) -> np.ndarray:
        """[subwords, ...] each subword's portion of its group's entry in `values` [groups, ...]."""
        return (values[self.groups].T * self._compute_group_scales()).T

    def compute_centred_subwords(self, table: np.ndarray) -> np.ndarray:
        """[subwords, D] the subword vectors in `table`, minus their mean weighted by occurrence count."""
        counts = np.bincount(self.rows[self.rows >= 0], minlength=len(table))[len(self.rows) + self.groups]
        vectors = self.ungroup_values(table[len(self.rows) :])
        return vectors - (counts / max(1, counts.sum())).astype(table.dtype) @ vectors

    def _compute_group_scales(self) -> np.ndarray:
        return np.bincount(self.groups)[self.groups].astype(np.float32) ** -0.5


def _find_canonical_ids(word_ids: np.ndarray, subword_ids: np.ndarray, subword_count: int) -> np.ndarray:
    """For each subword, the first subword with the same set of words, compared by a 64-bit additive hash."""
    word_hashes = np.random.default_rng(0).integers(2**64, size=word_ids.max(initial=0) + 1, dtype=np.uint64)
    hashes = np.zeros(subword_count, np.uint64)
    np.add.at(hashes, subword_ids, word_hashes[word_ids])
    _, first_indices, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return first_indices[inverse]
