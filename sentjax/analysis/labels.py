"""Converts the labels of the input to sentiment signs."""

import logging

import numpy as np
import polars as pl

from sentjax.analysis.groups import merge_and_sort_groups, normalize_group_name
from sentjax.analysis.shares import SENTIMENT_SIGNS
from sentjax.text.io.labels import parse_labels
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

MAX_LISTED_LABELS = 6
MIN_LABEL_CORRELATION = 0.1  # numbers less correlated with the predicted signs are not ratings


def compute_label_signs(
    records: pl.DataFrame, predicted_signs: np.ndarray, scale: str | None, are_explicit: bool
) -> pl.Series:
    """Returns the sign of each text's label: -1, 0, 1 or null.

    Args:
      predicted_signs: [texts] the scorer's signs, used to validate the direction of a numeric scale.
      scale: the `label_scale` option.
      are_explicit: whether the user specified the labels. If not, invalid labels are ignored, not an error.
    """
    null_signs = pl.repeat(None, len(records), dtype=pl.Int8, eager=True)
    if "label" not in records.columns:
        return null_signs
    try:
        return _parse_signs(records["label"], predicted_signs, scale, are_explicit)
    except InputError as error:
        if are_explicit:
            raise
        log.info("Ignoring the labels: %s", error)
        return null_signs


def group_labels_by_sentiment(records: pl.DataFrame, signs: pl.Series) -> dict[str, list[str]]:
    """Lists the labels of each sentiment that has any, as a range if more than `MAX_LISTED_LABELS`."""
    labels_by_sentiment = {}
    for sentiment, sign in SENTIMENT_SIGNS.items():
        if (has_sign := signs == sign).any():
            labels = list(
                merge_and_sort_groups(
                    map(normalize_group_name, records["label"].filter(has_sign).unique().sort())
                )
            )
            labels_by_sentiment[sentiment] = (
                labels if len(labels) <= MAX_LISTED_LABELS else [f"{labels[0]} to {labels[-1]}"]
            )
    return labels_by_sentiment


def are_grouped_by_label(records: pl.DataFrame, signs: pl.Series) -> bool:
    """Whether the group of every labelled text equals its label."""
    pairs = (
        records.filter(signs.is_not_null()).select("group", "label").unique().rows() if signs.count() else []
    )
    return bool(pairs) and all(group == normalize_group_name(label) for group, label in pairs)


def _parse_signs(
    cells: pl.Series, predicted_signs: np.ndarray, scale: str | None, are_explicit: bool
) -> pl.Series:
    labels = parse_labels(cells.fill_null(""), scale)
    if not any(labels.class_signs):
        raise InputError("the labels are neither negative nor positive: order them with `label_scale`")
    is_labelled = labels.codes >= 0
    codes, labelled_predictions = labels.codes[is_labelled], predicted_signs[is_labelled]
    if labels.direction == "guessed" and np.ptp(labelled_predictions):
        correlation = np.corrcoef(codes, labelled_predictions)[0, 1]
        if correlation * len(codes) ** 0.5 < -3:
            reversed_scale = ",".join(reversed(labels.spellings))
            raise InputError(
                f"the texts labelled {labels.spellings[-1]} score more negative than the rest: list the "
                f"labels from most negative to most positive, as in `label_scale={reversed_scale!r}`"
            )
        if correlation < MIN_LABEL_CORRELATION and not are_explicit:
            raise InputError(
                "the labels do not correlate with the predicted sentiment: pass `label_column` to use them"
            )
    signs = pl.Series(np.array(labels.class_signs, np.int8)[labels.codes])
    return signs.scatter((~is_labelled).nonzero()[0], None)
