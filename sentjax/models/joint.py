"""`joint`: skip-gram over subwords, with Bayesian log-odds from the labels and signs from seed words."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from scipy import sparse

from sentjax.corpus import Corpus, sampling
from sentjax.corpus.items import TokenItems
from sentjax.corpus.subword_index import SubwordIndex
from sentjax.lexicon import Lexicon
from sentjax.models.base import Tables
from sentjax.models.parts import Part, Trunk, attach_parts
from sentjax.models.parts.axes import make_label_part, make_seed_part
from sentjax.models.parts.neighbours import make_adjacent_part, make_context_part
from sentjax.models.prior import PriorModel, add_polarities
from sentjax.models.windows import WindowModel
from sentjax.polarity.blending import blend_with_prior
from sentjax.polarity.contrast import DEFAULT_CONTRAST, stretch
from sentjax.polarity.counts import ClassCounts, count_weighted_classes
from sentjax.polarity.labels import require_text_signs
from sentjax.polarity.prior import report_prior
from sentjax.polarity.seeds import MatchedSeeds, choose_seeds, match_seeds, read_seeds, report_seeds
from sentjax.polarity.word_polarity import fit_subword_polarities
from sentjax.training import Plan, Rows, Stream, Table
from sentjax.utils.errors import InputError
from sentjax.utils.options import option
from sentjax.vectors import Vectors

log = logging.getLogger(__name__)

# The total weight of a window's noise words is NOISE_RATIO times its number of neighbours.
NOISE_RATIO = 2.5
# The term `adjacent` predicts only this many frequent words: it relies on those like "too" and "but".
ADJACENT_VOCABULARY_SIZE = 3000
# A seed word has the weight of about this many tokens per epoch, regardless of its frequency.
SEED_WEIGHT_IN_TOKENS = 30


class RevisionConfig(NamedTuple):
    """The training settings of one revision. Revision 1 is kept so that its checkpoints can be resumed.

    Attributes:
      rate_multiplier: multiplies the default learning rate, and divides the default number of epochs.
      grouped: whether subwords that occur in exactly the same words share a row.
      words_per_draw: the number of tokens that share one draw of noise words.
    """

    rate_multiplier: float
    grouped: bool
    words_per_draw: int


REVISIONS = {
    1: RevisionConfig(rate_multiplier=1, grouped=False, words_per_draw=1),
    2: RevisionConfig(rate_multiplier=1.32, grouped=True, words_per_draw=8),
}


@dataclass(frozen=True, kw_only=True)
class Joint(WindowModel, PriorModel):
    """A word's vector predicts its neighbours, its log-odds of a positive label, and its sign as a seed."""

    subsample: float = option(
        3e-4, "Subsample words above this relative frequency; 0 keeps all.", low=0, high=1
    )
    negatives: int = option(10, "Noise words for each token under negative sampling.", low=1, high=100)
    subwords: bool = option(True, "Share character n-grams among words, which also covers unseen words.")
    adjacent: float = option(0.5, "The weight of predicting the word on either side.", low=0, high=10)
    label_pull: float | None = option(
        None, "The scale of the label targets: 1, or 2.5 with no seeds; 0 ignores labels.", low=0, high=100
    )
    lambda2: float | None = option(None, "The strength of the prior on a word's sentiment.", low=1e-9)
    lexicon: str | Lexicon | None = option(
        None,
        "Seed words, by name or file, or none; repeat it to merge several. The default is built in.",
        repeatable=True,
    )
    contrast: float = option(
        DEFAULT_CONTRAST, "Stretch the polarity axis to this multiple of its usual width.", low=0, high=100
    )
    revision: int = field(default=max(REVISIONS), init=False, repr=False)  # set only by `match_stored_run`

    default_learning_rates = {"sga": 0.025, "adagrad": 0.15}
    min_default_epochs = 15

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lexicon is not None:
            object.__setattr__(self, "lexicon", read_seeds(self.lexicon))

    @property
    def base_rate(self) -> float:
        is_default = self.optimizer_name == "sga" and (
            self.learning_rate is None or callable(self.learning_rate)
        )
        return (
            round(super().base_rate * REVISIONS[self.revision].rate_multiplier, 6)
            if is_default
            else super().base_rate
        )

    def compute_default_epochs(self, corpus: Corpus) -> int:
        return round(super().compute_default_epochs(corpus) / REVISIONS[self.revision].rate_multiplier)

    def get_seed_lexicon(self, corpus: Corpus) -> Lexicon:
        """The seed lexicon in the language of `corpus`. It is empty if there is none."""
        return choose_seeds(self.lexicon, corpus, has_encoder=self.pretrained is not None)

    def resolve_settings(self, corpus: Corpus) -> dict[str, Any]:
        seeds = self.lexicon if isinstance(self.lexicon, Lexicon) else self.get_seed_lexicon(corpus)
        return super().resolve_settings(corpus) | {"lexicon": seeds.fingerprint if seeds else None}

    def match_stored_run(self, run: Mapping[str, Any]) -> Joint:
        if run.get("model") != type(self).__name__:
            return self
        # No seeds was the default up to 0.2.0.
        had_no_seeds = self.lexicon is None and self.pretrained is None and run["settings"]["lexicon"] is None
        model = replace(self, lexicon="none") if had_no_seeds else replace(self)
        object.__setattr__(model, "revision", min(max(REVISIONS), run["settings"].get("revision", 1)))
        return model

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        class_counts, words, keep_probs = (
            self._count_classes(corpus),
            self.get_vocabulary(corpus),
            self.compute_keep_probabilities(corpus),
        )
        counts = corpus.counts[: len(words)]
        lexicon = self.get_seed_lexicon(corpus)
        seeds = self._match_seeds(lexicon, corpus)
        consistent_seeds, has_labels = seeds.drop_overturned(class_counts), class_counts.positive.any()
        prior = self.build_prior(corpus, self.lexicon)
        has_seeds = seeds.has_both_signs or bool(prior and prior.seeds)
        if not (has_labels or has_seeds):
            log.info("Without ordinal labels or seeds of both signs, the vectors learn no sentiment")
        report_prior(prior, corpus, len(words))

        config = REVISIONS[self.revision]
        subword_index = SubwordIndex.from_words(words, self.subwords, config.grouped)
        table = self.make_table(
            (subword_index.row_count, self.dim),
            self.base_rate,
            # A squared error's gradient is twice the error, so these rows overshoot after half as many hits.
            hit_limit=0.5 / max(self.base_rate, 1e-9),
            spread=self.init_range / 8,
            words=words,
            init_from_vectors=partial(subword_index.initialize_table, words),
        )
        trunk = Trunk(corpus, words, self.dim, {"words": table}, (subword_index.rows, subword_index.weights))
        word = trunk.word("word")
        parts = self._make_neighbour_parts(word, len(words))
        if has_labels:
            parts.append(
                make_label_part(
                    word,
                    self._make_label_axis(),
                    self._compute_label_targets(corpus, class_counts, consistent_seeds),
                )
            )
        if seeds.has_both_signs:
            parts.append(self._make_seed_part(word, consistent_seeds.signs, counts * keep_probs))
        noise = sampling.NoiseSampler.from_weights(counts**0.75)
        sample = jax.tree_util.Partial(
            partial(_sample_examples, self.window, self.negatives, config.words_per_draw), keep_probs, noise
        )
        tables, streams = attach_parts(
            parts, trunk.tables, [Stream(TokenItems(corpus, seed), [], sample)], trunk.lookups
        )
        plan = self.assemble(
            corpus,
            tables,
            streams,
            partial(_extract_vector_fields, subword_index),
            lexicon,
            trunk.composition,
        )

        def build_vectors(trained: Tables) -> Vectors:
            learnt = plan.vectors(trained)
            if has_labels or has_seeds:
                learnt = add_polarities(learnt, corpus, class_counts, seeds, prior, self.contrast)
            elif prior:
                learnt = blend_with_prior(learnt, prior)
            return stretch(
                _add_subword_polarities(learnt, subword_index),
                self.contrast if has_seeds and not prior else 1,
            )

        return replace(plan, vectors=build_vectors)

    def _count_classes(self, corpus: Corpus) -> ClassCounts:
        if self.label_pull == 0 or corpus.labels is None or not corpus.labels.ordered:
            return ClassCounts.create_zeros(len(self.get_vocabulary(corpus)))
        require_text_signs(corpus, "ignore the labels with `label_pull=0`", self.get_seed_lexicon(corpus))
        return count_weighted_classes(corpus, len(self.get_vocabulary(corpus)))

    def _match_seeds(self, lexicon: Lexicon, corpus: Corpus) -> MatchedSeeds:
        seeds = match_seeds(lexicon, self.get_vocabulary(corpus))
        if lexicon or self.pretrained is None:
            report_seeds(self.lexicon, seeds, corpus.language)
        if self.lexicon and self.pretrained is None and not seeds.has_both_signs:
            raise InputError("`lexicon` lacks seeds of both signs in the texts: use another, or none")
        return seeds

    def compute_log_odds(self, corpus: Corpus) -> np.ndarray:
        """[vocabulary] BESWE's l_i in `corpus`, with texts weighted by their distance from neutral."""
        return self._count_classes(corpus).compute_log_odds(self._compute_prior_strength(corpus))

    def _compute_prior_strength(self, corpus: Corpus) -> float:
        # A larger corpus has more words that correlate with the label through their topic alone.
        assert corpus.labels
        return self.lambda2 or np.diff(corpus.offsets)[corpus.labels.codes >= 0].sum() ** 0.5 / 24

    def _make_neighbour_parts(self, word: Rows, vocabulary_size: int) -> list[Part]:
        outputs, adjacent_table = (
            self.make_table((n, self.dim), self.base_rate)
            for n in (vocabulary_size, 2 * min(vocabulary_size, ADJACENT_VOCABULARY_SIZE))
        )
        context = make_context_part(word, outputs, 2 * self.window, self.negatives)
        return (
            [context, make_adjacent_part(word, adjacent_table, self.adjacent)] if self.adjacent else [context]
        )

    def _make_label_axis(self) -> Table:
        # A constant unit vector, so that the scale of a word's projection on it is fixed.
        return self.make_table(
            (1, self.dim), self.base_rate, constants=dict.fromkeys(range(self.dim), self.dim**-0.5)
        )

    def _compute_label_targets(
        self, corpus: Corpus, class_counts: ClassCounts, seeds: MatchedSeeds
    ) -> np.ndarray:
        target_scale = self.label_pull or (1 if seeds.has_both_signs else 2.5)
        log_odds = class_counts.compute_log_odds(self._compute_prior_strength(corpus))
        # Zero a target that contradicts the seed's sign. With mostly top ratings, "good" has negative
        # log-odds, but must not move towards "bad".
        return target_scale * log_odds * (log_odds * seeds.signs >= 0)

    def _make_seed_part(self, word: Rows, signs: np.ndarray, token_counts: np.ndarray) -> Part:
        # The axis starts at about unit length and has a low learning rate, like ECBOW's H.
        # At that rate it takes hundreds of hits to overshoot.
        hit_limit = 10 / max(self.base_rate, 1e-9)
        axis = self.make_table((1, self.dim), self.base_rate, 0.03, hit_limit, spread=(3 / self.dim) ** 0.5)
        return make_seed_part(word, axis, signs, SEED_WEIGHT_IN_TOKENS / token_counts.clip(min=5))


def _extract_vector_fields(subword_index: SubwordIndex, trained: Tables) -> dict[str, Any]:
    table = trained["words"]
    subwords = (
        Vectors(subword_index.subwords, subword_index.compute_centred_subwords(table))
        if subword_index.subwords
        else None
    )
    return {"matrix": subword_index.compose_word_vectors(table), "subwords": subwords}


def _add_subword_polarities(vectors: Vectors, subword_index: SubwordIndex) -> Vectors:
    """Fits subword polarities, whose sum estimates the polarity of an unseen word."""
    if vectors.subwords is None or vectors.polarities is None:
        return vectors
    word_count = len(subword_index.rows)
    words, slots = np.nonzero(subword_index.rows >= word_count)
    coordinates = words, subword_index.rows[words, slots] - word_count
    subword_weights = sparse.csr_array(
        (subword_index.weights[words, slots], coordinates), (word_count, subword_index.row_count - word_count)
    )
    polarities = subword_index.ungroup_values(
        fit_subword_polarities(vectors.polarities[:word_count], subword_weights)
    )
    return vectors.replace(subwords=vectors.subwords.replace(polarities=polarities))


def _sample_examples(
    window: int,
    negatives: int,
    words_per_draw: int,
    keep_probs: Array,
    noise: sampling.NoiseSampler,
    tokens: sampling.Fields,
    count: Array,
    key: Array,
) -> tuple[sampling.Fields, Array]:
    # Adjacent words are gathered before subsampling, which would drop the frequent words that matter.
    texts = jnp.where(jnp.arange(len(tokens["text"])) < count, tokens["text"], -1)
    before, after = sampling.gather_windows(tokens["word"], texts, 1).T
    tokens, count = sampling.subsample_tokens(
        tokens | {"before": before, "after": after}, count, keep_probs, key
    )
    neighbours = sampling.gather_windows(tokens["word"], tokens["text"], window, key)
    noise_words = noise.append_noise(tokens["word"], negatives, key, words_per_draw)[:, 1:]
    adjacent_words = jnp.column_stack(
        [tokens["before"], tokens["after"], noise_words[:, 0], noise_words[:, -1]]
    )
    is_common = (adjacent_words >= 0) & (adjacent_words < min(len(keep_probs), ADJACENT_VOCABULARY_SIZE))
    return {
        "word": tokens["word"],
        "outputs": jnp.hstack([neighbours, noise_words]),
        "share": jnp.sum(neighbours >= 0, axis=1) * (NOISE_RATIO / negatives),
        "places": jnp.where(is_common, 2 * adjacent_words + np.array([0, 1, 0, 1]), -1),
    }, count
