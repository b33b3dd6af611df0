"""BESWE's figures 5 and 6: accuracy on sentences with rare words, over a grid of λ1 and λ2.

python experiments/beswe_lambdas.py
"""

from functools import partial
from typing import Any

from absl import flags
from common import Cell, Metrics, Table, VectorsFactory, run_experiment
from common.beswe import OVERLAP_MODES, RECONSTRUCTION_NOTE, evaluate_movie_reviews, make_sst_vectors_factory

from sentjax.evaluation import Score

MODEL = flags.DEFINE_enum("model", "beswe-paper", ["beswe-paper", "beswe"], "The model.")
LAMBDAS = flags.DEFINE_list("lambdas", [], "The values of both λ1 and λ2.")
CLASSIFIER = flags.DEFINE_enum("classifier", "linear", ["linear", "cnn"], "The paper uses cnn.")


def compute_accuracies(vectors: dict[str, VectorsFactory], classifier: str, seed: int) -> Metrics:
    scores: dict[str, Score] = {}
    for overlap, factory in vectors.items():
        metric_names = {f"LF{under}, {overlap}": f"accuracy_under_{under}" for under in (5, 10)}
        scores |= evaluate_movie_reviews(factory, overlap, metric_names, classifier=classifier, seed=seed)
    return scores


def build_tables(seed: int) -> list[Table]:
    def make_cell(**lambdas: Any) -> Cell:
        vectors = {
            overlap: make_sst_vectors_factory(MODEL.value, seed, overlap, **lambdas)
            for overlap in OVERLAP_MODES
        }
        return partial(compute_accuracies, vectors=vectors, classifier=CLASSIFIER.value, seed=seed)

    grid = LAMBDAS.value
    cells = {
        (lambda1, lambda2): make_cell(lambda1=float(lambda1), lambda2=float(lambda2))
        for lambda1 in grid
        for lambda2 in grid
    }
    title = f"Figures 5 and 6: accuracy of {MODEL.value}, {CLASSIFIER.value} classifier"
    return [Table(title, cells, ("λ1", "λ2"), "heat", note=RECONSTRUCTION_NOTE)]


if __name__ == "__main__":
    run_experiment("beswe_lambdas", build_tables)
