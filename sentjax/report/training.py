"""The report's section on training: the settings and losses of the runs."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from sentjax.report.charts import get_series_color, render_legend, render_line_chart
from sentjax.report.markup import render_caption, render_columns, render_details, render_table, truncate_text
from sentjax.utils.html import build_tag, join_html
from sentjax.vectors import Vectors

RunSettings = Mapping[str, str]

MAX_SETTING_LENGTH = 20


def get_run_settings(vectors: Vectors) -> RunSettings:
    settings = {name: value for name, value in vectors.metadata.get("settings", {}).items() if name != "dim"}
    if "epoch" in vectors.metadata:  # fewer than configured after early stopping
        settings["epochs"] = vectors.metadata["epoch"]
    return {name: str(value) for name, value in (vectors.summary() | settings).items()}


def find_differing_settings(run_settings: Sequence[RunSettings]) -> list[str]:
    """Returns the names of the settings that all runs have with differing values, "model" first."""
    names = sorted(_collect_keys(run_settings), key=lambda name: name != "model")
    return [
        name
        for name in names
        if all(name in run for run in run_settings) and len({run[name] for run in run_settings}) > 1
    ]


def render_training(named_vectors: Mapping[str, Vectors]) -> Markup:
    run_settings = [get_run_settings(vectors) for vectors in named_vectors.values()]

    def render_settings(names: Sequence[str]) -> Markup:
        return render_table(
            ["", *named_vectors],
            (
                [name, *(truncate_text(run.get(name, "–"), MAX_SETTING_LENGTH) for run in run_settings)]
                for name in names
            ),
        )

    main_names = find_differing_settings(run_settings) or list(next(iter(named_vectors.values())).summary())
    other_names = [name for name in _collect_keys(run_settings) if name not in main_names]
    return join_html(
        build_tag("h3", "What differs") if find_differing_settings(run_settings) else None,
        render_settings(main_names),
        render_details("Other settings", render_settings(other_names)) if other_names else None,
        _render_losses(named_vectors),
    )


def _collect_keys(mappings: Sequence[RunSettings]) -> list[str]:
    return list(dict.fromkeys(key for mapping in mappings for key in mapping))


def _render_losses(named_vectors: Mapping[str, Vectors]) -> Markup | None:
    histories = {name: vectors.metadata.get("history", {}) for name, vectors in named_vectors.items()}
    colors = {name: get_series_color(index) for index, name in enumerate(named_vectors) if histories[name]}

    def render_panel(term: str) -> Markup:
        series = {name: history[term] for name, history in histories.items() if term in history}
        epochs = [f"epoch {epoch + 1}" for epoch in range(max(map(len, series.values())))]
        return build_tag(
            "figure",
            build_tag("h4", term),
            render_line_chart(series, epochs, value_format="{:.3g}", colors=colors, show_legend=False),
        )

    if not colors:
        return None
    return join_html(
        build_tag("h3", "Losses"),
        render_caption(
            "A loss is the error that training tries to lower, and an epoch is one pass over the texts. "
            "A model may have several losses. Those of different models cannot be compared."
        ),
        render_legend(colors) if len(named_vectors) > 1 else None,
        render_columns(*map(render_panel, _collect_keys(list(histories.values())))),
    )
