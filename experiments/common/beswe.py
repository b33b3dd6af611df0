"""Shared code of BESWE's word and sentence tasks: vectors trained on SST, and the integration tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

from absl import flags

from common import corpora
from common.report import Cell, Metrics
from common.sweep import VectorsFactory, make_vectors_factory
from sentjax import Vectors, evaluation

MAX_SST_TEXTS = flags.DEFINE_integer("sst_texts", None, "The maximum number of SST sentences to train on.")

RECONSTRUCTION_NOTE = "`beswe-paper` is a reconstruction from the paper's prose, not the authors' code."
OVERLAP_MODES = ("as published", "overlap removed")


def make_sst_vectors_factory(
    model: str, seed: int, overlap: str = "as published", **options: Any
) -> VectorsFactory:
    """Returns a factory of SST vectors with the paper's settings, `dim=50` and `min_count=1`.

    Args:
      model: a key of `sentjax.models.MODELS`.
      seed: the seed of training and of the Movie Review split.
      overlap: one of `OVERLAP_MODES`. "overlap removed" excludes Movie Review's held-out texts from SST.
      **options: further model options.
    """
    split_seed = seed if overlap == "overlap removed" else None
    corpus = partial(corpora.load_sst, max_texts=MAX_SST_TEXTS.value, without_split=split_seed)
    return make_vectors_factory(corpus, model, seed, dim=50, min_count=1, **options)


def evaluate_movie_reviews(
    vectors: VectorsFactory, overlap: str, metric_names: dict[str, str], **settings: Any
) -> Metrics:
    """Evaluates sentence polarity on Movie Review (task 3).

    Args:
      vectors: the factory of the vectors to evaluate.
      overlap: one of `OVERLAP_MODES`. "as published" also scores texts that the vectors were trained on.
      metric_names: maps each column heading to the name of a `sentence_polarity` score.
      **settings: passed to `sentence_polarity`.
    """
    reviews = corpora.load_corpus("mr", None)
    scores = evaluation.sentence_polarity(vectors(), reviews, keep_seen=overlap == "as published", **settings)
    return {heading: scores[name] for heading, name in metric_names.items()}


def build_integration_cells(
    baselines: list[str],
    donor: str,
    make_factory: Callable[[str], VectorsFactory],
    make_cell: Callable[[VectorsFactory], Cell],
) -> dict[tuple[str, str], Cell]:
    """Builds the cells of tasks 2.3 and 3.3: each baseline alone, and with `donor`'s rare-word vectors.

    Args:
      baselines: the names of the models that supply the vectors of frequent words, one for each row.
      donor: the name of the model that supplies the vectors of rare words.
      make_factory: maps a model name to its vectors factory.
      make_cell: maps a vectors factory to the cell that evaluates it.
    """
    cells = {}
    for model in baselines:
        cells[model, "alone"] = make_cell(make_factory(model))
        for under in (5, 10):
            for method in ("spliced", "aligned"):
                factories = {"base": make_factory(model), "donor": make_factory(donor)}
                integrated_factory = partial(
                    integrate_vectors, **factories, under=under, align=method == "aligned"
                )
                cells[model, f"LF{under} {method}"] = make_cell(integrated_factory)
    return cells


def integrate_vectors(base: VectorsFactory, donor: VectorsFactory, under: int, align: bool) -> Vectors:
    return evaluation.integrate(base(), donor(), under=under, align=align)
