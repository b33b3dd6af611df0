"""DLJT1: "Learning word representations for sentiment analysis"."""

from jax import Array

from sentjax.objectives.cooccurrence import glove_loss


def dljt1_loss(
    word: Array,
    context: Array,
    biases: Array,
    scale: Array,
    log_count: Array,
    log_share: Array,
    weight: Array,
) -> Array:
    """f(x) (s w·w̃ + b + b̃ − ln(x B))² (derived).

    Args:
      word: [D] w.
      context: [D] w̃.
      biases: [2] b and b̃.
      scale: s_i.
      log_count: ln x.
      log_share: ln B_i, where B_i is the word's fraction of positive texts.
      weight: f(x).
    """
    return glove_loss(scale * word, context, biases, log_count + log_share, weight)
