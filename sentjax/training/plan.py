"""The training plan: what a model declares, and the only interface between models and engines."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
import optax

from sentjax.training.terms import Rows, Term
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors

Arrays = dict[str, Any]


class TableState(NamedTuple):
    rows: Any
    optimizer: optax.OptState


State = dict[str, TableState]


@dataclass(frozen=True)
class Table:
    """A matrix of parameters and the optax transformation that updates it.

    Attributes:
      shape: (rows, width).
      optimizer: also receives `hits` and `progress`; see `sentjax.training.optimizers`.
      spread: entries are initialized uniformly in [-spread, spread].
      constants: maps a column index to its fixed value. A column fixed at 1 makes the matching column of
        the other table a bias.
      words: the word of each leading row, for initialization from existing vectors.
      bias_count: the number of trailing columns that are not part of the word vectors.
      hit_limit: the number of per-example updates of a row that can safely be summed. If threads read the
        row more often than this in a round, their deltas are averaged instead of summed.
      init_from_vectors: sets the rows from existing vectors, if a word's vector depends on several rows.
    """

    shape: tuple[int, int]
    optimizer: optax.GradientTransformation
    spread: float = 0.0
    constants: Mapping[int, float] = field(default_factory=dict)
    words: Sequence[str] = ()
    bias_count: int = 0
    hit_limit: float = 8.0
    init_from_vectors: Callable[[np.ndarray, Vectors], None] | None = None

    def create_initial_rows(self, name: str, seed: int) -> np.ndarray:
        rows = np.zeros(self.shape, np.float32)
        if self.spread:
            # One generator per table, so that adding a table does not change the other tables' values.
            np.random.default_rng([seed, zlib.crc32(name.encode())]).random(dtype=np.float32, out=rows)
            rows -= 0.5
            rows *= 2 * self.spread
        rows[:, list(self.constants)] = list(self.constants.values())
        return rows

    def get_trainable_mask(self) -> np.ndarray:
        """Return a [width] mask with 1 for each trainable column and 0 for each constant one."""
        mask = np.ones(self.shape[1], np.float32)
        mask[list(self.constants)] = 0
        return mask

    def update(
        self, gradient: Any, state: TableState, hits: Any, progress: Any
    ) -> tuple[Any, optax.OptState]:
        """Return the [rows, width] update to add to `state.rows`, and the next optimizer state."""
        optimizer = optax.with_extra_args_support(self.optimizer)
        return optimizer.update(gradient, state.optimizer, state.rows, hits=hits, progress=progress)


class Items(Protocol):
    """A sequence of tokens, texts or co-occurrence cells, in training order and read block by block."""

    def __len__(self) -> int: ...

    def read(self, start: int, stop: int) -> Arrays: ...


class Columns:
    """Items stored as named arrays of equal length, with one item per index of the leading axis."""

    def __init__(self, **columns: np.ndarray) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return min(map(len, self.columns.values()))

    def read(self, start: int, stop: int) -> Arrays:
        return {name: np.asarray(column[start:stop]) for name, column in self.columns.items()}


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Lookup:
    """A field whose value is `values[example[key]]`, or `values` itself if `key` is None."""

    values: Any
    key: str | None = field(default=None, metadata={"static": True})

    def gather_values(self, batch: Arrays) -> Any:
        """Return the field's value for each example of `batch`, stacked on the leading axis."""
        if self.key:
            return self.values[batch[self.key]]
        return jnp.broadcast_to(self.values, (len(next(iter(batch.values()))), *np.shape(self.values)))


# Each thread of the fused engine calls this, so XLA must not parallelize a call across further threads.
@partial(jax.jit, compiler_options={"xla_disable_hlo_passes": "cpu-parallel-task-assigner"})
def run_sampler(sample: jax.tree_util.Partial, items: Arrays, count: Any, key: Any) -> tuple[Arrays, Any]:
    """Call `sample` under `jit`, with its bound arrays as arguments instead of compiled-in constants."""
    return sample(items, count, key)


@dataclass(frozen=True, eq=False)
class Stream:
    """A source of examples, and the loss terms evaluated on each example.

    Attributes:
      items: the input from which examples are sampled.
      terms: the loss terms, which share one gradient step per example.
      sample: a pure JAX function (padded items, count, key) -> (examples, count), wrapped in
        `jax.tree_util.Partial` with its arrays. If None, the items are the examples.
      lookups: additional fields that are gathered per batch instead of being stored in every example.
    """

    items: Items
    terms: Sequence[Term]
    sample: jax.tree_util.Partial | None = None
    lookups: Mapping[str, Lookup] = field(default_factory=dict)

    @property
    def reads(self) -> list[Rows]:
        return list(dict.fromkeys(read for term in self.terms for read in term.reads))

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(read.table for read in self.reads))

    def get_field_shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the shape of each field in one example."""
        examples = self.items.read(0, 1)
        if self.sample:
            examples, _ = run_sampler.eval_shape(self.sample, examples, 1, np.uint32(0))
        lookup_shapes = {name: np.shape(x.values)[bool(x.key) :] for name, x in self.lookups.items()}
        return {name: column.shape[1:] for name, column in examples.items()} | lookup_shapes


@dataclass(frozen=True, eq=False)
class Plan:
    """The tables, the streams that train them, and the conversion of trained tables to vectors.

    Attributes:
      tables: the parameter tables, by name.
      streams: the first determines the step count; the others are distributed evenly over its steps.
      epochs: the number of passes over the streams.
      vectors: builds the `Vectors` from the trained tables.
      settings: JSON values that are saved with the vectors, and must match for a checkpoint to be resumed.
    """

    tables: Mapping[str, Table]
    streams: Sequence[Stream]
    epochs: int
    vectors: Callable[[Mapping[str, np.ndarray]], Vectors]
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Raise if a stream's lookups or first 2**20 items contain an id that is out of range."""
        for stream in self.streams:
            fields = {} if stream.sample else stream.items.read(0, min(len(stream.items), 1 << 20))
            fields |= {name: lookup.values for name, lookup in stream.lookups.items()}
            for read in stream.reads:
                max_id, row_count = np.max(fields.get(read.ids, -1)), self.tables[read.table].shape[0]
                if max_id >= row_count:
                    raise InputError(
                        f"'{read.ids}' contains the id {max_id}, "
                        f"but the table '{read.table}' has {row_count} rows"
                    )

    @property
    def term_names(self) -> list[str]:
        return list(dict.fromkeys(term.name for stream in self.streams for term in stream.terms))
