"""The properties of an optax transformation that matter when a step updates only the rows that it reads."""

import logging
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from sentjax.training.batch_sampler import sample_block_examples
from sentjax.training.optimizers import LinearTransformation
from sentjax.training.plan import Plan, Table, TableState
from sentjax.training.schedule import Block
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)


class OptimizerProperties(NamedTuple):
    """The properties of a table's optimizer that the engines depend on.

    Attributes:
      needs_all_rows: its state is not per row, as in Adafactor, so each step updates the whole table.
      has_moving_average: it keeps a per-row moving average, such as momentum, which threads cannot sum.
      updates_without_gradient: applied to the whole table, it would also change rows with zero gradient.
      has_step_count: its state includes a step count, as that of a schedule does.
    """

    needs_all_rows: bool = False
    has_moving_average: bool = False
    updates_without_gradient: bool = False
    has_step_count: bool = False


def infer_optimizer_properties(name: str, table: Table) -> OptimizerProperties:
    """Infer the properties of `table.optimizer` by tracing, without compiling.

    Raises `InputError`, naming the table `name`, if the optimizer cannot update a single table.
    """
    if isinstance(table.optimizer, LinearTransformation):
        return OptimizerProperties()
    rows = jax.ShapeDtypeStruct(table.shape, np.float32)
    try:
        state = jax.eval_shape(table.optimizer.init, rows)
        jaxpr = jax.make_jaxpr(table.update)(rows, TableState(rows, state), 1.0, 0.0).jaxpr
    except (TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"the optimizer cannot update the table '{name}' in isolation "
            f"({str(error).splitlines()[0][:150]}). "
            "If it needs the loss or all tables at once, write a training loop with sentjax.functional"
        ) from error
    reads_rows = any(x is jaxpr.invars[1] for equation in jaxpr.eqns for x in equation.invars)
    leaves = [x for x in jax.tree.leaves(state, is_leaf=_is_sum_of_squares) if not _is_sum_of_squares(x)]
    has_moving_average = any(leaf.shape == table.shape for leaf in leaves)
    is_random = any(jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key) for leaf in leaves)
    return OptimizerProperties(
        needs_all_rows=any(leaf.shape not in ((), table.shape) for leaf in leaves),
        has_moving_average=has_moving_average,
        updates_without_gradient=has_moving_average or reads_rows or is_random,
        has_step_count=any(jax.dtypes.issubdtype(leaf.dtype, np.integer) for leaf in leaves),
    )


def _is_sum_of_squares(state: Any) -> bool:
    return isinstance(state, optax.ScaleByRssState)


def log_optimizer_properties(properties: dict[str, OptimizerProperties]) -> None:
    if names := [
        name for name, x in properties.items() if x.updates_without_gradient and not x.needs_all_rows
    ]:
        log.warning(
            "Row-wise updates differ from dense optax for %s: a row's momentum, averages and decay advance "
            "only in the steps that read it. For dense updates, use sentjax.functional",
            ", ".join(names),
        )
    if names := [name for name, x in properties.items() if x.needs_all_rows]:
        log.info("Each step updates every row of %s, as the optimizer state is not per row", ", ".join(names))


def log_step_counts(
    plan: Plan, table_names: list[str], rounds_per_epoch: int, batch_sizes: list[int]
) -> None:
    """Log each table's estimated step count, which a learning rate schedule should span.

    Each stream takes separate steps, with its entry in `batch_sizes`.
    """
    step_counts = dict.fromkeys(plan.tables, 0)
    for stream, batch_size in zip(plan.streams, batch_sizes, strict=True):
        blocks = [
            Block(index, rounds_per_epoch, np.uint32(index))
            for index in range(0, rounds_per_epoch, -(-rounds_per_epoch // 8))
        ]
        mean_steps_per_round = np.mean(
            [-(-sample_block_examples(stream, block)[1] // batch_size) for block in blocks]
        )
        for name in stream.tables:
            step_counts[name] += int(mean_steps_per_round * rounds_per_epoch * plan.epochs)
    log.info(
        "Estimated step count for the schedule: %s",
        ", ".join(f"{step_counts[x]:,} for {x}" for x in table_names),
    )
