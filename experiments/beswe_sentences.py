"""BESWE's task 3: sentence polarity on Movie Review, as published and without its overlap with SST.

python experiments/beswe_sentences.py
"""

from functools import partial

from absl import flags
from common import Cell, Table, VectorsFactory, run_experiment
from common.beswe import (
    OVERLAP_MODES,
    RECONSTRUCTION_NOTE,
    build_integration_cells,
    evaluate_movie_reviews,
    make_sst_vectors_factory,
)

MODEL_NAMES = flags.DEFINE_list("models", [], "The models of tasks 3.1 and 3.2.")
BASELINES = flags.DEFINE_list("baselines", [], "Task 3.3: the models that supply frequent-word vectors.")
DONORS = flags.DEFINE_list("donors", [], "Task 3.3: the models that supply rare-word vectors.")
CNN_SEED_COUNT = flags.DEFINE_integer("cnn_seeds", 0, "The number of seeds that also run the text-CNN.")
EPOCHS = flags.DEFINE_integer("epochs", None, "The maximum epochs of the text-CNN, with early stopping.")
INTEGRATION_CLASSIFIER = flags.DEFINE_enum(
    "integration_classifier", None, ["linear", "cnn"], "The classifier of task 3.3."
)

METRIC_NAMES = {"accuracy": "accuracy", "F1": "f1", "LF5": "accuracy_under_5", "LF10": "accuracy_under_10"}
CLASSIFIER_TITLES = {"linear": "linear probe", "cnn": "text-CNN"}
NOTE = f"As published, the labels of the test texts guide training. {RECONSTRUCTION_NOTE}"


def make_cell(
    vectors: VectorsFactory, overlap: str, classifier: str, seed: int, metric_names: dict[str, str]
) -> Cell:
    settings = {"classifier": classifier, "seed": seed} | (
        {"epochs": EPOCHS.value} if classifier == "cnn" else {}
    )
    return partial(
        evaluate_movie_reviews, vectors=vectors, overlap=overlap, metric_names=metric_names, **settings
    )


def build_comparison_table(classifier: str, seed: int) -> Table:
    cells = {
        (model, overlap): make_cell(
            make_sst_vectors_factory(model, seed, overlap), overlap, classifier, seed, METRIC_NAMES
        )
        for model in MODEL_NAMES.value
        for overlap in OVERLAP_MODES
    }
    return Table(f"Tasks 3.1 and 3.2: sentence polarity, {CLASSIFIER_TITLES[classifier]}", cells, note=NOTE)


def build_integration_table(donor: str, overlap: str, classifier: str, seed: int) -> Table:
    cells = build_integration_cells(
        BASELINES.value,
        donor,
        lambda model: make_sst_vectors_factory(model, seed, overlap),
        lambda vectors: make_cell(vectors, overlap, classifier, seed, {"accuracy": "accuracy"}),
    )
    return Table(
        f"Task 3.3: the rare words of {donor}, {overlap}, {CLASSIFIER_TITLES[classifier]}", cells, note=NOTE
    )


def build_tables(seed: int) -> list[Table]:
    classifiers = ["linear", "cnn"] if seed < CNN_SEED_COUNT.value else ["linear"]
    return [build_comparison_table(classifier, seed) for classifier in classifiers] + [
        build_integration_table(donor, overlap, INTEGRATION_CLASSIFIER.value, seed)
        for donor in DONORS.value
        for overlap in OVERLAP_MODES
        if INTEGRATION_CLASSIFIER.value in classifiers
    ]


if __name__ == "__main__":
    run_experiment("beswe_sentences", build_tables)
