"""Counts the words of each polarity and lexicon category in each text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from sentjax.analysis.word_profile import ANALYTIC_THINKING, EMOTIONAL_TONE, POLARITIES, TONE
from sentjax.lexicon import Lexicon
from sentjax.lexicon.annotation import TokenizedBatch
from sentjax.lexicon.rules import Annotations
from sentjax.text.normalization import has_han, join_words

# Induced entries (those with a weight) need a higher threshold: names and function words get small scores.
_MIN_SCORE, _MIN_INDUCED_SCORE = 0.1, 0.3


class LexiconCounts(NamedTuple):
    """Lexicon word counts of a batch of texts.

    Attributes:
      measure_counts: [texts, measures] a column for each of `LexiconCounter.measure_names`.
      polar_occurrences: a row per occurrence of a polar word, with its `text` index, its `sign`, and the
        `word` including any negator.
    """

    measure_counts: np.ndarray
    polar_occurrences: pl.DataFrame

    @staticmethod
    def concatenate_batches(parts: Sequence[LexiconCounts]) -> LexiconCounts:
        text_offsets = np.cumsum([0, *(len(part.measure_counts) for part in parts)]).tolist()
        occurrences = [
            part.polar_occurrences.with_columns(pl.col("text") + offset)
            for part, offset in zip(parts, text_offsets, strict=False)
        ]
        return LexiconCounts(np.concatenate([part.measure_counts for part in parts]), pl.concat(occurrences))


class LexiconCounter:
    """Counts lexicon words. `measure_names` lists the polarities, if the lexicon has any, then categories."""

    def __init__(self, lexicon: Lexicon, min_score: float | None, negation: bool) -> None:
        self.reader, self._negation = lexicon.aggregator.annotator, negation
        entries = self.reader.entries
        self._signs = np.array(list(map(_make_sign_function(lexicon, min_score), entries)), np.int8)
        self.is_polar = bool(self._signs.any())
        categories = sorted({name for names in lexicon.categories.values() for name in names}, key=str.lower)
        # A category whose name collides with a built-in column gets a suffix.
        reserved_names = (*POLARITIES, TONE, EMOTIONAL_TONE, ANALYTIC_THINKING, "group", "row", "words")
        self.measure_names = [
            *POLARITIES * self.is_polar,
            *(name + " (category)" * (name in reserved_names) for name in categories),
        ]
        self._category_matrix = np.zeros((len(entries), len(categories)), np.int8)
        category_to_column = {name: column for column, name in enumerate(categories)}
        for row, entry in enumerate(entries):
            self._category_matrix[
                row, [category_to_column[name] for name in lexicon.categories.get(entry, ())]
            ] = 1
        self._entries = pl.Series(entries, dtype=pl.String)
        # One canonical negator per language, so that "isn't good" and "never good" are counted together.
        self._negated_entries = pl.Series(
            [join_words(["不" if has_han(entry) else "not", entry]) for entry in entries], dtype=pl.String
        )

    def count_batch(self, batch: TokenizedBatch) -> LexiconCounts:
        reading, text_count = self.reader.annotate_units(batch.units, self._negation), len(batch.tokens)
        text_indices, signs = reading.get_text_indices(), self._signs.take(reading.entries)
        # Negation flips the sign and suppresses the categories: "not happy" is negative, and is not joy.
        is_negated = (reading.negator_spans[:, 0] >= 0) & (signs != 0)
        signs = np.where(is_negated, -signs, signs)
        entry_counts = sparse.csr_array(
            ((~is_negated).astype(np.int32), (text_indices, reading.entries)),
            (text_count, len(self._category_matrix)),
        )
        polarity_counts = [
            np.bincount(text_indices[signs == sign], minlength=text_count) for sign in (1, -1) * self.is_polar
        ]
        (polar_indices,) = signs.nonzero()
        words = self._get_display_words(batch, reading, polar_indices, is_negated[polar_indices])
        occurrences = pl.DataFrame(
            {"text": text_indices[polar_indices], "sign": signs[polar_indices], "word": words}
        )
        return LexiconCounts(
            np.column_stack([*polarity_counts, entry_counts @ self._category_matrix]).astype(np.int32),
            occurrences,
        )

    def _get_display_words(
        self, batch: TokenizedBatch, reading: Annotations, match_indices: np.ndarray, is_negated: np.ndarray
    ) -> pl.Series:
        entries, tokens, sources = reading.entries[match_indices], batch.tokens, batch.units.token_indices
        words = self._negated_entries.gather(entries).zip_with(
            pl.Series(is_negated), self._entries.gather(entries)
        )
        # A wildcard entry such as "happ*" is displayed as the word that it matched.
        wildcard_indices = words.str.ends_with("*").arg_true().to_numpy()
        spans = zip(
            sources[reading.starts[match_indices[wildcard_indices]]],
            sources[reading.ends[match_indices[wildcard_indices]] - 1],
            strict=True,
        )
        matched_words = [
            join_words(tokens.words[word_id] for word_id in tokens.ids[first : last + 1])
            for first, last in spans
        ]
        wildcard_entries = self._entries.gather(entries[wildcard_indices])
        return words.scatter(
            wildcard_indices,
            words.gather(wildcard_indices).str.strip_suffix(wildcard_entries)
            + pl.Series(matched_words, dtype=pl.String),
        )


def _make_sign_function(lexicon: Lexicon, min_score: float | None) -> Callable[[str], int]:
    """Returns a function from an entry to its sign, which is 0 if `abs(score)` is below the threshold."""
    threshold, induced_threshold = (
        (_MIN_SCORE, _MIN_INDUCED_SCORE) if min_score is None else (min_score, min_score)
    )
    weights = lexicon.weights

    def get_sign(entry: str) -> int:
        score = lexicon.get(entry, 0)
        return ((score > 0) - (score < 0)) * (
            abs(score) >= (induced_threshold if entry in weights else threshold)
        )

    return get_sign
