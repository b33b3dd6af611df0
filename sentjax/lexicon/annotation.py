"""Annotates texts with lexicon entries: tokenizes, splits into units, matches, and applies the rules."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy import polars as pl

from sentjax.lexicon.matching import Matcher
from sentjax.lexicon.rules import Annotations, apply_rules
from sentjax.text.normalization import join_words
from sentjax.text.tokenizer import Tokenizer
from sentjax.text.tokens import TokenReader, Tokens
from sentjax.text.units import UnitReader, Units

MAX_CACHED_PIECES = 500_000  # the token cache is reset above this size, which bounds its memory


class TokenizedBatch(NamedTuple):
    """A batch of texts, as tokens and as units."""

    tokens: Tokens
    units: Units


class EntrySpan(NamedTuple):
    """A matched entry at tokens `start:end` of its text. `negation` is its negator, or ""."""

    entry: int
    start: int
    end: int
    factor: float
    negation: str


class LexiconAnnotator:
    """Finds lexicon entries in texts, and applies the scoring rules to them.

    Args:
      entries: the lexicon's words and phrases.
      scores: [entries] their polarities.
    """

    def __init__(self, entries: Sequence[str], scores: np.ndarray) -> None:
        self.entries, self.scores = entries, np.asarray(scores, np.float32)
        self.matcher = Matcher(entries)

    def tokenize_batches(
        self, batches: Iterable[pl.Series], tokenizer: Tokenizer
    ) -> Iterator[TokenizedBatch]:
        """Yields the tokens and units of each series in `batches`, keeping `matcher.symbols` unsplit."""
        token_reader = None
        for texts in batches:
            if token_reader is None or len(token_reader.pieces) > MAX_CACHED_PIECES:
                token_reader, unit_reader = (
                    TokenReader(tokenizer, self.matcher.symbols),
                    UnitReader(self.matcher.has_phrase),
                )
            tokens = token_reader.read(texts)
            yield TokenizedBatch(tokens, unit_reader.read(tokens))

    def build_units(self, tokens: Tokens) -> Units:
        """Splits already tokenized texts into units."""
        return UnitReader(self.matcher.has_phrase).read(tokens)

    def annotate_units(self, units: Units, negation: bool = True) -> Annotations:
        """Matches the entries in `units`. With `negation=False`, no rule is applied."""
        return apply_rules(units, self.matcher.find_matches(units), self.scores, negation)


def group_spans_by_text(tokens: Tokens, annotations: Annotations) -> list[list[EntrySpan]]:
    """Converts the `annotations` of `tokens` to one list of spans for each text."""
    token_indices, text_indices = annotations.units.token_indices, annotations.get_text_indices()
    negations = [""] * len(text_indices)
    for index in np.flatnonzero(annotations.negator_spans[:, 0] >= 0).tolist():
        first, end = annotations.negator_spans[index]
        ids = tokens.ids[token_indices[first] : token_indices[end - 1] + 1]
        # False if the negator is part of the entry's token, as 不 is in 不好.
        is_separate_token = (
            not token_indices[first] <= token_indices[annotations.starts[index]] <= token_indices[end - 1]
        )
        words, ids = (
            (tokens.words, ids)
            if is_separate_token
            else (annotations.units.words, annotations.units.ids[first:end])
        )
        negations[index] = join_words(words[word] for word in ids)
    starts, lasts = (
        token_indices[unit_indices] - tokens.offsets[text_indices]
        for unit_indices in (annotations.starts, annotations.ends - 1)
    )
    columns = (column.tolist() for column in (annotations.entries, starts, lasts + 1, annotations.factors))
    spans = list(map(EntrySpan, *columns, negations, strict=True))
    return [
        spans[start:end] for start, end in pairwise(text_indices.searchsorted(np.arange(len(tokens) + 1)))
    ]
