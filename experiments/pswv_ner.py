"""PSWV's table 4.1: F1 of a CRF on CoNLL-2003, with each model's vectors among its features.

python experiments/pswv_ner.py [--files=turian.txt,hlbl.txt]
"""

from functools import partial
from pathlib import Path

from absl import flags
from common import Metrics, Table, VectorsFactory, corpora, make_vectors_factory, run_experiment

import sentjax
from sentjax.evaluation.ner import load_conll2003, named_entities
from sentjax.text.datasets import dataset_path

DATA = flags.DEFINE_list("data", [], "The corpora to train the vectors on, concatenated.")
MAX_TEXTS = flags.DEFINE_integer("texts", None, "The maximum number of texts to use.")
MODEL_NAMES = flags.DEFINE_list("models", [], "The models.")
VECTOR_FILES = flags.DEFINE_list(
    "files", [], "Published vectors to score too, such as Huang's, Turian's or HLBL."
)
LEXICONS = flags.DEFINE_list("lexicons", [], "The lexicons that are merged to give PSWV's sentiment grades.")
VECTOR_EPOCHS = flags.DEFINE_integer("vector_epochs", None, "The number of epochs of vector training.")
EPOCHS = flags.DEFINE_integer("epochs", 5, "The number of epochs of CRF training.")
MAX_SENTENCES = flags.DEFINE_integer(
    "sentences", None, "The maximum number of sentences in each CoNLL split."
)


def read_merged_lexicon(names: list[str]) -> sentjax.Lexicon:
    return sentjax.read_lexicon(map(dataset_path, names))


def load_published_vectors(path: str, byte_count: int) -> sentjax.Vectors:
    """Loads `path`. `byte_count` is only part of the cache key, to detect that the file was replaced."""
    return sentjax.load(path)


def compute_scores(vectors: VectorsFactory | None, sentences: int | None, epochs: int) -> Metrics:
    train, test = (load_conll2003(split)[:sentences] for split in ("eng.train", "eng.testb"))
    # The vectors are trained without entity tags, and every row must be scored on the same sentences.
    return named_entities(vectors() if vectors else None, train, test, keep_seen=True, epochs=epochs)


def build_tables(seed: int) -> list[Table]:
    corpus = partial(
        corpora.load_corpus, names="+".join(DATA.value), max_texts=MAX_TEXTS.value, drop_numerals=True
    )
    factories: dict[str, VectorsFactory | None] = {"no vectors": None}
    for file in VECTOR_FILES.value:
        if not Path(file).exists():
            raise sentjax.InputError(f"{file} does not exist: check --files")
        factories[file] = partial(load_published_vectors, path=file, byte_count=Path(file).stat().st_size)
    for model in MODEL_NAMES.value:
        model_options = (
            {"lexicon": partial(read_merged_lexicon, names=LEXICONS.value)} if model == "pswv" else {}
        )
        factories[model] = make_vectors_factory(
            corpus, model, seed, dim=50, window=3, epochs=VECTOR_EPOCHS.value, **model_options
        )
    cells = {
        (name, ""): partial(
            compute_scores, vectors=vectors, sentences=MAX_SENTENCES.value, epochs=EPOCHS.value
        )
        for name, vectors in factories.items()
    }
    return [Table("Table 4.1: F1 on CoNLL-2003", cells, ("vectors", ""))]


if __name__ == "__main__":
    run_experiment("pswv_ner", build_tables)
