"""A run's identity, which must match for it to be resumed, and its position in training."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from sentjax.corpus import Corpus
from sentjax.training.plan import Plan
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors


class TrainableModel(Protocol):
    def plan(self, corpus: Corpus, seed: int) -> Plan: ...


def check_model(function_name: str, model: object, corpus: object) -> None:
    """Raise `InputError`, naming `function_name`, unless given a model instance and a `Corpus`."""
    if isinstance(model, type) or not hasattr(model, "plan"):
        raise InputError(
            f"{function_name} takes a model and then a corpus, as in {function_name}(sentjax.Joint(), corpus)"
        )
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"{function_name} takes a Corpus: create one with sentjax.read_corpus or Corpus.from_texts"
        )


@dataclass
class TrainingPosition:
    """The progress of a run.

    Attributes:
      completed_rounds: the rounds trained since the start of the run.
      rounds_per_epoch: from the engine's schedule.
      totals: [epochs, terms, 2] each term's summed loss and example count.
      scores: for each epoch, lists of (name, value) for the validation scores and gradient norms.
    """

    completed_rounds: int
    rounds_per_epoch: int
    totals: np.ndarray
    scores: list[dict[str, Any]]

    @classmethod
    def create_initial(cls, plan: Plan, rounds_per_epoch: int) -> TrainingPosition:
        return cls(0, rounds_per_epoch, np.zeros((plan.epochs, len(plan.term_names), 2)), [{}] * plan.epochs)

    @property
    def completed_epochs(self) -> int:
        return self.completed_rounds // self.rounds_per_epoch

    def compute_mean_losses(self, plan: Plan, epoch: int) -> dict[str, float]:
        term_totals = zip(plan.term_names, self.totals[epoch].tolist(), strict=True)
        return {name: loss / max(1, example_count) for name, (loss, example_count) in term_totals}

    def compute_loss_history(self, plan: Plan) -> dict[str, list[float]]:
        mean_losses = [self.compute_mean_losses(plan, epoch) for epoch in range(self.completed_epochs)]
        return {name: [epoch[name] for epoch in mean_losses] for name in plan.term_names}

    def get_validation_history(self) -> dict[str, list[float]]:
        """Return each score per epoch, with NaN for epochs before a resume that added validation."""
        epoch_scores = [dict(scores.get("validation", ())) for scores in self.scores[: self.completed_epochs]]
        return {name: [epoch.get(name, np.nan) for epoch in epoch_scores] for name in epoch_scores[-1]}


def build_run_identity(
    model: object, settings: Mapping[str, Any], corpus: Corpus, seed: int, start_vectors: Vectors | None
) -> dict:
    """Return the hardware-independent identity of a run, as JSON values.

    Args:
      model: only its class name is recorded.
      settings: the plan's settings.
      corpus: only its fingerprint is recorded.
      seed: the random seed.
      start_vectors: the `start_from` vectors, or None. Only their fingerprint is recorded.
    """
    run_identity = {"model": type(model).__name__, "settings": dict(settings), "seed": int(seed)}
    return json.loads(
        json.dumps(
            run_identity
            | {"corpus": corpus.fingerprint, "start_from": start_vectors and start_vectors.fingerprint}
        )
    )


def build_early_stopping_identity(patience: int | None, validation: object) -> dict[str, Any]:
    """Return the keys that early stopping adds to a run identity.

    There are none without `patience`, because validation alone does not change the result.
    """
    return (
        {"patience": patience, "validated_on": getattr(validation, "fingerprint", None)} if patience else {}
    )


def describe_run_differences(stored: Mapping[str, Any], current: Mapping[str, Any]) -> str:
    """Describe how the `stored` run identity differs from `current`; return "" if they match."""
    if stored.get("model") != current["model"]:
        return f"its model was {stored.get('model')}"
    input_messages = {
        "corpus": "its corpus was different",
        "start_from": "its `start_from` vectors were different",
    }
    mismatches = [message for name, message in input_messages.items() if stored[name] != current[name]]
    if stored.get("patience") != current.get("patience"):
        mismatches.append(f"its `patience` was {stored.get('patience')}")
    elif stored.get("validated_on") != current.get("validated_on"):
        mismatches.append("its validation corpus was different")
    stored_settings, current_settings = (
        {"seed": run["seed"], **run["settings"]} for run in (stored, current)
    )
    # Version 0.2.0 did not store these settings.
    stored_settings = {"pretrained": None, "extra": None} | stored_settings
    return "; ".join(
        mismatches
        + [f"its `{name}` was {x}" for name, x in stored_settings.items() if current_settings.get(name) != x]
    )
