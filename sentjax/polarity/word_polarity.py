"""Word polarity: a word's sentiment in isolation within a domain, as distinct from its classifier weight.

In mostly five-star reviews "good" predicts a lower rating, and "sometimes" predicts the top one.
So polarity is regressed on the seed words, and the labels only adjust the estimate.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.seeds import MatchedSeeds, compute_seed_targets
from sentjax.polarity.word_forms import build_form_features
from sentjax.utils.linalg import solve_ridge
from sentjax.vectors.cosine import l2_normalize

type Features = np.ndarray | sparse.csr_array

TARGET_SEED_COUNT, PSEUDO_SEED_SCORE = 200, 0.3
HALF_RELIABILITY_COUNT = 20  # the count at which a word's reliability is 0.5
FEATURE_NORM = 0.6
CONTEXT_PENALTY, FORM_PENALTY, SUBWORD_PENALTY = 3, 0.5, 0.3
LOG_ODDS_WEIGHT, CONTEXT_WEIGHT, LABEL_WEIGHT, NON_SEED_WEIGHT = 0.1, 0.5, 0.65, 0.7
TOPIC_LOG_ODDS_MARGIN = 0.4  # the log-odds that a word's topic alone can explain
# The count at which the weight of the encoder's prediction is halved.
ENCODER_HALF_WEIGHT_COUNT = 250
ENCODER_GAIN, ENCODER_WEIGHT, ENCODER_POLAR_THRESHOLD = 0.8, 1.5, 0.7
# A seed that the labels do not overturn keeps at least this fraction of its lexicon score.
MIN_SEED_FRACTION = 0.3


class WordStatistics(NamedTuple):
    """The corpus statistics of each word of a vocabulary. They do not depend on the seeds.

    Attributes:
      contexts: [words, features], such as the result of `build_vector_features`.
      counts: [words] the number of occurrences.
      class_counts: the numbers of positive and negative texts that contain each word.
    """

    contexts: Features
    counts: np.ndarray
    class_counts: ClassCounts

    @property
    def reliability(self) -> np.ndarray:
        return self.counts / (self.counts + HALF_RELIABILITY_COUNT)

    def pad_vocabulary(self, word_count: int) -> WordStatistics:
        """The statistics padded with zeros to `word_count` words, for words that are not in the corpus."""
        contexts, padding = sparse.csr_array(self.contexts, copy=True), (0, word_count - len(self.counts))
        contexts.resize(word_count, contexts.shape[1])
        return WordStatistics(
            contexts,
            np.pad(self.counts, padding),
            ClassCounts(*(np.pad(x, padding) for x in self.class_counts)),
        )


def build_vector_features(vectors: np.ndarray) -> np.ndarray:
    """[words, D + 1] `contexts`: `vectors` [words, D] centred and normalised, plus an intercept column."""
    return np.c_[
        FEATURE_NORM * l2_normalize(vectors - vectors.mean(axis=0)), np.ones(len(vectors), np.float32)
    ]


def make_polarity_estimator(
    words: Sequence[str], seeds: MatchedSeeds, encoder_scores: np.ndarray | None = None
) -> Callable[[WordStatistics], np.ndarray]:
    """A function from `WordStatistics` to polarities [words], from -1 to 1.

    Args:
      words: the vocabulary. With `encoder_scores`, it may continue past the words that `seeds` and the
        statistics cover.
      seeds: a seed keeps its sign unless the labels overturn it.
      encoder_scores: [words] the polarities that a pretrained encoder predicts.
    """
    seeds = seeds.append_words(words[len(seeds.scores) :])
    return partial(_estimate_polarities, build_form_features([*words, *seeds.absent]), seeds, encoder_scores)


def _estimate_polarities(
    forms: sparse.csr_array, seeds: MatchedSeeds, encoder_scores: np.ndarray | None, stats: WordStatistics
) -> np.ndarray:
    if encoder_scores is not None:
        stats = stats.pad_vocabulary(len(encoder_scores))
    lexicon_scores, seeds = seeds.scores, seeds.drop_overturned(stats.class_counts)
    scores = np.r_[seeds.scores, list(seeds.absent.values())]
    # Limit the seed count in a small corpus, or self-training would select function words.
    target_count = min(TARGET_SEED_COUNT, int(np.sum(stats.counts >= HALF_RELIABILITY_COUNT)) // 5)
    if (per_sign := (target_count - int(np.count_nonzero(seeds.scores))) // 2) > 0 and encoder_scores is None:
        scores[: len(lexicon_scores)] += _select_pseudo_seeds(stats, forms, scores, per_sign)
    polarities, bounds = (
        _regress_polarities(stats, forms, scores, encoder_scores),
        MIN_SEED_FRACTION * seeds.scores,
    )
    # Where the lexicon and the labels disagree, both are uncertain.
    polarities[lexicon_scores != seeds.scores] /= 2
    return np.where(seeds.signs * (polarities - bounds) < 0, bounds, polarities)


def fit_subword_polarities(polarities: np.ndarray, subword_weights: sparse.csr_array) -> np.ndarray:
    """[subwords] polarities from -1 to 1, fitted so that their weighted sums approximate the words'.

    Args:
      polarities: [words] the word polarities.
      subword_weights: sparse [words, subwords], the weight of each subword in each word.
    """
    return solve_ridge(subword_weights, polarities, SUBWORD_PENALTY, np.ones(len(polarities))).clip(-1, 1)


def _regress_polarities(
    stats: WordStatistics,
    forms: sparse.csr_array,
    seeds: np.ndarray,
    encoder_scores: np.ndarray | None = None,
) -> np.ndarray:
    """[vocabulary] polarities. `forms` and `seeds` have additional rows, for the out-of-vocabulary seeds."""
    word_count, reliability = len(stats.counts), stats.reliability
    targets, is_seed = compute_seed_targets(seeds), seeds != 0

    # With an encoder every word is a weak seed.
    context_targets, weights, is_polar = (
        targets[:word_count],
        1.0 * is_seed[:word_count],
        is_seed[:word_count],
    )
    if encoder_scores is not None:
        context_targets = np.where(is_polar, context_targets, encoder_scores)
        weights = np.maximum(weights, reliability.clip(min=0.1))
        is_polar = is_polar | (abs(encoder_scores) > ENCODER_POLAR_THRESHOLD)
    label_offsets = LOG_ODDS_WEIGHT * np.tanh(stats.class_counts.compute_log_odds())
    context_scores = label_offsets + _fit_predict_ridge(
        stats.contexts, context_targets - label_offsets, weights, CONTEXT_PENALTY
    )
    context_scores -= context_scores.mean()  # most words are neutral, whichever sign most seeds have

    # Related forms pool their estimates, so "superb" informs "superbly" even if neither is a seed.
    initial_scores, initial_weights = (
        (context_scores, reliability)
        if encoder_scores is None
        else ((context_scores + encoder_scores) / 2, np.ones(word_count))
    )
    initial_scores, initial_weights = (
        np.pad(x, (0, len(seeds) - word_count)) for x in (initial_scores, NON_SEED_WEIGHT * initial_weights)
    )
    form_scores = _fit_predict_ridge(
        forms, np.where(is_seed, targets, initial_scores), np.maximum(is_seed, initial_weights), FORM_PENALTY
    )

    # The label term is scaled by subjectivity: high for "predictable", and near 0 for "navy".
    subjectivity = _estimate_subjectivity(stats, is_polar)
    label_term = LABEL_WEIGHT * subjectivity * stats.class_counts.shrink_log_odds(1, TOPIC_LOG_ODDS_MARGIN)
    word_term = form_scores[:word_count] + CONTEXT_WEIGHT * context_scores
    if encoder_scores is None:
        return np.tanh(np.sqrt(subjectivity * np.sqrt(reliability)) * word_term + label_term)
    gain = ENCODER_GAIN * np.sqrt(np.where(stats.counts > 0, subjectivity, 0.5))
    encoder_term = (
        ENCODER_WEIGHT
        * encoder_scores
        * ENCODER_HALF_WEIGHT_COUNT
        / (stats.counts + ENCODER_HALF_WEIGHT_COUNT)
    )
    return np.tanh(gain * (word_term + encoder_term) + label_term)


def _estimate_subjectivity(stats: WordStatistics, is_seed: np.ndarray) -> np.ndarray:
    """[words] how closely a word's contexts resemble a seed's, of either sign. Low for names and topics."""
    seed_fraction = (is_seed.sum() + 1) / (len(is_seed) + 2)
    weights = 0.15 * stats.reliability.clip(min=0.1) / np.where(is_seed, seed_fraction, 1 - seed_fraction)
    return _fit_predict_ridge(stats.contexts, is_seed, weights, CONTEXT_PENALTY).clip(0.05, 1)


def _select_pseudo_seeds(
    stats: WordStatistics, forms: sparse.csr_array, seeds: np.ndarray, per_sign: int
) -> np.ndarray:
    """Self-training: pseudo-seed scores for at most `count_per_sign` most confident words of each sign."""
    is_candidate = seeds[: len(stats.counts)] == 0

    def normalize_confidence(confidence: np.ndarray) -> np.ndarray:
        return confidence * is_candidate / (np.sort(abs(confidence * is_candidate))[-per_sign:].mean() or 1)

    confidence = normalize_confidence(stats.class_counts.shrink_log_odds(z_score=2)) / 2
    if seeds.any():
        confidence += normalize_confidence(
            _regress_polarities(stats, forms, seeds) * np.sqrt(stats.reliability)
        )
    order, pseudo_scores = np.argsort(confidence, kind="stable"), np.zeros(len(is_candidate))
    selected = np.r_[order[:per_sign], order[-per_sign:]]
    pseudo_scores[selected] = PSEUDO_SEED_SCORE * np.sign(confidence[selected])
    return pseudo_scores


def _fit_predict_ridge(
    features: Features, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    """The ridge regression's prediction for every row, including rows with weight 0."""
    return features @ solve_ridge(features, targets, penalty, weights)
