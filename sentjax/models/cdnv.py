"""CDNV: an ordered context predicts noun, verb or other, and then the word."""

from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus, sampling, trees
from sentjax.corpus.items import TokenItems
from sentjax.corpus.senses import Senses
from sentjax.models.terms import make_layer_term
from sentjax.models.windows import WindowModel
from sentjax.text.tagging import POS_CLASSES
from sentjax.training import Lookup, Plan, Stream
from sentjax.utils.options import option

TAG_TO_GROUP = np.array([{"NN": 0, "VB": 1}.get(name, 2) for name in POS_CLASSES])


@dataclass(frozen=True, kw_only=True)
class CDNV(WindowModel):
    """Maximises log P(group | context) + log P(word | group, context), each through a Huffman tree."""

    dim: int = option(50, "The dimension of the word vectors.", low=1, high=4096)
    window: int = option(3, "The number of context words on each side.", low=1, high=100)

    default_learning_rates = {"sga": 0.025, "adagrad": 0.1}

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        words = self.get_vocabulary(corpus)
        senses, counts = (
            Senses.from_corpus(corpus, len(words), corpus.tags),
            np.zeros((3, len(words)), np.int64),
        )
        np.add.at(counts, (TAG_TO_GROUP[senses.tags], senses.words), senses.counts)
        # A word has a leaf in each group that it occurs in.
        occurs = counts > 0
        leaf_ids = np.cumsum(occurs, dtype=np.int32).reshape(occurs.shape) - 1
        layers = {
            "group": trees.build_huffman_tree(counts.sum(1)),
            "word": trees.build_huffman_tree(counts[occurs], occurs.sum(1)),
        }

        # The last row is the padding vector for positions outside the text.
        tables = {
            "words": self.make_table(
                (len(words) + 1, self.dim), self.base_rate, spread=self.init_range, words=words
            )
        }
        terms = []
        lookups: dict[str, Lookup] = {}
        for name, tree in layers.items():
            nodes, path, codes = f"{name}_nodes", f"{name}_path", f"{name}_codes"
            tables[nodes] = self.make_table(
                (max(1, tree.node_count), 2 * self.window * self.dim), self.base_rate
            )
            terms.append(make_layer_term(name))
            lookups |= {path: Lookup(tree.nodes, name), codes: Lookup(tree.codes, name)}
        sample = jax.tree_util.Partial(
            partial(_sample_examples, self.window), self.compute_keep_probabilities(corpus), leaf_ids
        )
        stream = Stream(TokenItems(corpus, seed, {"tag": corpus.tags}), terms, sample, lookups)
        return self.assemble(corpus, tables, [stream], lambda trained: {"matrix": trained["words"][:-1]})


def _sample_examples(
    window: int, keep_probs: Array, leaf_ids: Array, tokens: sampling.Fields, count: Array, key: Array
) -> tuple[sampling.Fields, Array]:
    tokens, count = sampling.subsample_tokens(tokens, count, keep_probs, key)
    neighbours = sampling.gather_windows(tokens["word"], tokens["text"], window)
    group = jnp.asarray(TAG_TO_GROUP, jnp.int32)[tokens["tag"]]
    return {
        "neighbours": jnp.where(neighbours < 0, len(keep_probs), neighbours),
        "group": group,
        "word": leaf_ids[group, tokens["word"]],
    }, count
