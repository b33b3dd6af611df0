"""SVG charts for the HTML pages. Coordinates are percentages, so charts scale while fonts keep their size.

A colour is a class in shell.css: "positive", "negative", "neutral", or a result of `get_series_color`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from markupsafe import Markup

from sentjax.utils.html import build_tag

PERCENT_FORMAT = "{:.0%}"
_SERIES_COLOR_COUNT = 7
_MAX_LARGE_MARKERS = 40
_MIN_LABELLED_SHARE = 0.09  # a narrower segment of a stacked bar cannot fit its label


class Bar(NamedTuple):
    """One bar. `interval` is drawn as an error bar. `text`, if given, replaces the value beside the bar."""

    label: object
    value: float
    interval: tuple[float, float] | None = None
    color: str = "series0"
    text: object = None


def get_series_color(index: int) -> str:
    """Returns the CSS class of series `index`. Blue and red are reserved for positive and negative."""
    return f"series{index % _SERIES_COLOR_COUNT}"


def render_bar_chart(
    rows: Iterable[Bar], scale: tuple[float, float] = (0, 1), value_format: str = PERCENT_FORMAT
) -> Markup:
    """Renders horizontal bars from zero. The (min, max) `scale` must include zero."""

    def render_bar(bar: Bar) -> Markup:
        shapes = []
        if math.isfinite(bar.value):
            start, end = sorted(_normalize_value(value, scale) for value in (0, bar.value))
            shapes.append(
                build_tag(
                    f"rect.{bar.color}",
                    x=_format_percent(start),
                    width=_format_percent(end - start),
                    height="100%",
                )
            )
        if bar.interval and all(map(math.isfinite, bar.interval)):
            low, high = (_format_percent(_normalize_value(value, scale)) for value in bar.interval)
            shapes.append(build_tag("line.whisker", x1=low, x2=high, y1="50%", y2="50%"))
            shapes += [build_tag("line.whisker", x1=x, x2=x, y1="20%", y2="80%") for x in (low, high)]
        text = value_format.format(bar.value) if math.isfinite(bar.value) else "–"
        return _render_row(bar.label, build_tag("svg.track", shapes, aria_hidden="true"), bar.text or text)

    ticks = (build_tag("span", value_format.format(value)) for value in (scale[0], sum(scale) / 2, scale[1]))
    return build_tag(
        "div.bars", map(render_bar, rows), _render_row(None, build_tag("div.ticks", ticks), None)
    )


def render_stacked_bar_chart(rows: Iterable[tuple[object, Mapping[str, float], object]]) -> Markup:
    """Renders one bar per (label, shares by colour, trailing text) row. Shares must sum to at most 1."""

    def render_segments(shares: Mapping[str, float]) -> Markup:
        shapes = []
        for (color, share), end in zip(shares.items(), accumulate(shares.values()), strict=True):
            tooltip = build_tag("title", f"{color}: {share:.0%}")
            shapes.append(
                build_tag(
                    f"rect.{color}",
                    tooltip,
                    x=_format_percent(end - share),
                    width=_format_percent(share),
                    height="100%",
                )
            )
            if share >= _MIN_LABELLED_SHARE:
                shapes.append(build_tag("text", f"{share:.0%}", x=_format_percent(end - share / 2), y="50%"))
        aria_label = ", ".join(f"{share:.0%} {color}" for color, share in shares.items())
        return build_tag("svg.track.stacked", shapes, role="img", aria_label=aria_label)

    return build_tag(
        "div.bars", (_render_row(label, render_segments(shares), text) for label, shares, text in rows)
    )


def render_line_chart(
    series: Mapping[str, Sequence[float | None]],
    steps: Sequence[object],
    scale: tuple[float, float] | None = None,
    value_format: str = PERCENT_FORMAT,
    colors: Mapping[str, str] | None = None,
    show_legend: bool = True,
) -> Markup:
    """Renders a line for each series, with a gap at each None or NaN.

    Args:
      steps: the labels of the evenly spaced points. The first, middle and last are displayed.
      scale: the (min, max) of the y axis. Default: the smallest range that includes zero and every value.
      value_format: a `str.format` template for ticks and tooltips.
      colors: the colour of each series. Default: `get_series_color`.
      show_legend: whether to add a legend when there are several series.
    """
    finite_values = {
        name: {step: value for step, value in enumerate(values) if value is not None and math.isfinite(value)}
        for name, values in series.items()
    }
    values = [0, *(value for points in finite_values.values() for value in points.values())]
    scale = scale or (min(values), max(values) if any(values) else 1)
    colors = {name: colors[name] if colors else get_series_color(i) for i, name in enumerate(series)}

    def render_line(name: str) -> Markup:
        coordinates = {
            step: (
                _format_percent(step / (len(steps) - 1) if len(steps) > 1 else 0),
                _format_percent(1 - _normalize_value(value, scale)),
            )
            for step, value in finite_values[name].items()
        }
        segments = ((coordinates[a], coordinates[b]) for a, b in pairwise(coordinates) if b == a + 1)
        radius = 3 if len(steps) <= _MAX_LARGE_MARKERS else 1.5
        tooltips = (
            build_tag("title", f"{name}, {steps[step]}: {value_format.format(value)}")
            for step, value in finite_values[name].items()
        )
        return build_tag(
            f"g.{colors[name]}",
            (build_tag("line", x1=x1, y1=y1, x2=x2, y2=y2) for (x1, y1), (x2, y2) in segments),
            (
                build_tag("circle", tooltip, cx=x, cy=y, r=radius)
                for tooltip, (x, y) in zip(tooltips, coordinates.values(), strict=True)
            ),
        )

    y_ticks = (
        build_tag("span", value_format.format(value)) for value in (scale[1], sum(scale) / 2, scale[0])
    )
    tick_indices = {0, len(steps) // 2 if len(steps) % 2 or len(steps) > 10 else 0, len(steps) - 1}
    return build_tag(
        "figure",
        render_legend(colors) if show_legend and len(series) > 1 else None,
        build_tag(
            "div.lines",
            build_tag("div.ticks.upright", y_ticks),
            build_tag("svg", map(render_line, series), role="img", aria_label=", ".join(series)),
            build_tag("span"),
            build_tag(
                "div.ticks",
                (build_tag("span", step) for index, step in enumerate(steps) if index in tick_indices),
            ),
        ),
    )


def render_legend(colors: Mapping[str, str]) -> Markup:
    """Renders a legend from a mapping of name to colour."""
    return build_tag(
        "p.legend", (build_tag("span", build_tag(f"i.dot.{color}"), name) for name, color in colors.items())
    )


def _render_row(label: object, track: Markup, text: object) -> Markup:
    return build_tag("div.row", build_tag("span.name", label), track, build_tag("span.figure", text))


def _normalize_value(value: float, scale: tuple[float, float]) -> float:
    return min(1, max(0, (value - scale[0]) / (scale[1] - scale[0] or 1)))


def _format_percent(share: float) -> str:
    return f"{share:.2%}"
