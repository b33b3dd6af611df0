"""Loads or builds the scorer of a run or a lexicon."""

import os

from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.lexicon.general import load_general_scores
from sentjax.lexicon.loading import LEXICON_NAMES
from sentjax.lexicon.scoring import ScoreAggregator
from sentjax.scoring import LexiconScorer, Scorer
from sentjax.text.language import LANGUAGES
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import read_bundle_kind
from sentjax.vectors import Provenance, Vectors, as_vectors, load, native
from sentjax.vectors.mean_scorer import MeanScorer

ScorerSource = Scorer | Vectors | Lexicon | PathLike


def load_scorer(path: PathLike) -> Scorer:
    """Loads the scorer of a run or a lexicon.

    Args:
      path: a directory that `train` wrote, a lexicon file, or a lexicon name. The names "vader" and
        "chinese" include sentjax's additional entries for their language.
    """
    return load_scorer_with_provenance(path)[0]


def load_scorer_with_provenance(path: PathLike) -> tuple[Scorer, Provenance | None]:
    """`load_scorer`, and the provenance of the run; None for a lexicon."""
    if read_bundle_kind(path):
        scorer, provenance = native.load_scorer_and_provenance(path)
        return scorer or MeanScorer(load(path)), provenance
    name, exists = os.fspath(path).lower(), parse_local_path(path).exists()
    for language in LANGUAGES.values():
        if name == language.lexicon_name and (name == "vader" or not exists):
            return LexiconScorer(ScoreAggregator(load_general_scores(language))), None
    if not (exists or name in LEXICON_NAMES):
        raise InputError(
            f"{path} does not exist: pass a directory from sentjax train, or a lexicon such as vader"
        )
    return resolve_scorer(read_lexicon(path)), None


def resolve_scorer(source: ScorerSource) -> Scorer:
    """The scorer of `source`, which may also be a result of `train`."""
    if isinstance(source, Scorer):
        return source
    if isinstance(source, str | os.PathLike):
        return load_scorer(source)
    if isinstance(source, Lexicon):
        return LexiconScorer(source.aggregator, counts=source.counts)
    vectors = as_vectors(source)
    return vectors.scorer or MeanScorer(vectors)
