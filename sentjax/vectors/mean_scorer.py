"""The fallback scorer for vectors without one: the mean polarity of a text's words."""

import numpy as np

from sentjax.lexicon.annotation import LexiconAnnotator, TokenizedBatch
from sentjax.scoring import PredictionBatch, Scorer
from sentjax.scoring.explanations import select_top_phrases
from sentjax.scoring.scorer import MIN_KNOWN_TOKEN_FRACTION
from sentjax.text.language import Language
from sentjax.text.tokenizer import Tokenizer
from sentjax.vectors import Vectors


class MeanScorer(Scorer):
    def __init__(self, vectors: Vectors) -> None:
        vectors.get_word_polarities([])  # raises `InputError` if the vectors have no polarities
        self.vectors, self.tokenizer = vectors, vectors.tokenizer or Tokenizer()
        self.threshold = vectors.metadata.get("threshold") or 0.0
        self.annotator = LexiconAnnotator([], np.zeros(0))

    def __repr__(self) -> str:
        return f"<Scorer: the mean polarity of {len(self.vectors):,} words>"

    def score_batch(
        self, batch: TokenizedBatch, threshold: float | None, with_phrases: bool
    ) -> PredictionBatch:
        tokens = batch.tokens
        polarities = self._get_token_polarities(batch)
        (known_indices,) = np.isfinite(polarities).nonzero()
        text_indices, text_count = tokens.get_text_indices(known_indices), len(tokens)
        means = np.bincount(text_indices, polarities[known_indices], text_count) / np.bincount(
            text_indices, minlength=text_count
        ).clip(min=1)
        scores = means - (self.threshold if threshold is None else threshold)
        scores[np.bincount(text_indices, polarities[known_indices] != 0, text_count) == 0] = np.nan
        phrases = (
            select_top_phrases(tokens, known_indices, known_indices + 1, polarities[known_indices])
            if with_phrases
            else None
        )
        return PredictionBatch.from_polarities(tokens, scores, phrases)

    def _get_token_polarities(self, batch: TokenizedBatch) -> np.ndarray:
        tokens = batch.tokens.drop_unused_words()
        return self.vectors.get_word_polarities(tokens.words).take(tokens.ids)

    def _supports_language(self, batch: TokenizedBatch, language: Language) -> bool:
        words = batch.tokens.words
        is_known = np.array([word in self.vectors for word in words]).take(batch.tokens.ids)
        return language is self.vectors.language or is_known.mean() > MIN_KNOWN_TOKEN_FRACTION
