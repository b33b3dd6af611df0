"""Plots of losses, scores and words. Each function returns a matplotlib figure."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sentjax.evaluation import Score, compare, polarity_by_frequency
from sentjax.report.figure_style import (
    GRID_COLOR,
    NEGATIVE_COLOR,
    NEUTRAL_COLOR,
    POSITIVE_COLOR,
    TEXT_COLOR,
    create_figure,
    finalize_figure,
)
from sentjax.report.markup import truncate_text
from sentjax.report.runs import Run, Runs, load_named_runs
from sentjax.report.word_map import (
    DEFAULT_MAP_WORDS,
    MAX_LABEL_LENGTH,
    compute_map_layout,
    select_visible_labels,
)
from sentjax.utils.errors import InputError

ScoresByTest = Mapping[str, Mapping[str, Score]]

FIGURE_WIDTH = 9.5
# Blue and red are reserved for positive and negative.
_SERIES_COLORS = ("#0b7a75", "#e69f00", "#7b4fa3", "#56b4e9", "#cc79a7", "#333333", "#8c6d31")
_MARKERS = "osD^v"
_MAX_COLUMNS = 3
_MAP_HEIGHT, _MAP_FONT_SIZE = 6.6, 8
_POLARITY_COLORMAP = LinearSegmentedColormap.from_list(
    "polarity", [NEGATIVE_COLOR, "#dcdee1", POSITIVE_COLOR]
)


def plot_losses(runs: Runs) -> Figure:
    """Plots the mean loss per epoch, with a subplot per objective term and a line per run that has it.

    Args:
      runs: `Vectors`, a result of `train` or a path; or a list of those, or a dict of them by name.
    """
    histories = {name: vectors.metadata.get("history", {}) for name, vectors in load_named_runs(runs).items()}
    terms = list(dict.fromkeys(term for history in histories.values() for term in history))
    if not terms:
        raise InputError("`runs` has no loss history: pass a run directory, not an exported vector file")
    column_count = min(len(terms), _MAX_COLUMNS)
    row_count = -(-len(terms) // column_count)
    figure, legend_handles = create_figure(FIGURE_WIDTH, 0.4 + 2.7 * row_count), {}
    for panel, term in enumerate(terms, 1):
        axes = figure.add_subplot(row_count, column_count, panel, title=term, xlabel="epoch")
        for index, (name, history) in enumerate(histories.items()):
            if term in history:
                losses = np.array(history[term], float)
                (legend_handles[name],) = axes.plot(
                    np.arange(len(losses)) + 1, losses, ms=3.5, **_get_series_style(index)
                )
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid(axis="y", color=GRID_COLOR)
    figure.axes[0].set_ylabel("mean loss")
    return _finalize_with_legend(
        figure, {name: legend_handles[name] for name in histories if name in legend_handles}
    )


def plot_scores(table: ScoresByTest) -> Figure:
    """Plots each run's score and 95% interval, with a row per test.

    Args:
      table: scores by test, then by run, as from `evaluation.compare` or `Report.scores`.
    """
    names = _get_run_names(table)
    figure, legend_handles = create_figure(FIGURE_WIDTH, 1 + len(table) * (0.24 + 0.11 * len(names))), {}
    axes = figure.add_subplot(xlabel="score x 100, with its 95% interval")
    for index, name in enumerate(names):
        values, errors = _compute_error_bars([scores[name] for scores in table.values()])
        y_positions = np.arange(len(table)) + _compute_dodge_offset(index, len(names), 0.75)
        legend_handles[name] = axes.errorbar(
            values, y_positions, xerr=errors, ls="", ms=5, **_get_series_style(index)
        ).lines[0]
    for row in range(0, len(table), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=GRID_COLOR, alpha=0.4, lw=0, zorder=0)
    axes.set_yticks(range(len(table)), [truncate_text(title, 60) for title in table])
    axes.set_xlim(min(0, axes.dataLim.xmin), 100)
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=GRID_COLOR)
    return _finalize_with_legend(figure, legend_handles)


def plot_accuracy_by_frequency(runs: Runs, lexicon: str | Mapping[str, float] = "mpqa") -> Figure:
    """Plots each run's accuracy of word polarity classification by frequency band, rarest first.

    Args:
      runs: as in `plot_losses`.
      lexicon: the gold polarities: the name of a lexicon, or a mapping from word to score.
    """
    named_vectors = load_named_runs(runs)
    table = compare(named_vectors, {"": lambda vectors: polarity_by_frequency(vectors, lexicon)})
    if not table:
        raise InputError(
            "too few lexicon words have vectors and were not used in training: pass another `lexicon`"
        )
    figure, legend_handles = create_figure(FIGURE_WIDTH, 3.6), {}
    has_counts = any(vectors.counts is not None for vectors in named_vectors.values())
    x_label = "times a word occurred in training" if has_counts else "rank of a word in the file"
    axes = figure.add_subplot(xlabel=x_label, ylabel="accuracy, %", ylim=(0, 102))
    for index, name in enumerate(named_vectors):
        values, errors = _compute_error_bars([scores[name] for scores in table.values()])
        x_positions = np.arange(len(table)) + _compute_dodge_offset(index, len(named_vectors), 0.2)
        legend_handles[name] = axes.errorbar(
            x_positions, values, errors, ms=5, elinewidth=1, **_get_series_style(index)
        ).lines[0]
    word_counts = [scores[table.names[0]].used for scores in table.values()]
    axes.set_xticks(
        range(len(table)),
        [f"{band}\n{count:,} words" for band, count in zip(table, word_counts, strict=True)],
    )
    axes.set_xlim(-0.5, len(table) - 0.5)
    axes.grid(axis="y", color=GRID_COLOR)
    return _finalize_with_legend(figure, legend_handles)


def plot_word_map(run: Run, words: int = DEFAULT_MAP_WORDS, seed: int = 0) -> Figure:
    """Plots frequent and strongly polar words by t-SNE. Vectors with no polarities are drawn in grey.

    Args:
      run: `Vectors`, a result of `train` or a path.
      words: the maximum number of words.
      seed: the random seed of t-SNE.
    """
    (vectors,) = load_named_runs([run]).values()
    rows, coordinates = compute_map_layout(vectors, words, seed)
    figure = create_figure(FIGURE_WIDTH, _MAP_HEIGHT)
    axes = figure.add_subplot(xlim=(-0.05, 1.05), ylim=(-0.03, 1.04))
    axes.set_axis_off()
    markers = axes.scatter(coordinates[:, 0], coordinates[:, 1], s=24, color=NEUTRAL_COLOR, linewidths=0)
    if vectors.polarities is not None:
        polarities = vectors.polarities[rows]
        markers.set(array=polarities, cmap=_POLARITY_COLORMAP, facecolor=None)
        markers.set_norm(CenteredNorm(halfrange=np.quantile(np.abs(polarities), 0.9) or 1))
        colorbar = figure.colorbar(
            markers, location="bottom", fraction=0.02, aspect=40, pad=0.01, extend="both"
        )
        colorbar.set_label("polarity, from negative to positive")
    labels = [truncate_text(vectors.words[row], MAX_LABEL_LENGTH) for row in rows]
    for index in select_visible_labels(
        coordinates * (FIGURE_WIDTH, _MAP_HEIGHT - 1) * 72 / 1.1, labels, _MAP_FONT_SIZE
    ):
        x, y = coordinates[index] + (0, 0.007)
        axes.text(
            x,
            y,
            labels[index],
            size=_MAP_FONT_SIZE,
            color=TEXT_COLOR,
            ha="center",
            va="bottom",
            in_layout=False,
        )
    return finalize_figure(figure)


def _get_run_names(table: ScoresByTest) -> list[str]:
    if not table:
        raise InputError("`table` has no scores to plot: pass the result of evaluation.compare")
    return list(next(iter(table.values())))


def _compute_error_bars(scores: Sequence[Score]) -> tuple[np.ndarray, np.ndarray]:
    values, lows, highs = 100 * np.array([(score.value, score.low, score.high) for score in scores]).T
    return values, np.abs([values - lows, highs - values])


def _compute_dodge_offset(index: int, count: int, total_width: float) -> float:
    """Returns the offset of series `index` of `count`, so that error bars do not overlap."""
    return total_width * ((index + 0.5) / count - 0.5)


def _get_series_style(index: int) -> dict:
    return {"color": _SERIES_COLORS[index % len(_SERIES_COLORS)], "marker": _MARKERS[index % len(_MARKERS)]}


def _finalize_with_legend(figure: Figure, legend_handles: Mapping[str, Artist]) -> Figure:
    # Truncate on the left, because paths differ at their ends.
    labels = [truncate_text(name[::-1], 30)[::-1] for name in legend_handles]
    column_count = 6 if max(map(len, labels)) < 12 else 3
    figure.legend(
        legend_handles.values(), labels, loc="outside upper center", ncols=column_count, frameon=False
    )
    return finalize_figure(figure)
