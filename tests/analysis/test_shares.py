from datetime import date

import polars as pl
import pytest

from sentjax import InputError, Lexicon, analyze
from sentjax.analysis.dates import parse_dates
from sentjax.analysis.summary import summarize_findings

TEXTS = ["I love it", "What an awful day", "We left at noon", "Lost my bag, terrible"]


def get_sentiment_shares(analysis, prefix=""):
    return analysis.shares.select(
        prefix + sentiment for sentiment in ("negative", "neutral", "positive")
    ).rows()


def test_predicted_and_labelled_shares_are_both_reported(tmp_path):
    table = pl.DataFrame({"brand": list("aabb"), "text": TEXTS, "stars": [5, 1, 2, None]})
    table.write_csv(tmp_path / "a.csv")
    analysis = analyze(tmp_path / "a.csv", group_column="brand")
    assert get_sentiment_shares(analysis) == [(0.5, 0, 0.5), (0.5, 0.5, 0)]
    assert get_sentiment_shares(analysis, "labelled_") == [(0.5, 0, 0.5), (1, 0, 0)]
    assert analysis.shares["negative_low"][0] == pytest.approx(0.0945, abs=1e-4)  # Wilson bound for 1 of 2
    assert analysis.scoring_info.agreement == {"alike": 2, "neutral": 1, "opposite": 0}
    assert "labelled" not in analyze(tmp_path / "a.csv", group_column="brand", label_column="none").overall


def test_uncorrelated_numeric_labels_are_ignored_and_reversed_ones_raise(tmp_path):
    pl.DataFrame({"text": TEXTS * 10, "class": [1] * 20 + [5] * 20}).write_csv(tmp_path / "a.csv")
    assert "labelled" not in analyze(tmp_path / "a.csv").overall
    with pytest.raises(InputError, match="label_scale='1,0'"):
        analyze(TEXTS[:2] * 20, labels=[0, 1] * 20)


@pytest.mark.parametrize(
    ("group", "mention"),
    [
        ("a", "@united"),
        ("a", "@Happy_Lucky_Star"),
        ("United", "#United"),
        ("United Airlines", "United's"),
        ("Best Buy", "best buy"),
    ],
)
def test_handles_and_group_names_are_masked_in_every_measure(group, mention):
    texts = [f"{name} {text}" for name in (mention, "@delta") for text in TEXTS]
    analysis = analyze(texts, [group] * 4 + ["Delta"] * 4)
    assert get_sentiment_shares(analysis) == [(0.5, 0.25, 0.25)] * 2
    for sign, words_by_group in analysis.top_words.items():
        assert [use[:2] for use in words_by_group[group]] == [use[:2] for use in words_by_group["Delta"]], (
            sign
        )
    assert analysis.measures["tone"][group] == analysis.measures["tone"]["Delta"]


def test_chinese_names_are_masked():
    analysis = analyze(["我去了好利来", "@开心的小鱼 我去了", "大家乐很难吃"], ["好利来", "好利来", "大家乐"])
    assert dict(zip(analysis.groups, get_sentiment_shares(analysis), strict=True)) == {
        "好利来": (0, 1, 0),
        "大家乐": (1, 0, 0),
    }


def test_partial_names_and_sentiment_labels_are_not_masked():
    assert get_sentiment_shares(analyze(["The best shop"], ["Best Buy"])) == [(0, 0, 1)]
    assert get_sentiment_shares(analyze(["bad", "good"], ["bad", "good"])) == [(1, 0, 0), (0, 0, 1)]


def test_with_many_groups_a_name_is_masked_only_in_its_group():
    analysis = analyze(["delicious"] * 60, ["Delicious", *(f"shop {number}" for number in range(59))])
    assert get_sentiment_shares(analysis) == [(0, 1, 0)] + [(0, 0, 1)] * 59


def test_summary_reports_only_significant_group_differences():
    small_sample, large_sample = (
        summarize_findings(analyze(["good"] * n + ["bad"] * n, ["a"] * n + ["b"] * n)) for n in (1, 20)
    )
    assert "no more than they might by chance" in small_sample[2]
    assert "“a” does best (100% positive, 0% negative) and “b” does worst" in large_sample[2]


def test_period_length_adapts_to_group_size():
    days = [date(2015, 2, 16 + index % 9) for index in range(600)]
    assert analyze(["good"] * 600, dates=days).trend.period == "day"
    trend = analyze(["good"] * 600, [*"wxyz"] * 150, dates=days).trend
    assert len(trend.shares.filter(pl.col("texts") >= 20, group="w")) >= 3


def test_trend_bins_by_month_and_reports_the_change():
    days = [date(2024, month, 1 + day % 28) for month in (1, 2, 4, 5) for day in range(40)]
    analysis = analyze(["good"] * 80 + ["bad"] * 80, dates=days)
    assert (analysis.trend.period, len(analysis.trend.starts)) == ("month", 5)
    assert analysis.trend.shares["negative"].to_list() == [0, 0, 1, 1]
    assert "worsened: from 1 April 2024 on, 0% of the texts are positive" in summarize_findings(analysis)[2]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-04", "2024-03-31"],
        ["2024-03-04T23:10:00.5+08:00", "2024-03-31 11:35:52 -0800"],
        ["4/3/2024", "31/3/2024 9:05"],
        ["3/4/24 1:05 PM", "3/31/24"],
        ["04.03.2024", "2024/3/31"],
        ["2024年3月4日", "20240331"],
        ["March 4, 2024", "Sun Mar 31 11:35:52 +0000 2024"],
        ["1709550000", "1711880000000"],
    ],
)
def test_common_date_formats_are_parsed(cells):
    assert parse_dates(pl.Series([*cells, None, ""])).to_list() == [
        date(2024, 3, 4),
        date(2024, 3, 31),
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["3/4/2024"], "is ambiguous"),
        (["13/4/2024", "4/13/2024"], "day-first and month-first"),
        (["5", "ok"], "too few dates"),
    ],
)
def test_ambiguous_or_invalid_dates_raise(cells, message):
    with pytest.raises(InputError, match=message):
        parse_dates(pl.Series(cells))


def test_lexicon_with_categories_is_not_used_for_scoring():
    assert get_sentiment_shares(analyze(["snug, awful, terrible"], lexicon={"snug": 1})) == [(0, 0, 1)]
    assert get_sentiment_shares(
        analyze(["snug, awful, terrible"], lexicon=Lexicon({"snug": 1}, {"snug": "joy"}))
    ) == [(1, 0, 0)]
