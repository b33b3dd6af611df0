"""Builds the tables of an `Analysis` from the scores of texts and clauses."""

import numpy as np
import polars as pl

from sentjax.analysis.clauses import Clauses, signs_of
from sentjax.analysis.dates import MAX_TREND_LINES, MIN_TEXTS_PER_PERIOD, assign_periods
from sentjax.analysis.grouped_texts import GroupedTexts
from sentjax.analysis.groups import TOTAL_GROUP_NAME, are_sentiment_labels
from sentjax.analysis.phrase_matching import PhraseMatches
from sentjax.analysis.shares import SENTIMENT_SIGNS, STRICT_Z_THRESHOLD, compute_shares, compute_z_score
from sentjax.analysis.topics import Topics

TOTAL_GROUP_CODE = -1  # the group code of the rows that aggregate all groups
MIN_GROUP_SHIFT = 0.1  # the difference in mean sign that `stands_out` requires
# `is_typical` requires a topic's share of a group's mentions to be this multiple of its share in the others.
MIN_TYPICAL_RATIO, MIN_MENTIONS = 1.5, 5


def get_total_name(groups: list[str]) -> str:
    """Returns the group name of the total rows, in parentheses if it collides with one of `groups`."""
    return (
        f"({TOTAL_GROUP_NAME})"
        if len(groups) > 1 and TOTAL_GROUP_NAME in map(str.casefold, groups)
        else TOTAL_GROUP_NAME
    )


def add_total_rows(table: pl.DataFrame, texts: GroupedTexts) -> pl.DataFrame:
    """Prepends a copy of `table` with the group `TOTAL_GROUP_CODE`. With one group, returns only the copy."""
    total = table.with_columns(group=pl.lit(TOTAL_GROUP_CODE, table["group"].dtype))
    return pl.concat([total, table]) if len(texts.groups) > 1 else total


def decode_groups(table: pl.DataFrame, texts: GroupedTexts) -> pl.DataFrame:
    """Replaces the codes in the `group` column with group names."""
    return table.with_columns(
        group=pl.Series([*texts.groups, get_total_name(texts.groups)]).gather(table["group"])
    )


def compute_shares_with_labels(text_signs: pl.DataFrame, by: list[str]) -> pl.DataFrame:
    """Computes the shares of the predicted `sign` and, if there are any labels, of the `label` sign."""
    table = compute_shares(text_signs, by)
    if not text_signs["label"].count():
        return table
    labelled = compute_shares(text_signs.with_columns(sign="label"), by, "labelled", "labelled_")
    return table.join(labelled, on=by, how="left", maintain_order="left").with_columns(
        pl.col("labelled").fill_null(0)
    )


def build_trend_table(
    text_signs: pl.DataFrame, dates: pl.Series, texts: GroupedTexts
) -> tuple[str, list, pl.DataFrame]:
    """Returns the period name, the first day of every period, and the shares in the non-empty periods."""
    group_sizes = np.sort(np.bincount(texts.group_codes[dates.is_not_null().to_numpy()]))[-MAX_TREND_LINES:]
    median_size = int(np.median(group_sizes))
    # Groups get no separate trend lines if they are labels, or have too few texts for three periods.
    has_group_lines = not are_sentiment_labels(texts.groups) and median_size >= 3 * MIN_TEXTS_PER_PERIOD
    period, starts, all_starts = assign_periods(dates, median_size if has_group_lines else dates.count())
    dated = add_total_rows(text_signs.with_columns(period=starts).drop_nulls("period"), texts)
    return (
        period,
        all_starts.to_list(),
        decode_groups(compute_shares_with_labels(dated, ["group", "period"]), texts),
    )


def build_mention_table(texts: GroupedTexts, clauses: Clauses, spans: PhraseMatches) -> pl.DataFrame:
    """Returns one row per (text, topic) pair, with the mean polarity of its mentions."""
    first, last = (
        clauses.polarities[clauses.find_clause_indices(token_indices)]
        for token_indices in (spans.starts, spans.ends - 1)
    )
    table = (
        pl.DataFrame(
            {
                "text": texts.tokens.get_text_indices(spans.starts),
                "topic": spans.phrase_ids,
                "polarity": (first + last) / 2,
            }
        )
        .group_by("text", "topic")
        .mean()
        .sort("text", "topic")
    )
    text_indices, polarities = table["text"].to_numpy(), table["polarity"].to_numpy()
    return table.with_columns(group=texts.group_codes[text_indices], sign=signs_of(polarities))


def decode_mentions(mentions: pl.DataFrame, topics: Topics, texts: GroupedTexts) -> pl.DataFrame:
    return decode_groups(mentions, texts).select(
        row=texts.records["row"].gather(mentions["text"]),
        topic=pl.Series(list(topics), dtype=pl.String).gather(mentions["topic"]),
        polarity=pl.col("polarity").cast(pl.Float64),
        sentiment=pl.Series(list(SENTIMENT_SIGNS)).gather(mentions["sign"] + 1),
        group="group",
    )


def build_topic_table(
    mentions: pl.DataFrame, topics: Topics, phrases: pl.DataFrame, texts: GroupedTexts
) -> pl.DataFrame:
    """Returns the topics by descending mention count, each with a total row and then a row per group."""
    table = compute_shares(add_total_rows(mentions, texts), ["topic", "group"], "mentions")
    unmentioned = sorted(set(range(len(topics))) - set(table["topic"]))
    unmentioned_rows = pl.DataFrame({"topic": unmentioned}, {"topic": pl.Int64}).with_columns(
        group=TOTAL_GROUP_CODE, mentions=0
    )
    table = pl.concat([table, unmentioned_rows], how="diagonal_relaxed")
    table = table.sort(-pl.col("mentions").max().over("topic"), "topic", "group")

    is_total = pl.col("group") == TOTAL_GROUP_CODE

    def join_phrases(sign: int) -> pl.Expr:
        topic_phrases = phrases.filter(sign=sign).group_by("subject").agg(pl.col("phrase").str.join("; "))
        return pl.col("topic").replace_strict(*topic_phrases, default=None, return_dtype=pl.String)

    group_sizes = np.r_[np.bincount(texts.group_codes), len(texts)][table["group"].to_numpy()]
    forms = pl.Series(["; ".join(forms) for forms in topics.values()], dtype=pl.String).gather(table["topic"])
    table = table.with_columns(
        share_of_texts=pl.col("mentions") / pl.Series(group_sizes),
        **_compare_with_other_groups(table),
        words=pl.when(is_total).then(forms),
        praise=pl.when(is_total).then(join_phrases(1)),
        complaints=pl.when(is_total).then(join_phrases(-1)),
    )
    return decode_groups(table, texts).with_columns(
        topic=pl.Series(list(topics), dtype=pl.String).gather(table["topic"])
    )


def _compare_with_other_groups(table: pl.DataFrame) -> dict[str, pl.Series]:
    """Compares groups with the rest on a topic's sentiment (`stands_out`) and frequency (`is_typical`)."""
    mentions = pl.col("mentions")
    counts = [
        *(pl.col(sentiment).fill_null(0) * mentions for sentiment in ("positive", "negative")),
        mentions,
    ]
    counts.append(mentions.sum().over("group").alias("on_any_topic"))
    group_counts = table.select(counts).to_numpy().T
    rest_counts = (
        pl.DataFrame(group_counts.T, orient="row").select(pl.all().first().over(table["topic"])).to_numpy().T
        - group_counts
    )
    shifts = np.subtract(
        *(
            (positive - negative) / total.clip(min=1)
            for positive, negative, total, _ in (group_counts, rest_counts)
        )
    )
    z_scores = (
        compute_z_score(tuple(group_counts[:3]), tuple(rest_counts[:3]))
        * (abs(shifts) >= MIN_GROUP_SHIFT)
        * (group_counts[2] >= MIN_MENTIONS)
    )
    is_more_frequent = (
        compute_z_score((group_counts[2], 0, group_counts[3]), (rest_counts[2], 0, rest_counts[3]))
        >= STRICT_Z_THRESHOLD
    )
    is_typical = (
        is_more_frequent
        & (group_counts[2] >= MIN_MENTIONS)
        & (group_counts[2] * rest_counts[3] >= MIN_TYPICAL_RATIO * rest_counts[2] * group_counts[3])
    )
    comparisons = np.select(
        [z_scores >= STRICT_Z_THRESHOLD, z_scores <= -STRICT_Z_THRESHOLD], ["better", "worse"], ""
    )
    return {"stands_out": pl.Series(comparisons).replace("", None), "is_typical": pl.Series(is_typical)}


def build_phrase_table(phrases: pl.DataFrame, texts: GroupedTexts) -> pl.DataFrame:
    sentiments = pl.Series(list(SENTIMENT_SIGNS)).gather(phrases["sign"] + 1)
    return decode_groups(phrases.rename({"subject": "group"}), texts).select(
        "group", sentiments.alias("side"), "phrase", "share"
    )
