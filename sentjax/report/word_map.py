"""A 2-D map of word vectors, coloured by polarity."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from sentjax.report.markup import render_caption, truncate_text
from sentjax.report.projection import project_to_2d
from sentjax.report.runs import find_most_polar_rows, get_observed_rows
from sentjax.utils.errors import InputError
from sentjax.utils.html import build_tag
from sentjax.vectors import Vectors
from sentjax.vectors.cosine import l2_normalize

DEFAULT_MAP_WORDS, MAX_LABEL_LENGTH = 1000, 20

_MAX_LABELS = 170
# In pixels, matching page.css, which displays a label if the map is at least as wide as its breakpoint.
_BREAKPOINT_WIDTHS, _HEIGHT, _FONT_SIZE = (320, 560, 820), 520, 12


def compute_map_layout(
    vectors: Vectors, word_count: int = DEFAULT_MAP_WORDS, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Selects up to `word_count` frequent and strongly polar words, and projects their vectors.

    Returns:
      [words] their rows in descending label priority, and [words, 2] their coordinates from 0 to 1.
    """
    if word_count < 1:
        raise InputError(f"`words` must be at least 1, not {word_count}")
    groups = [*find_most_polar_rows(vectors, word_count // 4), get_observed_rows(vectors)[:word_count]]
    ranks = np.concatenate([np.arange(len(group)) for group in groups])
    interleaved_rows = np.concatenate(groups)[np.argsort(ranks, kind="stable")]
    rows = np.array(list(dict.fromkeys(interleaved_rows.tolist()))[:word_count])
    return rows, project_to_2d(l2_normalize(vectors.vectors[rows]), seed)


def select_visible_labels(
    points: np.ndarray, labels: Sequence[str], font_size: float, visible_indices: Sequence[int] = ()
) -> list[int]:
    """Returns `visible_indices` extended greedily with each label that overlaps no visible one.

    `points` is [labels, 2], in the same unit as `font_size`.
    """
    half_extents = (
        np.column_stack([_estimate_em_widths(labels), np.ones(len(labels))]) * font_size / 2 + font_size / 3
    )
    visible_indices = list(visible_indices)
    for index in range(len(labels)):
        is_disjoint = (
            np.abs(points[visible_indices] - points[index])
            > half_extents[visible_indices] + half_extents[index]
        ).any(axis=1)
        if is_disjoint.all() and len(visible_indices) < _MAX_LABELS:
            visible_indices.append(index)
    return visible_indices


def _estimate_em_widths(labels: Sequence[str]) -> np.ndarray:
    return np.array(
        [sum(1 if unicodedata.east_asian_width(char) in "WF" else 0.6 for char in label) for label in labels]
    )


def render_word_map(vectors: Vectors) -> Markup:
    """Renders the map as SVG. Each wider breakpoint adds more labels."""
    rows, coordinates = compute_map_layout(vectors)
    coordinates = 0.03 + 0.94 * coordinates
    words = [vectors.words[row] for row in rows]
    labels = [truncate_text(word, MAX_LABEL_LENGTH) for word in words]
    margins = _estimate_em_widths(labels) * _FONT_SIZE / 2
    visible_indices: list[int] = []
    label_tags = []
    for width in _BREAKPOINT_WIDTHS:
        points = coordinates * (width, _HEIGHT)
        at_edge = np.minimum(points[:, 0], width - points[:, 0]) < margins
        inside_indices = np.flatnonzero(~at_edge).tolist()
        selected = select_visible_labels(
            points[inside_indices],
            [labels[i] for i in inside_indices],
            _FONT_SIZE,
            [inside_indices.index(i) for i in visible_indices],
        )
        for index in (inside_indices[i] for i in selected[len(visible_indices) :]):
            x, y = (f"{coordinate:.1%}" for coordinate in coordinates[index])
            label_tags.append(
                build_tag(f"text.from{width}", labels[index], x=x, y=y, dy=-5, data_word=words[index])
            )
            visible_indices.append(index)
    polarities = np.zeros(len(rows)) if vectors.polarities is None else vectors.polarities[rows]
    strengths = np.minimum(1, np.abs(polarities) / (np.quantile(np.abs(polarities), 0.9) or 1))
    markers = [
        build_tag(
            f"circle.{'positive' if polarity > 0 else 'negative'}",
            cx=f"{x:.1%}",
            cy=f"{y:.1%}",
            r=4,
            style=f"--share:{strength:.0%}",
            data_word=word,
        )
        for word, (x, y), polarity, strength in zip(words, coordinates, polarities, strengths, strict=True)
    ]
    no_polarity_caption = (
        render_caption("This run has no polarities, so its dots are grey.")
        if vectors.polarities is None
        else None
    )
    return build_tag(
        "figure.map",
        no_polarity_caption,
        build_tag("svg", markers[::-1], label_tags, role="img", aria_label="A map of the words"),
    )
