"""Compares the scores of runs with a baseline, and tests their differences for significance."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from sentjax.evaluation.outcomes import BenchmarkOutcomes, differ_significantly
from sentjax.report.charts import Bar, get_series_color, render_bar_chart
from sentjax.utils.html import build_tag, join_html

SHARE_FORMAT, CORRELATION_FORMAT = "{:.1%}", "{:.2f}"
ERROR_BAR_CAPTION = (
    "A whisker and the figures in brackets show where the true score likely lies (a 95% interval)."
)


class RunComparison(NamedTuple):
    """The outcomes of each run in one benchmark.

    Attributes:
      heading, description, baseline_label: text displayed on the page.
      value_format: a `str.format` template for the scores.
    """

    heading: str
    description: str
    baseline_label: str
    runs: Mapping[str, BenchmarkOutcomes]
    value_format: str = SHARE_FORMAT
    lower_is_better: bool = False

    def compute_differences(self) -> Iterator[ScoreDifference]:
        """Compares each later run with the first."""
        first, *other_runs = self.runs
        return (compute_difference(self.runs, first, other, self.lower_is_better) for other in other_runs)


class ScoreDifference(NamedTuple):
    better_run: str
    worse_run: str
    magnitude: float
    is_significant: bool

    def render_sentence(self, value_format: str = SHARE_FORMAT) -> Markup:
        if not self.magnitude:
            return join_html(
                render_run_name(self.better_run),
                " and ",
                render_run_name(self.worse_run),
                " score the same. ",
            )
        magnitude_text = (
            f"{100 * self.magnitude:.1f} points"
            if value_format == SHARE_FORMAT
            else value_format.format(self.magnitude)
        )
        significance_text = "is beyond chance" if self.is_significant else "could be chance"
        return join_html(
            render_run_name(self.better_run),
            " leads ",
            render_run_name(self.worse_run),
            f" by {magnitude_text}, which {significance_text}. ",
        )


def compute_difference(
    runs: Mapping[str, BenchmarkOutcomes], first: str, other: str, lower_is_better: bool = False
) -> ScoreDifference:
    difference = (runs[first].score.value - runs[other].score.value) * (-1 if lower_is_better else 1)
    better_run, worse_run = (first, other) if difference >= 0 else (other, first)
    return ScoreDifference(
        better_run, worse_run, abs(difference), differ_significantly(runs[first], runs[other])
    )


def make_score_bar(
    label: str, outcomes: BenchmarkOutcomes, index: int, value_format: str = SHARE_FORMAT
) -> Bar:
    score = outcomes.score
    text = f"{value_format} ({value_format} to {value_format})".format(score.value, score.low, score.high)
    return Bar(label, score.value, (score.low, score.high), get_series_color(index), text)


def make_baseline_bar(label: str, value: float, value_format: str = SHARE_FORMAT) -> Bar:
    return Bar(label, value, color="neutral", text=value_format.format(value))


def render_comparison(comparison: RunComparison) -> Markup:
    rows = [
        make_score_bar(name, run, i, comparison.value_format)
        for i, (name, run) in enumerate(comparison.runs.items())
    ]
    rows.append(
        make_baseline_bar(
            comparison.baseline_label, next(iter(comparison.runs.values())).baseline, comparison.value_format
        )
    )
    axis_min = min(math.floor(run.score.low) for run in comparison.runs.values())
    chart = (
        render_bar_chart(rows)
        if comparison.value_format == SHARE_FORMAT
        else render_bar_chart(rows, (min(0, axis_min), 1), comparison.value_format)
    )
    sentences = join_html(
        difference.render_sentence(comparison.value_format) for difference in comparison.compute_differences()
    )
    return build_tag(
        "figure",
        build_tag("h3", comparison.heading),
        build_tag("p.caption", comparison.description),
        chart,
        build_tag("p", sentences) if sentences else None,
    )


def render_run_name(name: str) -> Markup:
    return build_tag("b", name)


def render_enumeration(items: Iterable[object]) -> Markup:
    """Joins `items` as "a, b and c"."""
    *leading, last = parts = list(items)
    separators: Sequence[str] = [*[", "] * (len(leading) - 1), " and "] if leading else []
    return join_html(zip(parts, separators, strict=False), last)
