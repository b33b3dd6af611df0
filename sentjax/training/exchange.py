"""Collective operations between devices. Every function runs inside `jax.shard_map`, on per-device values.

With replicated tables, devices train independently and call `merge_replicas` after each round. With
row-sharded tables, they exchange the batch's rows or the table, whichever is smaller, in every step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from sentjax.training.plan import Table, TableState

DEVICE_AXIS = "devices"


class RowGradients(NamedTuple):
    """The gradients of the rows that one device stores.

    Attributes:
      ids: [slots] the row index of each gradient, or the row count for padding. None if `values` is dense.
      values: [slots, width] the gradients, or [rows, width] if `ids` is None.
      hit_counts: [rows] the number of times that the batch read each row.
    """

    ids: Array | None
    values: Array
    hit_counts: Array


class ReplicatedAccess:
    """Row access for a table that is replicated on every device."""

    @staticmethod
    def sum_over_devices(value: Array) -> Array:
        """Sum `value` over the devices that step in lockstep."""
        return value

    @staticmethod
    def gather_rows(rows: Array, id_arrays: Sequence[Array]) -> list[Array]:
        """Gather the rows for each array of ids. A padding id gets an arbitrary finite row."""
        return [rows.at[ids].get(mode="clip", wrap_negative_indices=False) for ids in id_arrays]

    @staticmethod
    def route_gradients(rows: Array, ids: Array, hit_counts: Array, gradients: Array) -> RowGradients:
        """Send each slot's gradient and hit count to the device that stores its row."""
        return _select_local_gradients(len(rows), ids, hit_counts, gradients)


class ShardedAccess(ReplicatedAccess):
    """Row access for a table of which each device stores one contiguous range of rows."""

    @staticmethod
    def sum_over_devices(value: Array) -> Array:
        return lax.psum(value, DEVICE_AXIS)

    @staticmethod
    def gather_rows(rows: Array, id_arrays: Sequence[Array]) -> list[Array]:
        if len(rows) <= sum(map(len, id_arrays)):
            return ReplicatedAccess.gather_rows(_all_gather(rows), id_arrays)
        local_ids = (_all_gather(ids) - lax.axis_index(DEVICE_AXIS) * len(rows) for ids in id_arrays)
        local_rows = (
            rows.at[ids].get(mode="fill", fill_value=0, wrap_negative_indices=False) for ids in local_ids
        )
        return [_reduce_scatter(partial_rows) for partial_rows in local_rows]

    @staticmethod
    def route_gradients(rows: Array, ids: Array, hit_counts: Array, gradients: Array) -> RowGradients:
        if len(rows) <= len(ids):
            row_count = len(rows) * lax.axis_size(DEVICE_AXIS)
            return RowGradients(
                None,
                *(_reduce_scatter(jax.ops.segment_sum(x, ids, row_count)) for x in (gradients, hit_counts)),
            )
        ids = _all_gather(ids) - lax.axis_index(DEVICE_AXIS) * len(rows)
        return _select_local_gradients(len(rows), ids, _all_gather(hit_counts), _all_gather(gradients))


def _all_gather(local_values: Array) -> Array:
    return lax.all_gather(local_values, DEVICE_AXIS, tiled=True)


def _reduce_scatter(partial_sums: Array) -> Array:
    return lax.psum_scatter(partial_sums, DEVICE_AXIS, tiled=True)


def _select_local_gradients(row_count: int, ids: Array, hit_counts: Array, gradients: Array) -> RowGradients:
    # Map padding to row_count, which a scatter drops as out of bounds; -1 would wrap around.
    ids = jnp.where((ids >= 0) & (ids < row_count), ids, row_count)
    return RowGradients(ids, gradients, jax.ops.segment_sum(hit_counts, ids, row_count))


def merge_replicas(table: Table, old: TableState, new: TableState, hit_counts: Array) -> TableState:
    """Merge the devices' independent updates of a table, by the rule that merges the fused engine's threads.

    A row's deltas are summed, unless `hit_counts` exceeds `table.hit_limit` and the deltas are correlated.
    In that case the sum is scaled down towards their mean.
    """
    delta = new.rows - old.rows
    summed_delta, sum_of_squared_norms, hit_counts = lax.psum(
        (delta, jnp.sum(delta**2, axis=1), hit_counts), DEVICE_AXIS
    )
    squared_norm_of_sum = jnp.sum(summed_delta**2, axis=1)
    independence_ratio = jnp.where(
        squared_norm_of_sum > sum_of_squared_norms, sum_of_squared_norms / squared_norm_of_sum, 1
    )
    scale = jnp.clip(table.hit_limit / jnp.maximum(hit_counts, 1), independence_ratio, 1).astype(
        summed_delta.dtype
    )

    def merge_optimizer_leaf(before: Array, after: Array, is_accumulator: Array) -> Array:
        if not jnp.issubdtype(after.dtype, jnp.floating):
            return lax.pmax(after, DEVICE_AXIS)
        return before + lax.psum(after - before, DEVICE_AXIS) / jnp.where(
            is_accumulator, 1, lax.axis_size(DEVICE_AXIS)
        )

    optimizer_state = jax.tree.map(
        merge_optimizer_leaf, old.optimizer, new.optimizer, _find_accumulator_leaves(table)
    )
    return TableState(old.rows + scale[:, None] * summed_delta, optimizer_state)


def _find_accumulator_leaves(table: Table) -> object:
    """For each optimizer state leaf, whether it is a running sum (AdaGrad) and not a moving average."""
    row, hit_counts = jnp.ones((1, table.shape[1]), jnp.float32), jnp.ones((1, 1), jnp.int32)
    _, state_after_update = table.update(row, TableState(row, table.optimizer.init(row)), hit_counts, 0.0)
    _, state_after_zero_update = table.update(0 * row, TableState(row, state_after_update), hit_counts, 0.0)
    return jax.tree.map(jnp.array_equal, state_after_update, state_after_zero_update)
