"""The two output layers of word2vec, on which PSWV and ECBOW build."""

import jax.numpy as jnp
from jax import Array

from sentjax.objectives.links import branch_log_likelihood


def path_log_likelihood(context: Array, nodes: Array, codes: Array, mask: Array | None = None) -> Array:
    """Log-probability of one leaf of a binary tree (hierarchical softmax).

    Args:
      context: [D] the input vector.
      nodes: [L, D] the vectors of the nodes from root to leaf.
      codes: [L] the branch taken at each node, 0 or 1.
      mask: [L] false past the end of the path.
    """
    return jnp.sum(branch_log_likelihood(nodes @ context, codes), where=mask)


def negative_sampling_log_likelihood(context: Array, word: Array, noise: Array) -> Array:
    """Log-probability of classifying a word and its noise words correctly.

    Args:
      context: [D] the input vector.
      word: [D] the output vector of the word that occurred.
      noise: [K, D] the output vectors of the words drawn at random.
    """
    is_noise = jnp.arange(len(noise) + 1) > 0
    return path_log_likelihood(context, jnp.vstack([word, noise]), is_noise)
