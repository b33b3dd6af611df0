"""Word polarity from a pretrained encoder: a kernel ridge regression on the seeds' encodings."""

import numpy as np
from scipy import linalg

from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.prior import MAX_SEEDS, Prior
from sentjax.polarity.seeds import compute_seed_targets

KERNEL_GAMMA, RIDGE_PENALTY = 2, 2.0
FULL_PENALTY_SEED_COUNT = (
    1000  # with fewer seeds the penalty is reduced, or predictions would shrink to about 0
)
BLOCK_SIZE = 2048


def predict_polarities(prior: Prior, class_counts: ClassCounts) -> np.ndarray:
    """[prior.words] predicted polarities, from about -1 to 1.

    Args:
      prior: the encodings of the words and of the seeds.
      class_counts: without seeds of both signs, the most frequent words' log-odds are the targets instead.
    """
    rows, targets = prior.seed_encodings, compute_seed_targets(np.array(list(prior.seeds.values())))
    if not targets.min(initial=0) < 0 < targets.max(initial=0):
        targets = np.tanh(class_counts.shrink_log_odds(z_score=1))[:MAX_SEEDS]
        rows = prior.encodings[: len(targets)]

    def compute_kernel(encodings: np.ndarray) -> np.ndarray:
        return np.exp(KERNEL_GAMMA * (encodings @ rows.T - 1))

    gram = compute_kernel(rows)
    gram[np.diag_indices_from(gram)] += RIDGE_PENALTY * np.clip(len(rows) / FULL_PENALTY_SEED_COUNT, 0.05, 1)
    weights = linalg.solve(gram, (targets - targets.mean()).astype(np.float32), assume_a="pos")
    blocks = np.array_split(prior.encodings, 1 + len(prior.words) // BLOCK_SIZE)
    predictions = np.concatenate([compute_kernel(block) @ weights for block in blocks])
    is_known = prior.encodings.any(axis=1)
    return (predictions - np.median(predictions[is_known])) * is_known  # most words are neutral
