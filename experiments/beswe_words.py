"""BESWE's tasks 1 and 2: word similarity and word polarity, with vectors trained on SST.

python experiments/beswe_words.py
"""

from functools import partial
from typing import Any

from absl import flags
from common import Cell, Metrics, Table, VectorsFactory, run_experiment
from common.beswe import RECONSTRUCTION_NOTE, build_integration_cells, make_sst_vectors_factory

from sentjax import Vectors, evaluation

MODEL_NAMES = flags.DEFINE_list("models", [], "The models of tasks 1, 2.1 and 2.2.")
BASELINES = flags.DEFINE_list("baselines", [], "Task 2.3: the models that supply frequent-word vectors.")
DONORS = flags.DEFINE_list("donors", [], "Task 2.3: the models that supply rare-word vectors.")


def evaluate_similarity(vectors: VectorsFactory) -> Metrics:
    return {name: evaluation.similarity(vectors(), name) for name in ("ws353", "ws353-sim", "scws")}


def evaluate_polarity(vectors: VectorsFactory, **settings: Any) -> Metrics:
    return {name.upper(): evaluation.word_polarity(vectors(), name, **settings) for name in ("mpqa", "nrc")}


def make_zero_vectors(vectors: VectorsFactory) -> Vectors:
    """Returns all-zero vectors for the same vocabulary, on which the SVM predicts the majority class."""
    return (trained_vectors := vectors()).replace(matrix=0 * trained_vectors.vectors)


def build_tables(seed: int) -> list[Table]:
    factories = {model: make_sst_vectors_factory(model, seed) for model in MODEL_NAMES.value}

    def make_cell(factory: VectorsFactory, folds: int = 5, under: int | None = None) -> Cell:
        return partial(evaluate_polarity, vectors=factory, folds=folds, under=under, seed=seed)

    similarity_cells = {
        (model, ""): partial(evaluate_similarity, vectors=factory) for model, factory in factories.items()
    }
    factories["larger class"] = partial(make_zero_vectors, vectors=factories[MODEL_NAMES.value[0]])
    polarity_cells = {
        (model, f"{fold_count} folds"): make_cell(factory, fold_count)
        for model, factory in factories.items()
        for fold_count in (5, 10)
    }
    rare_word_cells = {
        (model, f"LF{under}, {fold_count} folds"): make_cell(factory, fold_count, under)
        for model, factory in factories.items()
        for under in (5, 10)
        for fold_count in (5, 10)
    }
    cells_by_title: dict[str, Any] = {
        "Task 1: word similarity, Spearman × 100": similarity_cells,
        "Task 2.1: word polarity": polarity_cells,
        "Task 2.2: polarity of rare words": rare_word_cells,
    } | {
        f"Task 2.3: word polarity with the rare words of {donor}, 5 folds": build_integration_cells(
            BASELINES.value, donor, partial(make_sst_vectors_factory, seed=seed), make_cell
        )
        for donor in DONORS.value
    }
    return [Table(title, cells, note=RECONSTRUCTION_NOTE) for title, cells in cells_by_title.items()]


if __name__ == "__main__":
    run_experiment("beswe_words", build_tables)
