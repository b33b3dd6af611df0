"""Aggregates the contributions of a text's features into readable phrases."""

import numpy as np

from sentjax.lexicon.annotation import TokenizedBatch
from sentjax.lexicon.rules import Annotations
from sentjax.scoring.explanations import PhraseContributions, select_top_phrases
from sentjax.utils.ranges import expand_ranges


def attribute_to_phrases(
    batch: TokenizedBatch,
    annotations: Annotations,
    is_polar: np.ndarray,
    match_contributions: np.ndarray,
    unigrams: np.ndarray,
    bigrams: np.ndarray,
    trigrams: np.ndarray,
) -> PhraseContributions:
    """Segments the texts into phrases, and sums the lexicon and n-gram contributions within each.

    A phrase is a polar lexicon entry with its modifiers, a negator with the next word, or a bigram whose
    contribution is large relative to those of its words. Filler words alone never form a phrase.

    Args:
      is_polar: [matches] whether each lexicon match is polar.
      match_contributions: [matches] the contribution of each lexicon match.
      unigrams, bigrams, trigrams: [units] the contribution of the n-gram that starts at each unit.
    """
    token_indices, is_filler = batch.units.token_indices, annotations.is_filler
    contributions = unigrams + bigrams / 2 + trigrams / 3
    contributions[1:] += bigrams[:-1] / 2 + trigrams[:-1] / 3
    contributions[2:] += trigrams[:-2] / 3
    contributions[annotations.starts] += match_contributions

    joins_previous = np.zeros(len(contributions), bool)
    in_match = joins_previous.copy()
    in_match[expand_ranges(annotations.first_units[is_polar], annotations.last_units[is_polar] + 1)[0]] = True
    strength = abs(bigrams) * ~(is_filler | in_match)
    strength[:-1] *= ~(is_filler | in_match)[1:]
    is_strong_bigram = strength[:-1] > np.maximum(abs(unigrams[:-1]), abs(unigrams[1:])) / 2
    joins_previous[1:] = (
        is_strong_bigram & (strength[:-1] >= strength[1:]) & (strength[:-1] > np.roll(strength, 1)[:-1])
    )
    joins_previous[1:] |= (token_indices[1:] == token_indices[:-1]) | (annotations.is_negated & ~in_match)[1:]
    joins_previous[
        expand_ranges(annotations.first_units[is_polar] + 1, annotations.last_units[is_polar] + 1)[0]
    ] = True

    (starts,) = (~joins_previous).nonzero()
    values = np.add.reduceat(contributions, starts) * np.logical_or.reduceat(in_match | ~is_filler, starts)
    return select_top_phrases(
        batch.tokens,
        token_indices.take(starts),
        np.append(token_indices.take(starts[1:]), len(batch.tokens.ids))[: len(starts)],
        values,
    )
