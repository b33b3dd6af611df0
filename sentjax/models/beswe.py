"""BESWE: "Bayesian estimation-based sentiment word embedding model for sentiment analysis"."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus
from sentjax.corpus.cooccurrence import Cells
from sentjax.corpus.sampling import Fields
from sentjax.models.base import Tables
from sentjax.models.cooccurrence import CooccurrenceModel
from sentjax.models.prior import PriorModel
from sentjax.models.terms import BESWE_PAPER_TERM, BESWE_TERM, make_sentiment_term
from sentjax.polarity.counts import count_classes
from sentjax.polarity.estimators import Estimator, compute_posterior_log_odds, estimate_log_probability
from sentjax.polarity.labels import require_text_signs
from sentjax.training import Columns, Lookup, Plan, Stream
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class BayesianModel(CooccurrenceModel):
    """Fits posterior means of log-probabilities, which are stable even for a word that occurs once."""

    min_count: int = option(1, "Discard words with fewer occurrences than this.", low=1)
    lambda1: float = option(100.0, "The strength of the prior on a word's contexts.", low=1e-9)
    estimator: Estimator = option("exact", "The digamma form of E[ln p], or its second-order expansion.")

    # Every cell has weight 1, so a row converges in fewer updates than under GloVe.
    hit_limit = 8

    def make_context_estimator(self, corpus: Corpus) -> Callable[[Cells], np.ndarray]:
        """A function from cells to their targets c_ik."""
        counts = corpus.counts[: len(self.get_vocabulary(corpus))]
        frequencies = counts / counts.sum()
        return lambda x: estimate_log_probability(
            x.value, x.total, frequencies[x.context], self.lambda1, self.estimator
        )

    def count_labels(self, corpus: Corpus, remedy: str) -> tuple[np.ndarray, np.ndarray, float]:
        """The numbers of positive and negative texts that contain each word, and the positive fraction."""
        signs, vocabulary_size = require_text_signs(corpus, remedy), len(self.get_vocabulary(corpus))
        positive_fraction = np.count_nonzero(signs > 0) / np.count_nonzero(signs)
        return *count_classes(corpus, vocabulary_size, signs), positive_fraction


@dataclass(frozen=True, kw_only=True)
class BESWE(BayesianModel, PriorModel):
    """Fits w·w̃ + b to c_ik, and w·s to the word's log-odds, along one direction s for all words."""

    lambda2: float = option(20.0, "The strength of the prior on a word's sentiment.", low=1e-9)
    gamma: float = option(4.0, "The weight of the sentiment term; 0 disables it.", low=0)

    default_learning_rates = {"sga": 0.01, "adagrad": 0.25}
    # With a small accumulator, AdaGrad's first steps would move a rare word erratically at the full rate.
    initial_accumulator = 50.0
    min_default_epochs = 10

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        words, estimate_contexts = self.get_vocabulary(corpus), self.make_context_estimator(corpus)
        tables = {
            "words": self.make_table(len(words), biases=1, words=words),
            "contexts": self.make_table(len(words), biases=1, constants={self.dim: 1.0}),
        }
        terms, lookups = [BESWE_TERM], {}
        if self.gamma:
            counts = self.count_labels(corpus, "turn sentiment off with `gamma=0`")
            log_odds = compute_posterior_log_odds(*counts, self.lambda2).astype(np.float32)
            lookups = {"log_odds": Lookup(log_odds, "word"), "first": Lookup(np.int32(0))}
            tables["direction"] = self.make_table(1, biases=1, constants={self.dim: 0.0})
            terms.append(make_sentiment_term(self.gamma))

        def read_out(trained: Tables) -> dict[str, Any]:
            polarities = trained["words"] @ trained["direction"][0] if self.gamma else None
            return {"matrix": trained["words"][:, : self.dim], "polarities": polarities}

        cells = Columns(
            **self.count_cooccurrences(corpus, seed, lambda cells: {"target": estimate_contexts(cells)})
        )
        plan = self.assemble(corpus, tables, [Stream(cells, terms, lookups=lookups)], read_out)
        return self.apply_prior(plan, corpus)


@dataclass(frozen=True, kw_only=True)
class BESWEPaper(BayesianModel):
    """The paper's loss as reconstructed from its prose: fits w·(w̃ + s_i) to c_ik + e_i, with f = 1."""

    dim: int = option(50, "The dimension of the word vectors.", low=1, high=4096)
    lambda1: float = option(0.01, "The strength of the prior on a word's contexts.", low=1e-9)
    lambda2: float = option(0.01, "The strength of the prior on a word's sentiment.", low=1e-9)
    estimator: Estimator = option(
        "second_order", "The digamma form of E[ln p], or its second-order expansion."
    )

    # e_i can be -200. AdaGrad's steps are bounded by its rate; SGD needs a much smaller rate.
    default_learning_rates = {"sga": 0.0005, "adagrad": 0.05}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        words, estimate_contexts = self.get_vocabulary(corpus), self.make_context_estimator(corpus)
        positive, negative, positive_fraction = self.count_labels(corpus, "use `BESWE()` with `gamma=0`")
        sentiment = estimate_log_probability(
            positive, positive + negative, positive_fraction, self.lambda2, self.estimator
        )
        cells = Columns(
            **self.count_cooccurrences(
                corpus, seed, lambda x: {"target": estimate_contexts(x) + sentiment[x.word]}
            )
        )
        # The second half of `contexts` stores each word's s_i.
        tables = {
            "words": self.make_table(len(words), words=words),
            "contexts": self.make_table(2 * len(words)),
        }
        sample = jax.tree_util.Partial(_add_pair_field, np.int32(len(words)))
        stream = Stream(cells, [BESWE_PAPER_TERM], sample)
        return self.assemble(corpus, tables, [stream], lambda trained: {"matrix": trained["words"]})


def _add_pair_field(vocabulary_size: Array, cells: Fields, count: Array, key: Array) -> tuple[Fields, Array]:
    return cells | {"pair": jnp.column_stack([cells["context"], vocabulary_size + cells["word"]])}, count
