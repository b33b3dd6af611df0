"""Counts the frequent, strongly polar seed words that keep their sign, including under class imbalance.

python experiments/polarity_signs.py --data=sst,waimai_10k

Each corpus is evaluated unchanged, and subsampled to positive:negative ratios of 9:1 and 1:9.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from absl import app, flags
from common.corpora import LabelledText, read_labelled_texts

import sentjax
from sentjax import Corpus
from sentjax.lexicon.languages import load_built_in_seeds
from sentjax.polarity.seeds import match_seeds
from sentjax.training import train

DATA = flags.DEFINE_list("data", None, "Labelled texts: names or files.", required=True)
MAX_TEXTS = flags.DEFINE_integer("texts", None, "The maximum number of texts from each data set.")
TOP_WORD_COUNT = flags.DEFINE_integer(
    "shown", 0, "The number of most positive and most negative words to list."
)

IMBALANCE_RATIO = 9
MIN_COUNT, MIN_ABS_SCORE = 10, 0.4  # a seed word's count in the corpus, and its |score| in the lexicon


def generate_imbalanced_corpora(texts: list[LabelledText]) -> Iterator[tuple[str, Corpus]]:
    full_corpus = Corpus.from_texts(*zip(*texts, strict=True))
    yield "as it is", full_corpus
    assert full_corpus.labels
    texts = [
        text for text, tokens in zip(texts, full_corpus.tokenizer(t for t, _ in texts), strict=True) if tokens
    ]
    label_scale = ",".join(full_corpus.labels.classes)
    signs, order = full_corpus.labels.signs, np.random.default_rng(0).permutation(len(full_corpus))
    for name, sign in ("9 to 1", 1), ("1 to 9", -1):
        majority, minority = order[signs[order] == sign], order[signs[order] == -sign]
        indices = np.r_[
            majority[: IMBALANCE_RATIO * len(minority)],
            minority[: len(majority) // IMBALANCE_RATIO],
            np.flatnonzero(signs == 0),
        ]
        yield (
            name,
            Corpus.from_texts(
                *zip(*(texts[index] for index in np.sort(indices)), strict=True), label_scale=label_scale
            ),
        )


def format_sign_agreement(corpus: Corpus, polarities: Mapping[str, float]) -> str:
    words = corpus.words[: np.count_nonzero(corpus.counts >= MIN_COUNT)]
    scores = match_seeds(load_built_in_seeds(corpus.language), words).scores
    pairs = zip(words, scores, strict=True)
    has_same_sign = [polarities[word] * score > 0 for word, score in pairs if abs(score) >= MIN_ABS_SCORE]
    ranked_words = sorted(polarities, key=polarities.__getitem__)
    top_words = (
        [" ".join(ranked_words[::step][: TOP_WORD_COUNT.value]) for step in (-1, 1)]
        if TOP_WORD_COUNT.value
        else []
    )
    return "; ".join([f"{sum(has_same_sign)} of {len(has_same_sign)}", *top_words])


def main(_: list[str]) -> None:
    print("| corpus | labels | joint | lexicon |\n| --- | --- | --- | --- |")
    for name in DATA.value:
        for balance, corpus in generate_imbalanced_corpora(read_labelled_texts(name, MAX_TEXTS.value)):
            vectors = train(sentjax.Joint(), corpus, threads=1).vectors
            joint_polarities = dict(zip(vectors.words, np.asarray(vectors.polarities).tolist(), strict=True))
            induced_lexicon = sentjax.induce_lexicon(corpus, threads=1)
            print(
                f"| {name} | {balance} | {format_sign_agreement(corpus, joint_polarities)} "
                f"| {format_sign_agreement(corpus, induced_lexicon)} |",
                flush=True,
            )


if __name__ == "__main__":
    app.run(main)
