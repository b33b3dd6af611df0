"""The base classes of the models that slide a context window over the text."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from sentjax.corpus import Corpus, sampling, trees
from sentjax.corpus.items import TokenItems
from sentjax.models.base import Model
from sentjax.models.terms import make_prediction_term
from sentjax.training import Lookup, Rows, Stream, Table, sga
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class WindowModel(Model):
    subsample: float = option(
        1e-3, "Subsample words above this relative frequency; 0 keeps all.", low=0, high=1
    )

    def compute_keep_probabilities(self, corpus: Corpus) -> np.ndarray:
        return sampling.compute_keep_probabilities(
            corpus.counts[: len(self.get_vocabulary(corpus))], self.subsample
        )

    def make_table(
        self,
        shape: tuple[int, int],
        rate: float,
        rate_multiplier: float = 1.0,
        hit_limit: float | None = None,
        **fields: Any,
    ) -> Table:
        """A table with the built-in optimiser at the learning rate `rate`. `fields` are passed to `Table`.

        Under SGA, `rate` is multiplied by `rate_multiplier`, which cancels a constant factor in the gradient.
        """
        # SGA overshoots when a row's hit count times `rate` exceeds about 1.
        hit_limit = hit_limit or 1 / min(1, max(rate, 1e-9))
        optimizer = (
            optax.adagrad(rate)
            if self.optimizer_name == "adagrad"
            else sga(rate * rate_multiplier, hit_limit)
        )
        return Table(shape, optimizer, hit_limit=hit_limit, **fields)

    @property
    def init_range(self) -> float:
        """Word vectors are initialised uniformly between -init_range and init_range."""
        return 0.8 / self.dim**0.5


@dataclass(frozen=True, kw_only=True)
class Word2VecModel(WindowModel):
    """Predicts each word from its neighbours, through a Huffman tree or against noise words."""

    output_layer: Literal["ns", "hs"] = option("ns", "Negative sampling, or hierarchical softmax.")
    negatives: int = option(5, "Noise words for each token under negative sampling.", low=1, high=100)

    @property
    def base_rate(self) -> float:
        # The nodes near the root are updated for every token, and need a lower default rate.
        return super().base_rate * (2 / 3 if self.learning_rate is None and self.output_layer == "hs" else 1)

    @property
    def init_range(self) -> float:
        # Under hierarchical softmax rare words get small updates, which a large initial value would dominate.
        return super().init_range / (8 if self.output_layer == "hs" else 1)

    def build_word_prediction(
        self,
        corpus: Corpus,
        seed: int,
        context: Rows,
        *,
        shrink: bool,
        rate_multiplier: float = 1.0,
        weight: float = 1.0,
    ) -> tuple[dict[str, Table], Stream]:
        """The tables `words` and `outputs`, and the stream of the term `context`.

        Args:
          corpus: the texts.
          seed: the seed of the order of the texts.
          context: the read of the field `neighbours`. The field `share` is 1 / the number of neighbours.
          shrink: whether each window has a random size up to `window`.
          rate_multiplier: the learning rate of `words` relative to that of `outputs`, under SGA.
          weight: the weight of the term.
        """
        words = self.get_vocabulary(corpus)
        counts, noise = corpus.counts[: len(words)], None
        if self.output_layer == "ns":
            noise, output_count = sampling.NoiseSampler.from_weights(counts**0.75), len(words)
            lookups = {"codes": Lookup(np.array([0] + [1] * self.negatives, np.int8))}
        else:
            tree = trees.build_huffman_tree(counts)
            lookups = {"outputs": Lookup(tree.nodes, "word"), "codes": Lookup(tree.codes, "word")}
            output_count = tree.node_count
        tables = {
            "words": self.make_table(
                (len(words), self.dim), self.base_rate, rate_multiplier, spread=self.init_range, words=words
            ),
            "outputs": self.make_table((output_count, self.dim), self.base_rate),
        }
        sample = partial(_sample_examples, self.window, shrink, self.negatives)
        term = make_prediction_term(context, weight)
        arrays = self.compute_keep_probabilities(corpus), noise
        return tables, Stream(
            TokenItems(corpus, seed), [term], jax.tree_util.Partial(sample, *arrays), lookups
        )


def _sample_examples(
    window: int,
    shrink: bool,
    negatives: int,
    keep_probs: Array,
    noise: sampling.NoiseSampler | None,
    tokens: sampling.Fields,
    count: Array,
    key: Array,
) -> tuple[sampling.Fields, Array]:
    tokens, count = sampling.subsample_tokens(tokens, count, keep_probs, key)
    neighbours = sampling.gather_windows(tokens["word"], tokens["text"], window, key if shrink else None)
    examples = {"neighbours": neighbours, "share": 1 / jnp.maximum(1, jnp.sum(neighbours >= 0, axis=1))}
    if noise is None:
        return examples | {"word": tokens["word"]}, count
    return examples | {"outputs": noise.append_noise(tokens["word"], negatives, key)}, count
