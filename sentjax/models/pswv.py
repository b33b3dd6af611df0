"""PSWV: an ordered context predicts the word, then its part of speech, then its sentiment grade."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from sentjax.corpus import Corpus, sampling, trees
from sentjax.corpus.items import TokenItems
from sentjax.corpus.senses import Senses
from sentjax.lexicon import Lexicon
from sentjax.models.base import Tables
from sentjax.models.grading import Grading, grade_texts, grade_words
from sentjax.models.prior import PriorModel
from sentjax.models.terms import make_layer_term
from sentjax.models.windows import WindowModel
from sentjax.polarity.seeds import choose_seeds, match_seeds, read_seeds, report_seeds
from sentjax.training import Lookup, Plan, Stream
from sentjax.utils.options import option
from sentjax.vectors import Vectors


@dataclass(frozen=True, kw_only=True)
class PSWV(WindowModel, PriorModel):
    """Maximises the log-probability of each token's (word, POS, grade) leaf (eq. 3.11)."""

    dim: int = option(50, "The dimension of the word vectors.", low=1, high=4096)
    window: int = option(3, "The number of context words on each side.", low=1, high=100)
    pos: bool = option(True, "Whether the tree has its part-of-speech layer; needs the tagger.")
    pos_inputs: bool = option(False, "Give a word one vector for each part of speech, as in like/VB.")
    sentiment: Literal["auto", "graded", "emotions", "none"] = option(
        "auto", "The sentiment layer: a scale, unordered classes, or none; auto follows the labels."
    )
    grades: int = option(2, "The number of grades on the scale, such as 2 or 5.", low=2, high=100)
    lexicon: str | Lexicon | None = option(
        None,
        "Grade words by this lexicon, not texts by their labels; repeat it to merge several.",
        repeatable=True,
    )
    share_sentiment: bool = option(False, "One sentiment subtree for all words; a lexicon implies it.")
    sentiment_weight: float = option(1.0, "The weight of the sentiment layer; 1 in the paper.", low=0)
    eta1: float | None = option(None, "The learning rate of the word layer's nodes.", low=0)
    eta2: float | None = option(None, "The learning rate of the part-of-speech layer's nodes.", low=0)
    eta3: float | None = option(None, "The learning rate of the sentiment layer's nodes.", low=0)
    eta4: float | None = option(None, "The learning rate of the word vectors.", low=0)

    default_learning_rates = {"sga": 0.025, "adagrad": 0.1}

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lexicon is not None:
            object.__setattr__(self, "lexicon", read_seeds(self.lexicon) or None)

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        words = self.get_vocabulary(corpus)
        grading = self._assign_grades(corpus, words)
        tags = {"tag": corpus.tags} if self.pos or self.pos_inputs else {}
        senses = Senses.from_corpus(corpus, len(words), tags.get("tag"))
        inputs = [words[word] for word in senses.words] if self.pos_inputs else words
        # The last row is the padding vector for positions outside the text.
        rate = self._resolve_rate(self.eta4)
        tables = {
            "words": self.make_table((len(inputs) + 1, self.dim), rate, spread=self.init_range, words=inputs)
        }
        terms, lookups = [], {}

        def add_layer(name: str, node_count: int, eta: float | None, weight: float = 1.0) -> None:
            tables[f"{name}_nodes"] = self.make_table(
                (max(1, node_count), 2 * self.window * self.dim), self._resolve_rate(eta)
            )
            terms.append(make_layer_term(name, weight))

        def add_tree(name: str, tree: trees.Tree, leaf: str, eta: float | None) -> None:
            add_layer(name, tree.node_count, eta)
            lookups.update(
                {f"{name}_path": Lookup(tree.nodes, leaf), f"{name}_codes": Lookup(tree.codes, leaf)}
            )

        add_tree("word", trees.build_huffman_tree(corpus.counts[: len(words)]), "word", self.eta1)
        if self.pos:
            add_tree(
                "pos", trees.build_huffman_tree(senses.counts, np.bincount(senses.words)), "sense", self.eta2
            )
        grades_by_word = self.lexicon is not None
        subtree_count = 1 if grades_by_word or self.share_sentiment else len(senses.words)
        if grading:
            add_layer("sentiment", subtree_count * grading.tree.node_count, self.eta3, self.sentiment_weight)

        config = _SamplerConfig(
            self.window,
            self.pos_inputs,
            len(inputs),
            grading.tree.node_count if grading and subtree_count > 1 else 0,
        )
        arrays = self.compute_keep_probabilities(corpus), senses.sense_ids, grading and grading.tree[:2]
        sample = jax.tree_util.Partial(
            partial(_sample_examples, config), *arrays, grading.grades if grading and grades_by_word else None
        )
        tokens = TokenItems(
            corpus, seed, tags, {"grade": grading.grades} if grading and not grades_by_word else {}
        )
        read_out = partial(self._extract_vector_fields, words, senses, grading)
        composition = _build_sense_composition(senses) if self.pos_inputs else None
        plan = self.assemble(
            corpus,
            tables,
            [Stream(tokens, terms, sample, lookups)],
            read_out,
            self.lexicon or (),
            composition,
        )
        return self.apply_prior(plan, corpus, self.lexicon)

    def _resolve_rate(self, eta: float | None) -> float:
        return self.base_rate if eta is None else eta

    def _assign_grades(self, corpus: Corpus, words: Sequence[str]) -> Grading | None:
        if self.sentiment == "none":
            return None
        if self.lexicon is not None:
            seeds = choose_seeds(self.lexicon, corpus)
            report_seeds(seeds, match_seeds(seeds, words), corpus.language)
            return grade_words(words, seeds, self.sentiment, self.grades)
        return grade_texts(corpus, self.sentiment, self.grades)

    def _extract_vector_fields(
        self, words: Sequence[str], senses: Senses, grading: Grading | None, trained: Tables
    ) -> dict:
        direction = None
        if grading and grading.ordered:
            # A word's contribution to the log-odds of the positive half, over all positions and target words.
            roots = trained["sentiment_nodes"][grading.tree.nodes[0, 0] :: grading.tree.node_count]
            root = (
                senses.counts.astype(np.float32) @ roots / senses.counts.sum() if len(roots) > 1 else roots[0]
            )
            direction = root.reshape(-1, self.dim).sum(0)

        def make_fields(matrix: np.ndarray) -> dict[str, Any]:
            return {
                "matrix": matrix,
                "polarities": None if direction is None else (matrix - origin) @ direction,
            }

        inputs = trained["words"][:-1]
        matrix = senses.average_by_word(inputs) if self.pos_inputs else inputs
        # With a lexicon the baseline odds reflect it and not the texts, so centre on the mean token.
        origin = 0 if self.lexicon is None else np.average(matrix[senses.words], 0, senses.counts)
        if not self.pos_inputs:
            return make_fields(matrix)
        sense_vectors = Vectors(senses.format_names(words), counts=senses.counts, **make_fields(inputs))
        return make_fields(matrix) | {"senses": sense_vectors}


def _build_sense_composition(senses: Senses) -> tuple[np.ndarray, np.ndarray]:
    """[words, tags] each word's sense rows (-1 for none), and each sense's fraction of the word's count."""
    rows = np.full((senses.words.max() + 1, senses.tags.max() + 1), -1, np.int32)
    rows[senses.words, senses.tags] = np.arange(len(senses.words))
    counts = np.where(rows >= 0, senses.counts[rows], 0)
    return rows, (counts / counts.sum(1, keepdims=True)).astype(np.float32)


class _SamplerConfig(NamedTuple):
    window: int
    pos_inputs: bool
    padding_id: int
    nodes_per_sense: int


def _sample_examples(
    config: _SamplerConfig,
    keep_probs: Array,
    sense_ids: Array,
    paths: tuple[Array, Array] | None,
    word_grades: Array | None,
    tokens: sampling.Fields,
    count: Array,
    key: Array,
) -> tuple[sampling.Fields, Array]:
    tokens, count = sampling.subsample_tokens(tokens, count, keep_probs, key)
    word = tokens["word"]
    sense = sense_ids[word, tokens.get("tag", 0)]
    neighbours = sampling.gather_windows(sense if config.pos_inputs else word, tokens["text"], config.window)
    examples = {
        "word": word,
        "sense": sense,
        "neighbours": jnp.where(neighbours < 0, config.padding_id, neighbours),
    }
    if paths is not None:
        grade = tokens["grade"] if word_grades is None else word_grades[word]
        nodes, codes = (column[grade] for column in paths)
        on_path = (nodes >= 0) & (grade >= 0)[:, None]
        path = jnp.where(on_path, nodes + config.nodes_per_sense * sense[:, None], -1)
        examples |= {"sentiment_path": path, "sentiment_codes": codes}
    return examples, count
