"""Aggregates per-text word counts into the `WordProfile` of the groups."""

from collections.abc import Callable

import numpy as np
import polars as pl

from sentjax.analysis import function_words
from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.intervals import Estimate, estimate_net_rate, estimate_rate
from sentjax.analysis.lexicon_counts import LexiconCounter, LexiconCounts
from sentjax.analysis.word_profile import (
    ANALYTIC_THINKING,
    EMOTIONAL_TONE,
    POLARITIES,
    TONE,
    TextRates,
    WordProfile,
    WordUse,
)


def build_word_profile(
    texts: GroupedTexts,
    counter: LexiconCounter,
    lexicon_counts: LexiconCounts,
    get_word_weight: Callable[[str], int] | None,
    top_word_count: int,
) -> WordProfile:
    """Computes every measure per group and per text.

    Args:
      get_word_weight: a word's contribution to analytic thinking; None omits that measure.
      top_word_count: the number of words to list per group and polarity.
    """
    tokens, word_counts = texts.masked_tokens, np.diff(texts.tokens.offsets)
    group_ends = np.cumsum(np.bincount(texts.group_codes))[:-1]
    group_indices = dict(
        zip(texts.groups, np.split(np.argsort(texts.group_codes, kind="stable"), group_ends), strict=True)
    )
    counts = dict(zip(counter.measure_names, lexicon_counts.measure_counts.T, strict=True))

    measures, values, net_measures = {}, {}, {}
    if counter.is_polar:
        positive, negative = (counts[name] for name in POLARITIES)
        measures[TONE] = {
            group: _estimate_tone(positive[indices], negative[indices])
            for group, indices in group_indices.items()
        }
        polar_counts = np.where(positive + negative, positive + negative, np.nan)
        values[TONE] = 100 * (positive - negative) / polar_counts
        net_measures[EMOTIONAL_TONE] = positive - negative, 0
    if get_word_weight:
        weights = np.array(list(map(get_word_weight, tokens.words)), np.int8).take(tokens.ids)
        net_measures[ANALYTIC_THINKING] = (
            np.add.reduceat(weights, tokens.offsets[:-1], dtype=int),
            function_words.INDEX_OFFSET,
        )
    for name, (net_counts, offset) in net_measures.items():
        measures[name] = {
            group: estimate_net_rate(net_counts[indices], word_counts[indices], offset)
            for group, indices in group_indices.items()
        }
        values[name] = offset + 100 * net_counts / word_counts
    for name, hit_counts in counts.items():
        measures[name] = {
            group: estimate_rate(hit_counts[indices], word_counts[indices])
            for group, indices in group_indices.items()
        }
        values[name] = 100 * hit_counts / word_counts

    sizes = {
        group: (len(indices), int(word_counts[indices].sum())) for group, indices in group_indices.items()
    }
    top_words = (
        _find_top_words(texts, lexicon_counts.polar_occurrences, sizes, top_word_count)
        if counter.is_polar
        else {}
    )
    groups = [texts.groups[code] for code in texts.group_codes.tolist()]
    return WordProfile(
        sizes, measures, top_words, TextRates(groups, texts.records["row"].to_list(), word_counts, values)
    )


def _estimate_tone(positive: np.ndarray, negative: np.ndarray) -> Estimate:
    """Positive minus negative words per 100 polar words, which is independent of the neutral word count."""
    polar_counts = positive + negative
    if not polar_counts.any():
        return Estimate(np.nan)
    return Estimate(
        *(
            2 * share - 100
            for share in estimate_rate(positive[polar_counts > 0], polar_counts[polar_counts > 0])
        )
    )


def _find_top_words(
    texts: GroupedTexts, occurrences: pl.DataFrame, sizes: dict[str, tuple[int, int]], top_word_count: int
) -> dict[str, dict[str, list[WordUse]]]:
    ranked = (
        occurrences.with_columns(group=texts.group_codes[occurrences["text"].to_numpy()])
        .group_by("sign", "group", "word")
        .agg(uses=pl.len(), texts=pl.col("text").n_unique())
        .sort("uses", "word", descending=[True, False])
        .group_by("sign", "group")
        .head(top_word_count)
    )
    top_words = {polarity: {group: list[WordUse]() for group in sizes} for polarity in POLARITIES}
    for sign, code, word, count, text_count in ranked.iter_rows():
        group = texts.groups[code]
        top_words[POLARITIES[sign < 0]][group].append(
            WordUse(word, count, 100 * count / sizes[group][1], text_count)
        )
    return top_words
