"""Subsampling, context windows and noise words: pure JAX functions of a block of tokens and a key.

Both engines draw their examples here. Random numbers are a hash of the key and a counter, which
is much cheaper than `jax.random` on a CPU and gives the same numbers on every device.
"""

import math
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

Fields = dict[str, Array]

NOISE_PERIOD = 61  # prime, because a large batch takes examples at a constant stride


def _mix_bits(x: Array) -> Array:
    """MurmurHash3's finaliser."""
    x = (x ^ (x >> 16)) * np.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * np.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


def _draw_bits(key: Array, stream_id: int, shape: tuple[int, ...]) -> Array:
    counter = jnp.arange(math.prod(shape), dtype=jnp.uint32).reshape(shape)
    return _mix_bits(counter * np.uint32(0x9E3779B9) + _mix_bits(jnp.uint32(stream_id) + key))


def _draw_uniform(key: Array, stream_id: int, shape: tuple[int, ...]) -> Array:
    return (_draw_bits(key, stream_id, shape) >> 8).astype(jnp.int32) * 2.0**-24


def _draw_integers(limit: int, key: Array, stream_id: int, shape: tuple[int, ...]) -> Array:
    return (_draw_bits(key, stream_id, shape) % np.uint32(limit)).astype(jnp.int32)


def compute_keep_probabilities(counts: np.ndarray, threshold: float) -> np.ndarray:
    """float32 [words]: word2vec's probability of keeping a token of each word.

    Args:
      counts: [words] the number of occurrences of each word.
      threshold: word2vec's relative frequency t; 0 keeps every token.
    """
    ratio = threshold * counts.sum() / counts if threshold else np.ones(len(counts))
    return np.minimum(1, np.sqrt(ratio) + ratio).astype(np.float32)


def subsample_tokens(tokens: Fields, count: Array, keep_probs: Array, key: Array) -> tuple[Fields, Array]:
    """Drops tokens at random, and moves the remaining ones to the front of each field.

    Args:
      tokens: the fields of a block, each [tokens], including `word`.
      count: the number of valid tokens; the rest is padding.
      keep_probs: [vocabulary] for each word. Out-of-vocabulary words are always dropped.
      key: uint32, the random key.

    Returns:
      The fields, with their shapes unchanged, and the new number of valid tokens.
    """
    token_count = len(tokens["word"])
    probability = keep_probs.at[tokens["word"]].get(mode="fill", fill_value=0, wrap_negative_indices=False)
    is_kept = (_draw_uniform(key, 0, (token_count,)) < probability) & (jnp.arange(token_count) < count)
    ranks = jnp.cumsum(is_kept)
    # Scatters, not gathers: XLA would repeat a gather in every column of the windows.
    # Dropped tokens go to one extra slot, since skipping them in the scatter causes branch mispredictions.
    targets = jnp.where(is_kept, ranks - 1, token_count)
    return {
        name: jnp.full(token_count + 1, -1 if name == "text" else 0, column.dtype)
        .at[targets]
        .set(column)[:token_count]
        for name, column in tokens.items()
    }, ranks[-1]


def gather_windows(ids: Array, texts: Array, window: int, key: Array | None = None) -> Array:
    """[tokens, 2 * window]: each token's neighbours in order, or -1 past the boundary of its text.

    Args:
      ids: [tokens] the word ids.
      texts: [tokens] the index of each token's text.
      window: the number of neighbours on each side.
      key: if given, each window shrinks to a random size, as in word2vec.
    """
    token_count = len(ids)
    radius = window if key is None else 1 + _draw_integers(window, key, 1, (token_count,))
    padded_ids, padded_texts = jnp.pad(ids, window), jnp.pad(texts, window, constant_values=-1)
    columns = [
        jnp.where(
            (padded_texts[start : start + token_count] == texts) & (abs(start - window) <= radius),
            padded_ids[start : start + token_count],
            -1,
        )
        for start in range(2 * window + 1)
        if start != window
    ]
    return jnp.stack(columns, axis=1)


class NoiseSampler(NamedTuple):
    """Walker's alias method: draw an index i, and keep it with `probabilities[i]` or take `aliases[i]`."""

    probabilities: Array | np.ndarray
    aliases: Array | np.ndarray

    @classmethod
    def from_weights(cls, weights: np.ndarray) -> NoiseSampler:
        """A sampler that draws word ids in proportion to `weights` [vocabulary]."""
        probabilities, aliases = (weights * len(weights) / weights.sum()).tolist(), list(range(len(weights)))
        underfull = [index for index, probability in enumerate(probabilities) if probability < 1]
        overfull = [index for index, probability in enumerate(probabilities) if probability >= 1]
        while underfull and overfull:
            index = underfull.pop()
            aliases[index] = donor = overfull[-1]
            probabilities[donor] -= 1 - probabilities[index]
            if probabilities[donor] < 1:
                underfull.append(overfull.pop())
        return cls(np.array(probabilities, np.float32), np.array(aliases, np.int32))

    def append_noise(self, words: Array, noise_count: int, key: Array, words_per_draw: int = 1) -> Array:
        """[words, 1 + noise_count]: each word, then its noise words; -1 where a noise word equals the word.

        Args:
          words: [words] the word ids.
          noise_count: the number of noise words for each word.
          key: uint32, the random key.
          words_per_draw: the number of words that share one draw. They are `NOISE_PERIOD` apart: near enough
            that the noise words' rows are still in the cache, and far enough that the words are unrelated.
        """
        shape = (-(-len(words) // (words_per_draw * NOISE_PERIOD)), NOISE_PERIOD, noise_count)
        drawn = _draw_integers(len(self.aliases), key, 2, shape)
        noise = jnp.where(
            _draw_uniform(key, 3, shape) < self.probabilities[drawn], drawn, self.aliases[drawn]
        )
        noise = noise.repeat(words_per_draw, axis=0).reshape(-1, noise_count)[: len(words)]
        return jnp.column_stack([words, jnp.where(noise == words[:, None], -1, noise)])
