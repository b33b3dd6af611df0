"""The predictions of a run or a lexicon, as Python objects."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from sentjax.lexicon import Evidence
from sentjax.scoring import SENTIMENTS
from sentjax.scoring.explanations import build_evidence
from sentjax.utils.errors import InputError
from sentjax.vectors.scorer_loading import ScorerSource, resolve_scorer


class Prediction(NamedTuple):
    """The prediction for one text.

    Attributes:
      label: "positive", "negative", "neutral", or "unknown" if the scorer knows none of its words.
      polarity: the text's score minus the threshold, so above 0 is positive; None if `label` is "unknown".
      words: the phrases with the largest contributions to the score, each with its contribution.
    """

    label: str
    polarity: float | None
    words: tuple[Evidence, ...]


def predict(source: ScorerSource, texts: Iterable[str], threshold: float | None = None) -> list[Prediction]:
    """Return one prediction for each text, in order, as `sentjax predict` computes it.

    Args:
      source: a run or a lexicon.
      texts: a list or a column of strings. None and NaN are empty texts.
      threshold: the score above which a text is positive; None for the scorer's default.
    """
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise InputError("`texts` must be a list or a column of texts, not one string or a whole table")
    predictions: list[Prediction] = []
    for batch in resolve_scorer(source).score_texts(texts, threshold=threshold, with_phrases=True):
        assert batch.phrases is not None
        labels = [SENTIMENTS[sentiment] for sentiment in batch.sentiments.tolist()]
        polarities = [None if math.isnan(polarity) else polarity for polarity in batch.polarities.tolist()]
        predictions += map(
            Prediction, labels, polarities, build_evidence(batch.tokens, batch.phrases), strict=True
        )
    return predictions
