"""The training loop, shared by all models and both engines."""

import dataclasses
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import numpy as np
from tqdm.auto import tqdm

from sentjax.corpus import Corpus
from sentjax.training.checkpoints import CheckpointManager
from sentjax.training.engines import Engine, choose_engine, translate_memory_errors
from sentjax.training.initialization import append_missing_words, create_initial_state
from sentjax.training.layout import copy_rows_to_host
from sentjax.training.metrics_logger import GradientProbe, MetricsLogger
from sentjax.training.monitor import Epoch, EpochMonitor, Tables, Validation, find_best_epoch
from sentjax.training.options import TrainingOptions
from sentjax.training.plan import Plan, State
from sentjax.training.run_state import (
    TrainableModel,
    TrainingPosition,
    build_early_stopping_identity,
    build_run_identity,
    check_model,
)
from sentjax.utils.errors import DivergenceError, InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors, as_vectors, display

log = logging.getLogger(__name__)

# A mean loss above this counts as divergence: the vectors that cause it are unusable even if finite.
DIVERGENCE_THRESHOLD = 1e6


@dataclass(frozen=True, eq=False)
class Result:
    """The output of `train`.

    Attributes:
      vectors: the word vectors.
      history: for each term, its unweighted mean loss over the examples of each epoch.
      tables: each trained [rows, width] table, by name.
      engine: the engine that ran, "fused" or "xla".
      validation: for each validation score, its value after each epoch.
      epoch: the 1-based epoch that produced `tables`: the best if `patience` is set, and otherwise the last.
    """

    vectors: Vectors
    history: dict[str, list[float]]
    tables: Mapping[str, np.ndarray] = dataclasses.field(repr=False)
    engine: str
    validation: dict[str, list[float]] = dataclasses.field(default_factory=dict)
    epoch: int = 0

    def _repr_html_(self) -> str:
        return self.vectors._repr_html_() + display.render_history_html(self.history)


def train(
    model: TrainableModel,
    corpus: Corpus,
    *,
    start_from: Vectors | PathLike | None = None,
    checkpoints: PathLike | None = None,
    validation: Validation | None = None,
    callbacks: Sequence[Callable[[Epoch], object]] = (),
    log_file: PathLike | MetricsLogger | None = None,
    **options: Any,
) -> Result:
    """Train a model on a corpus.

    Args:
      model: any object with a `plan(corpus, seed)` method, such as `sentjax.BESWE()`.
      corpus: from `read_corpus` or `Corpus.from_texts`.
      start_from: initial vectors, or their path. Their words that are not in the corpus stay in the result.
      checkpoints: the checkpoint directory. The state is saved periodically and on Ctrl-C or SIGTERM.
      validation: maps each epoch's vectors to a dict of scores. `patience` monitors the first score.
      callbacks: each is called with every completed `Epoch`, and may return True to stop training.
      log_file: receives one JSON line per epoch, with its losses, validation scores and gradient norms.
      options: the fields of `TrainingOptions`, such as `seed`, `engine`, `patience` and `resume`.
    """
    check_model("train", model, corpus)
    if model_settings := [
        name for name in options if hasattr(model, name) and not hasattr(TrainingOptions, name)
    ]:
        raise InputError(
            f"`{model_settings[0]}` is a setting of the model: pass it to {type(model).__name__}()"
        )
    training_options = TrainingOptions(**options)
    if training_options.resume and checkpoints is None:
        raise InputError("`resume` needs `checkpoints`, the directory to resume from")
    if training_options.patience and validation is None:
        raise InputError("`patience` needs `validation`, the held-out texts whose score it monitors")
    if not isinstance(callbacks, Sequence) or not all(map(callable, callbacks)):
        raise InputError("`callbacks` takes a list of functions, each called as f(epoch)")
    if log_file is not None and not isinstance(log_file, MetricsLogger):
        log_file = MetricsLogger(log_file, training_options.overwrite or training_options.resume)
    start_vectors = None if start_from is None else as_vectors(start_from)
    if stored_identity := CheckpointManager(checkpoints, {}, training_options).read_run_identity():
        corpus = corpus.match_stored_run(stored_identity)
        model = model.match_stored_run(stored_identity) if hasattr(model, "match_stored_run") else model
    plan = model.plan(corpus, training_options.seed)
    run_identity = build_run_identity(model, plan.settings, corpus, training_options.seed, start_vectors)
    run_identity |= build_early_stopping_identity(training_options.patience, validation)
    engine, build_vectors = (
        choose_engine(plan, training_options),
        partial(_build_vectors, plan, start_vectors, run_identity),
    )
    probe = GradientProbe(plan, engine.schedule.rounds_per_epoch * engine.schedule.blocks_per_round)
    monitor = EpochMonitor(
        plan, build_vectors, probe, validation, training_options.patience, callbacks, log_file
    )
    with translate_memory_errors(engine):
        state = (
            create_initial_state(plan, training_options.seed, start_vectors, engine.init_table_state)
            | monitor.allocate_best_state()
        )
    with (
        CheckpointManager(checkpoints, run_identity, training_options) as checkpoint_manager,
        translate_memory_errors(engine),
    ):
        state, position = checkpoint_manager.restore_state(
            state, TrainingPosition.create_initial(plan, engine.schedule.rounds_per_epoch)
        )
        log.info("Training %s for %d epochs on %s", run_identity["model"], plan.epochs, engine.description)
        monitor.restore_state(state, position)
        engine.load_state(state)
        _run_epochs(plan, engine, position, checkpoint_manager, monitor, training_options)

    tables = monitor.best_tables or _copy_tables_to_host(plan, _get_finite_state(engine, position))
    history, scores, engine_name = (
        position.compute_loss_history(plan),
        position.get_validation_history(),
        engine.name,
    )
    del engine  # frees the per-thread row copies and the optimizer state before the vectors are built
    selected_epoch = find_best_epoch(position) if training_options.patience else position.completed_epochs
    run_metadata: dict[str, Any] = {"engine": engine_name, "history": history}
    if scores or selected_epoch < plan.epochs:
        log.info(
            "Kept the vectors of epoch %d, of the %d that were trained",
            selected_epoch,
            position.completed_epochs,
        )
        run_metadata |= {"validation": scores, "epoch": selected_epoch}
    vectors = build_vectors(tables)
    vectors = vectors.replace(metadata=vectors.metadata | run_metadata)
    return Result(vectors, history, tables, engine_name, scores, selected_epoch)


def _build_vectors(
    plan: Plan, start_vectors: Vectors | None, run_identity: dict[str, Any], tables: Tables
) -> Vectors:
    vectors = plan.vectors(tables)
    if start_vectors is not None:
        vectors = append_missing_words(vectors, start_vectors)
    return vectors.replace(metadata=vectors.metadata | run_identity)


def _run_epochs(
    plan: Plan,
    engine: Engine,
    position: TrainingPosition,
    checkpoint_manager: CheckpointManager,
    monitor: EpochMonitor,
    options: TrainingOptions,
) -> None:
    def read_tables(copy: bool) -> Tables:
        tables = _copy_tables_to_host(
            plan, _get_finite_state(engine, position) if copy else engine.get_state()
        )
        return {name: rows.copy() for name, rows in tables.items()} if copy else tables

    rounds_per_epoch, total_rounds = position.rounds_per_epoch, position.rounds_per_epoch * plan.epochs
    disable_bar = None if options.progress is None else not options.progress
    bar_format = "{desc}{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(
        total=total_rounds, initial=position.completed_rounds, disable=disable_bar, bar_format=bar_format
    ) as bar:
        for epoch in range(position.completed_rounds // rounds_per_epoch, plan.epochs):
            if monitor.should_stop(position):
                break
            bar.set_description(f"epoch {epoch + 1}/{plan.epochs}", refresh=False)
            pending_totals: list[Sequence[Any]] = []
            for blocks in engine.schedule.shuffle_blocks(options.seed, epoch)[
                position.completed_rounds % rounds_per_epoch :
            ]:
                # Read a round's losses while the next round runs, so that the devices are never idle.
                pending_totals.append(
                    engine.run_round(blocks, (position.completed_rounds + len(pending_totals)) / total_rounds)
                )
                should_save = checkpoint_manager.should_save()
                max_pending = (
                    0
                    if should_save
                    or (position.completed_rounds + len(pending_totals)) % rounds_per_epoch == 0
                    else 1
                )
                while len(pending_totals) > max_pending:
                    _record_round(plan, position, pending_totals.pop(0))
                    bar.set_postfix(position.compute_mean_losses(plan, epoch), refresh=False)
                    bar.update()
                if position.completed_epochs > epoch:
                    bar.clear()  # callbacks and validation may print
                    monitor.end_epoch(position, read_tables)
                if should_save:
                    checkpoint_manager.save_state(
                        _get_finite_state(engine, position) | monitor.get_best_state(), position
                    )


def _record_round(plan: Plan, position: TrainingPosition, totals: Sequence[Any]) -> None:
    for stream, stream_totals in zip(plan.streams, totals, strict=True):
        for term, (loss, example_count) in zip(stream.terms, np.asarray(stream_totals), strict=True):
            if not abs(loss) <= DIVERGENCE_THRESHOLD * example_count:
                raise _create_divergence_error(
                    position, f"the mean '{term.name}' loss is {loss / max(1, example_count):.3g}"
                )
            position.totals[position.completed_epochs, plan.term_names.index(term.name)] += (
                loss,
                example_count,
            )
    position.completed_rounds += 1


def _copy_tables_to_host(plan: Plan, state: State) -> dict[str, np.ndarray]:
    return {name: copy_rows_to_host(table.rows, plan.tables[name].shape[0]) for name, table in state.items()}


def _get_finite_state(engine: Engine, position: TrainingPosition) -> Any:
    state = engine.get_state()
    for name, table in state.items():
        arrays = (leaf for leaf in jax.tree.leaves(table) if leaf.ndim)
        if not all(np.isfinite([leaf.min(), leaf.max()]).all() for leaf in arrays):
            raise _create_divergence_error(position, f"the table '{name}' is no longer finite")
    return state


def _create_divergence_error(position: TrainingPosition, reason: str) -> DivergenceError:
    epoch, step = divmod(
        min(position.completed_rounds, position.rounds_per_epoch * len(position.totals) - 1),
        position.rounds_per_epoch,
    )
    return DivergenceError(
        f"training diverged in epoch {epoch + 1}, at step {step + 1} of {position.rounds_per_epoch}: "
        f"{reason}. Lower `learning_rate`"
    )
