"""The report's search index and its lists of the most polar words."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import numpy as np
from markupsafe import Markup

from sentjax.report.examples import Example
from sentjax.report.markup import render_columns, truncate_text
from sentjax.report.runs import find_most_polar_rows
from sentjax.utils.html import build_tag, join_html
from sentjax.vectors import Vectors

NEIGHBOR_COUNT, POLAR_WORD_COUNT = 10, 12


def build_search_index(vectors: Vectors, word_count: int) -> dict[str, Any]:
    """Returns the data for page.js: the first `word_count` words and their neighbours among those words.

    Neighbour lists are smaller than the vectors. `total` is the vocabulary size, `each` the number of
    neighbours per word, and `strong` the absolute polarity that is drawn at full colour.
    """
    words = vectors.words[:word_count]
    neighbor_lists = vectors.most_similar_batch(words, NEIGHBOR_COUNT, restrict_vocab=word_count)
    word_to_row, polarities = vectors.key_to_index, vectors.polarities
    return {
        "words": words,
        "total": len(vectors),
        "each": len(neighbor_lists[0]),
        "neighbors": _encode_base64(
            [[word_to_row[word] for word, _ in neighbors] for neighbors in neighbor_lists], "<u2"
        ),
        "cosines": _encode_base64(
            [[round(100 * cosine) for _, cosine in neighbors] for neighbors in neighbor_lists], "i1"
        ),
        "counts": None if vectors.counts is None else vectors.counts[:word_count].tolist(),
        "polarities": None if polarities is None else _encode_base64(polarities[:word_count], "<f4"),
        "strong": 1 if polarities is None else float(np.quantile(np.abs(polarities[:word_count]), 0.95)) or 1,
    }


def _encode_base64(values: Any, dtype: str) -> str:
    return base64.b64encode(np.array(values, dtype).tobytes()).decode()


def render_word_link(word: str) -> Markup:
    """Renders a link that displays the neighbours of `word`."""
    return build_tag("a.word", word, href=f"#word={quote(word, safe='', errors='replace')}")


def find_most_polar_words(vectors: Vectors) -> list[str]:
    return [vectors.words[row] for rows in find_most_polar_rows(vectors, POLAR_WORD_COUNT) for row in rows]


def render_polar_words(vectors: Vectors, examples: Mapping[str, Sequence[Example]]) -> Markup:
    """Renders the most positive and most negative words in two columns. `vectors` must have polarities."""
    polarities = np.asarray(vectors.polarities)

    def render_item(row: int) -> Markup:
        word = vectors.words[row]
        count_text = "" if vectors.counts is None else f" · seen {vectors.counts[row]:,}×"
        line = build_tag(
            "div.line",
            render_word_link(word),
            build_tag("span.figure", f"{polarities[row]:+.2f}{count_text}"),
        )
        return build_tag("li", line, map(_render_example, examples.get(word, ())))

    rows_by_sentiment = zip(
        ("positive", "negative"), find_most_polar_rows(vectors, POLAR_WORD_COUNT), strict=True
    )
    return render_columns(
        *(
            join_html(
                build_tag("h4", f"Most {sentiment}"), build_tag(f"ol.{sentiment}", map(render_item, rows))
            )
            for sentiment, rows in rows_by_sentiment
        )
    )


def _render_example(example: Example) -> Markup:
    label = [" ", build_tag("span.label", truncate_text(example.label, 20))] if example.label else None
    return build_tag("blockquote", example.before, build_tag("mark", example.word), example.after, label)
