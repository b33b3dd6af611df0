"""Batched prediction for every row of a file."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from sentjax.evaluation.metrics import MetricAccumulator, PredictionRecords
from sentjax.lexicon.annotation import TokenizedBatch
from sentjax.scoring import SENTIMENTS, PredictionBatch, Scorer
from sentjax.scoring.explanations import format_phrase_column
from sentjax.text.io.column_names import deduplicate_names
from sentjax.text.io.records import RowBatch
from sentjax.utils.threads import map_in_threads


def predict_rows(
    scorer: Scorer, batches: Iterable[RowBatch], threshold: float | None, accumulator: MetricAccumulator
) -> Iterator[pl.DataFrame]:
    """Yield a table for each batch: the prediction columns, and then the input columns.

    Args:
      scorer: the scorer that predicts.
      batches: the input rows.
      threshold: the score above which a text is positive; None for the scorer's default.
      accumulator: receives the predictions and labels of the batches that have labels.
    """
    pending_batches: deque[RowBatch] = deque()

    def iterate_texts() -> Iterator[pl.Series]:
        for rows in batches:
            pending_batches.append(rows)
            yield rows.texts

    def predict_batch(
        pair: tuple[TokenizedBatch, RowBatch],
    ) -> tuple[RowBatch, pl.DataFrame, PredictionRecords | None]:
        batch, rows = pair
        predictions = scorer.score_batch(batch, threshold, with_phrases=True)
        should_record = rows.labels is not None and not accumulator.is_full
        return (
            rows,
            _build_prediction_table(scorer, predictions, rows),
            accumulator.build_records(predictions) if should_record else None,
        )

    first_row_number = 1
    for rows, table, records in map_in_threads(
        predict_batch,
        ((batch, pending_batches.popleft()) for batch in scorer.tokenize_batches(iterate_texts())),
    ):
        if records is not None and rows.labels is not None and not accumulator.is_full:
            accumulator.add_records(records, rows.labels.fill_null("").to_list())
        yield table.with_columns(
            row=pl.int_range(first_row_number, first_row_number + len(table), eager=True)
        )
        first_row_number += len(table)


def _build_prediction_table(scorer: Scorer, predictions: PredictionBatch, rows: RowBatch) -> pl.DataFrame:
    assert predictions.phrases is not None
    output_columns = {
        "row": np.zeros(len(rows.texts), np.int64),
        "prediction": pl.Series(SENTIMENTS).gather(predictions.sentiments),
        "polarity": pl.Series(predictions.polarities, dtype=pl.Float64, nan_to_null=True).round_sig_figs(4),
        "words": format_phrase_column(predictions.tokens, predictions.phrases),
        "text": rows.texts,
        "probability": pl.Series(predictions.confidences, dtype=pl.Float64, nan_to_null=True).round(4),
    }
    if scorer.is_graded:
        output_columns["grade"] = pl.Series([*scorer.classes, None]).gather(predictions.class_indices)
    input_table, selected_columns = rows.table, rows.detected_format.columns
    text_column_names = (
        ["text"]
        if selected_columns is None
        else [input_table.columns[column.index] for column in selected_columns.texts]
    )
    if text_column_names == ["text"] and input_table["text"].dtype == pl.String:
        output_columns["text"], input_table = input_table["text"], input_table.drop("text")
    names = deduplicate_names([*output_columns, *input_table.columns])[len(output_columns) :]
    return pl.DataFrame(output_columns).hstack(
        [column.alias(name) for column, name in zip(input_table, names, strict=True)]
    )
