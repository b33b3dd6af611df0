"""The default method, which combines labels, contexts, word forms and seeds."""

import logging
from multiprocessing.pool import ThreadPool

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.selection import select_texts
from sentjax.encoders.encoder import Encoder
from sentjax.induction.contexts import build_context_model, compute_context_features
from sentjax.induction.ranking import build_ranked_lexicon
from sentjax.induction.seeds import find_seeds
from sentjax.induction.weights import fit_lexicon_weights
from sentjax.lexicon import Lexicon
from sentjax.polarity.counts import count_texts, count_weighted_classes
from sentjax.polarity.encoder_polarity import predict_polarities
from sentjax.polarity.prior import build_prior, report_prior
from sentjax.polarity.seeds import choose_seeds
from sentjax.polarity.word_polarity import WordStatistics, make_polarity_estimator
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

MIN_TEXT_COUNT = 4
MIN_TOP_BIN_SIZE = 50
MIN_ADDED_WORD_SCORE = 0.3


def induce_combined_lexicon(
    corpus: Corpus,
    seeds: Lexicon | None,
    min_count: int,
    seed: int,
    threads: int | None,
    encoder: Encoder | None,
) -> Lexicon:
    """Induce a lexicon by the `combined` method.

    Args:
      corpus: the texts, labelled or not.
      seeds: the seed lexicon, or None for the language's default.
      min_count: the minimum corpus count of a word.
      seed: the random seed.
      threads: the number of threads that train the context vectors, or None for all.
      encoder: a pretrained model that supplies prior polarities, or None.
    """
    if len(corpus) < MIN_TEXT_COUNT:
        raise InputError(
            f"a lexicon needs at least {MIN_TEXT_COUNT} texts, got {len(corpus)}: put one text in each row"
        )
    words = corpus.words[: corpus.vocabulary_size(min_count)]
    prior = build_prior(encoder, corpus, words, seeds) if encoder else None
    matched_seeds, scored_words, prior_polarities = find_seeds(seeds, corpus, words, prior), words, None
    if prior:
        scored_words, prior_polarities = (
            prior.words,
            predict_polarities(prior, count_weighted_classes(corpus, len(words))),
        )
    report_prior(prior, corpus, len(words))

    model, estimate_polarities = (
        build_context_model(corpus, min_count),
        make_polarity_estimator(scored_words, matched_seeds, prior_polarities),
    )

    def score_words(texts: Corpus, seed: int) -> tuple[np.ndarray, np.ndarray]:
        (counts,) = count_texts(texts, len(words), np.zeros(len(texts), int), 1)
        contexts = compute_context_features(model, texts, seed, threads)
        return estimate_polarities(
            WordStatistics(contexts, counts, count_weighted_classes(texts, len(words)))
        ), counts

    scores, counts = score_words(corpus, seed)
    # Polar words of the prior that are not in the corpus are added, with the maximum standard error.
    added_rows = len(words) + np.flatnonzero(abs(scores[len(words) :]) >= MIN_ADDED_WORD_SCORE)
    entry_words, scores = (
        [*words, *(scored_words[row] for row in added_rows)],
        np.r_[scores[: len(words)], scores[added_rows]],
    )
    seed_lexicon = choose_seeds(seeds, corpus, has_encoder=bool(encoder))
    log.info("Scoring each half of the texts to estimate the uncertainties")
    is_first_half = np.random.default_rng(seed).permutation(len(corpus)) % 2 == 0
    # Fitting the weights uses one core, so it runs concurrently with the scoring of the halves.
    # Unlike an executor, ThreadPool does not block KeyboardInterrupt.
    with ThreadPool(1) as pool:
        pending_weights = pool.apply_async(fit_lexicon_weights, (corpus, entry_words, scores, seed_lexicon))
        first_scores, second_scores = (
            score_words(select_texts(corpus, is_first_half == half), seed + 1 + half)[0] for half in (0, 1)
        )
        weights, phrases = pending_weights.get()
    errors = estimate_standard_errors(
        (first_scores - second_scores)[: len(words)], scores[: len(words)], counts
    )
    counts, errors = np.pad(counts, (0, len(added_rows))), np.pad(errors, (0, len(added_rows)), "maximum")
    return build_ranked_lexicon([*zip(entry_words, scores, weights, counts, errors, strict=True), *phrases])


def estimate_standard_errors(differences: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Estimate the standard error of each score from its difference between two halves of the corpus.

    A single difference is a noisy estimate, so words with the same floor(log2(count)) pool their variances.

    Args:
      differences: [words] the score on one half minus the score on the other.
      scores: [words] the scores on the whole corpus.
      counts: [words] document frequencies.
    """
    max_count = np.sort(counts)[-MIN_TOP_BIN_SIZE:][0]
    count_bins = np.log2(counts.clip(max=max_count)).astype(int)
    variance_scale = 1 + 10 * abs(scores) * (1 - abs(scores))  # smallest at scores of 0, 1 and -1
    pooled_variance = (
        np.bincount(count_bins, differences**2 / 2 / variance_scale)[count_bins]
        / np.bincount(count_bins)[count_bins]
    )
    return np.sqrt(variance_scale * pooled_variance)
