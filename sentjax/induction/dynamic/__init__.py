"""The ECBOW paper's dynamic lexicon: a network that tags each word in context as P, N or O."""

from sentjax.induction.dynamic.fitting import fit_labeller, train_ecbow_vectors
from sentjax.induction.dynamic.labeller import Labeller, TaggedWord, load_labeller
from sentjax.induction.dynamic.texts import ParsedCorpus, parse_corpus
from sentjax.induction.options import FEATURES, LabellerOptions

__all__ = [
    "FEATURES",
    "Labeller",
    "LabellerOptions",
    "ParsedCorpus",
    "TaggedWord",
    "train_ecbow_vectors",
    "fit_labeller",
    "load_labeller",
    "parse_corpus",
]
