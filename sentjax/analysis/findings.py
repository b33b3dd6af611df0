"""The sentiment and topic results of an analysis, and how the texts were scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import polars as pl

from sentjax.analysis.quotations import Quotation


class ScoringInfo(NamedTuple):
    """How the texts were scored.

    Attributes:
      scorer_description: names the scorer in the report's prose, such as "the word scores of your run".
      is_fitted: true for a fitted model, false for a lexicon.
      has_neutral_class: false for a model that was trained only on negative and positive labels.
      unknown_text_count: the number of texts with no word known to the scorer. They count as neutral.
      overlaps_training_data: whether more than 20% of a sample of the texts are in the training data.
      agreement: among the texts labelled negative or positive, the number predicted with the same sign
        (`alike`), as `neutral`, and with the `opposite` sign.
      labels_by_sentiment: the labels that map to "negative", "neutral" and "positive".
      groups_are_labels: whether the texts are grouped by their labels.
    """

    scorer_description: str
    is_fitted: bool
    has_neutral_class: bool
    unknown_text_count: int
    overlaps_training_data: bool
    agreement: Mapping[str, int]
    labels_by_sentiment: Mapping[str, list[str]]
    groups_are_labels: bool


class Trend(NamedTuple):
    """Sentiment shares over time.

    Attributes:
      period: the name of the period, such as "month".
      starts: the first day of every period, including those with no text.
      shares: the rows of trend.tsv.
    """

    period: str
    starts: Sequence[date]
    shares: pl.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Sentiment and topic results. Tables are polars data frames with the columns that `save` writes.

    Attributes:
      shares: the shares of negative, neutral and positive texts in each group, as in groups.tsv.
      overall: the same for all texts, as one row. Its `group` is the name of the total in the other tables.
      topics, mentions, phrases, contrasts: as in the .tsv files of these names.
      quotations: keyed by topic, then by "positive" or "negative".
      trend: None if there are no dates.
      scoring_info: how the texts were scored.
    """

    shares: pl.DataFrame
    overall: Mapping
    topics: pl.DataFrame
    mentions: pl.DataFrame
    phrases: pl.DataFrame
    contrasts: pl.DataFrame
    quotations: Mapping[str, Mapping[str, Sequence[Quotation]]]
    trend: Trend | None
    scoring_info: ScoringInfo

    @property
    def overall_topics(self) -> pl.DataFrame:
        """The rows of `topics` that aggregate all groups."""
        return self.topics.filter(group=self.overall["group"])

    def get_tables(self) -> dict[str, pl.DataFrame]:
        """Returns the tables, keyed by the stem of their file name."""
        named_tables = {name: getattr(self, name) for name in ("topics", "mentions", "phrases", "contrasts")}
        return {"groups": self.shares} | named_tables | ({"trend": self.trend.shares} if self.trend else {})
