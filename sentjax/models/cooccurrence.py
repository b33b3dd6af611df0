"""The base class of the models that fit the cells of a co-occurrence matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import optax

from sentjax.corpus import Corpus
from sentjax.corpus.cooccurrence import Cells, count_cells
from sentjax.models.base import Model, Optimizer
from sentjax.training import Table, sga
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class CooccurrenceModel(Model):
    optimizer: Optimizer = option("adagrad", "Stochastic gradient descent with a decaying rate, or AdaGrad.")
    count_memory: int = option(1024, "Memory for counting, in MB; counts spill to a temporary file.", low=1)

    min_default_epochs = 15
    initial_accumulator: ClassVar[float] = 0.1
    hit_limit: ClassVar[float] = 64

    def count_cooccurrences(
        self,
        corpus: Corpus,
        seed: int,
        compute_fields: Callable[[Cells], dict[str, np.ndarray]],
        harmonic: bool = False,
    ) -> dict[str, np.ndarray]:
        vocabulary_size, budget = len(self.get_vocabulary(corpus)), self.count_memory << 20
        return count_cells(
            corpus, vocabulary_size, self.window, compute_fields, harmonic=harmonic, seed=seed, budget=budget
        )

    def make_table(self, row_count: int, biases: int = 0, **fields: Any) -> Table:
        """A table of shape [row_count, dim + biases]. `fields` are passed to `Table`."""
        if self.optimizer_name == "sga":
            optimizer: optax.GradientTransformation = sga(self.base_rate, hit_limit=8)
        else:
            optimizer = self.make_adagrad(biases)
        return Table(
            (row_count, self.dim + biases),
            optimizer,
            0.5 / self.dim,
            bias_count=biases,
            hit_limit=self.hit_limit,
            **fields,
        )

    def make_adagrad(self, biases: int) -> optax.GradientTransformation:
        return optax.adagrad(self.base_rate, self.initial_accumulator)
