"""The labelled texts that a classifier is trained or evaluated on."""

from dataclasses import dataclass

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.selection import build_token_matrix
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors
from sentjax.vectors.cosine import l2_normalize


@dataclass(frozen=True)
class LabelledSubset:
    """A subset of the texts of a labelled corpus.

    Attributes:
      corpus: the whole corpus.
      text_indices: [texts] the indices of the subset's texts in `corpus`.
      word_rows: [corpus words] each word's row in the vectors, or -1 if it has none.
    """

    corpus: Corpus
    text_indices: np.ndarray
    word_rows: np.ndarray

    @property
    def is_positive(self) -> np.ndarray:
        return require_label_signs(self.corpus)[self.text_indices] > 0

    def sum_over_tokens(self, word_values: np.ndarray) -> np.ndarray:
        """Sum [corpus words, ...] `word_values` over the tokens of each text, giving [texts, ...]."""
        token_counts = build_token_matrix(self.corpus, len(self.corpus.words))
        return token_counts[self.text_indices] @ word_values.astype(np.float32)

    def encode(self, vectors: Vectors) -> np.ndarray:
        """Return [texts, dim] `vectors.encode` of the in-vocabulary words, without a lookup per token."""
        is_known = self.word_rows >= 0
        totals = self.sum_over_tokens(l2_normalize(vectors.vectors[self.word_rows]) * is_known[:, None])
        return totals / np.maximum(1, self.sum_over_tokens(is_known))[:, None]


def require_label_signs(corpus: Corpus) -> np.ndarray:
    """Return the [texts] label signs of `corpus`, or raise InputError if none is positive or negative."""
    if corpus.labels is None or not (signs := corpus.labels.signs).any():
        raise InputError("the test texts are not labelled positive or negative: check `label_column`")
    return signs
