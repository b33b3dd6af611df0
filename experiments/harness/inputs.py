"""Builds the benchmarks' inputs from a corpus."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import sentjax
from sentjax import evaluation
from sentjax.corpus.selection import select_texts


def split_train_test(corpus: sentjax.Corpus) -> list[sentjax.Corpus]:
    """Splits the positive and negative texts of `corpus` into [training, test] corpora of 80% and 20%."""
    assert corpus.labels, "--data must have labels"
    split, indices = evaluation.split_texts(corpus), np.arange(len(corpus))
    subsets = np.r_[split.train, split.validation], split.test
    return [recount_words(select_texts(corpus, np.isin(indices, subset))) for subset in subsets]


def recount_words(corpus: sentjax.Corpus) -> sentjax.Corpus:
    """Rebuilds the vocabulary from `corpus.ids`, without retokenising the texts."""
    counts = np.bincount(corpus.ids)
    order = np.argsort(-counts, kind="stable")
    used_ids = order[: np.count_nonzero(counts)]
    words, ids = (
        tuple(corpus.words[index] for index in used_ids),
        order.argsort().astype(np.int32)[corpus.ids],
    )
    return replace(corpus, words=words, counts=counts[used_ids], ids=ids)


def write_tokens(
    corpus: sentjax.Corpus, path: Path, include_labels: bool = True, copy_count: int = 1
) -> None:
    """Writes the texts in random order, one per line, as space-separated tokens.

    Args:
      corpus: the texts to write.
      path: the output file.
      include_labels: whether to write a TSV with a label column, if `corpus` has labels.
      copy_count: the number of copies of the corpus. Copies after the first shuffle each text's tokens.
    """
    generator = np.random.default_rng(0)
    words = np.array(["_".join(word.split()) for word in corpus.words], object)
    label_prefixes = (
        np.array(["\t", "pos\t", "neg\t"])[corpus.labels.signs] if include_labels and corpus.labels else None
    )
    texts = np.split(np.asarray(corpus.ids), corpus.offsets[1:-1])
    with path.open("w", encoding="utf-8") as file:
        file.write("" if label_prefixes is None else "label\ttext\n")
        for copy_index in range(copy_count):
            for index in generator.permutation(len(texts)):
                ids = generator.permutation(texts[index]) if copy_index else texts[index]
                file.write(
                    f"{'' if label_prefixes is None else label_prefixes[index]}{' '.join(words[ids])}\n"
                )
