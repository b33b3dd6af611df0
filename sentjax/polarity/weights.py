"""Each word's weight as a predictor of a text's label. It is not a polarity: see `word_polarity`."""

import numpy as np
from scipy import sparse

from sentjax.corpus import Corpus
from sentjax.corpus.selection import build_bag_of_words, sample_polar_texts
from sentjax.polarity.counts import ClassCounts
from sentjax.utils.linalg import solve_ridge

MAX_TEXTS = 50_000
PRIOR_STRENGTH, RIDGE_PENALTY, MAX_ITERATIONS = 20, 2.25, 15


def fit_label_weights(corpus: Corpus, class_counts: ClassCounts) -> np.ndarray:
    """[words] with unit variance: the log-odds, plus a ridge regression that corrects for co-occurrence.

    Args:
      corpus: the labelled texts, of which at most MAX_TEXTS are sampled.
      class_counts: the counts of the vocabulary. If their log-odds are all 0, so is the result.
    """
    log_odds = class_counts.compute_log_odds(PRIOR_STRENGTH)
    if not log_odds.any():
        return log_odds
    texts, signs = sample_polar_texts(corpus, MAX_TEXTS)
    bags, scales = build_bag_of_words(texts, len(log_odds)), np.sqrt(abs(log_odds), dtype=np.float32)
    lengths = np.diff(bags.indptr).clip(min=1).astype(np.float32)
    features = sparse.diags_array(lengths**-0.5) @ bags @ sparse.diags_array(scales)
    fitted = scales * solve_ridge(
        features, signs - signs.mean(), RIDGE_PENALTY, max_iterations=MAX_ITERATIONS
    )
    return _scale_to_unit_std(_scale_to_unit_std(log_odds) + _scale_to_unit_std(fitted))


def _scale_to_unit_std(values: np.ndarray) -> np.ndarray:
    return values / (values.std() or 1)
