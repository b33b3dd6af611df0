"""Results as HTML tables, for notebooks and for the report. Every cell is escaped."""

from collections.abc import Mapping, Sequence

import numpy as np

from sentjax.utils.html import build_html_table
from sentjax.vectors.cosine import find_top_indices

_BARS = "▁▂▃▄▅▆▇█"
_MAX_BARS = 30
_FREQUENT_WORD_COUNT = 5000


def select_polar_rows(polarities: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the most positive and of the most negative frequent words, by descending magnitude.

    Args:
      polarities: [words] in order of descending word frequency.
      count: the maximum number of rows for each sign.
    """
    # A rare word's polarity is estimated from too few texts.
    frequent = polarities[:_FREQUENT_WORD_COUNT]
    positive, negative = find_top_indices(frequent, count), find_top_indices(-frequent, count)
    return positive[frequent[positive] > 0], negative[frequent[negative] < 0]


def render_vectors_html(
    summary: Mapping[str, str], words: Sequence[str], polarities: np.ndarray | None
) -> str:
    """A table of `summary`, the first `words` and, given `polarities` [words], the most polar words."""
    word_lists = {"first words": words[:10]}
    if polarities is not None:
        for sentiment, rows in zip(("positive", "negative"), select_polar_rows(polarities, 10), strict=True):
            word_lists[f"most {sentiment}"] = [words[row] for row in rows]
    return build_html_table(
        ("Vectors", ""),
        [*summary.items(), *((name, ", ".join(word_list)) for name, word_list in word_lists.items())],
    )


def render_history_html(history: Mapping[str, Sequence[float]]) -> str:
    """A table of each term's first and last loss, with a sparkline. `history` has one loss per epoch."""
    rows = (
        (term, f"{loss[0]:.4g}", f"{loss[-1]:.4g}", _render_sparkline(loss)) for term, loss in history.items()
    )
    return build_html_table(("loss", "first epoch", "last epoch", "course"), rows)


def _render_sparkline(losses: Sequence[float]) -> str:
    epochs = np.linspace(0, len(losses) - 1, min(len(losses), _MAX_BARS)).round().astype(int)
    samples = np.nan_to_num(np.array(losses, float)[epochs])
    heights = (samples - samples.min()) / (np.ptp(samples) or 1) * (len(_BARS) - 1)
    return "".join(_BARS[round(height)] for height in heights)
