"""Evaluates a run or a lexicon on labelled texts."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from sentjax.corpus import Corpus, read_corpus
from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.evaluation.metrics import MetricAccumulator
from sentjax.lexicon.annotation import TokenizedBatch
from sentjax.scoring import Scorer
from sentjax.text.io.readers import read_texts
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import read_bundle_kind
from sentjax.vectors import Provenance


def evaluate_scorer(
    scorer: Scorer,
    provenance: Provenance | None,
    name: str,
    data: Corpus | PathLike,
    *,
    label_scale: str | None = None,
    keep_seen: bool = False,
    **read_options: Any,
) -> ClassificationReport:
    """Evaluate the predictions of `sentjax predict` against the labels of `data`.

    Args:
      scorer: the scorer to evaluate.
      provenance: the record of its training texts, or None if it has none.
      name: the scorer's name, for the title and error messages.
      data: a labelled corpus, or the path of one or of a text file.
      label_scale: the order of the labels. By default they are matched to the scorer's training classes.
      keep_seen: include the texts that the scorer was trained on.
      read_options: `text_column`, `label_column` and `encoding`, for a file.
    """
    accumulator = MetricAccumulator(scorer, provenance)
    if isinstance(data, Corpus) or read_bundle_kind(data):
        corpus = data if isinstance(data, Corpus) else read_corpus(data)
        if corpus.labels is not None:
            tokens = corpus.tokens
            batch = TokenizedBatch(tokens, scorer.annotator.build_units(tokens))
            label_texts = np.array([*corpus.labels.spellings, ""], object)
            accumulator.add_records(
                accumulator.build_records(scorer.score_batch(batch, None, False)),
                label_texts[corpus.labels.codes].tolist(),
            )
            if corpus.labels.direction == "stated" and corpus.labels.ordered:
                label_scale = label_scale or ",".join(corpus.labels.classes)
    else:
        pending_labels: deque[pl.Series | None] = deque()

        def iterate_texts() -> Iterator[pl.Series]:
            for batch in read_texts(data, **read_options):
                pending_labels.append(batch.labels)
                yield batch.texts

        for predictions in scorer.score_batches(iterate_texts()):
            if (batch_labels := pending_labels.popleft()) is not None and not accumulator.is_full:
                accumulator.add_records(
                    accumulator.build_records(predictions), batch_labels.fill_null("").to_list()
                )
    if not accumulator.has_labels:
        raise InputError(f"the texts have no labels to evaluate {name} against: check `label_column`")
    return accumulator.build_report(name, label_scale, keep_seen)
