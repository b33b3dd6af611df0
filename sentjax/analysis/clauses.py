"""Cuts texts into clauses, and finds what each says of the things that are named in it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sentjax.analysis.words import Words
from sentjax.lexicon.annotation import TokenizedBatch
from sentjax.scoring import FittedScorer, Scorer
from sentjax.text.grammar import Role
from sentjax.text.normalization import fold_word
from sentjax.text.tokens import PAUSE, Tokens

# How much of an opinion passes over a comma, a word like "and", a word like "but", and a full stop.
COMMA, JOINT, CONTRAST, STOP = 0.7, 0.8, -0.2, 0.2
REACH = 4  # clauses
FULL = 0.6  # a clause with so strong an opinion of its own takes in and passes on only the LEAK of others
LEAK = 0.3
LEXICAL = 0.3  # a model has learnt from whole texts, so its lexicon has this much say in a clause
FAINT = 0.2  # a weaker opinion is none

_LINKS = {
    **dict.fromkeys(["and", "而且", "并且"], JOINT),
    **dict.fromkeys(["while", "whereas", "except"], CONTRAST),
}
# Where a comma was left out: "great food | terrible service" and 房间干净 | 早餐难吃.
# A letter is an Opinion, a Noun or a Link, and is small where a clause opens.
_RUN_ON = re.compile(rb"[Oo]N+(?=L*ON)|[Nn]L*O(?=N+L*O)")


class Clauses(NamedTuple):
    """Clause i is the tokens `offsets[i]:offsets[i + 1]`.

    Attributes:
      local_polarities: from -1 to 1, what it says by itself.
      polarities: the same with its neighbours, as "the food" is praised in "the food and the wine were good".
    """

    offsets: np.ndarray
    local_polarities: np.ndarray
    polarities: np.ndarray

    @staticmethod
    def concatenate_batches(parts: Sequence[Clauses]) -> Clauses:
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        _, local_polarities, polarities = zip(*parts, strict=True)
        return Clauses(
            np.r_[0, lengths.cumsum()], np.concatenate(local_polarities), np.concatenate(polarities)
        )

    def find_clause_indices(self, token_indices: np.ndarray) -> np.ndarray:
        return self.offsets.searchsorted(token_indices, "right") - 1


def signs_of(polarities: np.ndarray) -> np.ndarray:
    return (np.sign(polarities) * (abs(polarities) >= FAINT)).astype(np.int8)


class ClauseJudge:
    """Judges the batches of texts that have these `words`. Safe to call from several threads."""

    def __init__(self, scorer: Scorer, words: Words) -> None:
        self._scorer, roles = scorer, words.language.grammar.roles
        links = {word: CONTRAST for word, role in roles.items() if role & (Role.CONTRAST | Role.CONCESSION)}
        links |= _LINKS
        self._links = np.array([links.get(fold_word(word), 1) for word in words.surface_forms], np.float32)
        self._silence = _compute_prior_polarity(scorer) if isinstance(scorer, FittedScorer) else 0
        self._kinds = np.select(
            [words.is_link, words.is_polar, words.get_pos_share("NN") >= 0.5], list(b"LON"), ord("X")
        ).astype(np.uint8)

    def __call__(self, batch: TokenizedBatch) -> Clauses:
        offsets, links = _split_clauses(batch.tokens, self._links, self._kinds)
        units = batch.units._replace(offsets=batch.units.token_indices.searchsorted(offsets.astype(np.int32)))
        local_polarities = self._score_clauses(
            TokenizedBatch(replace(batch.tokens, offsets=offsets), units)
        ).astype(np.float32)
        return Clauses(offsets, local_polarities, _with_neighbours(local_polarities, links))

    def _score_clauses(self, clauses: TokenizedBatch) -> np.ndarray:
        polarities = self._scorer.score_batch(clauses, None, False).polarities
        if not isinstance(self._scorer, FittedScorer):
            return _squash_sums(np.nan_to_num(polarities))
        reader = self._scorer.annotator
        reading = reader.annotate_units(clauses.units)
        sums = np.bincount(
            reading.get_text_indices(), reader.scores.take(reading.entries) * reading.factors, len(polarities)
        )
        learnt = np.nan_to_num(np.interp(polarities, [-1, self._silence, 1], [-1, 0, 1]))
        return (1 - LEXICAL) * learnt + LEXICAL * _squash_sums(sums)


def _compute_prior_polarity(scorer: FittedScorer) -> float:
    """The polarity of no evidence. A model of mostly five-star reviews finds even "a table" positive."""
    _, (polarity,) = scorer.calibrator.select_classes(np.array([scorer.calibrator.classes.priors]))
    return float(np.clip(polarity, -0.9, 0.9))


def _squash_sums(sums: np.ndarray) -> np.ndarray:
    return np.tanh(1.5 * sums)


def _split_clauses(
    tokens: Tokens, links_of_words: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The clauses' offsets, and [clauses] how strongly each is linked to the one before."""
    links = links_of_words.take(tokens.ids)
    (marked,) = tokens.marks[:-1].nonzero()
    links[marked + 1] = np.minimum(links[marked + 1], np.where(tokens.marks[marked] == PAUSE, COMMA, STOP))
    links[tokens.offsets[:-1]] = 0
    letters = np.where(links < 1, kinds.take(tokens.ids) + ord("a") - ord("A"), kinds.take(tokens.ids))
    links[[match.end() for match in _RUN_ON.finditer(letters.tobytes())]] = COMMA
    (starts,) = (links < 1).nonzero()
    return np.r_[starts, len(links)], links[starts]


def _with_neighbours(local_polarities: np.ndarray, links: np.ndarray) -> np.ndarray:
    openness = 1 - (1 - LEAK) * (abs(local_polarities) / FULL).clip(max=1)
    before, after = np.zeros_like(local_polarities), np.zeros_like(local_polarities)
    for _ in range(REACH):
        before[1:] = links[1:] * (local_polarities + openness * before)[:-1]
        after[:-1] = links[1:] * (local_polarities + openness * after)[1:]
    return (local_polarities + openness * (before + after)).clip(-1, 1)
