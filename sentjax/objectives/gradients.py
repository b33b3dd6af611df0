"""The papers' closed-form derivatives. They share no code with the objectives that they verify.

Each takes the arguments of its objective, and returns the derivatives with respect to the leading arguments,
with the same shapes.
"""

import jax.numpy as jnp
from jax import Array
from jax.nn import sigmoid

from sentjax.objectives.pswv import Layers


def pswv_gradients(context: Array, nodes: Layers, codes: Layers) -> tuple[Array, tuple[Array, ...]]:
    """∂/∂X (eq. 3.16, with its sums) and ∂/∂θ in each layer (eqs. 3.13 to 3.15)."""
    x = context.ravel()
    errors = [1 - code - sigmoid(theta @ x) for theta, code in zip(nodes, codes, strict=True)]
    context_gradient = jnp.concatenate(errors) @ jnp.concatenate(nodes)
    return context_gradient.reshape(context.shape), tuple(jnp.outer(error, x) for error in errors)


def text_gradients(
    words: Array, direction: Array, positive: Array, scale: float = 1.0
) -> tuple[Array, Array]:
    """∂/∂V(w) for each token, and ∂/∂H, of ECBOW's log P(h | s)."""
    s = scale * words.sum(0)
    error = positive - sigmoid(s @ direction)
    return jnp.broadcast_to(scale * error * direction, words.shape), error * s


def beswe_paper_gradients(
    word: Array, context: Array, sentiment: Array, target: Array, weight: Array
) -> tuple[Array, Array, Array]:
    """∂/∂w, ∂/∂w̃ and ∂/∂s of `beswe_paper_loss`."""
    score_gradient = 2 * weight * (word @ context + word @ sentiment - target)
    return score_gradient * (context + sentiment), score_gradient * word, score_gradient * word


def beswe_gradients(
    word: Array, context: Array, direction: Array, bias: Array, target: Array, log_odds: Array, gamma: float
) -> tuple[Array, Array, Array, Array]:
    """∂/∂w, ∂/∂w̃, ∂/∂s and ∂/∂b of `beswe_loss`."""
    context_error = 2 * (word @ context + bias - target)
    sentiment_error = 2 * gamma * (word @ direction - log_odds)
    return (
        context_error * context + sentiment_error * direction,
        context_error * word,
        sentiment_error * word,
        context_error,
    )


def joint_gradients(
    word: Array, rows: Array, axis: Array, codes: Array, weights: Array, log_odds: Array
) -> tuple[Array, Array]:
    """The derivatives of `joint_loss` with respect to `word` and `rows`."""
    score_gradients = weights * (sigmoid(rows @ word) - 1 + codes)
    return score_gradients @ rows + 2 * (axis @ word - log_odds) * axis, jnp.outer(score_gradients, word)
