"""Shares of negative, neutral and positive texts, with 95% intervals."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from sentjax.evaluation.intervals import compute_wilson_interval

SENTIMENT_SIGNS = {"negative": -1, "neutral": 0, "positive": 1}
STRICT_Z_THRESHOLD = 3  # above the usual 1.96, because many groups and topics are compared


def compute_shares(
    signs: pl.DataFrame, by: list[str], count_column: str = "texts", prefix: str = ""
) -> pl.DataFrame:
    """Computes each sentiment's share and its Wilson interval, in the columns NAME, NAME_low and NAME_high.

    Args:
      signs: a table with the column `sign`. Rows with a null sign are ignored.
      by: the columns to group by.
      count_column: the name of the output column of row counts.
      prefix: prepended to the names of the share columns.
    """
    means = [
        (pl.col("sign") == sign).mean().alias(prefix + sentiment)
        for sentiment, sign in SENTIMENT_SIGNS.items()
    ]
    table = (
        signs.drop_nulls("sign")
        .group_by(by)
        .agg(pl.len().cast(pl.Int64).alias(count_column), *means)
        .sort(by)
    )
    for sentiment in (prefix + sentiment for sentiment in SENTIMENT_SIGNS):
        bounds = [
            compute_wilson_interval(share * text_count, text_count)
            for share, text_count in table.select(sentiment, count_column).iter_rows()
        ]
        table = table.hstack(
            pl.DataFrame(np.reshape(bounds, (-1, 2)), [f"{sentiment}_low", f"{sentiment}_high"], orient="row")
        )
    return table


def format_share_interval(row: Mapping, column: str) -> str:
    """Formats `column` of a row from `compute_shares` with its interval, as "31% (27 to 35)"."""
    return f"{row[column]:.0%} ({100 * row[f'{column}_low']:.0f} to {100 * row[f'{column}_high']:.0f})"


def compute_z_score(first: tuple, second: tuple) -> np.ndarray:
    """Returns the pooled z-score of the mean sign of `first` minus that of `second`.

    Each argument is (positive count, negative count, total count), as scalars or arrays.
    """
    means = [(positive - negative) / np.maximum(total, 1) for positive, negative, total in (first, second)]
    positive, negative, total = (
        np.asarray(first_count + second_count, float)
        for first_count, second_count in zip(first, second, strict=True)
    )
    variance = (positive + negative) / total.clip(min=1) - ((positive - negative) / total.clip(min=1)) ** 2
    scale = first[2] * np.asarray(second[2], float) / total.clip(min=1)
    return (means[0] - means[1]) * np.sqrt(scale / variance.clip(min=1e-9))
