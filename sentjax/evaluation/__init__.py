"""Benchmarks for any word vectors. Each returns `Score`s. Only the neural classifiers import JAX and flax."""

from sentjax.evaluation.coverage import restrict_to_shared_words, seen_texts, seen_words
from sentjax.evaluation.integration import integrate
from sentjax.evaluation.ner import named_entities
from sentjax.evaluation.predictions import Prediction, predict
from sentjax.evaluation.scores import Score
from sentjax.evaluation.sentences import sentence_polarity, split_texts
from sentjax.evaluation.tables import ScoreTable, compare
from sentjax.evaluation.words import (
    analogies,
    opposite_neighbors,
    polarity_by_frequency,
    similarity,
    word_polarity,
)

__all__ = [
    "Prediction",
    "Score",
    "ScoreTable",
    "analogies",
    "compare",
    "integrate",
    "named_entities",
    "restrict_to_shared_words",
    "opposite_neighbors",
    "polarity_by_frequency",
    "predict",
    "seen_texts",
    "seen_words",
    "sentence_polarity",
    "similarity",
    "split_texts",
    "word_polarity",
]
