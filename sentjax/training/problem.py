"""A plan as pure functions, for a custom training loop."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus
from sentjax.training.batch_sampler import LIVE_FIELD, Batch, BatchSampler
from sentjax.training.plan import Plan, Table
from sentjax.training.run_state import TrainableModel, build_run_identity, check_model
from sentjax.training.slots import get_row_ids
from sentjax.training.step import compute_batch_loss
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors

Params = Mapping[str, Any]
# For each stream, and each of its reads, the indices of the rows to gather.
RowIndices = Mapping[str, list[Any]]


class Problem:
    """A plan's tables and terms as a stateless loss function of whole tables.

    `params` maps each table name to a [rows, width] array. A batch maps each stream name to a dict of fields
    with one example per row; the field `live` is false for padding examples.
    """

    def __init__(self, plan: Plan, metadata: Mapping[str, Any] = {}) -> None:
        self.plan, self.metadata, self.batch_sampler = plan, metadata, BatchSampler(plan)

    def __repr__(self) -> str:
        tables = (f"{name} {list(table.shape)}" for name, table in self.plan.tables.items())
        return f"<Problem: tables {', '.join(tables)}; terms {', '.join(self.plan.term_names)}>"

    def init(self, key: Array) -> dict[str, Array]:
        """Sample `params` with the PRNG `key`, from the distribution that `train` initializes from."""

        def init_table(name: str, table: Table) -> Array:
            table_key = jax.random.fold_in(key, np.uint32(zlib.crc32(name.encode())))
            return _fix_constant_columns(
                table, jax.random.uniform(table_key, table.shape, float, -table.spread, table.spread)
            )

        return {name: init_table(name, table) for name, table in self.plan.tables.items()}

    def batches(self, key: Array, batch_size: int) -> Iterator[Batch]:
        """Yield the batches of one shuffled epoch.

        Args:
          key: the PRNG key for shuffling and sampling.
          batch_size: the examples per batch of the first stream. Other streams get proportional counts.
        """
        if not isinstance(batch_size, int | np.integer) or batch_size < 1:
            raise InputError(f"`batch_size` must be an integer of at least 1, not {batch_size!r}")
        return self.batch_sampler.iterate_epoch(int(jax.random.bits(key, dtype=jnp.uint32)), batch_size)

    def loss(self, params: Params, batch: Batch, row_indices: RowIndices | None = None) -> Array:
        """Return the terms' weighted sum, divided by the example count of the batch's first stream.

        Args:
          params: the [rows, width] tables, by name.
          batch: may omit streams, and may be one example with no leading axis, as under `vmap`.
          row_indices: from `find_accessed_rows`, if `params` contains only the rows that it returned.
        """
        stream_losses = self._compute_stream_losses(params, batch, row_indices)
        example_count = jnp.sum(batch[next(iter(stream_losses))][LIVE_FIELD])
        return sum(loss for loss, _ in stream_losses.values()) / jnp.maximum(example_count, 1)

    def losses(self, params: Params, batch: Batch) -> dict[str, Array]:
        """Return each term's unweighted mean over the examples that it applies to, as in `Result.history`."""
        totals: dict[str, Any] = {}
        for name, (_, stream_totals) in self._compute_stream_losses(params, batch).items():
            for term, term_totals in zip(self.batch_sampler.streams[name].terms, stream_totals, strict=True):
                totals[term.name] = totals.get(term.name, 0) + term_totals
        return {name: loss / jnp.maximum(example_count, 1) for name, (loss, example_count) in totals.items()}

    def vectors(self, params: Params) -> Vectors:
        """Build the model's `Vectors` from the tables in `params`."""
        vectors = self.plan.vectors(
            {name: np.array(x, np.float32) for name, x in self._fix_constants(params).items()}
        )
        return vectors.replace(metadata=vectors.metadata | dict(self.metadata))

    def find_accessed_rows(self, batch: Batch) -> tuple[dict[str, np.ndarray], RowIndices]:
        """Return each table's unique row ids that `batch` reads, and each read's indices into those ids."""
        reads = {
            name: [(read.table, get_row_ids(read, fields)) for read in self.batch_sampler.streams[name].reads]
            for name, fields in batch.items()
        }
        ids_by_table: dict[str, list[Any]] = {}
        for table, ids in (pair for pairs in reads.values() for pair in pairs):
            ids_by_table.setdefault(table, []).append(np.ravel(ids).clip(min=0))
        unique_ids = {table: np.unique(np.concatenate(ids)) for table, ids in ids_by_table.items()}
        return unique_ids, {
            name: [unique_ids[x].searchsorted(ids) for x, ids in pairs] for name, pairs in reads.items()
        }

    def _fix_constants(self, params: Params) -> dict[str, Array]:
        for name, rows in params.items():
            if np.ndim(rows) != 2:
                raise InputError(f"the table '{name}' has the shape {np.shape(rows)}: pass one seed's tables")
        return {name: _fix_constant_columns(self.plan.tables[name], rows) for name, rows in params.items()}

    def _compute_stream_losses(
        self, params: Params, batch: Batch, row_indices: RowIndices | None = None
    ) -> dict[str, Any]:
        tables, stream_losses = (
            self._fix_constants({x: params[x] for x in self.plan.tables if x in params}),
            {},
        )
        for name, stream in self.batch_sampler.streams.items():
            if (fields := batch.get(name)) is None:
                continue
            if np.ndim(fields[LIVE_FIELD]) == 0:
                fields = {field: jnp.asarray(value)[None] for field, value in fields.items()}
            ids = row_indices[name] if row_indices else [get_row_ids(read, fields) for read in stream.reads]
            rows = {
                read: tables[read.table][read_ids] for read, read_ids in zip(stream.reads, ids, strict=True)
            }
            stream_losses[name] = compute_batch_loss(rows, stream.terms, fields, fields[LIVE_FIELD])
        return stream_losses


def functional(model: TrainableModel, corpus: Corpus, seed: int = 0) -> Problem:
    """Return a model as the pure functions `init`, `batches`, `loss` and `vectors`.

    Args:
      model: any object with a `plan(corpus, seed)` method. Its optimizer, learning rate and epochs are
        ignored.
      corpus: from `read_corpus` or `Corpus.from_texts`.
      seed: determines the order of the texts, and so which of them share a block.
    """
    check_model("functional", model, corpus)
    plan = model.plan(corpus, seed)
    return Problem(
        plan, build_run_identity(model, plan.settings, corpus, seed, None) | {"engine": "functional"}
    )


def _fix_constant_columns(table: Table, rows: Any) -> Array:
    """Reset the constant columns of `rows`, so that they have no gradient and cannot decay."""
    if not table.constants:
        return jnp.asarray(rows)
    values = np.array([table.constants.get(column, 0) for column in range(table.shape[1])], np.float32)
    return jnp.where(table.get_trainable_mask(), rows, values)
