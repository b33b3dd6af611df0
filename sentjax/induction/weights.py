"""Fits each lexicon entry's weight for text classification, under the rules that scoring applies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sentjax.corpus import Corpus
from sentjax.induction.phrases import find_phrases
from sentjax.lexicon import Lexicon
from sentjax.lexicon.general import load_general_scores
from sentjax.lexicon.scoring import ScoreAggregator, overrides_weight, zero_repeated_factors
from sentjax.models.scorer.fitting import scoring_lexicon
from sentjax.models.scorer.solver import SparseModel, balanced, solve
from sentjax.polarity.counts import ClassCounts, get_text_signs
from sentjax.polarity.seeds import are_overturned
from sentjax.polarity.word_forms import build_form_features
from sentjax.scoring import LexiconScorer

L2_PENALTY, FORM_FEATURE_SCALE = 2.0, 0.8
INITIAL_LOGIT_RMS = 0.6  # the RMS over texts of the model output from the initial weights
MIN_RETAINED_FRACTION = 0.5  # of a word's general-lexicon score, unless the labels contradict it
# The factors of a word's induced score in its initial weight, and of a phrase's log-odds in its score.
INITIAL_SCORE_SCALE, PHRASE_LOG_ODDS_SCALE = 0.5, 0.3
# In words. Without labels, induced weights are scaled down for longer texts, where their noise accumulates.
REFERENCE_TEXT_LENGTH = 15


class FittedLexiconWeights(NamedTuple):
    """The [words] weights, and a (text, score, weight, count, uncertainty) row for each phrase."""

    weights: np.ndarray
    phrases: list[tuple[str, float, float, int, float]]


def fit_lexicon_weights(
    corpus: Corpus, words: Sequence[str], scores: np.ndarray, seeds: Lexicon
) -> FittedLexiconWeights:
    """Fit the weights of `words`, and of the phrases found in `corpus`.

    A weight is initialized from the general lexicon if that scores the word, and otherwise from `scores`.
    If `corpus` has no labels, the initial weights are not fitted and no phrases are returned.

    Args:
      corpus: the texts.
      words: the words of the induced lexicon.
      scores: [words] their induced polarities.
      seeds: the seed lexicon.
    """
    signs, general_lexicon = get_text_signs(corpus), scoring_lexicon(corpus, seeds)
    general_scorer, phrases = ScoreAggregator(general_lexicon), list[str]()
    if signs.any():
        rule_matches = general_scorer.annotator.annotate_units(
            general_scorer.annotator.build_units(corpus.tokens)
        )
        candidate_phrases = find_phrases(
            corpus.tokens, rule_matches, general_scorer.scores, signs, corpus.language
        )
        phrases = sorted(set(candidate_phrases) - set(words))
    entry_texts = [*words, *phrases]
    general_polarities = (
        LexiconScorer(general_scorer).polarity([text.split() or [text] for text in entry_texts]).clip(-1, 1)
    )
    induced_weights = INITIAL_SCORE_SCALE * np.r_[scores, np.zeros(len(phrases))]
    initial_weights = np.where(general_polarities, general_polarities, induced_weights)
    if not signs.any():
        return FittedLexiconWeights(
            np.where(
                general_polarities,
                general_polarities,
                induced_weights * min(1, REFERENCE_TEXT_LENGTH * len(corpus) / len(corpus.ids)),
            ),
            [],
        )

    polarities = dict(zip(entry_texts, np.r_[scores, general_polarities[len(words) :]].tolist(), strict=True))
    induced_scorer = ScoreAggregator(
        polarities,
        dict(zip(entry_texts, initial_weights.tolist(), strict=True)),
        load_general_scores(corpus.language),
    )
    rule_matches = induced_scorer.annotator.annotate_units(
        induced_scorer.annotator.build_units(corpus.tokens)
    )
    factors = zero_repeated_factors(rule_matches)
    coordinates = rule_matches.get_text_indices()[factors != 0], rule_matches.entries[factors != 0]
    all_entry_factors = sparse.csr_array(
        (factors[factors != 0], coordinates), (len(signs), len(induced_scorer.entries))
    )
    entry_to_column = {entry: index for index, entry in enumerate(induced_scorer.entries)}
    entry_factors = all_entry_factors[:, [entry_to_column[text] for text in entry_texts]]
    class_counts = ClassCounts.from_signed_occurrences(entry_factors.sign(), signs.astype(float))
    weights = initial_weights + _fit_weight_deltas(
        entry_factors,
        build_form_features(entry_texts),
        all_entry_factors @ induced_scorer.values,
        signs,
        np.diff(corpus.offsets),
    )
    weight_bounds = (
        MIN_RETAINED_FRACTION * general_polarities * ~are_overturned(general_polarities, class_counts)
    )
    weights = np.where(
        (weight_bounds != 0) & (np.sign(weight_bounds) * weights < abs(weight_bounds)), weight_bounds, weights
    )

    phrase_scores = np.tanh(general_polarities + PHRASE_LOG_ODDS_SCALE * class_counts.compute_log_odds())
    # Scoring treats a strong score with a weight of the opposite sign as a user's edit, so zero the weight.
    weights[overrides_weight(np.r_[scores, phrase_scores[len(words) :]], weights)] = 0
    columns = (
        phrase_scores,
        weights,
        (entry_factors != 0).sum(axis=0),
        PHRASE_LOG_ODDS_SCALE * class_counts.standard_errors * (1 - phrase_scores**2),
    )
    rows = zip(phrases, *(column[len(words) :].tolist() for column in columns), strict=True)
    return FittedLexiconWeights(weights[: len(words)], [row for row in rows if row[3]])


def _fit_weight_deltas(
    entry_factors: sparse.csr_array,
    form_features: sparse.csr_array,
    initial_sums: np.ndarray,
    signs: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """Return the [entries] weight changes: each is a per-entry term plus one term per word-form feature.

    There is no intercept and the classes have equal weight, so the decision threshold is 0 even for
    imbalanced labels.

    Args:
      entry_factors: [texts, entries] the factor of each entry in each text.
      form_features: [entries, features] the word-form features.
      initial_sums: [texts] the scores under the initial weights.
      signs: [texts] label signs: +1, -1 or 0.
      lengths: [texts] token counts.
    """
    targets = signs.astype(np.float32)
    model = SparseModel(entry_factors, form_features, targets[:, None], lengths, 1.0, FORM_FEATURE_SCALE)
    initial_outputs = (model.shrink * initial_sums).astype(np.float32)
    output_scale = INITIAL_LOGIT_RMS / (np.sqrt(np.mean(initial_outputs**2)) or 1)
    sample_weights = balanced(np.select([signs < 0, signs > 0], [0, 1], -1))
    solution = solve(
        model.kernel,
        np.zeros((len(signs), 1), np.float32),
        targets,
        output_scale * initial_outputs,
        sample_weights,
        L2_PENALTY,
    )
    return model.weights(solution.duals)[0] / output_scale
