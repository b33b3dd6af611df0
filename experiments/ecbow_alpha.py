"""Sweeps ECBOW's α, the weight of its sentiment term, for both pooling modes.

python experiments/ecbow_alpha.py
"""

from functools import partial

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

DATA = flags.DEFINE_list("data", [], "Labelled data sets; each is split 6:2:2.")
MAX_TEXTS = flags.DEFINE_integer("texts", None, "The maximum number of texts from each data set.")
ALPHAS = flags.DEFINE_list("alphas", [], "The values of α.")
EPOCHS = flags.DEFINE_integer("epochs", None, "Overrides the model's number of epochs.")


def compute_scores(vectors: VectorsFactory, corpus: CorpusFactory, seed: int) -> Metrics:
    trained_vectors, is_english = vectors(), corpus().options.language == "en"
    lexicon = "mpqa" if is_english else read_lexicon(dataset_path("ntusd"))
    return {
        "texts": evaluation.sentence_polarity(trained_vectors, corpus(), seed=seed)["accuracy"],
        "MPQA" if is_english else "NTUSD": evaluation.word_polarity(trained_vectors, lexicon, seed=seed),
    } | ({"ws353": evaluation.similarity(trained_vectors)} if is_english else {})


def build_table(name: str, seed: int) -> Table:
    corpus_options = {"names": name, "max_texts": MAX_TEXTS.value}
    training_corpus, full_corpus = (
        partial(corpora.load_training_split, **corpus_options, seed=seed),
        partial(corpora.load_corpus, **corpus_options),
    )

    def make_factory(alpha: float, pooling: str) -> VectorsFactory:
        # At α = 0 nothing is pooled, so both columns share one run.
        pooling = pooling if alpha else "sum"
        return make_vectors_factory(
            training_corpus, "ecbow", seed, dim=50, epochs=EPOCHS.value, alpha=alpha, pooling=pooling
        )

    cells = {
        (alpha, pooling): partial(
            compute_scores, vectors=make_factory(float(alpha), pooling), corpus=full_corpus, seed=seed
        )
        for alpha in ALPHAS.value
        for pooling in ("sum", "sqrt")
    }
    return Table(f"ECBOW on {name}", cells, ("α", "pooling"), "lines")


if __name__ == "__main__":
    run_experiment("ecbow_alpha", lambda seed: [build_table(name, seed) for name in DATA.value])
