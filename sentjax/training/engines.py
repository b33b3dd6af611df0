"""The interface between the training loop and an engine, and engine selection."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import jax
import numpy as np

from sentjax.training.optimizer_properties import (
    infer_optimizer_properties,
    log_optimizer_properties,
    log_step_counts,
)
from sentjax.training.options import TrainingOptions
from sentjax.training.plan import Plan, State, Table, TableState
from sentjax.training.schedule import Block, Schedule
from sentjax.utils.errors import InputError
from sentjax.utils.threads import get_cpu_count
lazy from sentjax.training.fused.engine import FusedEngine
lazy from sentjax.training.fused.tracing import UntraceableError
lazy from sentjax.training.xla import XlaEngine

log = logging.getLogger(__name__)


class Engine(Protocol):
    name: str
    description: str
    schedule: Schedule

    def init_table_state(self, table: Table, rows: np.ndarray) -> TableState:
        """Return the initial state of `table` with these `rows`, in the engine's memory layout."""

    def load_state(self, state: State) -> None:
        """Take ownership of the tables in `state`, leaving `state` empty."""

    def run_round(self, blocks: Sequence[Block], progress: float) -> Sequence[Any]:
        """Train one round. Returns, for each stream, [terms, 2] summed losses and example counts."""

    def get_state(self) -> State:
        """Return the tables, valid until the next round. Tables on devices may end in padding rows."""


def choose_engine(plan: Plan, options: TrainingOptions) -> Engine:
    """Create the engine that `options.engine` selects for `plan`.

    "auto" selects fused on a single CPU device, unless the plan or another option requires xla.
    """
    name, properties = (
        options.engine,
        {name: infer_optimizer_properties(name, table) for name, table in plan.tables.items()},
    )
    log_optimizer_properties(properties)
    needs_batches = (options.batch_size or 1) > 1 or bool(options.shard_tables) or jax.process_count() > 1
    if name == "fused" and needs_batches:
        raise InputError(
            "the fused engine trains with batch size 1 on one host: "
            "`batch_size`, `shard_tables` and several hosts need `engine='xla'`"
        )
    is_single_cpu = jax.default_backend() == "cpu" and jax.device_count() == 1
    if name == "fused" or (name == "auto" and is_single_cpu and not needs_batches):
        try:
            thread_count = (
                1
                if any(x.has_moving_average for x in properties.values())
                else options.threads or get_cpu_count()
            )
            return FusedEngine(plan, thread_count)
        except UntraceableError as error:
            if name == "fused":
                raise
            log.info("The fused engine cannot run %s", error.reason)
    forbids_sharding = any(x.needs_all_rows for x in properties.values())
    if forbids_sharding and options.shard_tables:
        raise InputError("the optimizer state cannot be sharded by rows: omit `shard_tables`")
    engine = XlaEngine(
        plan, options.batch_size, shard_tables=False if forbids_sharding else options.shard_tables
    )
    if step_counting_tables := [name for name, x in properties.items() if x.has_step_count]:
        log_step_counts(
            plan,
            step_counting_tables,
            engine.schedule.rounds_per_epoch,
            [x.batch_size * jax.device_count() for x in engine.stream_trainers],
        )
    return engine


@contextmanager
def translate_memory_errors(engine: Engine) -> Iterator[None]:
    """Convert a device out-of-memory error into an `InputError` that names the remedies.

    XLA dispatches asynchronously, so the error is raised wherever a result is first read.
    """
    try:
        yield
    except (jax.errors.JaxRuntimeError, ValueError) as error:
        if not re.search("RESOURCE_EXHAUSTED|Out of memory", str(error)):
            raise
        raise InputError(
            f"out of memory on {engine.description}. Lower `batch_size` or `dim`, "
            "or on several devices pass `shard_tables=True`"
        ) from error
