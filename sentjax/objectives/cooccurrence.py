"""The losses of one cell of the co-occurrence matrix: GloVe's and both of BESWE's."""

from jax import Array

from sentjax.objectives.links import squared_error, weighted_squared_error


def glove_loss(word: Array, context: Array, biases: Array, log_count: Array, weight: Array) -> Array:
    """f(x) (w·w̃ + b + b̃ − ln x)².

    Args:
      word: [D] w.
      context: [D] w̃.
      biases: [2] b and b̃.
      log_count: ln x.
      weight: f(x).
    """
    return weighted_squared_error(word @ context + biases[0] + biases[1], log_count, weight)


def beswe_paper_loss(word: Array, context: Array, sentiment: Array, target: Array, weight: Array) -> Array:
    """f(x) (w·w̃ + w·s − c − e)², with a free s for each word (derived from the paper's prose).

    Args:
      word: [D] w_i.
      context: [D] w̃_k.
      sentiment: [D] s_i.
      target: c_ik + e_i, the estimates of ln P(k | i) and ln P(positive | i).
      weight: f(x_ik).
    """
    return weighted_squared_error(word @ (context + sentiment), target, weight)


def beswe_loss(
    word: Array, context: Array, direction: Array, bias: Array, target: Array, log_odds: Array, gamma: float
) -> Array:
    """(w·w̃ + b − c)² + γ (w·s − l)², with one s for all words.

    Args:
      word: [D] w_i.
      context: [D] w̃_k.
      direction: [D] s.
      bias: b_i.
      target: c_ik, the estimate of ln P(k | i).
      log_odds: l_i, the word's posterior log-odds of a positive text, minus that of the corpus.
      gamma: the weight of the sentiment term.
    """
    return squared_error(word @ context + bias, target) + gamma * squared_error(word @ direction, log_odds)
