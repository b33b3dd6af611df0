"""Which nouns name the same thing, as "bag" and "luggage" do."""

from collections.abc import Sequence

import numpy as np

from sentjax.text.tokens import Tokens
from sentjax.vectors import Vectors
from sentjax.vectors.cosine import l2_normalize

MUTUAL, ONE_WAY = 0.6, 0.8  # the least cosine where each word is the other's nearest, and where only one is
UNUSUAL = 3  # standard deviations above other words' cosines; poorly trained vectors are all near
WINDOW, MOST_TOGETHER = 4, 4  # words apart, and times as often as by chance
FEWEST_USES = 10
_USUAL_WORDS = 5000


def find_synonyms(nouns: Sequence[str], vectors: Vectors, tokens: Tokens) -> list[tuple[str, str]]:
    """Pairs of a noun and a later one that joins it. Each joins at most one, and the last come first.

    Vectors put "burger" as near to "fries" as "waiter" to "server". But writers use a synonym in place of
    its fellow, and seldom beside it.
    """
    numbers = {word: index for index, word in enumerate(tokens.words)}
    counts = np.bincount(tokens.ids, minlength=len(tokens.words))
    known = [
        noun for noun in nouns if noun in vectors and noun in numbers and counts[numbers[noun]] >= FEWEST_USES
    ]
    if len(known) < 2:
        return []
    usual = vectors.vectors[:_USUAL_WORDS]
    points, reference_points = (l2_normalize(rows - usual.mean(axis=0)) for rows in (vectors[known], usual))
    cosines, spreads = points @ points.T - 2 * np.eye(len(known)), (points @ reference_points.T).std(axis=1)
    nearest, pairs = cosines.argmax(axis=1), []
    for later, earlier in reversed(list(enumerate(nearest))):
        least = max(MUTUAL if nearest[earlier] == later else ONE_WAY, UNUSUAL * spreads[later])
        if earlier < later and cosines[later, earlier] >= least:
            pair = known[earlier], known[later]
            first, second = ((tokens.ids == numbers[noun]).nonzero()[0] for noun in pair)
            if _compute_cooccurrence_ratio(first, second, tokens) <= MOST_TOGETHER:
                pairs.append(pair)
    return pairs


def _compute_cooccurrence_ratio(first: np.ndarray, second: np.ndarray, tokens: Tokens) -> float:
    """From two words' places: how many times as often as by chance they are close."""
    close = first.searchsorted(second + WINDOW, "right") - first.searchsorted(second - WINDOW)
    return close.sum() * len(tokens.ids) / (2 * WINDOW * len(first) * len(second))
