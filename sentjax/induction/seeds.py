"""Selects the seed words of an induction. They are optional only if the texts have labels."""

import logging
from collections.abc import Sequence

import numpy as np

from sentjax.corpus import Corpus
from sentjax.polarity.counts import get_text_signs
from sentjax.polarity.prior import Prior
from sentjax.polarity.seeds import MatchedSeeds, SeedSource, choose_seeds, match_seeds, report_seeds
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)


def find_seeds(
    seed_source: SeedSource | None, corpus: Corpus, words: Sequence[str], prior: Prior | None = None
) -> MatchedSeeds:
    """Match the lexicon `seed_source` (None for the language's default) against `words`, and log coverage.

    Raises:
      InputError: if the labels of `corpus` lack one of the two signs, and so do the seeds and `prior`.
    """
    lexicon = choose_seeds(seed_source, corpus, "seeds", has_encoder=prior is not None)
    seeds = match_seeds(lexicon, words)
    if lexicon or prior is None:
        report_seeds(seed_source, seeds, corpus.language, "seeds")
    if not get_text_signs(corpus).any():
        scores = np.r_[seeds.scores, list(prior.seeds.values()) if prior else []]
        if not scores.min() < 0 < scores.max():
            missing_sign = "negative" if scores.max() > 0 else "positive"
            raise InputError(
                f"the texts contain no {missing_sign} seed word, and do not have both positive and "
                "negative labels: pass other `seeds`, or check `label_column` and `label_scale`"
            )
        log.info("The texts do not have both positive and negative labels: learning from the seeds alone")
    return seeds
