import logging

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text.io.labels import parse_labels
from sentjax.utils.errors import InputError


@pytest.mark.parametrize(
    ("values", "class_count", "signs"),
    [
        (["pos", "neg", " POS "], 2, [1, -1, 1]),
        (["Positive", "NEGATIVE", "neutral", "pos"], 3, [1, -1, 0, 1]),
        (["very_negative", "positive"], 5, [-1, 1]),
        ([0, 1], 2, [-1, 1]),
        (np.array([1.0, np.nan, 0.0]), 2, [1, 0, -1]),
        (["1.000e+00", "0.000e+00"], 2, [1, -1]),
        (["−1", "+1"], 2, [-1, 1]),
        ([-1, 0, 1], 3, [-1, 0, 1]),
        ([True, False], 2, [1, -1]),
        (["4.0", "4,0", "1", "3", "５"], 5, [1, 1, -1, 0, 1]),
        (["2 stars", "4 stars"], 5, [-1, 1]),
        (["5/10", "6/10"], 10, [-1, 1]),
        (["1 (0-4)", "2 (0-4)", "3 (0-4)"], 5, [-1, 0, 1]),
        ([0, 2, 4], 5, [-1, 0, 1]),
        ([1, 4, 7, 10], 10, [-1, -1, 1, 1]),
        (["好评", "差评"], 2, [1, -1]),
        (["很差", "较差", "还行", "推荐", "力荐"], 5, [-1, -1, 0, 1, 1]),
        (pl.Series(["pos", None, "", "None", "NA", "#DIV/0!", "unsup", "neg"]), 2, [1, 0, 0, 0, 0, 0, 0, -1]),
    ],
)
def test_standard_scales_are_inferred(values, class_count, signs):
    labels = parse_labels(values)
    assert (labels.ordered, len(labels.classes), labels.signs.tolist()) == (True, class_count, signs)
    assert (labels.codes.dtype, labels.signs.dtype) == (np.int16, np.int8)


def test_midpoint_is_neutral_and_empty_label_is_unlabelled(caplog):
    with caplog.at_level(logging.INFO):
        labels = parse_labels(["1", "3", "", "5", "5"])
    assert (labels.classes, labels.codes.tolist()) == (("1", "2", "3", "4", "5"), [0, 2, -1, 4, 4])
    assert "1 -> negative (1), 3 -> neutral (1), 5 -> positive (2), unlabelled (1)" in caplog.text


def test_emotions_are_unordered():
    labels = parse_labels(["Joy", "anger", "neutral", None, "awe", "fear"])
    assert labels.classes == ("anger", "awe", "fear", "joy", "neutral")
    assert (labels.ordered, labels.codes.tolist(), labels.signs.any()) == (False, [3, 0, 4, -1, 1, 2], False)


def test_all_missing_labels_give_no_classes():
    labels = parse_labels([None, ""])
    assert (labels.classes, labels.codes.tolist(), labels.signs.tolist()) == ((), [-1, -1], [0, 0])


@pytest.mark.parametrize("values", [[1, 2], [0, 1, 2], [1, 4], [0, 5], [1, 2.5, 4], ["a", "b"], ["pos", 0]])
def test_ambiguous_scale_error_names_label_scale(values):
    with pytest.raises(InputError, match="ambiguous.*`label_scale`"):
        parse_labels(values)


@pytest.mark.parametrize(
    ("values", "scale", "codes"),
    [
        ([1, 2], "1-2", [0, 1]),
        ([1, 2, 5], "5-1", [4, 3, 0]),
        ([-2, 1], "-2-2", [0, 3]),
        ([0, 1, 2], "0,2,1", [0, 2, 1]),
        (["High", "low"], "Low, medium, high", [2, 0]),
        (["b", "a"], ["b", "a"], [0, 1]),
        (["pos", "neg"], "negative,positive", [1, 0]),
        (["joy", "anger"], "anger,joy", [1, 0]),
        ([2.5, 3.5, 3.2, 4.9], "1-5", [1, 3, 2, 4]),
        ([0.2, 0.5, 0.8], "0-1", [0, -1, 1]),
    ],
)
def test_explicit_scale_determines_codes(values, scale, codes):
    labels = parse_labels(values, scale)
    assert (labels.ordered, labels.codes.tolist()) == (True, codes)


def test_numbers_can_be_unordered_classes():
    labels = parse_labels([0, "2.0", 2], "unordered")
    assert (labels.ordered, labels.classes, labels.codes.tolist()) == (False, ("0", "2"), [0, 1, 1])


@pytest.mark.parametrize(
    ("values", "scale", "message"),
    [
        (["pos", "POS", ""], None, "only one class"),
        (["pos", "positive"], None, "only one class"),
        (["4", "4.0"], "1-5", "only one class"),
        ([1, 1, 7], "1-5", "text 3: the label '7' is not on the scale"),
        (
            ["pos", "neg", "pso", "pos"],
            None,
            "text 3: the label 'pso' is inconsistent with the other labels .neg, pos.*`label_scale`",
        ),
        (["about 5", "1", "", "5"], None, "text 1: the label 'about 5' is inconsistent"),
        ([1, 2], "1,1,2", "distinct classes"),
        ([1, 2], "1-999999999", "over 1000 classes"),
        (range(2000), "unordered", "over 1000 classes"),
    ],
)
def test_invalid_labels_and_scales_are_rejected(values, scale, message):
    with pytest.raises(InputError, match=message):
        parse_labels(values, scale)


@given(st.lists(st.integers(1, 10), max_size=20), st.sampled_from(["{}", "{}.0", " {},0"]))
def test_a_reversed_scale_flips_every_sign(ratings, template):
    values = [template.format(rating) for rating in [1, 6, 10, 10, *ratings]]
    assert parse_labels(values).signs.tolist() == (-parse_labels(values, "10-1").signs).tolist()


@pytest.mark.parametrize(
    ("frequent", "outliers"),
    [
        ([1, 2, 4, 5], [10]),
        ([3, 4, 5], [10, 8, 10]),
        ([1, 2, 3, 4], [10]),
        ([1, 2, 3, 4, 5], [0]),
        ([1, 2, 3, 4, 5], [55]),
        ([1, 2, 3, 4, 5], [-5]),
        ([1.5, 3, 4.5], [9.5]),
        ([0, 1], [4]),
        ([0, 1], [-1]),
        ([1, 2], [5]),
        ([1, 2, 4, 5], ["4/10"]),
        (["1/5", "4/5"], ["8/10"]),
    ],
)
def test_outliers_are_rejected_instead_of_changing_the_scale(frequent, outliers):
    with pytest.raises(
        InputError, match=f"text {30 * len(frequent) + 1}: the label '{outliers[0]}' is inconsistent"
    ):
        parse_labels(frequent * 30 + outliers)


@pytest.mark.parametrize(
    ("frequent", "rare", "class_count"),
    [
        ([4, 5], 1, 5),
        ([1, 2, 3, 4], 5, 5),
        ([1, 5, 9], 10, 10),
        ([1, 5, 10], 0, 11),
        ([1], 0, 2),
        ([1, -1], 0, 3),
    ],
)
def test_rare_class_on_the_scale_is_not_an_outlier(frequent, rare, class_count):
    assert len(parse_labels(frequent * 100 + [rare]).classes) == class_count


@pytest.mark.parametrize(
    ("values", "signs"),
    [
        ([0.5, 2.5, 3, 3.5, 4.5], [-1, -1, 0, 1, 1]),
        (["4,5", "1,5"], [1, -1]),
        ([2.4, 5.2, 9.6], [-1, -1, 1]),
        (["0/10", "5/10", "7/10"], [-1, 0, 1]),
        (["0/5", "3/5", "3.5/5", "4"], [-1, 0, 1, 1]),
        (["★☆☆☆☆", "★★★", "⭐️⭐️⭐️⭐️"], [-1, 0, 1]),
        (["1-star", "4.0 out of 5 stars"], [-1, 1]),
        (["1分", "5分"], [-1, 1]),
        (["20/100", "85/100"], [-1, 1]),
    ],
)
def test_common_rating_formats_are_parsed(values, signs):
    assert parse_labels(values).signs.tolist() == signs


@pytest.mark.parametrize(
    ("values", "scale", "direction", "raw_labels"),
    [
        ([0, 1], None, "guessed", ("0", "1")),
        (["Yes", "No"], None, "guessed", ("No", "Yes")),
        ([0, 1], "1,0", "stated", ("1", "0")),
        (["POSITIVE", "Positive", " Positive", "Positive", "neg"], None, "worded", ("neg", "Positive")),
        (["1 star", "4.5 stars"], None, "worded", ("1 star", "2", "3", "4", "5")),
        (["Joy", "anger"], None, "worded", ("anger", "Joy")),
    ],
)
def test_labels_record_direction_source_and_most_frequent_raw_labels(values, scale, direction, raw_labels):
    labels = parse_labels(values, scale)
    assert (labels.direction, labels.spellings) == (direction, raw_labels)
