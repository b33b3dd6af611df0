"""The result of `analyze`."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from sentjax.analysis.findings import Findings
from sentjax.analysis.shares import SENTIMENT_SIGNS, format_share_interval
from sentjax.analysis.summary import summarize_findings
from sentjax.analysis.word_profile import WordProfile, WordUse
from sentjax.text.io.table_writer import write_batches
from sentjax.utils.formatting import format_text_table
from sentjax.utils.html import NO_MATHJAX_CLASSES, build_html_table, build_tag
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import check_file_destination

TABLE_NAMES = ("groups", "topics", "mentions", "phrases", "contrasts", "trend", "measures", "words", "texts")

_MAX_SHOWN_GROUPS, _MAX_SHOWN_TOPICS, _MAX_SHOWN_WORDS, _MAX_SHOWN_PHRASES = 30, 10, 8, 2


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Findings, WordProfile):
    """A comparison of groups of texts. It has the attributes of `Findings` and of `WordProfile`."""

    def get_tables(self) -> dict[str, pl.DataFrame]:
        """Returns every output table, keyed by the stem of its file name."""
        return Findings.get_tables(self) | WordProfile.get_tables(self)

    def save(self, directory: PathLike, overwrite: bool = False) -> None:
        """Writes each table to `directory` as a .tsv file, with floats rounded to 4 decimals.

        Args:
          directory: the output directory.
          overwrite: whether to replace existing files. If false and one exists, nothing is written.
        """
        tables = {
            parse_local_path(directory) / f"{name}.tsv": table for name, table in self.get_tables().items()
        }
        for path in tables:
            check_file_destination(path, overwrite)
        for path, table in tables.items():
            write_batches(
                path, [table.with_columns(pl.selectors.float().fill_nan(None).round(4) + 0.0)], overwrite
            )

    def __repr__(self) -> str:
        parts = ["\n".join(textwrap.fill(paragraph, 110) for paragraph in summarize_findings(self))]
        parts += [
            "\n".join(format_text_table(table, right_align=False)) for table in self._build_overview_tables()
        ]
        return "\n\n".join([*parts, self._format_legend()])

    def _repr_html_(self) -> str:
        paragraphs = (build_tag("p", paragraph) for paragraph in summarize_findings(self))
        tables = (build_html_table(header, rows) for header, *rows in self._build_overview_tables())
        return build_tag(
            f"div.{NO_MATHJAX_CLASSES}", paragraphs, tables, build_tag("p", self._format_legend())
        )

    def _build_overview_tables(self) -> Iterator[list[list[str]]]:
        """Yields the tables of shares, topics, main measures and top words, header row first."""
        groups = self.get_largest_groups(_MAX_SHOWN_GROUPS)
        label_columns = ["labelled_negative", "labelled_positive"] * ("labelled" in self.overall)
        yield [["group", "texts", *SENTIMENT_SIGNS, *(name.replace("_", " ") for name in label_columns)]] + [
            [row["group"], f"{row['texts']:,}"]
            + [format_share_interval(row, sentiment) for sentiment in SENTIMENT_SIGNS]
            + [_format_percent(row[name]) for name in label_columns]
            for row in self.shares.filter(pl.col("group").is_in(groups)).iter_rows(named=True)
        ]
        if len(topics := self.overall_topics.head(_MAX_SHOWN_TOPICS)):
            yield [["topic", "texts", "negative", "positive", "typical complaints"]] + [
                [
                    row["topic"],
                    f"{row['mentions']:,}",
                    _format_percent(row["negative"]),
                    _format_percent(row["positive"]),
                ]
                + [", ".join((row["complaints"] or "").split("; ")[:_MAX_SHOWN_PHRASES])]
                for row in topics.iter_rows(named=True)
            ]
        if names := self.main_measures if self.top_words else list(self.measures)[:4]:
            yield [["group", *(f"{name} words" if name in SENTIMENT_SIGNS else name for name in names)]] + [
                [group, *(str(self.measures[name][group]) for name in names)] for group in groups
            ]
        if self.top_words:
            yield [["group", *(f"most used {polarity} words" for polarity in self.top_words)]] + [
                [
                    group,
                    *(_format_top_words(words_by_group[group]) for words_by_group in self.top_words.values()),
                ]
                for group in groups
            ]

    def _format_legend(self) -> str:
        truncation_note = f" These are the {_MAX_SHOWN_GROUPS} largest of {len(self.sizes):,} groups."
        is_truncated = len(self.sizes) > _MAX_SHOWN_GROUPS
        return "Words are counted per 100. In brackets are 95% intervals." + truncation_note * is_truncated


def _format_percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def _format_top_words(word_uses: Sequence[WordUse]) -> str:
    return ", ".join(use.word for use in word_uses[:_MAX_SHOWN_WORDS])
