"""D-GloVe: "D-GloVe: a feasible least squares model for estimating word embedding densities"."""

from dataclasses import dataclass, replace

from sentjax.corpus import Corpus
from sentjax.models.beswe import BESWE, BayesianModel
from sentjax.training import Plan


@dataclass(frozen=True, kw_only=True)
class DGloVe(BayesianModel):
    """Fits w·w̃ + b to c_ik: BESWE without its sentiment term."""

    default_learning_rates = BESWE.default_learning_rates
    min_default_epochs = BESWE.min_default_epochs

    def plan(self, corpus: Corpus, seed: int) -> Plan:
        plan = BESWE(gamma=0, **vars(self)).plan(corpus, seed)
        return replace(plan, settings={name: plan.settings[name] for name in self.resolve_settings(corpus)})
