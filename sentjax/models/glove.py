"""GloVe: "Global vectors for word representation"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import optax

from sentjax.corpus import Corpus
from sentjax.corpus.cooccurrence import Cells
from sentjax.models.base import Tables
from sentjax.models.cooccurrence import CooccurrenceModel
from sentjax.models.terms import GLOVE_TERM
from sentjax.polarity.estimators import compute_glove_weight
from sentjax.training import Columns, Plan, Stream, Table
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class GloVe(CooccurrenceModel):
    """Fits w·w̃ + b + b̃ to the log of each count. The rows are [w, b, 1] and [w̃, 1, b̃]."""

    x_max: float = option(10.0, "The count from which a cell has full weight.", low=1e-6)

    default_learning_rates = {"sga": 0.025, "adagrad": 0.05}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        return self.assemble(
            corpus,
            self.make_tables(corpus),
            [Stream(self.build_cells(corpus, seed), [GLOVE_TERM])],
            self.extract_vector_fields,
        )

    def make_tables(self, corpus: Corpus, biases: int = 2) -> dict[str, Table]:
        words = self.get_vocabulary(corpus)
        return {
            "words": self.make_table(len(words), biases, constants={self.dim + 1: 1.0}, words=words),
            "contexts": self.make_table(len(words), biases=2, constants={self.dim: 1.0}),
        }

    def build_cells(self, corpus: Corpus, seed: int) -> Columns:
        def compute_fields(cells: Cells) -> dict[str, np.ndarray]:
            return {"target": np.log(cells.value), "weight": compute_glove_weight(cells.value, self.x_max)}

        return Columns(**self.count_cooccurrences(corpus, seed, compute_fields, harmonic=True))

    def extract_vector_fields(self, trained: Tables) -> dict[str, Any]:
        return {"matrix": trained["words"][:, : self.dim] + trained["contexts"][:, : self.dim]}

    def make_adagrad(self, biases: int) -> optax.GradientTransformation:
        """Equals the reference trainer's update at a rate of 0.05.

        That trainer halves the gradient, and divides the gradient of a vector (but not of a bias) by 20.
        """
        initial_accumulators = 4 * np.array([20**2] * self.dim + [1] * biases, np.float32)
        return optax.adagrad(20 * self.base_rate, initial_accumulators, eps=0)  # type: ignore[arg-type]
