"""Swaps the tags of negated words. The network cannot learn this: a seed has one tag in all contexts."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from sentjax.lexicon.annotation import LexiconAnnotator, group_spans_by_text
from sentjax.text.io.parses import Parse
from sentjax.text.tokenizer import Tokenizer


class FilteredParse(Parse):
    """A parse without punctuation. `original_words` keeps it, because a comma ends a negation's scope."""

    original_words: Sequence[str]


def apply_negation(parse: Parse, probabilities: np.ndarray, tokenizer: Tokenizer) -> np.ndarray:
    """Return `probabilities` with P and N swapped for the polar words that the lexicon rules negate.

    Args:
      parse: one sentence.
      probabilities: [words, 3] the probabilities of P, O and N.
      tokenizer: the labeller's tokenizer.
    """
    signs = 1 - probabilities.argmax(axis=1)
    polar_indices = np.flatnonzero(signs).tolist()
    if not polar_indices:
        return probabilities
    scores = {tokenizer.normalize(parse.words[word_index]): signs[word_index] for word_index in polar_indices}
    reader = LexiconAnnotator(list(scores), np.array(list(scores.values())))
    original_words = parse.original_words if isinstance(parse, FilteredParse) else parse.words
    [(tokens, units)] = reader.tokenize_batches([pl.Series([list(original_words)])], tokenizer)
    [words], [matches] = tokens.to_lists(), group_spans_by_text(tokens, reader.annotate_units(units))
    negated_indices = {
        match.start
        for match in matches
        if match.negation and reader.entries[match.entry] == words[match.start]
    }
    polar_token_indices = (index for index, word in enumerate(words) if word in scores)
    polar_parse_indices = (
        index for index, word in enumerate(parse.words) if tokenizer.normalize(word) in scores
    )
    swapped_indices = [
        word_index
        for index, word_index in zip(polar_token_indices, polar_parse_indices, strict=False)
        if index in negated_indices
    ]
    probabilities = probabilities.copy()
    probabilities[swapped_indices] = probabilities[swapped_indices, ::-1]
    return probabilities
