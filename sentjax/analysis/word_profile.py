"""The lexicon word rates of each group: the result classes and their tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from sentjax.analysis.groups import select_largest_groups
from sentjax.analysis.intervals import Estimate

TONE, EMOTIONAL_TONE, ANALYTIC_THINKING = "tone", "emotional tone", "analytic thinking"
POLARITIES = ("positive", "negative")


class WordUse(NamedTuple):
    """The frequency of a word in a group: its occurrences, their `rate` per 100 words, and its texts."""

    word: str
    uses: int
    rate: float
    texts: int


class TextRates(NamedTuple):
    """The measures of each text, in input order."""

    groups: list[str]
    rows: list[int]  # 1-based input rows, not counting a header but counting empty texts
    words: np.ndarray  # [texts]
    values: dict[str, np.ndarray]  # [texts] for each measure


@dataclass(frozen=True, eq=False, repr=False)
class WordProfile:
    """The lexicon word measures of each group of texts.

    Attributes:
      sizes: (text count, word count) for each group.
      measures: keyed by measure, then by group. The order is "tone", "emotional tone" and, for English,
        "analytic thinking", then the rates per 100 words of "positive", "negative" and each lexicon category.
      top_words: keyed by "positive" or "negative", then by group, in descending order of frequency.
      texts: the same measures for each text.
    """

    sizes: Mapping[str, tuple[int, int]]
    measures: Mapping[str, Mapping[str, Estimate]]
    top_words: Mapping[str, Mapping[str, Sequence[WordUse]]]
    texts: TextRates

    @property
    def groups(self) -> list[str]:
        return list(self.sizes)

    @property
    def main_measures(self) -> list[str]:
        """The measures that summaries display."""
        return [name for name in (*POLARITIES, TONE, ANALYTIC_THINKING) if name in self.measures]

    @property
    def categories(self) -> list[str]:
        """The measures that are categories of the lexicon."""
        return [name for name in self.measures if name not in (*self.main_measures, EMOTIONAL_TONE)]

    def get_largest_groups(self, limit: int) -> list[str]:
        """Returns the `limit` groups with the most texts, in the order of `groups`."""
        groups = self.groups
        return [
            groups[index]
            for index in select_largest_groups([text_count for text_count, _ in self.sizes.values()], limit)
        ]

    def get_tables(self) -> dict[str, pl.DataFrame]:
        """Returns the tables, keyed by the stem of their file name."""
        measures = [
            (name, group, *estimate, *self.sizes[group])
            for name, estimates in self.measures.items()
            for group, estimate in estimates.items()
        ]
        words = [
            (polarity, group, rank, *word_use)
            for polarity, by_group in self.top_words.items()
            for group, word_uses in by_group.items()
            for rank, word_use in enumerate(word_uses, 1)
        ]
        groups, rows, word_counts, values = self.texts
        base_columns = {"group": groups, "row": rows, "words": word_counts}
        return {
            "measures": _build_table(measures, "measure group value low high texts words"),
            "words": _build_table(words, "polarity group rank word uses rate texts"),
            "texts": pl.DataFrame(base_columns | values),
        }


def _build_table(rows: list[tuple], header: str) -> pl.DataFrame:
    return pl.DataFrame(rows, header.split(), orient="row", infer_schema_length=None)
