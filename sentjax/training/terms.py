"""Loss terms: the table rows that an example reads, and a loss function of those rows.

Strings name tables or example fields. The id -1 is padding: it reads as zeros, is never updated,
and is excluded from the pairs of a `LinkTerm`.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass

import jax.numpy as jnp
from jax import Array

Example = Mapping[str, Array]


@dataclass(frozen=True)
class Rows:
    """Reads table rows as separate vectors, without pooling.

    Attributes:
      table: the name of the table.
      ids: the name of the example field that contains the row ids.
      width: if set, a term receives only the first `width` entries of each vector, which excludes biases.
    """

    table: str
    ids: str
    _: KW_ONLY
    width: int | None = None

    def pool_rows(self, rows: Array, example: Example) -> Array:
        return rows

    def compute_mask(self, example: Example) -> Array:
        """Return a mask over the pooled vectors that is false for padding."""
        return jnp.atleast_1d(example[self.ids] >= 0)


@dataclass(frozen=True)
class Concat(Rows):
    """Reads the rows concatenated in order, as one vector."""

    def pool_rows(self, rows: Array, example: Example) -> Array:
        return rows.ravel()

    def compute_mask(self, example: Example) -> Array:
        return jnp.ones(1, bool)


@dataclass(frozen=True)
class Sum(Rows):
    """Reads the sum of the rows, as one vector.

    Attributes:
      scale: if set, the name of a field of weights: a scalar, or one per row.
    """

    scale: str | None = None

    def pool_rows(self, rows: Array, example: Example) -> Array:
        rows = jnp.atleast_2d(rows)
        return (rows * jnp.reshape(example[self.scale], (-1, 1)) if self.scale else rows).sum(0)

    def compute_mask(self, example: Example) -> Array:
        return jnp.ones(1, bool)


@dataclass(frozen=True)
class Shared(Rows):
    """Reads the same rows for every example, as for a dense layer. A step gathers them only once.

    The field `ids` must be a `Lookup` with no key and no padding, and no other read type may use the table.
    """


@dataclass(frozen=True)
class Term:
    """An arbitrary per-example loss. Runs only on the xla engine.

    Attributes:
      name: the term's key in `Result.history`.
      loss: called as `loss(*vectors, *fields)` on one example; returns a scalar.
      reads: the reads that produce `vectors`, in argument order.
      fields: the names of the example fields that are passed after the vectors.
      weight: the term's coefficient in the total loss.
    """

    name: str
    loss: Callable[..., Array]
    reads: tuple[Rows, ...]
    fields: tuple[str, ...] = ()
    weight: float = 1.0

    def compute_loss(self, vectors: Mapping[Rows, Array], example: Example) -> tuple[Array, Array]:
        """Return the unweighted loss, and whether the term applies to `example`."""
        read_vectors = (vectors[x][..., : x.width] for x in self.reads)
        return self.loss(*read_vectors, *(example[field] for field in self.fields)), jnp.array(True)


@dataclass(frozen=True)
class LinkTerm(Term):
    """The sum of `loss(left · right, *fields)` over every pair of a left and a right vector.

    `reads` is (left, right). Each field is a scalar, or has one value per right vector.
    Runs on both engines.
    """

    def compute_loss(self, vectors: Mapping[Rows, Array], example: Example) -> tuple[Array, Array]:
        left, right = (jnp.atleast_2d(vectors[read][..., : read.width]) for read in self.reads)
        scores = jnp.matmul(left, right.T, precision="highest")
        pair_mask = jnp.outer(self.reads[0].compute_mask(example), self.reads[1].compute_mask(example))
        fields = (
            jnp.broadcast_to(example[field], scores.shape).astype(scores.dtype) for field in self.fields
        )
        return jnp.sum(self.loss(scores, *fields), where=pair_mask), pair_mask.any()
