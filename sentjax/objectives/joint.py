"""The loss of one token under `joint`."""

import jax.numpy as jnp
from jax import Array

from sentjax.objectives.links import squared_error, weighted_branch_loss


def joint_loss(word: Array, rows: Array, axis: Array, codes: Array, weights: Array, log_odds: Array) -> Array:
    """Weighted binary cross-entropies, plus a squared error along the label axis.

    The terms `context`, `adjacent` and `seeds` all have the same logistic form, with different weights.

    Args:
      word: [D] the weighted sum of the whole-word row and the subword rows.
      rows: [n, D] the vectors of the neighbours, adjacent words and noise words, and the seed axis.
      axis: [D] the label axis.
      codes: [n] 1 for a noise word, and for the seed axis if the word is a negative seed; otherwise 0.
      weights: [n] the weight of each row's loss.
      log_odds: the target of `axis @ word`.
    """
    return jnp.sum(weighted_branch_loss(rows @ word, codes, weights)) + squared_error(axis @ word, log_odds)
