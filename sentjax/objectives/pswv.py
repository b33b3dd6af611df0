"""PSWV: "The deep learning word vector model using part of speech and sentiment information"."""

import jax.numpy as jnp
from jax import Array

from sentjax.objectives.links import branch_log_likelihood

Layers = tuple[Array, Array, Array]


def pswv_log_likelihood(context: Array, nodes: Layers, codes: Layers) -> Array:
    """Log-probability of one (word, POS, grade) leaf (eq. 3.11, corrected).

    Args:
      context: [2n, m] the context vectors in order; X is their concatenation.
      nodes: the [L, 2nm] node vectors θ on the path through the word, POS and sentiment layers.
      codes: the [L] branches ξ taken in each layer, 0 or 1.
    """
    x, theta, xi = jnp.ravel(context), jnp.concatenate(nodes), jnp.concatenate(codes)
    return jnp.sum(branch_log_likelihood(theta @ x, xi))


def pswv_log_likelihood_as_printed(context: Array, nodes: Layers, codes: Layers) -> Array:
    """Eq. 3.11 as the paper prints it, for study only. The arguments are those of `pswv_log_likelihood`.

    Both POS terms and both sentiment terms have log(1 − σ), so those layers' codes cancel.
    """
    return pswv_log_likelihood(context, nodes, (codes[0], jnp.ones_like(codes[1]), jnp.ones_like(codes[2])))
