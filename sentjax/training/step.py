"""One batched training step as a pure function: gather, `jax.grad`, optax update, scatter."""

from collections.abc import Mapping, Sequence

import jax
import jax.numpy as jnp
from jax import Array

from sentjax.training.exchange import ReplicatedAccess, RowGradients
from sentjax.training.optimizers import LinearTransformation
from sentjax.training.plan import State, Table, TableState
from sentjax.training.slots import build_slots, get_row_ids, pool_batch
from sentjax.training.terms import Example, LinkTerm, Rows, Shared, Term


def compute_batch_loss(
    rows: Mapping[Rows, Array], terms: Sequence[Term], batch: Example, live: Array
) -> tuple[Array, Array]:
    """Return the weighted loss summed over a batch, and [terms, 2] summed losses and example counts.

    Args:
      rows: for each read, the rows gathered at `get_row_ids`.
      terms: the loss terms.
      batch: the fields, with one example per row.
      live: [batch] false for padding examples.
    """
    vectors = {
        read: pool_batch(read, _zero_padding(x, get_row_ids(read, batch)), batch) for read, x in rows.items()
    }
    return _compute_pooled_loss(vectors, terms, batch, live)


def _zero_padding(rows: Array, ids: Array) -> Array:
    return jnp.where((ids >= 0)[..., None], rows, 0)


def _compute_pooled_loss(
    vectors: Mapping[Rows, Array], terms: Sequence[Term], batch: Example, live: Array
) -> tuple[Array, Array]:
    def compute_example_losses(example: Example, *example_vectors: Array) -> tuple[Array, Array]:
        vectors_by_read = dict(zip(vectors, example_vectors, strict=True))
        losses, is_applicable = zip(
            *(term.compute_loss(vectors_by_read, example) for term in terms), strict=True
        )
        return jnp.stack(losses), jnp.stack(is_applicable)

    # `Rows` objects are not sortable, so they cannot be the dict keys of a pytree.
    in_axes = 0, *(None if isinstance(read, Shared) else 0 for read in vectors)
    losses, is_applicable = jax.vmap(compute_example_losses, in_axes)(batch, *vectors.values())
    totals = jnp.stack([losses, is_applicable], axis=-1).sum(0, where=live[:, None, None])
    return totals[:, 0] @ jnp.array([term.weight for term in terms], totals.dtype), totals


def train_step(
    tables: Mapping[str, Table],
    terms: Sequence[Term],
    state: State,
    batch: Example,
    live: Array,
    progress: Array,
    capacities: Mapping[Rows, int] = {},
    access: type[ReplicatedAccess] = ReplicatedAccess,
) -> tuple[State, Array, dict[str, Array]]:
    """Gather the rows that `batch` reads, sum the gradients of duplicate ids, and update each row once.

    Args:
      tables: the table declarations, by name.
      terms: the loss terms.
      state: the rows and optimizer state of each table.
      batch: the fields, with one example per row.
      live: [batch] false for padding examples.
      progress: the completed fraction of the run, from 0 to 1.
      capacities: the slot count of each `Sum` to pack.
      access: `ShardedAccess` if the tables are sharded by rows.

    Returns:
      The new state, [terms, 2] summed losses and example counts, and each updated table's [rows] hit counts.
    """
    reads = list(dict.fromkeys(read for term in terms for read in term.reads))
    slots = {x: build_slots(x, batch, live, tables[x.table].shape[0], capacities.get(x)) for x in reads}
    # One gather and one scatter per table: with several scatters XLA copies the table.
    reads_by_table = {read.table: [x for x in reads if x.table == read.table] for read in reads}
    ids = {
        name: jnp.concatenate([slots[read].ids for read in table_reads])
        for name, table_reads in reads_by_table.items()
    }

    def compute_loss(gathered: Mapping[str, list[Array]]) -> tuple[Array, Array]:
        pairs = (
            pair
            for name, table_reads in reads_by_table.items()
            for pair in zip(table_reads, gathered[name], strict=True)
        )
        return _compute_pooled_loss(
            {read: slots[read].pool_rows(rows) for read, rows in pairs}, terms, batch, live
        )

    def gather_rows(name: str) -> list[Array]:
        gathered_rows = access.gather_rows(
            state[name].rows, [slots[read].ids for read in reads_by_table[name]]
        )
        # Without the barrier, XLA would recompute the zeroing at every use of a vector.
        return [
            rows
            if ignores_padding(read)
            else jax.lax.optimization_barrier(_zero_padding(rows, slots[read].ids))
            for read, rows in zip(reads_by_table[name], gathered_rows, strict=True)
        ]

    def ignores_padding(read: Rows) -> bool:
        only_link_terms = all(isinstance(term, LinkTerm) for term in terms if read in term.reads)
        return read in capacities or (type(read) is Rows and only_link_terms)

    gradients, totals = jax.grad(compute_loss, has_aux=True)(
        {name: gather_rows(name) for name in reads_by_table}
    )
    state, hit_counts, example_count = dict(state), {}, access.sum_over_devices(live.sum(dtype=jnp.int32))
    for name, table_reads in reads_by_table.items():
        if len(tables[name].constants) < tables[name].shape[1]:
            slot_hit_counts = jnp.concatenate([slots[read].hit_counts for read in table_reads])
            row_gradients = access.route_gradients(
                state[name].rows, ids[name], slot_hit_counts, jnp.concatenate(gradients[name])
            )
            row_gradients = row_gradients._replace(
                hit_counts=jnp.minimum(row_gradients.hit_counts, example_count)
            )
            state[name], hit_counts[name] = (
                _update_table(tables[name], state[name], row_gradients, progress),
                row_gradients.hit_counts,
            )
    return state, totals, hit_counts


def _update_table(
    table: Table, state: TableState, row_gradients: RowGradients, progress: Array
) -> TableState:
    def is_per_row(leaf: Array) -> bool:
        return leaf.shape == state.rows.shape

    needs_all_rows = any(leaf.ndim and not is_per_row(leaf) for leaf in jax.tree.leaves(state.optimizer))
    ids, gradients, hit_counts = (
        row_gradients
        if isinstance(table.optimizer, LinearTransformation)
        else _sum_duplicate_ids(row_gradients, needs_all_rows)
    )

    def take_rows(array: Array) -> Array:
        return array if ids is None else array.at[ids].get(mode="clip")

    def put_rows(array: Array, values: Array) -> Array:
        values = values.astype(array.dtype)
        if ids is None:
            return values if needs_all_rows else jnp.where(hit_counts[:, None] > 0, values, array)
        return array.at[ids].set(values, mode="drop")

    old_state = jax.tree.map(lambda leaf: take_rows(leaf) if is_per_row(leaf) else leaf, state)
    trainable_mask = table.get_trainable_mask() if table.constants else 1
    delta, new_optimizer_state = table.update(
        gradients * trainable_mask, old_state, take_rows(hit_counts)[:, None], progress
    )
    delta = (delta * trainable_mask).astype(state.rows.dtype)
    return TableState(
        put_rows(state.rows, state.rows + delta)
        if ids is None
        else state.rows.at[ids].add(delta, mode="drop"),
        jax.tree.map(
            lambda array, values: put_rows(array, values) if is_per_row(array) else values,
            state.optimizer,
            new_optimizer_state,
        ),
    )


def _sum_duplicate_ids(row_gradients: RowGradients, force_dense: bool) -> RowGradients:
    """Sum the gradients of each id into one slot and mark its other slots as padding, without sorting."""
    ids, gradients, hit_counts = row_gradients
    if ids is None:
        return row_gradients
    if force_dense or len(hit_counts) <= len(ids):
        return RowGradients(None, jax.ops.segment_sum(gradients, ids, len(hit_counts)), hit_counts)
    slot_indices = jnp.arange(len(ids), dtype=jnp.int32)
    last_slot_by_row = jnp.zeros(len(hit_counts), jnp.int32).at[ids].max(slot_indices, mode="drop")
    target_slots = last_slot_by_row.at[ids].get(mode="fill", fill_value=len(ids))
    unique_ids = jnp.where(target_slots == slot_indices, ids, len(hit_counts))
    return RowGradients(unique_ids, jax.ops.segment_sum(gradients, target_slots, len(ids)), hit_counts)
