"""End-of-epoch processing: validation, metrics logging, callbacks and early stopping."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from sentjax.training.metrics_logger import GradientProbe, MetricsLogger
from sentjax.training.plan import Plan, State, TableState
from sentjax.training.run_state import TrainingPosition
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors

log = logging.getLogger(__name__)

Tables = Mapping[str, np.ndarray]
Validation = Callable[[Vectors], Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Epoch:
    """The argument of a callback: a snapshot that later training does not modify.

    Attributes:
      number: the 1-based epoch number.
      losses: each term's unweighted mean loss over the epoch's examples.
      validation: the validation scores; empty if there is no validation.
      tables: a copy of every table.
      vectors: a function that builds the `Vectors` from `tables`.
    """

    number: int
    losses: dict[str, float]
    validation: dict[str, float]
    tables: Tables = field(repr=False)
    vectors: Callable[[], Vectors] = field(repr=False)
    _compute_norms: Callable[[], dict[str, float]] = field(repr=False)

    @property
    def gradient_norms(self) -> dict[str, float]:
        """For each trainable table, the gradient norm of the mean loss on one fixed batch."""
        return self._compute_norms()


@dataclass(eq=False)
class EpochMonitor:
    """Runs validation, metrics logging, callbacks and early stopping after each epoch.

    Scores are stored in the `TrainingPosition`, and with `patience` the best epoch's tables in `best_tables`,
    so that checkpoints can include both.
    """

    plan: Plan
    build_vectors: Callable[[Tables], Vectors]
    probe: GradientProbe
    validation: Validation | None
    patience: int | None
    callbacks: Sequence[Callable[[Epoch], object]]
    metrics_logger: MetricsLogger | None
    best_tables: dict[str, np.ndarray] = field(default_factory=dict)
    stop_requested: bool = False

    def allocate_best_state(self) -> State:
        """Return zeroed state entries for the best tables, for a checkpoint to be restored into."""
        shapes = {name: table.shape for name, table in self.plan.tables.items() if self.patience}
        return {f"best.{name}": TableState(np.zeros(x, np.float32), ()) for name, x in shapes.items()}

    def restore_state(self, state: State, position: TrainingPosition) -> None:
        """Pop the best tables from `state`, and reset the metrics log to the epochs in `position`."""
        self.best_tables = {
            name: state.pop(f"best.{name}").rows for name in self.plan.tables if self.patience
        }
        if self.metrics_logger:
            self.metrics_logger.restore_records(
                self._build_log_record(position, epoch) for epoch in range(position.completed_epochs)
            )

    def get_best_state(self) -> State:
        return {f"best.{name}": TableState(rows, ()) for name, rows in self.best_tables.items()}

    def end_epoch(self, position: TrainingPosition, read_tables: Callable[[bool], Tables]) -> None:
        """`read_tables(True)` returns a copy, checked to be finite; `read_tables(False)` returns a view."""
        needs_copy = bool(self.validation or self.callbacks)
        if not (needs_copy or self.metrics_logger):
            return
        epoch_number, tables = position.completed_epochs, read_tables(needs_copy)
        build_vectors, compute_norms = (
            cache(partial(self.build_vectors, tables)),
            cache(partial(self.probe.compute_norms, tables)),
        )
        scores = _convert_scores(self.validation(build_vectors())) if self.validation else {}
        position.scores[epoch_number - 1] = {
            "validation": list(scores.items()),  # a stored dict would lose its order
            "gradient_norms": list(compute_norms().items()) if self.metrics_logger else [],
        }
        if scores:
            log.info(
                "Epoch %d, validation: %s", epoch_number, ", ".join(f"{k} {x:.4g}" for k, x in scores.items())
            )
        if self.patience and find_best_epoch(position) == epoch_number:
            self.best_tables = dict(tables)
        if self.metrics_logger:
            self.metrics_logger.append_record(self._build_log_record(position, epoch_number - 1))
        epoch = Epoch(
            epoch_number,
            position.compute_mean_losses(self.plan, epoch_number - 1),
            scores,
            tables,
            build_vectors,
            compute_norms,
        )
        callback_results = [callback(epoch) for callback in self.callbacks]
        # Only booleans request a stop: `lambda epoch: file.write(...)` returns a nonzero int.
        self.stop_requested = any(
            x for x in callback_results if x is True or getattr(x, "dtype", None) == np.bool_
        )

    def should_stop(self, position: TrainingPosition) -> bool:
        if self.patience and position.completed_epochs - find_best_epoch(position) >= self.patience:
            return True
        return self.stop_requested

    def _build_log_record(self, position: TrainingPosition, epoch: int) -> dict[str, object]:
        scores = {
            name: dict(position.scores[epoch].get(name, ())) for name in ("validation", "gradient_norms")
        }
        return {"epoch": epoch + 1, "losses": position.compute_mean_losses(self.plan, epoch), **scores}


def find_best_epoch(position: TrainingPosition) -> int:
    """Return the earliest 1-based epoch with the best value of the first validation score.

    Lower is better if the score's name ends in "loss", and higher otherwise.
    """
    signed_scores = [
        -math.inf if math.isnan(score) else -score if name.endswith("loss") else score
        for name, score in (
            scores["validation"][0] for scores in position.scores[: position.completed_epochs]
        )
    ]
    return 1 + int(np.argmax(signed_scores)) if signed_scores else 0


def _convert_scores(scores: object) -> dict[str, float]:
    if not isinstance(scores, Mapping) or not scores:
        raise InputError(
            f"`validation` must return a dict of scores, such as {{'loss': 0.3}}: {scores!r:.60}"
        )
    return {str(name): float(score) for name, score in scores.items()}
