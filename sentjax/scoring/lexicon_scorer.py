"""The scorer that needs no labels: it sums the values of the lexicon entries in a text."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from sentjax.lexicon.annotation import LexiconAnnotator, TokenizedBatch
from sentjax.lexicon.languages import is_foreign
from sentjax.lexicon.rules import Annotations
from sentjax.lexicon.scoring import ScoreAggregator
from sentjax.scoring.explanations import select_top_phrases
from sentjax.scoring.predictions import PredictionBatch
from sentjax.scoring.scorer import Scorer, StoredScorer, decode_words, encode_words
from sentjax.text.language import LANGUAGES, Language
from sentjax.text.tokenizer import Tokenizer


class LexiconScorer(Scorer):
    """`language` and `counts` (word frequencies) describe the corpus that the lexicon came from, if any."""

    def __init__(
        self,
        aggregator: ScoreAggregator,
        tokenizer: Tokenizer | None = None,
        language: Language | None = None,
        counts: Mapping[str, int] | None = None,
    ) -> None:
        self.aggregator, self.tokenizer, self.language = aggregator, tokenizer or Tokenizer(), language
        self.counts = dict(counts or {})

    def __repr__(self) -> str:
        return f"<Scorer: a lexicon of {len(self.aggregator.values):,} entries>"

    @cached_property
    def annotator(self) -> LexiconAnnotator:  # type: ignore[override]
        return self.aggregator.annotator

    def score_batch(
        self, batch: TokenizedBatch, threshold: float | None, with_phrases: bool
    ) -> PredictionBatch:
        annotations, text_count = self.annotator.annotate_units(batch.units), len(batch.tokens)
        contributions, text_indices = (
            self.aggregator.compute_contributions(annotations),
            annotations.get_text_indices(),
        )
        scores = np.bincount(text_indices, contributions, text_count).round(6) - float(threshold or 0)
        scores[np.bincount(text_indices, contributions != 0, text_count) == 0] = np.nan
        # An induced lexicon has weights for filler words such as "the", which are useless as explanations.
        phrase_values = contributions * ~(
            annotations.is_filler.take(annotations.starts) & (annotations.ends == annotations.starts + 1)
        )
        phrases = (
            select_top_phrases(batch.tokens, *get_token_spans(annotations), phrase_values)
            if with_phrases
            else None
        )
        return PredictionBatch.from_polarities(batch.tokens, scores, phrases)

    def _supports_language(self, batch: TokenizedBatch, language: Language) -> bool:
        return language is self.language or not is_foreign(self.aggregator.entries, language)

    def to_stored(self) -> StoredScorer:
        arrays = {"entries": encode_words(self.aggregator.entries), "scores": self.aggregator.scores}
        return {"kind": "lexicon", "tokenizer": asdict(self.tokenizer)}, arrays

    @classmethod
    def from_stored(cls, fields: dict[str, Any], arrays: dict[str, np.ndarray]) -> LexiconScorer:
        scores = dict(zip(decode_words(arrays["entries"]), arrays["scores"].tolist(), strict=True))
        tokenizer = Tokenizer.from_stored(fields["tokenizer"])
        return cls(ScoreAggregator(scores), tokenizer, LANGUAGES[tokenizer.language])


def get_token_spans(annotations: Annotations) -> tuple[np.ndarray, np.ndarray]:
    """The first and the end token index, each [matches], of each match including its modifiers."""
    return annotations.units.token_indices.take(
        annotations.first_units
    ), annotations.units.token_indices.take(annotations.last_units) + 1
