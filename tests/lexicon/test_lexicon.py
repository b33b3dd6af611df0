import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.lexicon import Entry, Lexicon
from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError

SCALE = Lexicon({"awful": -1, "poor": -0.5, "table": 0, "fine": 0.01, "superb": 0.75})
scores = st.dictionaries(st.sampled_from("abcdef"), st.floats(-1, 1))


def test_a_lexicon_is_an_immutable_mapping():
    source = {"good": 1}
    lexicon = Lexicon(source, {"good": "joy"})
    source["bad"] = -1
    assert lexicon == {"good": 1}
    assert lexicon.categories == {"good": ("joy",)}
    assert pickle.loads(pickle.dumps(lexicon)) in {lexicon}
    for mapping in (lexicon, lexicon.categories):
        with pytest.raises(TypeError):
            mapping["bad"] = -1


@pytest.mark.parametrize("entry", [{"a": 2}, {"a": float("nan")}, {"": 1}, {"a": "positive"}, {1: 1}])
def test_invalid_words_and_scores_are_rejected(entry):
    with pytest.raises(InputError, match="from -1 to 1"):
        Lexicon(entry)


@pytest.mark.parametrize(
    "statistics",
    [
        {"weights": {"b": 1}},
        {"weights": {"a": float("inf")}},
        {"counts": {"a": 1.5}},
        {"counts": {"a": -1}},
        {"uncertainties": {"a": "0.1"}},
    ],
)
def test_invalid_weights_counts_and_uncertainties_are_rejected(statistics):
    with pytest.raises(InputError, match="no score|cannot be the"):
        Lexicon({"a": 1}, **statistics)


def test_statistics_are_merged_and_excluded_from_the_fingerprint():
    first = Lexicon({"a": 1, "b": 1}, weights={"a": 1, "b": 5}, counts={"a": 7}, uncertainties={"a": 0.1})
    second = Lexicon({"a": 1}, weights={"a": 2}, counts={"a": 3}, uncertainties={"a": 0.2})
    assert list(first.merge(second).entries()) == [Entry("a", 1, (), 1.5, 7, 0.2), Entry("b", 1, weight=5)]
    assert second != Lexicon({"a": 1})
    assert second.fingerprint == Lexicon({"a": 1}).fingerprint


def test_duplicate_words_are_merged_and_logged(caplog):
    caplog.set_level("INFO")
    pairs = [("a", 1), ("a", 0.5), ("b", 1), ("b", -0.1), ("c", 0), ("c", -1), ("d", 0)]
    assert Lexicon.from_entries(Entry(*pair) for pair in pairs) == {"a": 0.75, "b": 0, "c": -1, "d": 0}
    assert "3 listed more than once, 1 with opposite signs" in caplog.text


def test_merging_keeps_every_word_and_category():
    first = Lexicon({"a": 1, "b": 1}, {"a": ["trust", "joy"]})
    second = Lexicon({"a": 0.5, "b": -1, "c": -1}, {"a": ["joy", "like"]})
    expected = Lexicon({"a": 0.75, "b": 0, "c": -1}, {"a": ["trust", "joy", "like"]})
    assert Lexicon.merge(first, second) == first.merge(second) == expected


@given(scores, scores)
def test_merged_scores_ignore_order_and_repetition(first, second):
    first, second = Lexicon(first), Lexicon(second)
    assert first.merge(second) == second.merge(first)
    assert first.merge(first) == first


def test_rekey_normalizes_and_merges_words():
    lexicon = Lexicon({"Good": 1, "good": 0.5, "can’t": -1}, {"Good": ["joy"]})
    assert lexicon.rekey(Tokenizer().normalize) == Lexicon({"good": 0.75, "can't": -1}, {"good": ["joy"]})
    assert lexicon.rekey(lambda word: "") == {}


def test_fingerprint_depends_only_on_content():
    assert Lexicon({"a": 1, "b": 0}).fingerprint == Lexicon({"b": -0.0, "a": 1.0}).fingerprint
    different = [Lexicon({"a": 1}), Lexicon({"b": 1}), Lexicon({"a": 0.5}), Lexicon({"a": 1}, {"a": "joy"})]
    assert len({lexicon.fingerprint for lexicon in different}) == 4


@pytest.mark.parametrize(
    ("n", "grades"),
    [(2, [0, 0, -1, 1, 1]), (3, [0, 0, 1, 2, 2]), (4, [0, 1, -1, 2, 3]), (5, [0, 1, 2, 3, 4])],
)
def test_grades_quantize_scores(n, grades):
    assert SCALE.grades([*SCALE, "unlisted"], n).tolist() == [*grades, -1]


@given(st.floats(-1, 1).filter(bool), st.integers(2, 11))
def test_opposite_scores_have_mirrored_grades(score, n):
    low, high = Lexicon({"low": -abs(score), "high": abs(score)}).grades(["low", "high"], n)
    assert 0 <= low < high == n - 1 - low


def test_emotions_returns_the_primary_category():
    lexicon = Lexicon({"a": 1, "b": -1, "c": 1}, {"a": ["joy", "trust"], "b": ["fear"]})
    classes, codes = lexicon.emotions(["a", "b", "c", "unlisted"])
    assert (classes, codes.tolist()) == (("fear", "joy"), [1, 0, -1, -1])
    with pytest.raises(InputError, match="no emotions"):
        SCALE.emotions(["awful"])
