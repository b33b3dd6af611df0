"""Sentiment-aware word vectors, which separate "good" from "bad".

Names are imported on first use, so that querying vectors never loads JAX.
"""

lazy from sentjax.analysis import analyze
lazy from sentjax.api.classifier import SentimentClassifier
lazy from sentjax.api.embedder import TextEmbedder
lazy from sentjax.api.training import train
lazy from sentjax.corpus import Corpus, read_corpus
lazy from sentjax.induction import induce_lexicon
lazy from sentjax.lexicon import Lexicon, read_lexicon
lazy from sentjax.models import (
    BESWE,
    CBOW,
    CDNV,
    CW,
    DLJT1,
    ECBOW,
    PSWV,
    BESWEPaper,
    DGloVe,
    GloVe,
    Joint,
    SEHyRank,
    SkipGram,
)
lazy from sentjax.models.parts import Part
lazy from sentjax.polarity.contrast import stretch
lazy from sentjax.training.gradient_check import check_gradients
lazy from sentjax.training.problem import functional
lazy from sentjax.utils.errors import DivergenceError, InputError, SentjaxError
lazy from sentjax.vectors import Vectors, load
lazy from sentjax.vectors.scorer_loading import load_scorer

__all__ = [
    "BESWE",
    "BESWEPaper",
    "CBOW",
    "CDNV",
    "CW",
    "Corpus",
    "DGloVe",
    "DLJT1",
    "DivergenceError",
    "ECBOW",
    "GloVe",
    "InputError",
    "Joint",
    "Lexicon",
    "PSWV",
    "Part",
    "SEHyRank",
    "SentimentClassifier",
    "SentjaxError",
    "SkipGram",
    "TextEmbedder",
    "Vectors",
    "analyze",
    "check_gradients",
    "functional",
    "induce_lexicon",
    "load",
    "load_scorer",
    "read_corpus",
    "read_lexicon",
    "stretch",
    "train",
]
