"""Checkpoints with orbax. They are saved between rounds: periodically, and on SIGINT or SIGTERM."""

import gc
import logging
import os
import re
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import jax
import numpy as np
lazy from jax.experimental.multihost_utils import process_allgather
lazy from orbax.checkpoint import v1 as ocp

from sentjax.training.checkpoint_directory import list_completed_steps, lock_directory, remove_steps
from sentjax.training.options import TrainingOptions
from sentjax.training.plan import State
from sentjax.training.run_state import TrainingPosition, describe_run_differences
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import translate_write_errors

log = logging.getLogger(__name__)

FORMAT_VERSION = 3
ERROR_DRAIN_SECONDS = 0.5
RESTART_HINT = "To restart training, pass `overwrite=True` without `resume`"


class CheckpointManager:
    """Saves and restores one run's checkpoints.

    If `directory` is None, it saves nothing and installs no signal handlers.
    """

    def __init__(
        self, directory: PathLike | None, run_identity: Mapping[str, Any], options: TrainingOptions
    ) -> None:
        self.directory, self.enabled = parse_local_path(directory or "").absolute(), directory is not None
        self.run_identity, self.options = run_identity, options
        self.steps: list[int] = []
        self.received_signal = 0
        self.stop_requested = False
        self.previous_handlers: dict[int, Any] = {}
        self.last_save_time = time.monotonic()

    def __enter__(self) -> CheckpointManager:
        with ExitStack() as resources:
            if self.enabled:
                self._acquire_directory(resources)
            self.resources = resources.pop_all()
        if self.enabled and threading.current_thread() is threading.main_thread():
            self.previous_handlers = {
                n: signal.signal(n, self._handle_signal) for n in (signal.SIGINT, signal.SIGTERM)
            }
        return self

    def __exit__(self, *_: object) -> None:
        self._restore_signal_handlers()
        self.resources.close()

    def _acquire_directory(self, resources: ExitStack) -> None:
        """Lock the directory before training starts, so that a concurrent run fails immediately."""
        if jax.process_index() == 0:
            resources.enter_context(lock_directory(self.directory))
        self.steps = list_completed_steps(self.directory)
        if self.steps and not self.options.resume:
            if not self.options.overwrite:
                raise InputError(
                    f"{self.directory} contains a checkpoint: "
                    "pass `resume=True` to continue from it, or `overwrite=True` to replace it"
                )
            self.steps = []
        self._remove_old_steps(keep_count=min(1, len(self.steps)))

    def _remove_old_steps(self, keep_count: int) -> None:
        if jax.process_index() == 0:
            with translate_write_errors(self.directory):
                remove_steps(self.directory, keep_count)

    def _handle_signal(self, signal_number: int, _: object) -> None:
        self.received_signal = signal_number
        self._restore_signal_handlers()  # so that a second Ctrl-C interrupts immediately

    def _restore_signal_handlers(self) -> None:
        for signal_number, handler in self.previous_handlers.items():
            signal.signal(signal_number, handler)

    def _raise_interrupt(self) -> None:
        raise (
            SystemExit(128 + signal.SIGTERM) if self.received_signal == signal.SIGTERM else KeyboardInterrupt
        )

    def should_save(self) -> bool:
        if not self.enabled:
            return False
        save_flags = np.array(
            [time.monotonic() - self.last_save_time >= self.options.checkpoint_seconds, self.received_signal],
            np.int32,
        )
        if jax.process_count() > 1:  # all hosts must save in the same round
            save_flags = process_allgather(save_flags).max(0)
            self.received_signal = self.received_signal or int(save_flags[1])
        self.stop_requested = bool(save_flags[1])
        return bool(save_flags.any())

    def save_state(self, state: State, position: TrainingPosition) -> None:
        """Save a checkpoint, each host writing its shards, then raise if a signal requested a stop."""
        stored_position = {
            "done": position.completed_rounds,
            "rounds": position.rounds_per_epoch,
            "totals": position.totals.tolist(),
        }
        record = {
            "version": FORMAT_VERSION,
            "run": self.run_identity,
            "position": stored_position | {"scores": position.scores},
            "sharded": _is_sharded(state),
        }
        items = {"run": record, "state": _flatten_named_leaves(state)}
        step = max(self.steps, default=0) + 1
        try:
            # orbax's Checkpointer deletes old steps in place, so a kill could leave one partially deleted.
            with _create_context(), _suppress_orbax_logs():
                ocp.save_checkpointables(self.directory / str(step), items)
        except (OSError, ValueError) as error:  # tensorstore reports a full disk as a ValueError
            raise InputError(
                f"cannot write a checkpoint in {self.directory} ({_describe_cause(error)}): "
                "free disk space, then rerun with `resume`"
            ) from error
        finally:
            self._remove_old_steps(keep_count=1)
        self.steps = [step]
        self.last_save_time = time.monotonic()
        if self.stop_requested:
            log.info("Stopped with a checkpoint in %s: add `resume` to continue", self.directory)
            self._raise_interrupt()

    def read_run_identity(self) -> Mapping[str, Any] | None:
        """Return the identity of the run that would be resumed, or None if there is none."""
        self.steps = (
            list_completed_steps(self.directory) if self.options.resume and self.directory.is_dir() else []
        )
        return self._read_item("run").get("run") if self.steps else None

    def restore_state(self, state: State, position: TrainingPosition) -> tuple[State, TrainingPosition]:
        """Return the latest checkpoint, sharded like `state`, or the arguments if there is no checkpoint."""
        if not self.steps:
            return state, position
        saved = self._read_item("run")
        if saved["version"] > FORMAT_VERSION:
            raise InputError(f"{self.directory} has format version {saved['version']}: upgrade sentjax")
        if mismatches := describe_run_differences(saved["run"], self.run_identity):
            raise InputError(f"cannot resume {self.directory}: {mismatches}. {RESTART_HINT}")
        template = _flatten_named_leaves(state)
        # Sharded tables end in padding rows, whose count depends on the device count.
        has_exact_shapes = not (saved.get("sharded") or _is_sharded(state))
        leaves = self._read_item("state", template, allow_padding=not has_exact_shapes)
        leaves |= {
            name: leaves[name][: len(x)]
            for name, x in template.items()
            if isinstance(x, np.ndarray) and x.ndim == 2
        }
        stored_position = saved["position"]
        # rounds_per_epoch depends on the hardware, so rescale the stored round count.
        completed_rounds = stored_position["done"] * position.rounds_per_epoch // stored_position["rounds"]
        log.info(
            "Resuming at %.0f%% of the run",
            100 * completed_rounds / position.rounds_per_epoch / len(position.totals),
        )
        state = jax.tree.unflatten(jax.tree.structure(state), [leaves[name] for name in template])
        scores = stored_position.get("scores", position.scores)
        return state, TrainingPosition(
            completed_rounds, position.rounds_per_epoch, np.array(stored_position["totals"]), scores
        )

    def _read_item(self, item: str, template: Any = None, allow_padding: bool = False) -> Any:
        try:
            with _create_context(allow_padding), _suppress_orbax_logs():
                return ocp.load_checkpointables(self.directory / str(self.steps[-1]), {item: template})[item]
        except Exception as error:  # orbax and tensorstore raise many types, including Exception itself
            raise InputError(
                f"{self.directory} is corrupt ({_describe_cause(error)}). {RESTART_HINT}"
            ) from error


def _create_context(allow_padding: bool = False) -> Any:
    context = ocp.Context()
    context.checkpointables.registry = ocp.handlers.local_registry()
    context.checkpointables.registry.add(ocp.handlers.JsonHandler, checkpointable_name="run")
    context.array.loading.enable_padding_and_truncation = allow_padding
    context.atomicity.allow_legacy_atomic_rename = True  # older orbax releases wrote no commit file
    return context


def _is_sharded(state: State) -> bool:
    return any(isinstance(x, jax.Array) and not x.is_fully_replicated for x in jax.tree.leaves(state))


def _flatten_named_leaves(state: State) -> dict[str, Any]:
    """Return the leaves in pytree order, under names that do not depend on optax's state classes."""
    return {
        f"{name}_{i}": leaf for name in sorted(state) for i, leaf in enumerate(jax.tree.leaves(state[name]))
    }


@contextmanager
def _suppress_orbax_logs() -> Iterator[None]:
    """Suppress duplicate reports of an orbax failure, so that only the exception reports it.

    orbax logs a traceback from each of its threads, and then closes the event loop
    on which tensorstore's pending reads or writes still schedule their callbacks.
    """

    def is_unrelated_to_orbax(record: logging.LogRecord) -> bool:
        return "orbax" not in f"{record.pathname} {record.msg}"  # asyncio names the failed task's file

    loggers, previous_hook = [logging.getLogger(name) for name in ("absl", "asyncio")], sys.unraisablehook
    for logger in loggers:
        logger.addFilter(is_unrelated_to_orbax)
    sys.unraisablehook = lambda unraisable: (
        None if str(unraisable.exc_value) == "Event loop is closed" else previous_hook(unraisable)
    )
    try:
        yield
    except Exception as error:
        # Keep suppressing until other threads finish and failed tasks, which log when freed, are collected.
        time.sleep(ERROR_DRAIN_SECONDS)
        traceback.clear_frames(error.__traceback__)
        gc.collect()
        raise
    finally:
        for logger in loggers:
            logger.removeFilter(is_unrelated_to_orbax)
        sys.unraisablehook = previous_hook


def _describe_cause(error: Exception) -> str:
    """Return the OS error, which tensorstore puts after long paths, or else the start of the message."""
    errno_match = re.search(r"os_error_code='(\d+)'", str(error))
    return os.strerror(int(errno_match[1])) if errno_match else str(error).partition("\n")[0][:200]
