"""ECBOW: "Improving Mandarin Emotional Vocabulary in Application Writing Using Deep Learning Models"."""

import jax.numpy as jnp
from jax import Array

from sentjax.objectives.links import branch_log_likelihood


def text_log_likelihood(words: Array, direction: Array, positive: Array, scale: float = 1.0) -> Array:
    """log P(h | s), where s is the sum of a text's word vectors (eqs. 8 and 9).

    Args:
      words: [n, D] a vector for each token of the text.
      direction: [D] the sentiment vector H.
      positive: the label h, 1 or 0.
      scale: multiplies s; 1 in the paper, 1/√n under square-root pooling.
    """
    s = scale * jnp.sum(words, axis=0)
    return branch_log_likelihood(s @ direction, 1 - positive)


def ecbow_objective(text_terms: Array, token_terms: Array, alpha: float) -> Array:
    """ζ, which training maximises (eq. 10).

    Args:
      text_terms: [texts] log P(h | s) of each labelled text.
      token_terms: [tokens] log p(w | summed context) of each token.
      alpha: the weight of the sentiment term, from 0 to 1.
    """
    return alpha * jnp.mean(text_terms) + (1 - alpha) * jnp.mean(token_terms)
