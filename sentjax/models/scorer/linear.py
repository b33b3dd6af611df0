"""The scorer's weights, from the labels of some of the texts."""

from typing import NamedTuple

import numpy as np

from sentjax.models.scorer.design import PART, Design
from sentjax.models.scorer.solver import Solution, SparseModel, balanced, solve
from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.seeds import are_overturned
from sentjax.scoring.calibration import LabelClasses
from sentjax.scoring.features import LexiconFeatures
from sentjax.scoring.fitted import ScorerWeights

PENALTY = 1.2
LEXICON_START = 0.5  # the output that a verdict of 1 gives before any label
# How readily each block of dense features learns.
RULE_READINESS, MEANING_READINESS, CONTEXT_READINESS, INTERCEPT_READINESS = 0.5, 0.35, 1.0, 1.5


class Fit(NamedTuple):
    """The solution for each output, and the lexicon's leaning in each text."""

    solutions: list[Solution]
    leanings: np.ndarray

    @property
    def outputs(self) -> np.ndarray:
        return np.column_stack([solution.outputs for solution in self.solutions])


def fit_weights(
    design: Design, scores: np.ndarray, classes: LabelClasses, codes: np.ndarray, guess: Fit | None = None
) -> tuple[ScorerWeights, Fit]:
    """`scores` are the lexicon's. A text whose code is -1 is left out, and gets outputs too."""
    is_used = codes >= 0
    targets = classes.targets[codes] * is_used[:, None]
    if (
        classes.has_scalar_output and len(classes.signs) > 2
    ):  # the cuts, made later, give rare grades their share
        importance, usual = is_used.astype(np.float32), targets[is_used].mean()
    else:
        importance, usual = balanced(codes), np.float32(0)

    values = _upheld(design, scores, np.array(classes.signs)[codes] * is_used)
    rules = LexiconFeatures(design.reading, values)
    plain = rules.compute_text_features()
    lengths = np.diff(design.reading.units.offsets)
    model = SparseModel(
        design.matrix, design.parts, targets - usual * is_used[:, None], lengths, design.readiness, PART
    )
    blocks = plain[:, :-1], model.shrink[:, None] * design.pooled, design.embeddings, plain[:, -1:]
    typical = np.sqrt(np.sum(blocks[1][is_used].var(axis=0))) or 1
    readiness = RULE_READINESS, MEANING_READINESS / typical, CONTEXT_READINESS, INTERCEPT_READINESS
    widths = [block.shape[1] for block in blocks]
    scales, dense = np.repeat(readiness, widths).astype(np.float32), np.hstack(blocks)
    centre = np.append(dense[is_used, :-1].mean(axis=0), np.float32(0))
    dense, start = (dense - centre) * scales, LEXICON_START * classes.output_signs

    starts = np.outer(start, plain[:, 0] - centre[0])
    guesses = guess.solutions if guess else [None] * len(start)
    solutions = [
        solve(model.kernel, dense, target, first, importance, PENALTY, near)
        for target, first, near in zip(targets.T, starts, guesses, strict=True)
    ]
    of_features, of_parts = map(
        np.column_stack, zip(*(model.weights(x.duals) for x in solutions), strict=True)
    )
    of_dense = np.column_stack([scales * (x.duals @ dense) for x in solutions])
    of_dense[0] += start
    of_dense[-1] -= centre @ of_dense
    of_rules, of_meanings, of_context, intercept = np.split(of_dense, np.cumsum(widths)[:-1])
    of_features += design.meant @ (design.meanings @ of_meanings)
    weights = ScorerWeights(
        features=_padded(of_features),
        squared_scales=_padded(model.sizes),
        length_smoothing=np.array([model.slack], np.float32),
        subwords=_padded(of_parts),
        lexicon_values=values,
        lexicon_features=np.vstack([of_rules, intercept]),
        encoder_features=of_context,
    )
    return weights, Fit(solutions, rules.compute_signals())


def _upheld(design: Design, scores: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The lexicon's scores, with 0 for those that the labels overturn."""
    return np.where(
        are_overturned(scores, ClassCounts.from_signed_occurrences(design.entries, signs)), 0, scores
    )


def _padded(rows: np.ndarray) -> np.ndarray:
    return np.concatenate([rows, np.zeros((1, *rows.shape[1:]))], dtype=np.float32)
