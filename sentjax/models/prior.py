"""The mixin that lets a model use a pretrained encoder as a prior."""

from dataclasses import dataclass, replace

from sentjax.corpus import Corpus
from sentjax.encoders.encoder import Encoder
from sentjax.models.base import Model, Tables
from sentjax.polarity.blending import blend_with_prior
from sentjax.polarity.contrast import DEFAULT_CONTRAST
from sentjax.polarity.counts import ClassCounts, count_weighted_classes
from sentjax.polarity.encoder_polarity import predict_polarities
from sentjax.polarity.pretrained import PRETRAINED_HELP, Pretrained, choose_encoder
from sentjax.polarity.prior import Prior, build_prior, report_prior
from sentjax.polarity.seeds import MatchedSeeds, SeedSource, choose_seeds, match_seeds
from sentjax.polarity.weights import fit_label_weights
from sentjax.polarity.word_polarity import WordStatistics, build_vector_features, make_polarity_estimator
from sentjax.training import Plan
from sentjax.utils.options import option
from sentjax.vectors import Vectors


@dataclass(frozen=True, kw_only=True)
class PriorModel(Model):
    """The prior is applied when the trained tables become `Vectors`, so it works on any engine."""

    pretrained: str | Pretrained | None = option(None, PRETRAINED_HELP)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "pretrained", choose_encoder(self.pretrained))

    def build_prior(self, corpus: Corpus, seeds: SeedSource | None) -> Prior | None:
        """The encodings of the vocabulary and of `seeds`, or None if `pretrained` is not set."""
        if not isinstance(self.pretrained, Encoder):
            return None
        return build_prior(self.pretrained, corpus, self.get_vocabulary(corpus), seeds)

    def apply_prior(self, plan: Plan, corpus: Corpus, seeds: SeedSource | None = None) -> Plan:
        """`plan` with its vectors blended with the prior, or unchanged if `pretrained` is not set.

        If the model has polarities, from the labels or else from `seeds`, they are replaced by the estimate
        of `add_polarities`, which also covers words that are not in `corpus`.
        """
        if (prior := self.build_prior(corpus, seeds)) is None:
            return plan
        report_prior(prior, corpus, len(self.get_vocabulary(corpus)))

        def build_vectors(trained: Tables) -> Vectors:
            learnt = plan.vectors(trained)
            if learnt.polarities is None:
                return blend_with_prior(learnt, prior._replace(seeds={}))
            class_counts = (
                ClassCounts.create_zeros(len(learnt))
                if seeds
                else count_weighted_classes(corpus, len(learnt))
            )
            matched = match_seeds(choose_seeds(seeds, corpus), learnt.words)
            return add_polarities(learnt, corpus, class_counts, matched, prior)

        return replace(plan, vectors=build_vectors)


def add_polarities(
    learnt: Vectors,
    corpus: Corpus,
    class_counts: ClassCounts,
    seeds: MatchedSeeds,
    prior: Prior | None,
    contrast: float = DEFAULT_CONTRAST,
) -> Vectors:
    """`learnt` with estimated polarities, and blended with `prior` if there is one."""
    assert learnt.counts is not None
    statistics = WordStatistics(build_vector_features(learnt.vectors), learnt.counts, class_counts)
    if prior is None:
        return learnt.replace(polarities=make_polarity_estimator(learnt.words, seeds)(statistics))
    polarities = make_polarity_estimator(prior.words, seeds, predict_polarities(prior, class_counts))(
        statistics
    )
    return blend_with_prior(learnt, prior, polarities, fit_label_weights(corpus, class_counts), contrast)
