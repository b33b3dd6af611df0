"""CBOW and skip-gram: "Distributed representations of words and phrases and their compositionality"."""

from dataclasses import dataclass
from typing import Literal

from sentjax.corpus import Corpus
from sentjax.models.windows import Word2VecModel
from sentjax.training import Plan, Rows, Sum
from sentjax.utils.options import option


@dataclass(frozen=True, kw_only=True)
class CBOW(Word2VecModel):
    """Predicts each word from the pooled vectors of its neighbours."""

    context: Literal["mean", "sum"] = option("mean", "How the neighbours' vectors are pooled.")
    shrink_window: bool = option(True, "Give each window a random size up to `window`.")

    default_learning_rates = {"sga": 0.075, "adagrad": 0.2}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        context, rate_multiplier = Sum("words", "neighbours"), 1
        if self.context == "mean":
            # word2vec applies the whole error to each of the n neighbours; the true gradient is 1/n of it.
            context = Sum("words", "neighbours", scale="share")
            rate_multiplier = self.window + 1 if self.shrink_window else 2 * self.window
        tables, stream = self.build_word_prediction(
            corpus, seed, context, shrink=self.shrink_window, rate_multiplier=rate_multiplier
        )
        return self.assemble(corpus, tables, [stream], lambda trained: {"matrix": trained["words"]})


@dataclass(frozen=True, kw_only=True)
class SkipGram(Word2VecModel):
    """Predicts each word from each of its neighbours. The pairs of a window share their noise words."""

    default_learning_rates = {"sga": 0.045, "adagrad": 0.2}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        tables, stream = self.build_word_prediction(corpus, seed, Rows("words", "neighbours"), shrink=True)
        return self.assemble(corpus, tables, [stream], lambda trained: {"matrix": trained["words"]})
