"""The HTML page of an `Analysis`, for non-technical readers: findings first, method last."""

from collections.abc import Iterator
from datetime import date

import polars as pl
from markupsafe import Markup

from sentjax.analysis import Analysis
from sentjax.analysis.dates import MAX_TREND_LINES
from sentjax.analysis.findings import Trend
from sentjax.analysis.shares import SENTIMENT_SIGNS, format_share_interval
from sentjax.analysis.summary import get_count_column, get_preferred_prefix, summarize_findings
from sentjax.report.charts import render_legend, render_line_chart
from sentjax.report.markup import (
    Page,
    read_asset,
    render_caption,
    render_details,
    render_document,
    render_table,
)
from sentjax.report.opinion_sections import (
    MAX_SHOWN_GROUPS,
    render_group_differences,
    render_share_bars,
    render_topics,
)
from sentjax.utils.formatting import format_count, format_list
from sentjax.utils.html import build_tag

MIN_TEXTS_PER_POINT = 20  # a period with fewer texts is a gap in the trend line

_SENTIMENT_COLORS = {sentiment: sentiment for sentiment in SENTIMENT_SIGNS}


def analysis_page(analysis: Analysis, title: str = "What the texts say") -> Page:
    """Renders an analysis as a self-contained HTML page, which quotes some of the texts.

    Args:
      analysis: a result of `analyze`.
      title: the heading of the page.
    """
    sections = {
        "In short": [build_tag("p", paragraph) for paragraph in summarize_findings(analysis)],
        "Positive and negative": list(_render_shares(analysis)),
        "Topics": list(render_topics(analysis)),
        "Over time": list(_render_trend(analysis, analysis.trend)) if analysis.trend else None,
        "What sets each group apart": list(render_group_differences(analysis)),
        "How this was made": [build_tag("p", paragraph) for paragraph in _describe_method(analysis)],
    }
    return Page(render_document("sentjax analysis", title, sections, style=read_asset("analysis.css")))


def _render_shares(analysis: Analysis) -> Iterator[Markup]:
    groups = analysis.get_largest_groups(MAX_SHOWN_GROUPS) if len(analysis.groups) > 1 else []
    rows = analysis.shares.filter(pl.col("group").is_in(groups)).to_dicts()
    if analysis.scoring_info.groups_are_labels:
        yield render_caption("How the texts read, in all and for each of their own labels.")
        rows = [row | {"group": f"labelled {row['group']}"} if row["labelled"] else row for row in rows]
    if 0 < len(groups) < len(analysis.groups):
        yield render_caption(
            f"These are the {len(groups)} largest of {len(analysis.groups):,} groups; groups.tsv has all."
        )
    rows.insert(0, {**analysis.overall, "group": "All texts"})
    yield render_legend(_SENTIMENT_COLORS)
    labelled_rows = [
        row for row in rows[: 1 if analysis.scoring_info.groups_are_labels else None] if row.get("labelled")
    ]
    if labelled_rows:
        yield build_tag("h3", "Going by their own labels")
        yield render_share_bars(labelled_rows, "group", "labelled", "labelled_")
        yield build_tag("h3", "Going by their words")
    yield render_share_bars(rows, "group", "texts")
    yield render_details(
        "How far these shares could be off by chance",
        render_caption(
            "With other texts of the same kind, a share would probably (19 times in 20) lie in the range in "
            "brackets. The range does not allow for texts that were misread."
        ),
        _render_interval_table("By their labels", labelled_rows, "labelled_") if labelled_rows else None,
        _render_interval_table("By their words", rows, ""),
    )


def _render_interval_table(title: str, rows: list[dict], prefix: str) -> Markup:
    return render_table(
        [title, *SENTIMENT_SIGNS],
        (
            [row["group"], *(format_share_interval(row, prefix + sentiment) for sentiment in SENTIMENT_SIGNS)]
            for row in rows
        ),
    )


def _render_trend(analysis: Analysis, trend: Trend) -> Iterator[Markup]:
    prefix, total_name = get_preferred_prefix(analysis), analysis.overall["group"]
    count_column = get_count_column(prefix)
    shares = trend.shares.filter(pl.col(count_column) > 0)
    overall = [
        row | {"period": _format_period(row["period"], trend.period)}
        for row in shares.filter(group=total_name).to_dicts()
    ]
    steps = [_format_period(start, trend.period) for start in trend.starts]

    def get_series(group: str, sentiment: str) -> list[float | None]:
        rows = shares.filter(pl.col(count_column) >= MIN_TEXTS_PER_POINT, group=group)
        return list(map(dict(rows.select("period", prefix + sentiment).iter_rows()).get, trend.starts))

    source_phrase = f"going by their {'own labels' if prefix else 'words'}"
    period_bars = render_share_bars(overall, "period", count_column, prefix)
    series = {sentiment: get_series(total_name, sentiment) for sentiment in ("positive", "negative")}
    if sum(share is not None for share in series["positive"]) < 3:
        yield from (
            render_caption(f"The texts of each {trend.period}, {source_phrase}."),
            render_legend(_SENTIMENT_COLORS),
            period_bars,
        )
        return
    yield render_caption(
        f"The shares of positive and negative texts in each {trend.period}, {source_phrase}. "
        f"A {trend.period} with fewer than {MIN_TEXTS_PER_POINT} texts has no point."
    )
    yield render_line_chart(series, steps, (0, 1), colors=_SENTIMENT_COLORS)
    groups = [] if analysis.scoring_info.groups_are_labels else analysis.get_largest_groups(MAX_TREND_LINES)
    group_series = {group: get_series(group, "negative") for group in groups}
    group_series = {group: points for group, points in group_series.items() if set(points) != {None}}
    if len(group_series) > 1:
        yield build_tag(
            "h3",
            "The share of negative texts in "
            + ("each group" if len(group_series) == len(analysis.groups) else "the largest groups"),
        )
        yield render_line_chart(group_series, steps, (0, 1))
    yield render_details(f"Each {trend.period} by itself", render_legend(_SENTIMENT_COLORS), period_bars)


def _format_period(start: date, period: str) -> str:
    if period in ("day", "3-day period", "week"):
        return f"{start.day} {start:%b %Y}"
    prefix = {"month": f"{start:%b} ", "quarter": f"Q{(start.month + 2) // 3} ", "year": ""}[period]
    return f"{prefix}{start.year}"


def _describe_method(analysis: Analysis) -> Iterator[str]:
    info = analysis.scoring_info
    yield (
        f"A program read each text with {info.scorer_description}. "
        "It heeds words such as “not”, “very” and “but”. "
        "It misses sarcasm, and often a complaint that is only implied, as in “the soup came last”. "
        "Handles such as @name, and the groups' own names, count as neither praise nor complaint."
    )
    yield _describe_neutral_class(analysis)
    if label_phrases := [
        f"{format_list(labels)} as {sentiment}"
        for sentiment, labels in info.labels_by_sentiment.items()
        if labels != [sentiment]
    ]:
        yield f"Of the labels that came with the texts, it counts {'; '.join(label_phrases)}."
    if len(analysis.mentions):
        yield (
            "A topic is judged by the part of the sentence that names it, so one text can praise one topic "
            "and criticise another. That is harder than judging a whole text: compare the topics with each "
            "other, and read the quotations, before you rely on a figure."
        )
        yield (
            "The quotations are copied from the texts, without e-mail addresses, long numbers, links and "
            "handles. They may still name people. They were chosen for being clear, so most texts are milder."
        )


def _describe_neutral_class(analysis: Analysis) -> str:
    info = analysis.scoring_info
    if not info.is_fitted:
        return (
            "“Neutral” means that it found no positive or negative word in a text, or that they cancel out. "
            "So a long text is seldom neutral: a mixed one goes to the side that weighs more."
        )
    unknown_note = (
        f" In {format_count(info.unknown_text_count, 'text')} it knew no word, which counts as neutral."
    )
    return (
        "“Neutral” means that a text reads like the neutral or middling ones that it learnt from."
        if info.has_neutral_class
        else "It has learnt no neutral class, so it calls even an indifferent text positive or negative."
    ) + unknown_note * bool(info.unknown_text_count)
