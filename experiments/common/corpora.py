"""The corpora that the experiments train and test on."""

import re
from functools import cache

import numpy as np

from sentjax import Corpus
from sentjax.evaluation import split_texts
from sentjax.text.io.readers import read_texts

LabelledText = tuple[str, str | None]

_SPACE_BEFORE_CLITIC = re.compile(r" (?=(n't|'s|'re|'ve|'ll|'d|'m)\b)")


@cache
def read_labelled_texts(names: str, max_texts: int | None = None) -> list[LabelledText]:
    """Reads (text, label) pairs from data sets.

    Pre-tokenised texts are detokenised, so that all data sets get the same tokens: `didn't`, never `did n't`.

    Args:
      names: data set names or paths, joined by "+", as in "sst+sst:dev".
      max_texts: the size of an evenly spaced sample. None returns all texts.
    """
    texts: list[LabelledText] = []
    for name in names.split("+"):
        for batch in read_texts(name):
            joined = (
                t if isinstance(t, str) else _SPACE_BEFORE_CLITIC.sub("", " ".join(t))
                for t in batch.texts.to_list()
            )
            labels = [None] * len(batch.texts) if batch.labels is None else batch.labels.to_list()
            texts += zip(joined, labels, strict=True)
    return [
        texts[i] for i in np.linspace(0, len(texts) - 1, min(max_texts or len(texts), len(texts)), dtype=int)
    ]


def _build_corpus(texts: list[LabelledText], drop_numerals: bool = False) -> Corpus:
    return Corpus.from_texts(*zip(*texts, strict=True), drop_numerals=drop_numerals)


@cache
def load_corpus(names: str, max_texts: int | None, drop_numerals: bool = False) -> Corpus:
    """Returns the corpus of `read_labelled_texts(names, max_texts)`."""
    return _build_corpus(read_labelled_texts(names, max_texts), drop_numerals)


@cache
def load_training_split(names: str, max_texts: int | None, seed: int) -> Corpus:
    """Returns the texts of `load_corpus` that are in `sentence_polarity`'s training split for `seed`."""
    corpus = load_corpus(names, max_texts)
    # The split indexes `corpus`, which omits texts without tokens.
    texts = read_labelled_texts(names, max_texts)
    nonempty_texts = [
        text for text, tokens in zip(texts, corpus.tokenizer(t for t, _ in texts), strict=True) if tokens
    ]
    return _build_corpus([nonempty_texts[index] for index in split_texts(corpus, seed).train])


@cache
def load_sst(max_texts: int | None, without_split: int | None = None) -> Corpus:
    """Returns all splits of SST as one corpus, optionally without Movie Review's held-out texts.

    SST is Movie Review split into sentences, so a fifth of its texts are only a substring of a review.
    Texts are therefore matched as substrings, on their letters only. One that matches no review is dropped.

    Args:
      max_texts: as in `read_labelled_texts`.
      without_split: the seed of the Movie Review split whose validation and test texts are excluded.
        None excludes nothing.
    """
    texts = read_labelled_texts("sst+sst:dev+sst:test", max_texts)
    if without_split is not None:
        reviews = load_corpus("mr", None)
        split = split_texts(reviews, without_split)
        train_letters, held_out_letters = (
            _extract_corpus_letters(reviews, split.train),
            _extract_corpus_letters(reviews, np.r_[split[1:]]),
        )
        texts = [
            text
            for text in texts
            if (key := _extract_letters(text[0])) in train_letters and key not in held_out_letters
        ]
    return _build_corpus(texts)


def _extract_letters(text: str) -> str:
    return re.sub(r"[^a-z\n]+", "", text.lower())


def _extract_corpus_letters(corpus: Corpus, text_indices: np.ndarray) -> str:
    texts = (corpus.ids[corpus.offsets[index] : corpus.offsets[index + 1]].tolist() for index in text_indices)
    return _extract_letters("\n".join("".join(corpus.words[word_id] for word_id in text) for text in texts))
