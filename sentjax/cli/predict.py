"""Predict the sentiment of each text in a file, with the phrases that contributed most.

sentjax predict run --data=new_reviews.csv --out=predictions.csv
sentjax predict lexicon.tsv --data=new_reviews.csv --out=predictions.xlsx

The source is a directory from `sentjax train`, a lexicon file, or a name such as vader or chinese.
The output has one row for each row of --data, in the same order and with its columns.
If --data has labels, the predictions are scored against them.
"""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl
from absl.flags import FlagValues

from sentjax.cli.destinations import check_output
from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags
from sentjax.evaluation.metrics import MetricAccumulator
from sentjax.evaluation.prediction_table import predict_rows
from sentjax.text.io.read_options import ColumnKeys, create_text_column_option
from sentjax.text.io.rows import read_all_rows
from sentjax.text.io.table_writer import write_batches
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option
from sentjax.vectors.scorer_loading import load_scorer_with_provenance

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PredictFlags:
    data: str = option(None, "A file of texts, in any format that train reads. Required.")
    out: str = option(None, "The table to write: .csv, .xlsx or .parquet, otherwise TSV. Required.")
    threshold: float | None = option(None, "Predict positive above this score, and negative below it.")
    text_column: ColumnKeys = create_text_column_option()
    label_column: str | None = option(None, "The column of labels to score the predictions against, or none.")
    label_scale: str | None = option(None, "The scale of those labels, most negative first, such as 1-5.")
    encoding: str | None = option(None, "The encoding of --data, such as gb18030. Detected if not given.")
    overwrite: bool = option(False, "Replace --out if it exists.")

    def __post_init__(self) -> None:
        check_options(self)


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, PredictFlags)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    if len(arguments) != 1:
        raise InputError(
            "pass one run or lexicon: sentjax predict run --data=texts.csv --out=predictions.csv"
        )
    flags = build_from_flags(flag_values, PredictFlags)
    check_output(flags.out, flags.overwrite)
    scorer, provenance = load_scorer_with_provenance(arguments[0])
    accumulator, counts = MetricAccumulator(scorer, provenance), Counter[str]()
    rows = read_all_rows(
        flags.data, text_column=flags.text_column, label_column=flags.label_column, encoding=flags.encoding
    )

    def generate_tables() -> Iterator[pl.DataFrame]:
        for table in predict_rows(scorer, rows, flags.threshold, accumulator):
            counts.update(dict(table["prediction"].value_counts().sort("prediction").iter_rows()))
            yield table

    write_batches(flags.out, generate_tables(), flags.overwrite)
    count_summary = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
    print(f"Wrote {counts.total():,} rows to {flags.out}: {count_summary}")
    if accumulator.has_labels:
        try:
            print(accumulator.build_report(arguments[0], flags.label_scale))
        except InputError as error:  # the predictions are already written, and need no labels
            log.info("The predictions are not scored: %s", error)
