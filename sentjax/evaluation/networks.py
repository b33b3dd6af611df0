"""The papers' sentence classifiers. Each maps a batch of word vectors to the logits of "positive"."""

import jax.numpy as jnp
from flax import nnx
from jax import Array

from sentjax.induction.lstm import compute_lstm_states

DROPOUT_RATE = 0.5


class TextCNN(nnx.Module):
    """Kim's CNN: filters of three widths, max-pooling over time, and dropout."""

    FILTER_WIDTHS, FILTER_COUNT = (3, 4, 5), 128

    def __init__(self, dim: int, rngs: nnx.Rngs) -> None:
        self.filters = nnx.List(
            [nnx.Linear(width * dim, self.FILTER_COUNT, rngs=rngs) for width in self.FILTER_WIDTHS]
        )
        self.output = nnx.Linear(len(self.FILTER_WIDTHS) * self.FILTER_COUNT, 1, rngs=rngs)

    def __call__(self, words: Array, mask: Array, key: Array | None = None) -> Array:
        """Map [texts, length, dim] `words`, zero where `mask` is false, to logits. `key` enables dropout."""
        length, features = words.shape[1], []
        padded = jnp.pad(words, [(0, 0), (0, max(self.FILTER_WIDTHS) - 1), (0, 0)])
        for width, filters in zip(self.FILTER_WIDTHS, self.filters, strict=True):
            # On a CPU one matrix product over the windows is several times faster than a convolution.
            windows = jnp.concatenate(
                [padded[:, offset : offset + length] for offset in range(width)], axis=-1
            )
            # `initial=0` also applies the ReLU.
            features.append(jnp.max(filters(windows), axis=1, where=mask[..., None], initial=0))
        return self.output(_apply_dropout(jnp.concatenate(features, axis=-1), key))[:, 0]


class LSTM(nnx.Module):
    """One LSTM layer, mean-pooling of its hidden states over time, and dropout."""

    HIDDEN_SIZE = 64

    def __init__(self, dim: int, rngs: nnx.Rngs) -> None:
        self.input = nnx.Linear(dim, 4 * self.HIDDEN_SIZE, rngs=rngs)
        self.recurrent = nnx.Linear(self.HIDDEN_SIZE, 4 * self.HIDDEN_SIZE, use_bias=False, rngs=rngs)
        self.output = nnx.Linear(self.HIDDEN_SIZE, 1, rngs=rngs)

    def __call__(self, words: Array, mask: Array, key: Array | None = None) -> Array:
        states = compute_lstm_states(self.recurrent, self.input(words.swapaxes(0, 1)))
        mean_state = (states * mask.T[..., None]).sum(axis=0) / jnp.maximum(
            1, mask.sum(axis=1, keepdims=True)
        )
        return self.output(_apply_dropout(mean_state, key))[:, 0]


def _apply_dropout(features: Array, key: Array | None) -> Array:
    return features if key is None else nnx.Dropout(DROPOUT_RATE)(features, rngs=key)


NETWORKS = {"cnn": TextCNN, "lstm": LSTM}
