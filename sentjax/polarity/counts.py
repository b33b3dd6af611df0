"""Per-class document frequencies of words, and the log-odds that they give."""

from typing import Any, NamedTuple

import numpy as np

from sentjax.corpus import Corpus
from sentjax.polarity.estimators import compute_posterior_log_odds, estimate_positive_fraction
from sentjax.utils.cache import cached_njit

DEFAULT_PRIOR_STRENGTH = 6


class ClassCounts(NamedTuple):
    """The numbers of positive and of negative texts that contain each word, each [vocabulary]."""

    positive: np.ndarray
    negative: np.ndarray

    @classmethod
    def create_zeros(cls, vocabulary_size: int) -> ClassCounts:
        """The counts of a corpus without labels: `vocabulary_size` zeros for each class."""
        return cls(np.zeros(vocabulary_size), np.zeros(vocabulary_size))

    @classmethod
    def from_signed_occurrences(cls, occurrences: Any, signs: np.ndarray) -> ClassCounts:
        """Counts signed occurrences. A negated occurrence counts for the opposite class.

        Args:
          occurrences: sparse [texts, words]; 1, or -1 where the word is negated.
          signs: [texts] +1, -1 or 0.
        """
        difference, total = occurrences.T @ signs, abs(occurrences).T @ abs(signs)
        return cls((total + difference) / 2, (total - difference) / 2)

    def compute_log_odds(self, strength: float = DEFAULT_PRIOR_STRENGTH) -> np.ndarray:
        """[vocabulary] each word's shift of the log-odds, smoothed with `strength` neutral pseudo-texts."""
        return compute_posterior_log_odds(*self, estimate_positive_fraction(*self), strength)

    @property
    def standard_errors(self) -> np.ndarray:
        """[vocabulary] the standard errors of the log-odds."""
        return np.sqrt(1 / (self.positive + 1) + 1 / (self.negative + 1))

    def shrink_log_odds(self, z_score: float, margin: float = 0) -> np.ndarray:
        """[vocabulary] the log-odds, soft-thresholded at `z_score * standard_errors + margin`."""
        odds, thresholds = self.compute_log_odds(), z_score * self.standard_errors + margin
        return odds - odds.clip(-thresholds, thresholds)


def get_text_signs(corpus: Corpus) -> np.ndarray:
    """[texts] the sign of each label: +1, -1 or 0. All are 0 unless both signs occur in `corpus`."""
    signs = corpus.labels.signs if corpus.labels else np.zeros(len(corpus), np.int8)
    return signs * (signs.min() < 0 < signs.max())


def count_texts(corpus: Corpus, vocabulary_size: int, groups: np.ndarray, group_count: int) -> np.ndarray:
    """int64 [group_count, vocabulary_size]: the number of texts in each group that contain each word.

    Args:
      corpus: the texts.
      vocabulary_size: the number of words to count.
      groups: [texts] the group index of each text; -1 excludes the text.
      group_count: the number of groups.
    """
    return _count_texts(
        np.asarray(corpus.ids), corpus.offsets, groups.astype(np.int64), group_count, vocabulary_size
    )


def count_classes(corpus: Corpus, vocabulary_size: int, signs: np.ndarray) -> ClassCounts:
    """Counts each text once, in the class of its sign.

    Args:
      corpus: the texts.
      vocabulary_size: the number of words to count.
      signs: [texts] +1, -1, or 0 to exclude the text.
    """
    return ClassCounts(
        *count_texts(corpus, vocabulary_size, np.select([signs > 0, signs < 0], [0, 1], -1), 2)
    )


def count_weighted_classes(corpus: Corpus, vocabulary_size: int) -> ClassCounts:
    """Weights each text by its label's distance from the middle of the scale: 4 of 5 stars counts 0.5.

    Args:
      corpus: the texts. Without labels of both signs, all counts are 0.
      vocabulary_size: the number of words to count.
    """
    if corpus.labels is None or not get_text_signs(corpus).any():
        return ClassCounts.create_zeros(vocabulary_size)
    grades = np.linspace(-1, 1, len(corpus.labels.classes))
    text_counts = count_texts(corpus, vocabulary_size, corpus.labels.codes, len(grades))
    return ClassCounts(grades.clip(min=0) @ text_counts, (-grades).clip(min=0) @ text_counts)


@cached_njit(nogil=True)
def _count_texts(
    ids: np.ndarray, offsets: np.ndarray, groups: np.ndarray, group_count: int, vocabulary_size: int
) -> np.ndarray:
    counts, last_text = (
        np.zeros((group_count, vocabulary_size), np.int64),
        np.full(vocabulary_size, -1, np.int64),
    )
    for text in np.flatnonzero(groups >= 0):
        for word in ids[offsets[text] : offsets[text + 1]]:
            if word < vocabulary_size and last_text[word] != text:
                last_text[word] = text
                counts[groups[text], word] += 1
    return counts
