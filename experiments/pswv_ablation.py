"""Ablation of word order, part of speech and sentiment in PSWV.

python experiments/pswv_ablation.py
"""

from functools import partial
from typing import Any

from absl import flags
from common import (
    CorpusFactory,
    Metrics,
    Table,
    VectorsFactory,
    corpora,
    make_vectors_factory,
    run_experiment,
)

from sentjax import evaluation, read_lexicon
from sentjax.text.datasets import dataset_path

DATA = flags.DEFINE_string("data", None, "Labelled English texts; they are split 6:2:2.")
MAX_TEXTS = flags.DEFINE_integer("texts", None, "The maximum number of texts to use.")
VARIANTS = flags.DEFINE_list("variants", [], "The rows of the table.")
EPOCHS = flags.DEFINE_integer("epochs", None, "The epochs of every variant.")

TRAINING_LEXICON = "vader"
# With a mean in place of the concatenation, and no further layer, PSWV is CBOW with a Huffman tree.
VARIANT_OPTIONS: dict[str, dict[str, Any]] = {
    "no order": {"model": "cbow", "output_layer": "hs", "shrink_window": False},
    "order": {"model": "pswv", "pos": False, "sentiment": "none"},
    "order + POS": {"model": "pswv", "sentiment": "none"},
    "order + labels": {"model": "pswv", "pos": False},
    "order + POS + labels": {"model": "pswv"},
    "order + POS + lexicon": {"model": "pswv", "lexicon": TRAINING_LEXICON},
}


def compute_scores(vectors: VectorsFactory, corpus: CorpusFactory, seed: int) -> Metrics:
    trained_vectors, training_lexicon = vectors(), read_lexicon(TRAINING_LEXICON)
    # The training lexicon's words are excluded for every variant, so that all rows score the same words.
    test_lexicon = {
        word: x for word, x in read_lexicon(dataset_path("mpqa")).items() if word not in training_lexicon
    }
    return {
        "ws353": evaluation.similarity(trained_vectors),
        "analogies": evaluation.analogies(trained_vectors),
        "MPQA": evaluation.word_polarity(trained_vectors, test_lexicon, seed=seed),
        "opposite neighbours": evaluation.opposite_neighbors(trained_vectors, test_lexicon),
        "texts": evaluation.sentence_polarity(trained_vectors, corpus(), seed=seed)["accuracy"],
    }


def build_tables(seed: int) -> list[Table]:
    corpus_options = {"names": DATA.value, "max_texts": MAX_TEXTS.value}
    training_corpus, full_corpus = (
        partial(corpora.load_training_split, **corpus_options, seed=seed),
        partial(corpora.load_corpus, **corpus_options),
    )
    make_factory = partial(
        make_vectors_factory, training_corpus, seed=seed, dim=50, window=3, epochs=EPOCHS.value
    )
    cells = {
        (name, ""): partial(
            compute_scores, vectors=make_factory(**VARIANT_OPTIONS[name]), corpus=full_corpus, seed=seed
        )
        for name in VARIANTS.value
    }
    note = "Lower is better for opposite neighbours. VADER's words are left out of MPQA in every row."
    return [Table(f"Ablation of PSWV on {DATA.value}", cells, ("variant", ""), note=note)]


if __name__ == "__main__":
    flags.register_validator(
        VARIANTS, lambda names: set(names) <= set(VARIANT_OPTIONS), f"choose from {list(VARIANT_OPTIONS)}"
    )
    run_experiment("pswv_ablation", build_tables)
