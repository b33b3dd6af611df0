"""Writes the records of completed cells as JSON, Markdown tables and a plot."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sentjax import InputError
from sentjax.utils.storage import open_atomic_file

Metrics = Mapping[str, Any]  # each value is a Score or a number
Cell = Callable[[], Metrics]
CellRecord = dict[str, Any]  # keys: "settings", "measures" and "seconds"


class Table(NamedTuple):
    """The layout and cells of one table for one seed.

    Attributes:
      title: the heading, which also identifies the table across seeds.
      cells: the cells by (row, column). The column may be "", since each metric gets a separate column.
      axis_labels: the labels of the row axis and the column axis.
      plot_kind: the type of plot. "log lines" requires numeric row names.
      value_format: the format specification of a value.
      note: the text below the table.
    """

    title: str
    cells: Mapping[tuple[str, str], Cell]
    axis_labels: tuple[str, str] = ("model", "")
    plot_kind: Literal["dots", "log dots", "lines", "log lines", "heat"] = "dots"
    value_format: str = ".1f"
    note: str = ""


class TableResults:
    """The cell records of one table, for the seeds in which all its cells are complete."""

    def __init__(
        self, tables_by_seed: Sequence[Table], load_record: Callable[[Cell], CellRecord | None]
    ) -> None:
        self.table = tables_by_seed[0]
        self.records_by_seed: dict[int, dict[tuple[str, str], CellRecord]] = {}
        for seed, table in enumerate(tables_by_seed):
            records = {key: record for key, cell in table.cells.items() if (record := load_record(cell))}
            if len(records) == len(table.cells):
                self.records_by_seed[seed] = records
        first_records = next(iter(self.records_by_seed.values()), {})
        self.rows = list(dict.fromkeys(row for row, _ in first_records))
        self.columns = list(dict.fromkeys(column for _, column in first_records))
        self.metrics = list(
            dict.fromkeys(name for record in first_records.values() for name in record["measures"])
        )

    def get_values(self, column: str, metric: str, field: str = "value") -> np.ndarray:
        """Returns `field` of `metric` in `column` as [seeds, rows], with NaN where it is missing."""
        records_by_seed = [
            [records.get((row, column), {}) for row in self.rows] for records in self.records_by_seed.values()
        ]
        return np.array(
            [
                [record.get("measures", {}).get(metric, {}).get(field) for record in records]
                for records in records_by_seed
            ],
            float,
        )

    def compute_margins(self, column: str, metric: str) -> np.ndarray:
        """Returns the half-widths of the confidence intervals as [rows], averaged over seeds."""
        return (self.get_values(column, metric, "high") - self.get_values(column, metric, "low")).mean(0) / 2


def write_report(
    stem: Path, tables_by_seed: list[list[Table]], load_record: Callable[[Cell], CellRecord | None]
) -> str:
    """Writes STEM.json, STEM.md and STEM.png, and returns the Markdown.

    Args:
      stem: the output path without a suffix.
      tables_by_seed: the tables of each seed.
      load_record: returns a cell's record, or None if the cell is not complete.
    """
    # Later seeds may omit an expensive table, so tables are matched by title.
    tables_by_title = (
        [table for tables in tables_by_seed for table in tables if table.title == first_table.title]
        for first_table in tables_by_seed[0]
    )
    table_results = [TableResults(tables, load_record) for tables in tables_by_title]
    complete_results = [results for results in table_results if results.records_by_seed]
    if not complete_results:
        raise InputError(
            f"{stem.parent} has no complete table with these settings: rerun without --report_only"
        )
    records = [
        {"table": results.table.title, "seed": seed, "row": row, "column": column, "note": results.table.note}
        | record
        for results in complete_results
        for seed, seed_records in results.records_by_seed.items()
        for (row, column), record in seed_records.items()
    ]
    markdown = "\n".join(map(_format_section, table_results))
    for suffix, content in {".json": json.dumps(records, indent=1), ".md": markdown}.items():
        with open_atomic_file(stem.with_suffix(suffix), overwrite=True) as file:
            file.write(content.encode())
    with open_atomic_file(stem.with_suffix(".png"), overwrite=True) as file:
        _build_figure(complete_results).savefig(file, format="png", dpi=90)
    return markdown


def _format_section(results: TableResults) -> str:
    table, seed_count = results.table, len(results.records_by_seed)
    if not seed_count:
        return f"### {table.title}\n\nNo seed is finished.\n"
    # A wide table is split into one grid per metric.
    is_wide = len(results.metrics) * len(results.columns) > 10
    metric_groups = [[metric] for metric in results.metrics] if is_wide else [results.metrics]
    seed_note = f"Mean ± standard deviation of {seed_count} seeds." if seed_count > 1 else "One seed."
    grids = [_format_grid(results, metrics) for metrics in metric_groups]
    return "\n\n".join([f"### {table.title}", *grids, f"{seed_note} {table.note}".strip()]) + "\n"


def _format_grid(results: TableResults, metrics: list[str]) -> str:
    table = results.table
    corner_heading = (
        f"{metrics[0]}: {table.axis_labels[0]}" if metrics != results.metrics else table.axis_labels[0]
    )
    columns = [[corner_heading, "---", *results.rows, "*interval*", "*items*"]]
    for metric in metrics:
        for column in results.columns:
            if not np.isnan(values := results.get_values(column, metric)).all():
                column_label = column and f"{table.axis_labels[1]} {column}".strip()
                heading = ", ".join(filter(None, [metric, column_label])) if metrics[1:] else column_label
                means = [_format_mean(seed_values, table.value_format) for seed_values in values.T]
                columns.append([heading or metric, "---:", *means, *_format_footer(results, column, metric)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True) if any(line[1:]))


def _format_mean(seed_values: np.ndarray, value_format: str) -> str:
    if np.isnan(seed_values).any():
        return "–"
    deviation = f"{seed_values.std(ddof=1) if len(seed_values) > 1 else 0:{value_format}}"
    return f"{seed_values.mean():{value_format}}" + (f" ± {deviation}" if float(deviation) else "")


def _format_footer(results: TableResults, column: str, metric: str) -> list[str]:
    """Formats the largest interval half-width in `column`, and the number of test items scored."""
    used_counts, total_counts = (results.get_values(column, metric, field) for field in ("used", "total"))
    if np.isnan(used_counts).all():
        return ["", ""]
    count_range = "–".join(
        dict.fromkeys(f"{count:,.0f}" for count in (np.nanmin(used_counts), np.nanmax(used_counts)))
    )
    margin = np.nanmax(results.compute_margins(column, metric))
    return [f"± {margin:{results.table.value_format}}", f"{count_range} of {np.nanmax(total_counts):,.0f}"]


def _build_figure(table_results: list[TableResults]) -> Figure:
    """Builds a figure with one row of panels per table, and one panel per metric."""
    heights = [_compute_height(results) for results in table_results]
    width = max(8, 1.5 + 3.3 * max(len(results.metrics) for results in table_results))
    figure = Figure((min(width, 16), sum(heights)), layout="constrained")
    subfigures = figure.subfigures(len(table_results), squeeze=False, height_ratios=heights)[:, 0]
    for subfigure, results in zip(subfigures, table_results, strict=True):
        table, seed_count = results.table, len(results.records_by_seed)
        subfigure.suptitle(f"{table.title} ({seed_count} seed{'s' * (seed_count > 1)})", fontweight="bold")
        subfigure.supxlabel(table.note.replace("`", ""), fontsize=8)
        axis_sharing = {"sharex": "log" in table.plot_kind, "sharey": table.plot_kind != "lines"}
        panels = subfigure.subplots(1, len(results.metrics), squeeze=False, **axis_sharing)[0]  # type: ignore[call-overload]
        for panel, metric in zip(panels, results.metrics, strict=True):
            panel.set_title(metric, fontsize=10)
            {"dots": _plot_dots, "lines": _plot_lines, "heat": _plot_heatmap}[
                table.plot_kind.removeprefix("log ")
            ](panel, results, metric)
        if table.plot_kind != "heat" and results.columns[1:]:
            panels[-1].legend(
                title=table.axis_labels[1], loc="upper left", bbox_to_anchor=(1, 1), frameon=False
            )
    return figure


def _compute_height(results: TableResults) -> float:
    if "dots" not in results.table.plot_kind:
        return 4
    return 1.6 + len(results.rows) * (0.15 + 0.08 * len(results.columns))


def _plot_dots(panel: Axes, results: TableResults, metric: str) -> None:
    positions = np.arange(len(results.rows))
    offsets = np.linspace(-0.45, 0.45, len(results.columns) + 2)[1:-1]
    for column, offset in zip(results.columns, offsets, strict=True):
        means, margins = results.get_values(column, metric).mean(0), results.compute_margins(column, metric)
        panel.errorbar(
            means, positions + offset, xerr=margins, fmt="o", markersize=4, linewidth=1, label=column
        )
    if results.table.plot_kind == "log dots":
        panel.set_xscale("log")
        panel.minorticks_off()
    panel.set_yticks(positions, results.rows)
    panel.set_ylim(len(positions) - 0.5, -0.5)
    panel.grid(axis="x", alpha=0.3)


def _plot_lines(panel: Axes, results: TableResults, metric: str) -> None:
    """Plots rows at evenly spaced x positions or, for "log lines", at their values on log-log axes."""
    positions = (
        np.array(results.rows, float)
        if results.table.plot_kind == "log lines"
        else np.arange(len(results.rows))
    )
    for column in results.columns:
        means, margins = results.get_values(column, metric).mean(0), results.compute_margins(column, metric)
        panel.plot(positions, means, "o-", markersize=3, label=column)
        panel.fill_between(positions, means - margins, means + margins, alpha=0.12)
    if results.table.plot_kind == "log lines":
        panel.set(xscale="log", yscale="log")
    else:
        panel.set_xticks(positions, results.rows, fontsize=8)
    panel.set_xlabel(results.table.axis_labels[0])
    panel.grid(alpha=0.3)


def _plot_heatmap(panel: Axes, results: TableResults, metric: str) -> None:
    """Plots a heat map of `metric`. All panels of a table share one colour scale."""
    grids = {
        name: np.column_stack([results.get_values(column, name).mean(0) for column in results.columns])
        for name in results.metrics
    }
    values = np.array(list(grids.values()))
    panel.imshow(grids[metric], "Blues", vmin=values.min(), vmax=values.max(), aspect="auto")
    for (row, column), value in np.ndenumerate(grids[metric]):
        colour = "white" if value > values.min() + 0.6 * np.ptp(values) else "black"
        panel.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour, fontsize=8)
    panel.set_xticks(range(len(results.columns)), results.columns, fontsize=8)
    panel.set_yticks(range(len(results.rows)), results.rows, fontsize=8)
    panel.set(ylabel=results.table.axis_labels[0], xlabel=results.table.axis_labels[1])
    panel.label_outer()
