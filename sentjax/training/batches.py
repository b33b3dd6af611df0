"""One device's pass over its examples of one stream, batch by batch."""

from collections.abc import Mapping
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from sentjax.training.exchange import ReplicatedAccess, ShardedAccess
from sentjax.training.plan import Arrays, Columns, Lookup, Plan, State, Stream
from sentjax.training.slots import compute_buffer_capacities, mask_fitting_examples
from sentjax.training.step import train_step

# Below this batch size few rows exceed their `hit_limit`, and adjacent examples benefit from cached rows.
MIN_INTERLEAVED_BATCH_SIZE = 512


class PassState(NamedTuple):
    """The loop state of a pass.

    Attributes:
      next_index: the number of examples already trained on.
      state: the state of the tables that the stream reads.
      totals: [terms, 2] each term's summed loss and example count.
      hit_counts: for each table that will be merged, [rows] the number of reads of each row.
    """

    next_index: Array
    state: State
    totals: Array
    hit_counts: Arrays


def interleave_indices(indices: Array, example_count: Array, batch_size: int) -> Array:
    """Permute `indices` so that each full batch takes examples at a constant stride from all examples."""
    batch_count = example_count // batch_size
    return jnp.where(
        indices < batch_count * batch_size,
        indices % batch_size * batch_count + indices // batch_size,
        indices,
    )


class StreamTrainer:
    """Trains on `batch_size` examples per step, in lockstep with the other devices if `shard_count` > 1."""

    def __init__(self, plan: Plan, stream: Stream, batch_size: int, shard_count: int = 1) -> None:
        self.terms, self.batch_size, self.capacities = (
            stream.terms,
            batch_size,
            compute_buffer_capacities(stream, batch_size),
        )
        # Adjacent examples share rows, especially co-occurrence cells, so a contiguous batch would give each
        # row a few oversized updates.
        self.is_interleaved = batch_size * shard_count >= MIN_INTERLEAVED_BATCH_SIZE or isinstance(
            stream.items, Columns
        )
        self.access = ShardedAccess if shard_count > 1 else ReplicatedAccess
        self.tables = {name: plan.tables[name] for name in stream.tables}

    def init_pass(self, state: State, hit_counts: Arrays) -> PassState:
        stream_state = {name: state[name] for name in self.tables}
        return PassState(jnp.int32(0), stream_state, jnp.zeros((len(self.terms), 2)), hit_counts)

    def train_next_batch(
        self,
        pass_state: PassState,
        examples: Arrays,
        example_count: Array,
        lookups: Mapping[str, Lookup],
        progress: Array,
    ) -> PassState:
        """Train one step on the batch that starts at `pass_state.next_index`."""
        indices = pass_state.next_index + jnp.arange(self.batch_size, dtype=jnp.int32)
        live = indices < example_count
        indices = (
            interleave_indices(indices, example_count, self.batch_size) if self.is_interleaved else indices
        )
        batch = {name: column[jnp.where(live, indices, 0)] for name, column in examples.items()}
        batch |= {name: lookup.gather_values(batch) for name, lookup in lookups.items()}
        fit_mask = mask_fitting_examples(self.capacities, batch, live)
        state, totals, hit_counts = train_step(
            self.tables,
            self.terms,
            pass_state.state,
            batch,
            live & fit_mask,
            progress,
            self.capacities,
            self.access,
        )
        hit_counts = {
            name: previous_counts + hit_counts.get(name, 0)
            for name, previous_counts in pass_state.hit_counts.items()
        }
        return PassState(
            pass_state.next_index + fit_mask.sum(dtype=jnp.int32),
            state,
            pass_state.totals + totals,
            hit_counts,
        )

    def train_examples(
        self,
        state: State,
        hit_counts: Arrays,
        examples: Arrays,
        example_count: Array,
        lookups: Mapping[str, Lookup],
        progress: Array,
    ) -> PassState:
        """Train on the first `example_count` examples. The result has every table of `state`."""
        final = jax.lax.while_loop(
            lambda pass_state: (
                self.access.sum_over_devices(jnp.int32(pass_state.next_index < example_count)) > 0
            ),
            lambda pass_state: self.train_next_batch(pass_state, examples, example_count, lookups, progress),
            self.init_pass(state, hit_counts),
        )
        return final._replace(state=state | final.state)
