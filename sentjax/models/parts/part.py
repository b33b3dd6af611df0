"""`Part`, its view of the model (`Trunk`), and the functions that attach and validate parts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sentjax.corpus import Corpus
from sentjax.training import Lookup, Rows, Stream, Sum, Table, Term
from sentjax.training.plan import Items
from sentjax.utils.errors import InputError


@dataclass(frozen=True, eq=False)
class Part:
    """Terms to add to a model, with the examples, tables and fields that they need.

    Attributes:
      terms: their names appear in the history and the log.
      items: the terms' examples, which are distributed evenly over each epoch. If None, the terms
        are added to the model's first stream, and can read its fields.
      tables: additional tables, by name.
      lookups: additional fields, by name.
    """

    terms: Sequence[Term]
    items: Items | None = None
    tables: Mapping[str, Table] = field(default_factory=dict)
    lookups: Mapping[str, Lookup] = field(default_factory=dict)


@dataclass(eq=False)
class Trunk:
    """The view of a model that is passed to a part factory.

    Attributes:
      corpus: the training texts.
      words: the vocabulary. A word's id is its index here; `index` maps a word to its id.
      dim: the dimension of the word vectors.
      tables: the model's tables, by name.
      composition: if a word vector is a weighted sum of rows of the table `words`, those rows and their
        weights, each [words, slots].
    """

    corpus: Corpus
    words: Sequence[str]
    dim: int
    tables: Mapping[str, Table]
    composition: tuple[np.ndarray, np.ndarray] | None = None
    lookups: dict[str, Lookup] = field(default_factory=dict, init=False)

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: id for id, word in enumerate(self.words)}

    def word(self, ids: str) -> Rows:
        """Reads the vector of the word whose id is in the field `ids`, whatever the model's table layout."""
        if self.composition is None:
            return Rows("words", ids, width=self.dim if self.tables["words"].bias_count else None)
        rows, weights = (f"{ids}_{name}".removeprefix("word_") for name in ("spelling", "spelling_weights"))
        self.lookups |= {rows: Lookup(self.composition[0], ids), weights: Lookup(self.composition[1], ids)}
        return Sum("words", rows, scale=weights)


Extra = Part | Callable[[Trunk], Part]


def attach_parts(
    parts: Sequence[Part],
    tables: Mapping[str, Table],
    streams: Sequence[Stream],
    lookups: Mapping[str, Lookup] = {},
) -> tuple[dict[str, Table], list[Stream]]:
    """The tables and streams with `parts` added. Each part gets the entries of `lookups` that it reads."""
    tables, (first_stream, *other_streams) = dict(tables), streams
    for part in parts:
        existing_names = [term.name for stream in (first_stream, *other_streams) for term in stream.terms]
        _reject_duplicates("term", [term.name for term in part.terms], existing_names)
        _reject_duplicates("table", list(part.tables), list(tables))
        tables |= part.tables
        part_lookups = {
            name: x for name, x in lookups.items() if name in _list_field_names(part.terms)
        } | dict(part.lookups)
        if part.items is not None:
            other_streams.append(Stream(part.items, part.terms, lookups=part_lookups))
            continue
        conflicts = [
            name
            for name, x in part.lookups.items()
            if not _are_equal_lookups(first_stream.lookups.get(name, x), x)
        ]
        _reject_duplicates("field", conflicts, conflicts)
        first_stream = replace(
            first_stream,
            terms=[*first_stream.terms, *part.terms],
            lookups={**first_stream.lookups, **part_lookups},
        )
    return tables, [first_stream, *other_streams]


def check_part(part: Part, tables: Mapping[str, Table], streams: Sequence[Stream]) -> None:
    """Raises InputError if the attached `part` has no examples, or reads an unknown table, field or id."""
    stream = next(x for x in streams if any(term is part.terms[0] for term in x.terms))
    if not len(stream.items):
        raise InputError(f"the term '{part.terms[0].name}' has no examples: are its words in the vocabulary?")
    fields = stream.get_field_shapes()
    table_references = [("table", read.table, tables) for term in part.terms for read in term.reads]
    keys = [lookup.key for lookup in stream.lookups.values() if lookup.key]
    for kind, name, available in table_references + [
        ("field", name, fields) for name in (*_list_field_names(part.terms), *keys)
    ]:
        if name not in available:
            raise InputError(
                f"a part of `extra` reads the unknown {kind} '{name}'; available: {', '.join(available)}"
            )
    id_limits = {read.ids: tables[read.table].shape[0] for read in stream.reads}
    id_limits |= {lookup.key: len(lookup.values) for lookup in stream.lookups.values() if lookup.key}
    for name, column in read_first_items(part).items():
        if name in id_limits and (column.dtype.kind not in "iu" or column.max() >= id_limits[name]):
            raise InputError(f"the field '{name}' must contain ids: integers below {id_limits[name]:,}")


def read_first_items(part: Part) -> dict[str, np.ndarray]:
    """The fields of at most the first 2**20 examples of `part`."""
    return {} if part.items is None else part.items.read(0, min(len(part.items), 1 << 20))


def _list_field_names(terms: Sequence[Term]) -> list[str]:
    reads = [
        name for term in terms for x in term.reads for name in (x.ids, getattr(x, "scale", None)) if name
    ]
    return reads + [name for term in terms for name in term.fields]


def _are_equal_lookups(a: Lookup, b: Lookup) -> bool:
    return a.key == b.key and np.array_equal(a.values, b.values)


def _reject_duplicates(kind: str, names: list[str], existing_names: list[str]) -> None:
    if duplicates := [name for name in names if name in existing_names]:
        raise InputError(f"the model already has a {kind} '{duplicates[0]}': rename the part's {kind}")
