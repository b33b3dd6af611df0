"""What a pretrained encoder tells the scorer about words. No label goes into it."""

from typing import NamedTuple

import numpy as np

from sentjax.polarity.blending import project_principal_components
from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.encoder_polarity import predict_polarities
from sentjax.polarity.prior import Prior
from sentjax.text.language import Language
from sentjax.text.units import normalize_to_units

DIMENSIONS = 100
# A guessed polarity joins the lexicon if it is so strong, and then counts for so much.
WEAKEST, GUESS = 0.3, 0.7


class Meanings(NamedTuple):
    """Words as `UnitReader` spells them, their vectors, and the polarities of the clearly polar ones."""

    words: list[str]
    vectors: np.ndarray
    polarities: dict[str, float]

    @classmethod
    def of(cls, prior: Prior, language: Language) -> Meanings:
        """Guessed polarities are for a language with no general lexicon: beside one they only add noise."""
        spelled = [normalize_to_units(word).split() for word in prior.words]
        rows = {units[0]: row for row, units in reversed(list(enumerate(spelled))) if len(units) == 1}
        vectors = project_principal_components(prior.encodings, DIMENSIONS)[list(rows.values())]
        scores = list(prior.seeds.values())
        if language.lexicon_name or not min(scores, default=0) < 0 < max(scores, default=0):
            return cls(list(rows), vectors, {})
        guesses = predict_polarities(prior, ClassCounts.create_zeros(0)).clip(-1, 1).tolist()
        polar = {word: GUESS * guesses[row] for word, row in rows.items() if abs(guesses[row]) >= WEAKEST}
        return cls(list(rows), vectors, polar)


NO_MEANINGS = Meanings([], np.zeros((0, 0), np.float32), {})
