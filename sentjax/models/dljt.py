"""DLJT1: GloVe with each word's counts weighted by its fraction of positive texts."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus
from sentjax.models.glove import GloVe
from sentjax.models.terms import GLOVE_TERM
from sentjax.objectives.dljt import dljt1_loss
from sentjax.polarity.counts import count_classes
from sentjax.polarity.labels import require_text_signs
from sentjax.training import Lookup, Plan, Stream, Term


@dataclass(frozen=True, kw_only=True)
class DLJT1(GloVe):
    """Fits s w·w̃ + b + b̃ to ln(x B). A word's row is GloVe's and then s − 1, so that s starts at 1."""

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        words, signs = self.get_vocabulary(corpus), require_text_signs(corpus, "use `GloVe()`")
        positive, negative = count_classes(corpus, len(words), signs)
        log_fractions = np.log((positive + 1) / (positive + negative + 2)).astype(np.float32)

        term = Term("context", _cell_loss, GLOVE_TERM.reads, ("target", "log_share", "weight"))
        stream = Stream(
            self.build_cells(corpus, seed), [term], lookups={"log_share": Lookup(log_fractions, "word")}
        )
        return self.assemble(corpus, self.make_tables(corpus, biases=3), [stream], self.extract_vector_fields)


def _cell_loss(word: Array, context: Array, *fields: Array) -> Array:
    return dljt1_loss(word[:-3], context[:-2], jnp.stack([word[-3], context[-1]]), 1 + word[-1], *fields)
