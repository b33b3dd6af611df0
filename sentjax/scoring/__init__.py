"""Scorers, which predict the sentiment of texts with only NumPy and polars.

`sentjax.models.scorer` fits them.
"""

from sentjax.scoring.fitted import FittedScorer
from sentjax.scoring.lexicon_scorer import LexiconScorer
from sentjax.scoring.predictions import SENTIMENTS, PredictionBatch
from sentjax.scoring.scorer import Scorer

__all__ = ["SENTIMENTS", "FittedScorer", "LexiconScorer", "Scorer", "PredictionBatch"]
