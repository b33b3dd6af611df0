"""The features of a fitted scorer: words, n-grams, subwords, punctuation and lexicon scores."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sentjax.lexicon.rules import POLARITY_THRESHOLD, Annotations
from sentjax.text.hashing import Hashes, HashIndex, PhraseHasher, mask_first_occurrences
from sentjax.text.units import Units

# Salts that are added to a hash, so that features of different types get different keys.
_NEGATED_SALT, _BIGRAM_SALT, _TRIGRAM_SALT, _PUNCTUATION_SALT = np.array(
    [0x2545F4914F6CDD1D, 0x94D049BB133111EB, 0xBF58476D1CE4E5B9, 0xD1342543DE82EF95], np.uint64
)
# The lexicon confidence saturates beyond a score of `CONFIDENT_SCORE`, and is halved by
# `HALF_CONFIDENCE_WORDS` unmatched words.
CONFIDENT_SCORE, HALF_CONFIDENCE_WORDS = 0.25, 2.5
NEGATED_SUBWORD_WEIGHT = -0.5  # the factor on the subword features of a negated word


class FeatureRows(NamedTuple):
    """For each feature type, [units] the row of the feature that starts at each unit, or -1.

    A word (negated or not) and a punctuation mark are each counted once per text.
    """

    words: np.ndarray
    punctuation: np.ndarray
    bigrams: np.ndarray
    trigrams: np.ndarray


def compute_word_keys(words: Hashes) -> np.ndarray:
    """Returns [2 * words]: the key of each word, followed by the key of its negated form."""
    return np.column_stack([words.value, words.value + _NEGATED_SALT]).ravel()


def compute_word_key_indices(annotations: Annotations) -> np.ndarray:
    """Returns [units]: indices into the result of `compute_word_keys`."""
    return 2 * annotations.units.ids + annotations.is_negated


def compute_punctuation_keys() -> np.ndarray:
    """Returns [16]: the key of each combination of punctuation flags."""
    return np.arange(1, 17, dtype=np.uint64) * _PUNCTUATION_SALT


def compute_ngram_keys(units: Units, length: int, starts: np.ndarray) -> np.ndarray:
    """Returns [starts]: the keys of the n-grams of `length` units, 2 or 3, that begin at `starts`."""
    keys = units.hashes.value.take(units.ids[length - 1 :].take(starts))
    # Concatenating the hashes from right to left needs only the powers of single units.
    for step in reversed(range(length - 1)):
        ids = units.ids[step:].take(starts).astype(np.intp)
        keys *= units.hashes.power.take(ids)
        keys += units.hashes.value.take(ids)
    keys += _BIGRAM_SALT if length == 2 else _TRIGRAM_SALT
    return keys


def find_trigram_starts(bigram_rows: np.ndarray) -> np.ndarray:
    """The units at which two known bigrams overlap. `bigram_rows` is [units], with -1 for no bigram."""
    return ((bigram_rows[:-1] >= 0) & (bigram_rows[1:] >= 0)).nonzero()[0]


def scatter_to_units(units: Units, starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Returns [units]: `rows` at the indices `starts`, and -1 elsewhere."""
    unit_rows = np.full(len(units.ids), -1, np.int32)
    unit_rows[starts] = rows
    return unit_rows


def find_unigram_features(
    annotations: Annotations, index: HashIndex
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Looks up the word and punctuation features in `index`.

    Returns:
      `FeatureRows.words`, `FeatureRows.punctuation`, and the indices of the units at which an
      out-of-vocabulary word first occurs in its text.
    """
    units, key_indices = annotations.units, compute_word_key_indices(annotations)
    text_indices = units.get_text_indices()
    word_rows, is_first = (
        index.find_indices(compute_word_keys(units.hashes)).take(key_indices),
        mask_first_occurrences(key_indices, text_indices),
    )
    (punctuated,) = units.marks.nonzero()
    punctuated = punctuated[mask_first_occurrences(units.marks[punctuated], text_indices[punctuated])]
    punctuation_rows = scatter_to_units(
        units, punctuated, index.find_indices(compute_punctuation_keys())[units.marks[punctuated]]
    )
    return (
        np.where(is_first, word_rows, np.int32(-1)),
        punctuation_rows,
        (is_first & (word_rows < 0)).nonzero()[0],
    )


def find_features(annotations: Annotations, index: HashIndex) -> tuple[FeatureRows, np.ndarray]:
    """Looks up all features in `index`.

    Returns:
      Their rows, and the indices of the units at which an out-of-vocabulary word first occurs in its text.
    """
    units, (word_rows, punctuation_rows, oov_units) = (
        annotations.units,
        find_unigram_features(annotations, index),
    )
    (starts,) = units.compute_continuation_mask().nonzero()
    bigram_rows = scatter_to_units(units, starts, index.find_indices(compute_ngram_keys(units, 2, starts)))
    starts = find_trigram_starts(bigram_rows)
    trigram_rows = scatter_to_units(units, starts, index.find_indices(compute_ngram_keys(units, 3, starts)))
    return FeatureRows(word_rows, punctuation_rows, bigram_rows, trigram_rows), oov_units


def extract_subword_features(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the word index, the key and the weight of each character n-gram of `words`, each [n-grams]."""
    word_indices, keys = PhraseHasher(words).hash_char_ngrams()
    return (
        word_indices,
        keys,
        (np.bincount(word_indices).clip(min=1) ** -0.5).astype(np.float32)[word_indices],
    )


class LexiconFeatures:
    """The features of each text that derive from its lexicon matches.

    Args:
      annotations: the matches of lexicon entries in the texts.
      values: [entries] the value of each lexicon entry.

    Attributes:
      text_indices: [matches] the text of each match.
      contributions: [matches] the value of each match, divided by `sqrt(1 + sum(abs(values)))` over its text.
      scores: [texts] the sum of the contributions.
    """

    def __init__(self, annotations: Annotations, values: np.ndarray) -> None:
        self.annotations, self.text_indices, self._values = (
            annotations,
            annotations.get_text_indices(),
            values.take(annotations.entries),
        )
        self._lengths = np.diff(annotations.units.offsets)
        weighted_values = self._values * annotations.factors
        self.contributions = weighted_values / np.sqrt(1 + self.sum_by_text(abs(weighted_values))).astype(
            np.float32
        ).take(self.text_indices)
        self.scores = self.sum_by_text(self.contributions)

    def sum_by_text(self, values: np.ndarray) -> np.ndarray:
        """Sums `values` [matches] over each text, giving [texts]."""
        return np.bincount(self.text_indices, values, len(self._lengths))

    @cached_property
    def match_features(self) -> np.ndarray:
        """[5, matches] each contribution, alone and weighted by sign, negation, position and strength."""
        annotations = self.annotations
        starts = annotations.starts - annotations.units.offsets.take(self.text_indices)
        positions = (starts + 0.5) / self._lengths.take(self.text_indices)
        strengths = 2 * abs(self._values) - 1
        factors = (
            1,
            np.sign(self.contributions) / 2,
            (annotations.factors < 0) / 2,
            positions - 0.5,
            strengths,
        )
        return np.array([self.contributions * factor for factor in factors], np.float32)

    def compute_text_features(self) -> np.ndarray:
        """Returns [texts, 7]: the sums of `match_features`, the log of the length, and a constant 1."""
        columns = [
            *map(self.sum_by_text, self.match_features),
            np.log1p(self._lengths) / 3,
            np.ones(len(self._lengths)),
        ]
        return np.column_stack(columns).astype(np.float32)

    def compute_signals(self) -> np.ndarray:
        """Returns [texts, 2]: the lexicon score and its confidence.

        The confidence is near 1 if the matches agree in sign and cover most of the content words.
        """
        annotations = self.annotations
        content_counts = self._lengths - np.diff(
            annotations.is_filler.nonzero()[0].searchsorted(annotations.units.offsets)
        )
        matched_counts = self.sum_by_text(
            (abs(self._values) >= POLARITY_THRESHOLD) * (annotations.last_units + 1 - annotations.first_units)
        )
        agreement = abs(self.scores) / self.sum_by_text(abs(self.contributions)).clip(min=1e-6)
        unmatched_counts = np.maximum(content_counts - matched_counts, content_counts / 4 - 1).clip(min=0)
        confidence = (
            np.tanh((self.scores / CONFIDENT_SCORE) ** 2)
            * np.sqrt(agreement)
            / (1 + (unmatched_counts / HALF_CONFIDENCE_WORDS) ** 2)
        )
        return np.column_stack([self.scores, confidence])
