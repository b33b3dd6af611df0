"""Texts as flat arrays of word ids, and the counts, samples and trees that are derived from them."""

from sentjax.corpus.corpus import Corpus
from sentjax.corpus.options import CorpusOptions
from sentjax.corpus.reading import read_corpus

__all__ = ["Corpus", "CorpusOptions", "read_corpus"]
