"""The record type for one word of a lexicon."""

from typing import NamedTuple


class Entry(NamedTuple):
    """One word's record from a file or a lexicon. The fields correspond to the arguments of `Lexicon`."""

    word: str
    score: float
    categories: tuple[str, ...] = ()
    weight: float | None = None
    text_count: int | None = None  # `count` would shadow `tuple.count`
    uncertainty: float | None = None
