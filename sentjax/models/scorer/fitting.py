"""Fits the scorer of a corpus, and scores it on texts that it has not seen."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.selection import select_texts
from sentjax.lexicon import Lexicon
from sentjax.lexicon.general import load_general_scores
from sentjax.lexicon.languages import load_built_in_seeds
from sentjax.lexicon.scoring import ScoreAggregator
from sentjax.models.scorer.calibration import calibrate
from sentjax.models.scorer.design import Design, lay_out
from sentjax.models.scorer.linear import Fit, fit_weights
from sentjax.models.scorer.pretrained_features import NO_MEANINGS, Meanings
from sentjax.polarity.labels import check_labels
from sentjax.scoring import FittedScorer, LexiconScorer, Scorer
from sentjax.scoring.calibration import Calibrator, LabelClasses
from sentjax.scoring.fitted import ScorerWeights
from sentjax.scoring.text_encoder import TextEncoder
from sentjax.text.io.labels import Labels
from sentjax.utils.threads import map_in_threads

FOLDS, LARGEST_FOLD, ENOUGH_HELD_OUT = 5, 1500, 2000
MOST_TOKENS = 20_000_000  # a random sample of a larger corpus keeps the memory near 2 GB


def fit_scorer(
    corpus: Corpus,
    seeds: Lexicon,
    seed: int = 0,
    meanings: Meanings = NO_MEANINGS,
    context: TextEncoder | None = None,
) -> Scorer | None:
    """Without labels it is the lexicon's; None if there is no lexicon either.

    Args:
      meanings: what a pretrained encoder knows of words.
      context: an encoder to run on each text, now and in every prediction.
    """
    scores = {**meanings.polarities, **scoring_lexicon(corpus, seeds)}
    summer = ScoreAggregator(scores)
    if corpus.labels is None:
        return LexiconScorer(summer, corpus.tokenizer, corpus.language) if scores else None
    check_labels(corpus, seeds)
    generator = np.random.default_rng(seed)
    corpus = labelled_sample(corpus, generator)
    assert corpus.labels is not None
    present, codes = np.unique(corpus.labels.codes, return_inverse=True)
    classes = _classes(corpus.labels, present)
    reader = summer.annotator
    reading = reader.annotate_units(reader.build_units(corpus.tokens))
    embeddings = context.embed_texts(corpus.tokens) if context else np.zeros((len(corpus), 0), np.float32)
    design = lay_out(reading, len(reader.entries), classes.targets.shape[1], meanings, embeddings)

    folds, is_first = _folds(corpus.text_hashes, codes, generator)
    weights, decider, held_out = _fit(design, reader.scores, classes, codes, folds, is_first)
    keys = design.keys, design.part_keys
    return FittedScorer(
        corpus.tokenizer, summer.entries, reader.scores, *keys, weights, decider, held_out, context
    )


def _fit(
    design: Design,
    scores: np.ndarray,
    classes: LabelClasses,
    codes: np.ndarray,
    folds: np.ndarray,
    is_first: np.ndarray,
) -> tuple[ScorerWeights, Calibrator, np.ndarray]:
    """The weights from all texts, their calibration, and the confusion matrix of the held-out folds.

    A fold is scored by a fit without it, and that fit is calibrated by fits that lacked it and one fold more.
    So nothing that predicts a held-out text has seen its label.
    """
    held = range(folds.max() + 1)

    def fit(out: tuple[int, ...], guess: Fit | None = None) -> tuple[ScorerWeights, Fit]:
        return fit_weights(design, scores, classes, np.where(np.isin(folds, out), -1, codes), guess)

    pairs = list(combinations(held, 2))
    without: dict[tuple[int, ...], Fit] = {
        out: found for out, (_, found) in zip(pairs, map_in_threads(fit, pairs), strict=True)
    }
    # The other fits start from one that had fewer of their texts.
    rest = [(), *combinations(held, 1)]
    guesses = {out: next((without[pair] for pair in pairs if {*out} <= {*pair}), None) for out in rest}
    fits = map_in_threads(lambda out: fit(out, guesses[out]), rest)
    weights, everything = next(fits)
    without |= {out: found for out, (_, found) in zip(rest[1:], fits, strict=True)}

    def calibrated(*out: int) -> Calibrator:
        outputs, leanings = np.zeros_like(everything.outputs), np.zeros_like(everything.leanings)
        for fold in set(held) - {*out}:
            found, rows = without[tuple(sorted((fold, *out)))], folds == fold
            outputs[rows], leanings[rows] = found.outputs[rows], found.leanings[rows]
        rows = (folds >= 0) & ~np.isin(folds, out)
        return calibrate(classes, outputs[rows], leanings[rows], codes[rows])

    confusion = np.zeros((len(classes.signs),) * 2, np.int64)
    for fold in held:
        decider, found, rows = calibrated(fold), without[fold,], (folds == fold) & is_first
        choices, _ = decider.select_classes(
            decider.compute_probabilities(found.outputs[rows], found.leanings[rows])
        )
        np.add.at(confusion, (codes[rows], choices), 1)
    return weights, calibrated(), confusion


def scoring_lexicon(corpus: Corpus, seeds: Lexicon) -> Mapping[str, float]:
    """The language's own seeds stand for its general lexicon, and any others are laid over that."""
    general = load_general_scores(corpus.language) if seeds else {}
    return general if seeds == load_built_in_seeds(corpus.language) else {**general, **seeds}


def labelled_sample(corpus: Corpus, generator: np.random.Generator) -> Corpus:
    assert corpus.labels is not None
    order = generator.permutation(np.flatnonzero(corpus.labels.codes >= 0))
    is_chosen = np.zeros(len(corpus), bool)
    is_chosen[order[np.diff(corpus.offsets)[order].cumsum() <= MOST_TOKENS]] = True
    is_chosen[order[np.unique(corpus.labels.codes[order], return_index=True)[1]]] = True  # one of each class
    return corpus if is_chosen.all() else select_texts(corpus, is_chosen)


def _classes(labels: Labels, present: np.ndarray) -> LabelClasses:
    signs = [labels.class_signs[code] for code in present]
    shares = np.bincount(labels.codes)[present] / len(labels.codes)
    return LabelClasses(
        tuple(labels.spellings[code] for code in present),
        tuple(signs),
        tuple(shares.tolist()),
        labels.ordered,
    )


def _folds(
    hashes: np.ndarray, codes: np.ndarray, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's fold, or -1 if it is never held out, and whether it is the first of its copies.

    Copies share a fold, and each class is dealt out evenly.
    """
    hashes = np.where(hashes, hashes, np.arange(len(hashes), dtype=np.uint64))  # no letters, so no telling
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    piles = max(FOLDS, len(firsts) // LARGEST_FOLD)
    held = (
        int(np.clip(np.ceil(ENOUGH_HELD_OUT * piles / len(firsts)), 2, FOLDS))
        if len(firsts) >= 2 * FOLDS
        else 0
    )
    pile = np.zeros(len(firsts), np.intp)
    pile[np.lexsort((generator.random(len(firsts)), codes[firsts]))] = np.arange(len(firsts)) % piles
    return np.where(pile < held, pile, -1)[groups], np.isin(np.arange(len(codes)), firsts)
