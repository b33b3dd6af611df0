"""C&W ("Natural language processing (almost) from scratch") and SE-HyRank, which adds sentiment to it."""

from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus, sampling
from sentjax.corpus.items import TokenItems
from sentjax.models.base import Optimizer
from sentjax.models.windows import WindowModel
from sentjax.objectives.ranking import context_ranking_loss, sentiment_ranking_loss
from sentjax.polarity.labels import require_text_signs
from sentjax.training import Concat, Lookup, Plan, Rows, Stream, Term
from sentjax.training.terms import Shared
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class CW(WindowModel):
    """A small network scores each window above the same window with a random centre word."""

    dim: int = option(50, "The dimension of the word vectors.", low=1, high=4096)
    window: int = option(3, "The number of context words on each side.", low=1, high=100)
    optimizer: Optimizer = option("adagrad", "Stochastic gradient descent with a decaying rate, or AdaGrad.")
    hidden_units: int = option(20, "The number of hard-tanh units in the hidden layer.", low=1, high=4096)

    default_learning_rates = {"sga": 0.02, "adagrad": 0.1}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        return self.build_ranking_plan(corpus, seed, alpha=0)

    def build_ranking_plan(self, corpus: Corpus, seed: int, alpha: float) -> Plan:
        """The plan of (1 − α) context ranking + α sentiment ranking."""
        words, unit_count = self.get_vocabulary(corpus), self.hidden_units
        # The last row is the padding vector for positions outside the text.
        tables = {
            "words": self.make_table(
                (len(words) + 1, self.dim), self.base_rate, spread=self.init_range, words=words
            )
        }
        lookups = {}

        def add_layer(name: str, output_count: int, input_count: int) -> Shared:
            tables[name] = self.make_table(
                (output_count, input_count), self.base_rate, spread=input_count**-0.5
            )
            lookups[name] = Lookup(np.arange(output_count, dtype=np.int32))
            return Shared(name, name)

        hidden = add_layer("hidden", unit_count, (2 * self.window + 1) * self.dim + 1)
        reads = Concat("words", "neighbours"), Rows("words", "centres"), hidden
        terms = [
            Term("context", context_ranking_loss, (*reads, add_layer("score", 1, unit_count)), (), 1 - alpha)
        ]
        per_text = {}
        if alpha:
            per_text["sign"] = require_text_signs(corpus, "use `CW()`")
            outputs = add_layer("sentiment_scores", 2, unit_count)
            terms.append(Term("sentiment", sentiment_ranking_loss, (*reads, outputs), ("sign",), alpha))
        arrays = (
            self.compute_keep_probabilities(corpus),
            sampling.NoiseSampler.from_weights(np.ones(len(words))),
        )
        sample = jax.tree_util.Partial(partial(_sample_examples, self.window), *arrays)
        stream = Stream(TokenItems(corpus, seed, per_text=per_text), terms, sample, lookups)
        return self.assemble(corpus, tables, [stream], lambda trained: {"matrix": trained["words"][:-1]})


@dataclass(frozen=True, kw_only=True)
class SEHyRank(CW):
    """C&W whose hidden layer also ranks the sign of the window's text above the opposite sign."""

    alpha: float = option(0.5, "The weight α of the sentiment term; 0 disables it.", low=0, high=1)

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        return self.build_ranking_plan(corpus, seed, self.alpha)


def _sample_examples(
    window: int,
    keep_probs: Array,
    noise: sampling.NoiseSampler,
    tokens: sampling.Fields,
    count: Array,
    key: Array,
) -> tuple[sampling.Fields, Array]:
    tokens, count = sampling.subsample_tokens(tokens, count, keep_probs, key)
    word, neighbours = tokens["word"], sampling.gather_windows(tokens["word"], tokens["text"], window)
    centres = noise.append_noise(word, 1, key)
    return tokens | {
        "neighbours": jnp.where(neighbours < 0, len(keep_probs), neighbours),
        # If the noise word equals the word, the two scores are equal and the gradient is zero.
        "centres": jnp.where(centres < 0, word[:, None], centres),
    }, count
