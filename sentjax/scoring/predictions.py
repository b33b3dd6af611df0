"""A scorer's predictions for a batch of texts."""

from typing import NamedTuple

import numpy as np

from sentjax.scoring.explanations import PhraseContributions
from sentjax.text.tokens import Tokens

SENTIMENTS: tuple[str, ...] = ("negative", "neutral", "positive", "unknown")
NEGATIVE, NEUTRAL, POSITIVE, UNKNOWN = range(4)


class PredictionBatch(NamedTuple):
    """The predictions for the texts of `tokens`.

    Attributes:
      sentiments: [texts] indices into `SENTIMENTS`.
      polarities: [texts] above 0 is positive; NaN if the sentiment is unknown.
      phrases: those with the largest contributions; None unless they were requested.
      class_indices: [texts] indices into the scorer's `classes`; -1 if the sentiment is unknown.
      probabilities: [texts, classes]; None if the scorer was not fitted to labels.
      confidences: [texts] the probability of the predicted sentiment, or NaN.
    """

    tokens: Tokens
    sentiments: np.ndarray
    polarities: np.ndarray
    phrases: PhraseContributions | None
    class_indices: np.ndarray
    probabilities: np.ndarray | None
    confidences: np.ndarray

    @classmethod
    def from_polarities(
        cls, tokens: Tokens, polarities: np.ndarray, phrases: PhraseContributions | None
    ) -> PredictionBatch:
        """Predicts each class from the sign of `polarities` [texts], without probabilities."""
        sentiments = classify_polarities(polarities)
        class_indices = np.where(sentiments == UNKNOWN, -1, sentiments)
        return cls(tokens, sentiments, polarities, phrases, class_indices, None, np.full(len(tokens), np.nan))


def classify_polarities(polarities: np.ndarray) -> np.ndarray:
    """Maps the sign of each polarity to an index into `SENTIMENTS`, and NaN to `UNKNOWN`."""
    return np.nan_to_num(np.sign(polarities) + NEUTRAL, nan=UNKNOWN).astype(np.intp)
