"""PSWV's table 4.2: an LSTM's accuracy on Weibo posts, for vectors of 50 to 300 dimensions.

python experiments/pswv_sentiment.py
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

from sentjax import evaluation

DATA = flags.DEFINE_string("data", None, "Labelled texts; they are split 6:2:2.")
MAX_TEXTS = flags.DEFINE_integer("texts", None, "The maximum number of texts to use.")
MODEL_NAMES = flags.DEFINE_list("models", [], "The models.")
DIMS = flags.DEFINE_list("dims", [], "The word vector dimensions.")
VECTOR_EPOCHS = flags.DEFINE_integer("vector_epochs", None, "Overrides each model's number of epochs.")
LSTM_SEED_COUNT = flags.DEFINE_integer("lstm_seeds", 0, "The number of seeds that also run the LSTM.")
EPOCHS = flags.DEFINE_integer("epochs", None, "The maximum epochs of the LSTM, with early stopping.")


def compute_accuracy(vectors: VectorsFactory, corpus: CorpusFactory, **settings: Any) -> Metrics:
    return {"accuracy": evaluation.sentence_polarity(vectors(), corpus(), **settings)["accuracy"]}


def build_table(title: str, seed: int, **classifier_options: Any) -> Table:
    corpus_options = {"names": DATA.value, "max_texts": MAX_TEXTS.value}
    training_corpus = partial(corpora.load_training_split, **corpus_options, seed=seed)
    cells = {
        (dim, model): partial(
            compute_accuracy,
            vectors=make_vectors_factory(
                training_corpus, model, seed, dim=int(dim), window=3, epochs=VECTOR_EPOCHS.value
            ),
            corpus=partial(corpora.load_corpus, **corpus_options),
            seed=seed,
            **classifier_options,
        )
        for dim in DIMS.value
        for model in MODEL_NAMES.value
    }
    return Table(f"Table 4.2: accuracy on {DATA.value}, {title}", cells, ("dimensions", ""), "lines")


def build_tables(seed: int) -> list[Table]:
    lstm_tables = (
        [build_table("LSTM", seed, classifier="lstm", epochs=EPOCHS.value)]
        if seed < LSTM_SEED_COUNT.value
        else []
    )
    return [build_table("linear probe", seed, classifier="linear"), *lstm_tables]


if __name__ == "__main__":
    run_experiment("pswv_sentiment", build_tables)
