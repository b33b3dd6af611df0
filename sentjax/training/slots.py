"""The rows that a batch gathers for each read, with minimal padding and duplication under static shapes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.training.plan import Stream, run_sampler
from sentjax.training.schedule import read_padded
from sentjax.training.terms import Example, Rows, Shared, Sum

# Packing costs a scatter, so it is faster only for a wide `Sum` whose ids are largely padding.
MIN_PACKED_WIDTH, MAX_PACKED_DENSITY = 16, 0.6
# Density is measured on PROBE_ITEM_COUNT items; capacity is CAPACITY_FACTOR times a batch's mean id count.
PROBE_ITEM_COUNT, CAPACITY_FACTOR = 1 << 12, 1.05


class GatherSlots(NamedTuple):
    """The gather buffer of one read.

    Attributes:
      ids: [slots] the row ids; -1 is padding.
      hit_counts: [slots] the number of examples that read each slot.
      pool_rows: maps the gathered [slots, width] rows to each example's vectors.
    """

    ids: Array
    hit_counts: Array
    pool_rows: Callable[[Array], Array]


def get_row_ids(read: Rows, batch: Example) -> Array:
    """Return the ids to gather: those of each example, or for a `Shared` read those of the first."""
    return batch[read.ids][0] if isinstance(read, Shared) else batch[read.ids]


def pool_batch(read: Rows, rows: Array, batch: Example) -> Array:
    """Pool `rows`, gathered at `get_row_ids` and zeroed at padding, into each example's vectors."""
    return rows if isinstance(read, Shared) else jax.vmap(read.pool_rows)(rows, batch)


def build_slots(
    read: Rows, batch: Example, live: Array, row_count: int, capacity: int | None = None
) -> GatherSlots:
    """Build the slots of the `live` examples. With `capacity`, pack a `Sum`'s ids into that many slots."""
    ids = get_row_ids(read, batch).astype(jnp.int32)
    if isinstance(read, Shared):
        return GatherSlots(ids, jnp.full(ids.shape, live.sum(), jnp.int32), lambda rows: rows)
    ids = jnp.where(((ids.T >= 0) & live).T, ids, -1)
    if isinstance(read, Sum) and capacity:
        return _build_packed_slots(read, ids, batch, capacity)
    valid_mask = (ids >= 0).ravel().astype(jnp.int32)
    if row_count == 1:  # gather once, so that the gradient is a reduction instead of a scatter
        return GatherSlots(
            ids.max().reshape(1),
            valid_mask.sum(keepdims=True, dtype=jnp.int32),
            lambda row: pool_batch(read, (ids >= 0)[..., None] * row[0], batch),
        )
    return GatherSlots(
        ids.ravel(), valid_mask, lambda rows: pool_batch(read, rows.reshape(*ids.shape, -1), batch)
    )


def _build_packed_slots(read: Sum, ids: Array, batch: Example, capacity: int) -> GatherSlots:
    (batch_size, width), valid_mask = ids.shape, ids >= 0
    lengths = valid_mask.sum(1, dtype=jnp.int32)
    # Exclusive prefix sum as a product with a triangular matrix; `cumsum` is slower on a CPU.
    preceding_counts = valid_mask.astype(jnp.float32) @ jnp.triu(jnp.ones((width, width), jnp.float32), 1)
    slot_indices = jnp.where(
        valid_mask, (jnp.cumsum(lengths) - lengths)[:, None] + preceding_counts.astype(jnp.int32), capacity
    )
    source_indices = (
        jnp.full(capacity, ids.size).at[slot_indices.ravel()].set(jnp.arange(ids.size), mode="drop")
    )
    scales = jnp.broadcast_to(batch[read.scale].reshape(batch_size, -1) if read.scale else 1, ids.shape)
    weights = scales.ravel().at[source_indices].get(mode="clip")[:, None]
    packed_ids = ids.ravel().at[source_indices].get(mode="fill", fill_value=-1)
    return GatherSlots(
        packed_ids,
        (packed_ids >= 0).astype(jnp.int32),
        lambda rows: jax.ops.segment_sum(
            rows * weights, source_indices // width, batch_size, indices_are_sorted=True
        ),
    )


def compute_buffer_capacities(stream: Stream, batch_size: int) -> dict[Rows, int]:
    """For each `Sum` that benefits from packing, return the slot count for `batch_size` examples."""
    shapes = stream.get_field_shapes()
    widths = {read: int(np.prod(shapes[read.ids])) for read in stream.reads if isinstance(read, Sum)}
    widths = {read: width for read, width in widths.items() if width >= MIN_PACKED_WIDTH and batch_size > 1}
    if not widths:
        return {}
    count = min(len(stream.items), PROBE_ITEM_COUNT)
    batch = read_padded(stream.items, 0, count, count)
    if stream.sample:
        batch, count = jax.device_get(run_sampler(stream.sample, batch, count, np.uint32(0)))
    batch |= {name: np.asarray(lookup.gather_values(batch)) for name, lookup in stream.lookups.items()}
    capacities = {
        read: width + int(CAPACITY_FACTOR * batch_size * np.sum(batch[read.ids][:count] >= 0) / max(1, count))
        for read, width in widths.items()
    }
    return {
        read: capacity
        for read, capacity in capacities.items()
        if capacity < MAX_PACKED_DENSITY * batch_size * widths[read]
    }


def mask_fitting_examples(capacities: Mapping[Rows, int], batch: Example, live: Array) -> Array:
    """Mask the longest prefix of `batch` that fits every capacity, which has at least one example.

    The remaining examples are deferred to the next step.
    """
    fit_mask = jnp.ones_like(live)
    for read, capacity in capacities.items():
        fit_mask &= jnp.cumsum(jnp.sum(batch[read.ids] >= 0, axis=1) * live) <= capacity
    return fit_mask
