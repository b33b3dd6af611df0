"""Customisation of a model from Python: extra parts, optax transformations and schedules."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from sentjax.models.parts.part import Extra, Part, Trunk, attach_parts, check_part, read_first_items
from sentjax.training import LinkTerm, Stream, Table
from sentjax.training.optimizer_properties import infer_optimizer_properties
from sentjax.training.optimizers import apply_schedule
from sentjax.training.plan import TableState
from sentjax.utils.errors import InputError


def is_transformation(value: object) -> bool:
    return callable(getattr(value, "init", None)) and callable(getattr(value, "update", None))


def check_customization(optimizer: object, learning_rate: object, extra: object) -> None:
    transformations = optimizer.values() if isinstance(optimizer, Mapping) else [optimizer]
    if not isinstance(optimizer, str) and not all(map(is_transformation, transformations)):
        raise InputError(
            "`optimizer` must be sga, adagrad, an optax transformation such as optax.adam(0.01), "
            f"or a dict of those by table, not {optimizer!r:.60}"
        )
    if is_transformation(optimizer) and learning_rate is not None:
        raise InputError("an optax transformation as `optimizer` has its own rate: omit `learning_rate`")
    if not isinstance(extra, list | tuple) or not all(
        isinstance(x, Part) or _is_part_factory(x) for x in extra
    ):
        raise InputError("`extra` takes a list of parts, or of functions that build a Part from the trunk")


def _is_part_factory(value: object) -> bool:
    return callable(value) and not hasattr(value, "reads")  # excludes a bare term, which is also callable


def attach_extra_parts(
    extra: Sequence[Extra], trunk: Trunk, streams: Sequence[Stream]
) -> tuple[dict[str, Table], list[Stream], dict[str, str]]:
    """The tables and streams with the parts attached, and a fingerprint of each added term."""
    if trunk.composition:  # append an empty row, which the padding id -1 selects
        rows, weights = trunk.composition
        trunk.composition = (
            np.pad(rows, [(0, 1), (0, 0)], constant_values=-1),
            np.pad(weights, [(0, 1), (0, 0)]),
        )
    parts = [x if isinstance(x, Part) else x(trunk) for x in extra]
    if not all(map(_is_valid_part, parts)):
        raise InputError(
            "each item of `extra` must be or return a Part with a list of terms, "
            "as in Part([term], Columns(...))"
        )
    tables, all_streams = attach_parts(parts, trunk.tables, streams, trunk.lookups)
    fingerprints = {}
    for part in parts:
        check_part(part, tables, all_streams)
        arrays = jax.tree.leaves([read_first_items(part), dict(part.lookups)])
        table_specs = [
            (name, x.shape, x.spread, _fingerprint_optimizer(name, x)) for name, x in part.tables.items()
        ]
        for term in part.terms:
            loss = (
                _trace_function(term.loss, 0.0, *[0.0] * len(term.fields))
                if isinstance(term, LinkTerm)
                else []
            )
            fingerprints[term.name] = _hash_values(
                term.reads, term.fields, term.weight, table_specs, *loss, *arrays
            )
    return tables, all_streams, fingerprints


def _is_valid_part(part: object) -> bool:
    if not isinstance(part, Part) or not isinstance(part.terms, Sequence):
        return False
    return bool(part.terms) and (part.items is None or hasattr(part.items, "read"))


def apply_optimizers(
    tables: Mapping[str, Table], optimizer: Any, learning_rate: Any, base_rate: float
) -> tuple[dict[str, Table], dict[str, str]]:
    """The tables with the user's optimisers applied, and a fingerprint of each such optimiser.

    A schedule in `learning_rate` replaces `base_rate` in the tables that keep the built-in optimiser.
    """
    optimizers = {} if isinstance(optimizer, str) else optimizer
    optimizers = dict.fromkeys(tables, optimizers) if is_transformation(optimizers) else dict(optimizers)
    if unknown := [name for name in optimizers if name not in tables]:
        raise InputError(
            f"`optimizer` names the unknown table {unknown[0]!r}; available: {', '.join(tables)}"
        )
    if callable(learning_rate):
        optimizers = {
            name: apply_schedule(x.optimizer, learning_rate, base_rate) for name, x in tables.items()
        } | optimizers
    updated_tables = {
        name: replace(tables[name], optimizer=transformation) for name, transformation in optimizers.items()
    }
    return {**tables, **updated_tables}, {
        name: _fingerprint_optimizer(name, table) for name, table in updated_tables.items()
    }


def _fingerprint_optimizer(name: str, table: Table) -> str:
    """A hash of the jaxpr of the table's update, since an optax transformation has no name or settings."""
    infer_optimizer_properties(name, table)
    rows = jax.ShapeDtypeStruct(table.shape, np.float32)
    return _hash_values(
        *_trace_function(lambda x: table.update(x, TableState(x, table.optimizer.init(x)), 1.0, 0.5), rows)
    )


def _trace_function(function: Callable[..., Any], *arguments: Any) -> list[Any]:
    traced = jax.make_jaxpr(function)(*arguments)
    constants = [x for x in traced.consts if not jax.dtypes.issubdtype(x.dtype, jax.dtypes.prng_key)]
    # The substitution removes memory addresses and paths.
    return [re.sub(r" at [^\s>]+", "", str(traced)), *map(np.asarray, constants)]


def _hash_values(*values: Any) -> str:
    chunks = (np.asarray(x).tobytes() if hasattr(x, "dtype") else repr(x).encode() for x in values)
    return hashlib.sha256(b"".join(chunks)).hexdigest()[:12]
