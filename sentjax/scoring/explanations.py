"""Selects and formats the phrases with the largest contributions to each text's score."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy import polars as pl

from sentjax.lexicon import Evidence
from sentjax.text.normalization import HAN, join_words
from sentjax.text.tokens import Tokens, compute_unique_inverse
from sentjax.utils.ranges import expand_ranges

MAX_PHRASES = 5
MIN_RELATIVE_CONTRIBUTION = 0.1  # relative to the text's largest absolute contribution
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class PhraseContributions(NamedTuple):
    """Phrase i is the tokens `starts[i]:ends[i]` of the batch, and contributes `values[i]` to its text.

    Each array is [phrases], sorted by `text_indices` and then by descending absolute value.
    """

    text_indices: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    values: np.ndarray


def select_top_phrases(
    tokens: Tokens, starts: np.ndarray, ends: np.ndarray, values: np.ndarray
) -> PhraseContributions:
    """Selects up to `MAX_PHRASES` phrases per text. A repeated phrase is returned once, with its sum.

    Args:
      tokens: the texts.
      starts, ends: [candidates] the token range of each candidate phrase, in text order.
      values: [candidates] the contribution of each.
    """
    counts = np.diff(starts.searchsorted(tokens.offsets))
    magnitudes = abs(values)
    max_magnitudes = np.maximum.reduceat(magnitudes, (counts.cumsum() - counts)[counts > 0]).repeat(
        counts[counts > 0]
    )
    (selected,) = (magnitudes > np.maximum(MIN_RELATIVE_CONTRIBUTION * max_magnitudes, 1e-9)).nonzero()
    text_indices = np.arange(len(tokens)).repeat(counts).take(selected)
    starts, ends, values = starts.take(selected), ends.take(selected), values.take(selected)

    keys = text_indices.astype(np.uint64)
    for key_field in (tokens.ids.take(starts), tokens.ids.take(ends - 1), ends - starts, values < 0):
        keys = keys * _HASH_MULTIPLIER + key_field.astype(np.uint64)
    order = keys.argsort()
    (group_starts,) = np.diff(keys.take(order), prepend=~keys[order[:1]]).nonzero()
    sums, indices = (
        np.add.reduceat(values.take(order), group_starts),
        np.minimum.reduceat(order, group_starts),
    )

    # A positive float's bit pattern is monotonic in its value, so one integer key sorts by text, by
    # descending magnitude and by position.
    inverted_magnitudes = ~abs(sums).astype(np.float32).view(np.uint32) >> 8
    positions = starts.take(indices) - tokens.offsets.take(text_indices.take(indices))
    order = (
        text_indices.take(indices) << 40
        | inverted_magnitudes.astype(np.int64) << 16
        | positions.clip(max=0xFFFF)
    ).argsort()
    indices, sums = indices.take(order), sums.take(order)
    sorted_texts = text_indices.take(indices)
    is_top = sorted_texts != np.r_[np.full(MAX_PHRASES, -1), sorted_texts][: len(sorted_texts)]
    indices = indices[is_top]
    return PhraseContributions(sorted_texts[is_top], starts.take(indices), ends.take(indices), sums[is_top])


def build_evidence(tokens: Tokens, phrases: PhraseContributions) -> list[tuple[Evidence, ...]]:
    """Converts `phrases` to one tuple of `Evidence` for each text of `tokens`."""
    evidence = [
        Evidence(join_words(tokens.words[word] for word in tokens.ids[start:end].tolist()), value)
        for start, end, value in zip(*(column.tolist() for column in phrases[1:]), strict=True)
    ]
    offsets = phrases.text_indices.searchsorted(np.arange(len(tokens) + 1)).tolist()
    return [tuple(evidence[start:end]) for start, end in pairwise(offsets)]


def format_phrase_column(tokens: Tokens, phrases: PhraseContributions) -> pl.Series:
    """Formats each text's `phrases` as "not good -0.74; slow -0.50", without a loop over the texts."""
    token_indices, phrase_indices = expand_ranges(phrases.starts, phrases.ends)
    word_ids, word_codes = compute_unique_inverse(tokens.ids.take(token_indices))
    hundredths = np.round(100 * phrases.values).clip(-99_999, 99_999).astype(np.int64)
    distinct_values, value_codes = compute_unique_inverse(hundredths - (minimum := hundredths.min(initial=0)))
    word_strings = pl.Series([tokens.words[word] for word in word_ids.tolist()], dtype=pl.String)
    is_han = word_strings.str.contains(HAN).to_numpy().take(word_codes)
    is_spaced = np.r_[False, (phrase_indices[1:] == phrase_indices[:-1]) & ~is_han[1:] & ~is_han[:-1]][
        : len(word_codes)
    ]
    value_strings = pl.Series(
        [f" {(value + minimum) / 100:+.2f}" for value in distinct_values.tolist()], dtype=pl.String
    )
    pieces = pl.concat(
        [pl.Series(["\0"]), word_strings, " " + word_strings, value_strings, value_strings + "; "]
    )

    # Each phrase is its words followed by its value. Each text is its phrases followed by `pieces[0]`, the
    # terminator.
    has_next = np.diff(phrases.text_indices, append=-1) == 0
    piece_indices = np.zeros(len(word_codes) + len(value_codes) + len(tokens), np.int64)
    piece_indices[np.arange(len(word_codes)) + phrase_indices + phrases.text_indices.take(phrase_indices)] = (
        1 + word_codes + len(word_ids) * is_spaced
    )
    value_positions = (
        (phrases.ends - phrases.starts).cumsum() + np.arange(len(value_codes)) + phrases.text_indices
    )
    piece_indices[value_positions] = 1 + 2 * len(word_ids) + value_codes + len(distinct_values) * has_next
    return pieces.gather(piece_indices).str.join().str.split("\0").explode().head(len(tokens))
