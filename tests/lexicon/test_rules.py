"""The sentences are model-written and model-labelled."""

import csv

import numpy as np
import pytest
from scipy.stats import pearsonr

from sentjax import Lexicon, load_scorer, read_lexicon
from sentjax.lexicon.general import load_general_scores
from sentjax.text.language import LANGUAGES

WORDS = Lexicon({"good": 1, "bad": -1, "happier": 1, "better": 1, "pretty": 0.5, "please": 1, "didn't": -0.1})
CHINESE = Lexicon({"好": 1, "差": -1, "满意": 1, "好吃": 1, "难吃": -1})


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("very good", 1.3),
        ("slightly bad", -0.6),
        ("pretty bad", -1.1),
        ("not very good", -0.74 * 0.7),
        ("not good at all", -0.74 * 1.3),
        ("it didn't look good", -0.74),
        ("didnt look good", -0.74),
        ("not good or bad", 0),
        ("not bad good", 0.74 + 1),
        ("far from good", -0.74),
        ("no doubt good", 1),
        ("never fails to please", 1),
        ("couldn't be happier", 1.6),
        ("could have been better", -0.4),
        ("if it is good", 0.3),
        ("good, but bad", 0.4 - 1),
        ("Good. But bad", 0.4 - 1),
        ("Good. Then it rained but bad", 0),
        ("I don't think it's very good", -0.74 * 0.7),
        ("although bad, good", 1 - 0.4),
        ("goooood", 1),
        ("baaaad", -1),
        ("👍🏽", 0.75),
    ],
)
def test_english_rule_factors(text, score):
    assert WORDS.score_text(text).score == pytest.approx(score, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("太差了", -1.6),
        ("很不满意", -0.74 * 1.3),
        ("不太满意", -0.74 * 0.7),
        ("不是不好", 1),
        ("好难吃", -1.3),
        ("好极了", 1.6),
        ("好不到哪里去", -0.74),
        ("不得不说很好", 1.3),
        ("虽然差，但是好吃", 1 - 0.4),
        ("不滿意", -0.74),
        ("心满意足", 0),
        ("客户满意", 1),
    ],
)
def test_chinese_rule_factors(text, score):
    assert CHINESE.score_text(text).score == pytest.approx(score, abs=1e-5)


def test_the_general_lexicon_corrects_and_extends_vader():
    general, vader = load_scorer("vader"), read_lexicon("vader")
    assert vader.score_text("I flew United").score > 0 == general.polarity("I flew United")
    assert general.polarity("flimsy") < 0 == vader.score_text("flimsy").score


def test_rules_improve_correlation_with_cvap_valence(data):
    with open(next((data / "cvap").glob("*.*sv")), encoding="utf-8-sig") as file:
        rows = [
            (row["Phrase"], float(row["Valence_Mean"]) - 5) for row in csv.DictReader(file, delimiter="\t")
        ]
    phrases, valences = zip(*rows, strict=True)
    general = Lexicon(load_general_scores(LANGUAGES["zh"]))
    with_rules, without_rules = (
        np.array([result.score for result in general.score_texts(phrases, negation=enabled)])
        for enabled in (True, False)
    )
    is_matched = without_rules != 0
    assert is_matched.mean() > 0.5
    assert pearsonr(with_rules[is_matched], np.array(valences)[is_matched])[0] > 0.8
    assert pearsonr(without_rules[is_matched], np.array(valences)[is_matched])[0] < 0.7
