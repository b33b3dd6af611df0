"""The plots of an `Analysis`, modelled on figures 7 to 11 of the ECBOW paper."""

import logging
import math
import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sentjax.analysis import Analysis
from sentjax.analysis.word_profile import ANALYTIC_THINKING, EMOTIONAL_TONE, TONE
from sentjax.report.figure_style import (
    GRID_COLOR,
    NEGATIVE_COLOR,
    NEUTRAL_COLOR,
    POSITIVE_COLOR,
    TEXT_COLOR,
    NoFontError,
    create_figure,
    finalize_figure,
)
from sentjax.report.markup import truncate_text
from sentjax.utils.errors import InputError

log = logging.getLogger(__name__)

MAX_GROUPS = 12
MAX_PANELS = 120
MAX_WORDS = 50
_MAX_LABEL_LENGTH = 24

_POLARITY_COLORS = {"positive": POSITIVE_COLOR, "negative": NEGATIVE_COLOR}
_AXIS_LABELS = {
    TONE: "positive − negative, per 100 of both",
    EMOTIONAL_TONE: "positive − negative, per 100 words",
    ANALYTIC_THINKING: "categorical-dynamic index",
}


def plot_profiles(analysis: Analysis) -> dict[str, Figure]:
    """Returns all plots of `analysis` by name, except those with no data or with no installed font."""
    panels = {"summary": analysis.main_measures, "categories": analysis.categories}
    plots = {
        name: partial(plot_measures, analysis, measures) for name, measures in panels.items() if measures
    }
    plots |= {
        f"{polarity}_words": partial(plot_top_words, analysis, polarity) for polarity in analysis.top_words
    }
    figures, font_error = {}, None
    for name, plot in plots.items():
        try:
            figures[name] = plot()
        except NoFontError as error:
            font_error = error
    if font_error:
        log.warning(
            "Skipped the plots %s because %s",
            ", ".join(key for key in plots if key not in figures),
            font_error,
        )
    return figures


def plot_measures(analysis: Analysis, measures: Sequence[str] | None = None) -> Figure:
    """Plots a panel per measure, with the value and 95% interval of each of the largest groups.

    Args:
      analysis: a result of `analyze`.
      measures: keys of `analysis.measures`. Default: all.
    """
    names = list(analysis.measures if measures is None else measures)
    if not names or not set(names) <= set(analysis.measures):
        raise InputError(f"`measures` must be one or more of {', '.join(analysis.measures)}")
    groups = analysis.get_largest_groups(MAX_GROUPS)
    plotted_names = names[:MAX_PANELS]
    figure, panels = _create_subplot_grid(
        len(plotted_names), 4, 2.9, 1.1 + 0.28 * len(groups), share_labels=True
    )
    for axes, name in zip(panels, plotted_names, strict=True):
        value, low, high = np.array([analysis.measures[name][group] for group in groups]).T
        y_positions, errors = range(len(groups)), [value - low, high - value]
        if name in _AXIS_LABELS:  # an index has no natural zero, so it is drawn as a point
            axes.errorbar(value, y_positions, xerr=errors, fmt="o", color=TEXT_COLOR, linewidth=1.2)
        else:
            axes.barh(
                y_positions,
                value,
                0.65,
                xerr=errors,
                color=_POLARITY_COLORS.get(name, NEUTRAL_COLOR),
                ecolor=TEXT_COLOR,
            )
            axes.set_xlim(left=0)
        axes.set_title(truncate_text(name, _MAX_LABEL_LENGTH), loc="left", fontsize=11)
        axes.set_xlabel(_AXIS_LABELS.get(name, "per 100 words"), fontsize=9)
        axes.set_yticks(y_positions, [_format_group_label(analysis, group) for group in groups])
        axes.set_ylim(len(groups) - 0.5, -0.5)
    truncation_notes = [
        _format_truncation_note(len(groups), len(analysis.groups), "largest groups"),
        _format_truncation_note(len(plotted_names), len(names), "first measures"),
    ]
    _add_caption(figure, "Lines are 95% intervals; the number of texts is in brackets.", *truncation_notes)
    return finalize_figure(figure)


def plot_top_words(analysis: Analysis, polarity: str = "positive") -> Figure:
    """Plots a panel for each of the largest groups, with its most frequent words of one polarity.

    Args:
      analysis: a result of `analyze`.
      polarity: "positive" or "negative".
    """
    if polarity not in analysis.top_words:
        raise InputError(
            f"there are no {polarity!r} words: `polarity` must be 'positive' or 'negative', "
            "and the lexicon must have scores"
        )
    groups = analysis.get_largest_groups(MAX_GROUPS)
    word_lists = [analysis.top_words[polarity][group][:MAX_WORDS] for group in groups]
    max_word_count = max(1, *map(len, word_lists))
    max_rate = max((word_use.rate for word_uses in word_lists for word_use in word_uses), default=1)
    figure, panels = _create_subplot_grid(len(groups), 6, 2.6, 1 + 0.21 * max_word_count, share_labels=False)
    for axes, group, word_uses in zip(panels, groups, word_lists, strict=True):
        axes.barh(
            range(len(word_uses)),
            [word_use.rate for word_use in word_uses],
            0.7,
            color=_POLARITY_COLORS[polarity],
        )
        axes.set_yticks(
            range(len(word_uses)),
            [truncate_text(word_use.word, _MAX_LABEL_LENGTH) for word_use in word_uses],
            fontsize=9,
        )
        axes.set(xlim=(0, 1.05 * max_rate), ylim=(max_word_count - 0.5, -0.5))
        axes.set_title(_format_group_label(analysis, group), loc="left", fontsize=11)
        axes.set_xlabel("per 100 words", fontsize=9)
    truncation_note = _format_truncation_note(len(groups), len(analysis.groups), "largest groups")
    _add_caption(
        figure, f"The most used {polarity} words; the number of texts is in brackets.", truncation_note
    )
    return finalize_figure(figure)


def _create_subplot_grid(
    panel_count: int, max_columns: int, width: float, height: float, share_labels: bool
) -> tuple[Figure, list[Axes]]:
    """Creates panels of `width` by `height` inches, distributed evenly over the fewest rows."""
    row_count = math.ceil(panel_count / max_columns)
    column_count = math.ceil(panel_count / row_count)
    figure = create_figure(max(6, 1 + width * column_count), 0.3 + height * row_count)
    panels = [figure.add_subplot(row_count, column_count, index + 1) for index in range(panel_count)]
    for index, axes in enumerate(panels):
        axes.grid(axis="x", color=GRID_COLOR)
        axes.locator_params(axis="x", nbins=4)
        axes.tick_params(axis="y", length=0, labelleft=not share_labels or index % column_count == 0)
    return figure, panels


def _format_group_label(analysis: Analysis, group: str) -> str:
    return f"{truncate_text(group, _MAX_LABEL_LENGTH)} ({analysis.sizes[group][0]:,})"


def _format_truncation_note(shown_count: int, total_count: int, description: str) -> str:
    return (
        f"Only the {shown_count} {description} of {total_count:,} are drawn."
        if shown_count < total_count
        else ""
    )


def _add_caption(figure: Figure, *sentences: str) -> None:
    text = textwrap.fill(" ".join(sentences).strip(), int(13 * figure.get_figwidth()))
    figure.supxlabel(text, x=0.01, ha="left", fontsize=9)
