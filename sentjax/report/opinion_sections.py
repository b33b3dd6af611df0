"""The sections of the analysis page on praise and complaints, by topic and by group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl
from markupsafe import Markup

from sentjax.analysis import Analysis, Quotation
from sentjax.analysis.shares import SENTIMENT_SIGNS
from sentjax.analysis.summary import get_preferred_prefix
from sentjax.report.charts import render_legend, render_stacked_bar_chart
from sentjax.report.markup import render_caption, render_columns, render_details
from sentjax.utils.formatting import format_count, format_list
from sentjax.utils.html import build_tag, join_html

MAX_SHOWN_GROUPS, MAX_SHOWN_TOPICS, EXPANDED_TOPIC_COUNT, MAX_LISTED_NAMES = 30, 60, 5, 5

_HEADINGS = {"positive": "Praise", "negative": "Complaints"}


def render_share_bars(
    rows: Iterable[Mapping], label_column: str, count_column: str, prefix: str = ""
) -> Markup:
    """Renders a stacked bar for each row of a share table, from the share columns with `prefix`."""
    return render_stacked_bar_chart(
        (
            row[label_column],
            {sentiment: row[prefix + sentiment] for sentiment in SENTIMENT_SIGNS},
            format_count(row[count_column], "text"),
        )
        for row in rows
    )


def render_topics(analysis: Analysis) -> Iterator[Markup]:
    mentioned = analysis.overall_topics.filter(pl.col("mentions") > 0)
    if rows := mentioned.head(MAX_SHOWN_TOPICS).to_dicts():
        yield render_caption(
            "What the texts say of each topic, the most mentioned first. “Neutral” means that a text "
            "names it with no clear opinion.",
            f" These are {len(rows)} of {len(mentioned):,}; topics.tsv has all."
            * (len(mentioned) > len(rows)),
        )
        yield render_legend({sentiment: sentiment for sentiment in SENTIMENT_SIGNS})
        yield render_share_bars(rows, "topic", "mentions")
    if unmentioned := analysis.overall_topics.filter(mentions=0)["topic"].to_list():
        yield render_caption(f"No text mentions {_format_quoted_names(unmentioned)}.")
    if rows:
        yield build_tag("h3", "In their own words")
    for index, row in enumerate(rows):
        heading = build_tag(
            "summary",
            build_tag("b", row["topic"]),
            " ",
            build_tag("span.figure", format_count(row["mentions"], "text")),
        )
        yield build_tag(
            "details.topic",
            heading,
            _render_topic(analysis, row),
            open="" if index < EXPANDED_TOPIC_COUNT else None,
        )


def _render_topic(analysis: Analysis, row: Mapping) -> Iterator[Markup]:
    if aliases := [word for word in row["words"].split("; ") if word != row["topic"]]:
        yield render_caption(f"Also counted here: {_format_quoted_names(aliases)}.")
    yield render_columns(*(_render_sentiment_column(analysis, row, sentiment) for sentiment in _HEADINGS))
    is_shown = pl.col("group").is_in(analysis.get_largest_groups(MAX_SHOWN_GROUPS))
    by_group = analysis.topics.filter(is_shown, topic=row["topic"]).to_dicts()
    if len(by_group) > 1:
        yield render_details(
            f"“{row['topic']}” in each group", render_share_bars(by_group, "group", "mentions")
        )


def _render_sentiment_column(analysis: Analysis, row: Mapping, sentiment: str) -> Markup:
    phrases, heading = row[_HEADINGS[sentiment].lower()], _HEADINGS[sentiment]
    return join_html(
        build_tag("h4", f"{heading}: {format_count(round(row[sentiment] * row['mentions']), 'text')}"),
        _render_chips(phrases.split("; ") if phrases else [], sentiment),
        (
            _render_quotation(analysis, quotation, sentiment)
            for quotation in analysis.quotations[row["topic"]][sentiment]
        ),
    )


def _render_quotation(analysis: Analysis, quotation: Quotation, sentiment: str) -> Markup:
    group = f"{'labelled ' * analysis.scoring_info.groups_are_labels}{quotation.group}, " * (
        len(analysis.groups) > 1
    )
    source = build_tag("span.figure", f"({group}row {quotation.row})")
    return build_tag(
        f"blockquote.{sentiment}",
        quotation.before,
        build_tag("mark", quotation.clause),
        quotation.after,
        " ",
        source,
    )


def render_group_differences(analysis: Analysis) -> Iterator[Markup]:
    if len(analysis.groups) < 2 or analysis.scoring_info.groups_are_labels:
        return
    group_bodies = {
        group: join_html(_render_group(analysis, group))
        for group in analysis.get_largest_groups(MAX_SHOWN_GROUPS)
    }
    if not any(group_bodies.values()):
        yield render_caption("No topic or phrase sets a group apart by more than chance could.")
    else:
        yield render_caption(
            "Where a group differs from the others by more than chance is likely to explain."
        )
        yield render_columns(
            *([build_tag("h3", group), body] for group, body in group_bodies.items() if body)
        )
        if undistinguished_groups := [group for group, body in group_bodies.items() if not body]:
            yield render_caption(f"Nothing stands out in {_format_quoted_names(undistinguished_groups)}.")
    if len(analysis.contrasts):
        yield build_tag("h3", "Words that change sides")
        yield render_caption(
            "These words go with better texts in one group, and with worse ones in another, "
            f"going by the {'labels' if get_preferred_prefix(analysis) else 'words'}."
        )
        pairs = analysis.contrasts.partition_by("word", maintain_order=True)
        yield build_tag(
            "ul",
            (
                build_tag("li", build_tag("b", pair["word"][0]), map(_render_contrast, pair.to_dicts()))
                for pair in pairs
            ),
        )


def _render_group(analysis: Analysis, group: str) -> Iterator[Markup]:
    if names := analysis.topics.filter("is_typical", group=group)["topic"].to_list():
        yield build_tag("p", f"Talks more about {_format_quoted_names(names)}.")
    for comparison in "better", "worse":
        if names := analysis.topics.filter(group=group, stands_out=comparison)["topic"].to_list():
            yield build_tag("p", f"Does {comparison} on {_format_quoted_names(names)}.")
    for sentiment, heading in _HEADINGS.items():
        if phrases := analysis.phrases.filter(group=group, side=sentiment)["phrase"].to_list():
            yield join_html(build_tag("h4", f"Its own {heading.lower()}"), _render_chips(phrases, sentiment))


def _render_contrast(row: Mapping) -> Markup:
    sentiment = row["leaning"]
    return build_tag(
        f"blockquote.{sentiment}",
        f"In “{row['group']}”, {row[sentiment]:.0%} of the {row['texts']:,} texts that use it "
        f"are {sentiment}, against {row[f'others_{sentiment}']:.0%} of the rest.",
    )


def _render_chips(phrases: Sequence[str], sentiment: str) -> Markup | None:
    return (
        build_tag(f"p.chips.{sentiment}", (join_html(build_tag("span", phrase), " ") for phrase in phrases))
        if phrases
        else None
    )


def _format_quoted_names(names: Sequence[str]) -> str:
    listed_names = names if len(names) <= MAX_LISTED_NAMES + 1 else names[:MAX_LISTED_NAMES]
    return format_list(
        [f"“{name}”" for name in listed_names]
        + [f"{len(names) - len(listed_names):,} more"] * (listed_names != names)
    )
