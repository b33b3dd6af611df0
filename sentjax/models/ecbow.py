"""ECBOW: CBOW trained jointly with a classifier of each text's summed word vectors."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus
from sentjax.corpus.items import TextItems, group_by_length
from sentjax.corpus.sampling import Fields
from sentjax.models.base import Tables
from sentjax.models.prior import PriorModel
from sentjax.models.terms import make_text_term
from sentjax.models.windows import Word2VecModel
from sentjax.polarity.labels import require_text_signs
from sentjax.training import Lookup, Plan, Stream, Sum
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class ECBOW(Word2VecModel, PriorModel):
    """Maximises α · mean log P(label | text) + (1 − α) · mean log p(word | summed context) (eq. 10)."""

    window: int = option(2, "The number of context words on each side.", low=1, high=100)
    alpha: float = option(0.05, "The weight α of the sentiment term; 0 disables it.", low=0, high=1)
    pooling: Literal["sqrt", "sum"] = option(
        "sqrt", "Divide a text's sum by √length, or keep the paper's sum."
    )

    default_learning_rates = {"sga": 0.04, "adagrad": 0.2}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        return self.apply_prior(self._build_plan(corpus, seed), corpus)

    def _build_plan(self, corpus: Corpus, seed: int) -> Plan:
        context = Sum("words", "neighbours")
        if not self.alpha:
            tables, token_stream = self.build_word_prediction(corpus, seed, context, shrink=False)
            return self.assemble(corpus, tables, [token_stream], lambda trained: {"matrix": trained["words"]})

        signs = require_text_signs(corpus, "turn sentiment off with `alpha=0`")
        labelled_indices, keep_probs = np.flatnonzero(signs), self.compute_keep_probabilities(corpus)
        # The two means of eq. 10 are over different sets, so a text is weighted by the tokens per text.
        weight = self.alpha * float(corpus.counts[: len(keep_probs)] @ keep_probs) / len(labelled_indices)
        tables, token_stream = self.build_word_prediction(
            corpus, seed, context, shrink=False, weight=1 - self.alpha
        )
        term = make_text_term(weight)
        sample = jax.tree_util.Partial(partial(_add_pooling_scale, self.pooling))
        negative, lookups = (signs < 0).astype(np.int8), {"first": Lookup(np.int32(0))}
        text_streams = [
            Stream(
                TextItems(corpus, text_indices, width, len(keep_probs), negative=negative),
                [term],
                sample,
                lookups,
            )
            for text_indices, width in group_by_length(corpus, labelled_indices, seed)
        ]
        # H starts at about unit length, so that words get a gradient from the first text. Its effective
        # rate is low, and is independent of `weight` and, under sum pooling, of the text length.
        lengths = np.diff(corpus.offsets)[labelled_indices]
        typical_length = float(np.average(lengths, weights=lengths)) if self.pooling == "sum" else 1.0
        rate_multiplier, spread = 0.03 / weight / typical_length, (3 / self.dim / typical_length) ** 0.5
        tables["direction"] = self.make_table(
            (1, self.dim), self.base_rate, rate_multiplier, hit_limit=4, spread=spread
        )
        return self.assemble(corpus, tables, [token_stream, *text_streams], _extract_vector_fields)


def _add_pooling_scale(pooling: str, texts: Fields, count: Array, key: Array) -> tuple[Fields, Array]:
    lengths = jnp.maximum(1.0, jnp.sum(texts["words"] >= 0, axis=1))
    return texts | {"scale": jax.lax.rsqrt(lengths) if pooling == "sqrt" else jnp.ones_like(lengths)}, count


def _extract_vector_fields(trained: Tables) -> dict[str, Any]:
    return {"matrix": trained["words"], "polarities": trained["words"] @ trained["direction"][0]}
