"""A prose summary of the findings, which reports only statistically supported differences."""

from collections.abc import Mapping, Sequence

import polars as pl

from sentjax.analysis.findings import Findings, Trend
from sentjax.analysis.shares import STRICT_Z_THRESHOLD, compute_z_score
from sentjax.evaluation.intervals import Z_95
from sentjax.utils.formatting import format_count, format_list

SMALL_SAMPLE_SIZE = 100
MIN_POLAR_MENTIONS = 3  # for a topic to be reported as praised or criticised
MAX_NAMED_TOPICS, MAX_TREND_GROUPS = 3, 12
COMPLAINT_RATIO_FACTOR = 1.1  # multiplies the overall ratio of negative to positive mentions
MIN_TREND_SHIFT, BIAS_THRESHOLD = 0.05, 0.1  # differences in mean sign


def summarize_findings(findings: Findings) -> list[str]:
    """Returns paragraphs on the shares, topics, groups, trend and reliability. Empty ones are omitted."""
    trend = _describe_trend(findings, findings.trend) if findings.trend else ""
    return list(
        filter(
            None,
            [
                _describe_shares(findings),
                _describe_topics(findings),
                _describe_groups(findings),
                trend,
                describe_reliability(findings),
            ],
        )
    )


def describe_reliability(findings: Findings) -> str:
    info, text_count = findings.scoring_info, findings.overall["texts"]
    sentences = [f"A program judged the words with {info.scorer_description}, and it makes mistakes."]
    if labelled_count := sum(info.agreement.values()):
        matching, neutral, opposite = (
            info.agreement[key] / labelled_count for key in ("alike", "neutral", "opposite")
        )
        sentences.append(
            f"Of the {format_count(labelled_count, 'text')} labelled negative or positive, "
            + f"it reads {matching:.0%} the same way"
            + f", {neutral:.0%} as neutral" * (neutral >= 0.005)
            + f" and {opposite:.0%} the opposite way."
        )
        if info.overlaps_training_data:
            sentences.append("It learnt from these very texts, so it would agree less on new ones.")
        row = findings.overall
        bias = row["positive"] - row["negative"] - row["labelled_positive"] + row["labelled_negative"]
        if abs(bias) > BIAS_THRESHOLD and row["labelled"] > 0.9 * text_count:
            sentiment = "positive" if bias > 0 else "negative"
            sentences.append(
                f"It reads them as more {sentiment} than their labels, and may do the same with the topics."
            )
    else:
        sentences.append(
            "There are no labels to check it against, so read some texts before you rely on a figure."
        )
    if text_count < SMALL_SAMPLE_SIZE:
        sentences.append(f"With only {format_count(text_count, 'text')}, every share is rough.")
    return " ".join(sentences)


def get_preferred_prefix(findings: Findings) -> str:
    """Returns the prefix of the share columns to compare: "labelled_" if most texts have a label, else ""."""
    return "labelled_" * (2 * findings.overall.get("labelled", 0) > findings.overall["texts"])


def _describe_shares(findings: Findings) -> str:
    row = findings.overall

    def format_shares(prefix: str) -> str:
        sentiments = [
            name
            for name in ("positive", "neutral", "negative")
            if name != "neutral" or row[prefix + name] >= 0.005
        ]
        return format_list([f"{row[prefix + sentiment]:.0%} {sentiment}" for sentiment in sentiments])

    sentence = f"Going by their words, the {format_count(row['texts'], 'text')}"
    sentence += f" {'is' if row['texts'] == 1 else 'are'} {format_shares('')}."
    if "labelled" not in row:
        return sentence
    if row["labelled"] < row["texts"]:
        shares = format_shares("labelled_")
        return f"{sentence} The {row['labelled']:,} with a label of their own are labelled {shares}."
    return (
        f"Going by their own labels, the {row['texts']:,} texts are {format_shares('labelled_')}. "
        f"Going by their words alone, they are {format_shares('')}."
    )


def _describe_topics(findings: Findings) -> str:
    topics = findings.overall_topics.filter(pl.col("mentions") > 0)
    if topics.is_empty():
        return "No topic comes up often enough to report."
    # If most mentions are positive, a topic counts as criticised when its ratio of negative to positive
    # mentions exceeds the overall ratio by `COMPLAINT_RATIO_FACTOR`.
    positive_count, negative_count = (
        (topics[sentiment] * topics["mentions"]).sum() for sentiment in ("positive", "negative")
    )
    is_criticised = pl.col("negative") > pl.col("positive") * min(
        1, COMPLAINT_RATIO_FACTOR * float(negative_count) / max(float(positive_count), 1)
    )
    sentences = []
    for sentiment, condition, participle in (
        ("positive", ~is_criticised, "praised"),
        ("negative", is_criticised, "criticised"),
    ):
        counts = topics.with_columns(count=(pl.col(sentiment) * pl.col("mentions")).round().cast(int))
        candidates = counts.filter(condition, pl.col("count") >= MIN_POLAR_MENTIONS)
        majority = candidates.filter(pl.col(sentiment) > pl.col("positive"))
        candidates = candidates if majority.is_empty() else majority
        top_topics = candidates.sort(pl.col("count") * pl.col(sentiment), "topic", descending=True).head(
            MAX_NAMED_TOPICS
        )
        templates = ["“{topic}” (in {count:,} of the {mentions:,} texts that mention it)"]
        templates += ["“{topic}” ({count:,} of {mentions:,})"] * MAX_NAMED_TOPICS
        descriptions = [
            template.format(**row) for template, row in zip(templates, top_topics.to_dicts(), strict=False)
        ]
        if descriptions:
            verb = "are" if len(descriptions) > 1 else "is"
            is_mostly_positive = (top_topics[sentiment] < top_topics["positive"]).all()
            caveat = f", though even {'these are' if len(descriptions) > 1 else 'that is'} more often praised"
            sentences.append(
                f"Most {participle} {verb} {format_list(descriptions)}{caveat * is_mostly_positive}."
            )
        else:
            sentences.append(f"No topic stands out as {participle}.")
    has_no_finding = all(sentence.startswith("No topic") for sentence in sentences)
    return "No topic stands out as praised or criticised." if has_no_finding else " ".join(sentences)


def _describe_groups(findings: Findings) -> str:
    prefix = get_preferred_prefix(findings)
    rows = findings.shares.filter(pl.col(get_count_column(prefix)) > 0).to_dicts()
    if len(rows) < 2 or findings.scoring_info.groups_are_labels:
        return ""
    # Rank by confidence bounds, so that a small group does not rank first or last by chance.
    best = max(rows, key=lambda row: row[f"{prefix}positive_low"] - row[f"{prefix}negative_high"])
    worst = min(rows, key=lambda row: row[f"{prefix}positive_high"] - row[f"{prefix}negative_low"])
    source_phrase = f"Going by the {'labels' if prefix else 'words'}"
    z_threshold = Z_95 if len(rows) == 2 else STRICT_Z_THRESHOLD + (len(rows) > 10) + (len(rows) > 100)
    if compute_z_score(_sum_sign_counts([best], prefix), _sum_sign_counts([worst], prefix)) < z_threshold:
        return f"{source_phrase}, the {len(rows):,} groups differ no more than they might by chance."

    def describe_group(row: Mapping, sign: int) -> str:
        other_rows = [other for other in rows if other is not best and other is not worst]
        is_close = any(
            sign * compute_z_score(_sum_sign_counts([row], prefix), _sum_sign_counts([other], prefix)) < Z_95
            and other[get_count_column(prefix)] >= 10
            for other in other_rows
        )
        rank_word = "best" if sign > 0 else "worst"
        shares = f"{row[prefix + 'positive']:.0%} positive, {row[prefix + 'negative']:.0%} negative"
        return (
            f"“{row['group']}” {f'is among the {rank_word}' if is_close else f'does {rank_word}'} ({shares})"
        )

    return f"{source_phrase}, {describe_group(best, 1)} and {describe_group(worst, -1)}."


def _describe_trend(findings: Findings, trend: Trend) -> str:
    """Compares the later half of the texts with the earlier half, overall and in the largest groups."""
    prefix = get_preferred_prefix(findings)
    shares = trend.shares.filter(pl.col(get_count_column(prefix)) > 0)
    overall = shares.filter(group=findings.overall["group"])
    if len(overall) < 2:
        return f"All the dates fall in one {trend.period}, so there is no trend."
    cumulative_counts = overall[get_count_column(prefix)].cum_sum()
    split_date = overall["period"][
        int((cumulative_counts[:-1] - cumulative_counts[-1] / 2).abs().arg_min() or 0) + 1
    ]

    def describe_change(rows: pl.DataFrame, z_threshold: float) -> str | None:
        early, late = (
            _sum_sign_counts(rows.filter((pl.col("period") >= split_date) == x).to_dicts(), prefix)
            for x in (False, True)
        )
        if not (early[2] and late[2]) or abs(compute_z_score(late, early)) < z_threshold:
            return None
        (early_positive, early_negative), (late_positive, late_negative) = (
            (x[0] / x[2], x[1] / x[2]) for x in (early, late)
        )
        if abs(shift := late_positive - late_negative - early_positive + early_negative) < MIN_TREND_SHIFT:
            return None
        return (
            f"has {'improved' if shift > 0 else 'worsened'}: from {split_date.day} {split_date:%B %Y} on, "
            f"{late_positive:.0%} of the texts are {'labelled ' * bool(prefix)}positive "
            f"and {late_negative:.0%} negative, "
            f"against {early_positive:.0%} and {early_negative:.0%} before."
        )

    if description := describe_change(overall, Z_95):
        return f"Opinion {description}"
    groups = findings.shares.sort("texts", descending=True, maintain_order=True)["group"].head(
        MAX_TREND_GROUPS
    )
    changes = {
        group: text
        for group in groups
        if (text := describe_change(shares.filter(group=group), STRICT_Z_THRESHOLD))
    }
    sentences = [f"But in “{group}”, opinion {text}" for group, text in list(changes.items())[:1]]
    return " ".join(
        ["On the whole, there is no clear change from the earlier texts to the later.", *sentences]
    )


def get_count_column(prefix: str) -> str:
    """Returns the name of the column that is the denominator of the share columns with `prefix`."""
    return prefix.rstrip("_") or "texts"


def _sum_sign_counts(rows: Sequence[Mapping], prefix: str) -> tuple[float, float, float]:
    """Returns the positive, negative and total text counts of `rows`."""
    positive, negative = (
        sum(row[prefix + sentiment] * row[get_count_column(prefix)] for row in rows)
        for sentiment in ("positive", "negative")
    )
    return positive, negative, sum(row[get_count_column(prefix)] for row in rows)
