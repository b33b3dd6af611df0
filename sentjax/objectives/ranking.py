"""Collobert and Weston's ranking loss, and the sentiment ranking that SE-HyRank adds to it."""

import jax
import jax.numpy as jnp
from jax import Array


def compute_hidden_layer(context: Array, centres: Array, weights: Array) -> Array:
    """[K, H]: the hard-tanh activations for one context around each of K centre words.

    Args:
      context: [C] the neighbours' vectors, concatenated in order.
      centres: [K, D] the vectors of the centre words.
      weights: [H, C + D + 1] for each unit, its weights on the context and the centre, then its bias.
    """
    context_weights, centre_weights, bias = jnp.split(weights, [len(context), weights.shape[1] - 1], axis=1)
    return jax.nn.hard_tanh(context_weights @ context + centres @ centre_weights.T + bias.T)


def context_ranking_loss(context: Array, centres: Array, weights: Array, output: Array) -> Array:
    """max(0, 1 − f(window) + f(window with a random centre)).

    Args:
      context: [C] the neighbours' vectors, concatenated in order.
      centres: [2, D] the vectors of the true centre word and of the random one.
      weights: [H, C + D + 1] as in `compute_hidden_layer`.
      output: [1, H] the weights of f.
    """
    true, corrupted = compute_hidden_layer(context, centres, weights) @ output[0]
    return jax.nn.relu(1 - true + corrupted)


def sentiment_ranking_loss(
    context: Array, centres: Array, weights: Array, outputs: Array, sign: Array
) -> Array:
    """max(0, 1 − δ f_pos + δ f_neg) of the true window, or 0 where δ is 0.

    Args:
      context: [C] the neighbours' vectors, concatenated in order.
      centres: [2, D] only the first row, the true centre word, is used.
      weights: [H, C + D + 1] as in `compute_hidden_layer`.
      outputs: [2, H] the weights of f_pos and f_neg.
      sign: δ, the sign of the text's label: 1, -1 or 0.
    """
    positive, negative = outputs @ compute_hidden_layer(context, centres, weights)[0]
    return jnp.abs(sign) * jax.nn.relu(1 - sign * (positive - negative))
