from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus, InputError, induce_lexicon
from sentjax.induction import sopmi_candidates

COMMENTS = [
    *[("值得一看！👍", "力荐")] * 5,
    ("值得 一看", "推荐"),
    ("值得一看", "较差"),
    ("值得一看", "还行"),
    *[("太长了。", "很差")] * 5,
    *[("还可以", "推荐"), ("还可以", "较差")] * 2,
    *[("很nice", "力荐")] * 3,
    *[("这是一条超过十个字的很长的评论", "力荐")] * 3,
    ("不明觉厉", "力荐"),
]


@pytest.fixture(scope="module")
def comments():
    return Corpus.from_texts(*zip(*COMMENTS, strict=True))


def test_short_comments_report_their_counts_and_dropping_filter(comments):
    candidates = sopmi_candidates(comments, candidates="comments")
    assert {row.text: (row.positive, row.negative, row.dropped_by) for row in candidates} == {
        "值得一看": (6, 1, ""),
        "太长了": (0, 5, ""),
        "还可以": (2, 2, "weak"),
        "很nice": (3, 0, "language"),
        "不明觉厉": (1, 0, "rare"),
    }
    assert candidates[0].rating == "力荐"


def test_so_pmi_matches_precomputed_values(comments):
    lexicon = induce_lexicon(comments, method="sopmi", candidates="comments", threshold=0)
    assert dict(lexicon.weights) == pytest.approx({"值得一看": log2(7 / 2), "太长了": log2(1 / 6)}, abs=1e-4)
    assert (lexicon["值得一看"], lexicon.counts["值得一看"]) == (0.5556, 7)
    high_threshold_candidates = sopmi_candidates(comments, candidates="comments", threshold=2)
    assert high_threshold_candidates[0].so_pmi == pytest.approx(log2((6 + 1.6) / (1 + 0.4)) - 2)


def test_default_candidates_include_words_and_comments(comments):
    lexicon = induce_lexicon(comments, method="sopmi")
    assert lexicon["值得一看"] > 0 > max(lexicon["太长了"], lexicon["了"])


def test_english_comments_keep_spaces_and_numerals_are_dropped():
    corpus = Corpus.from_texts(["Must see!", "so bad", "10/10"] * 5, [1, 0, 1] * 5)
    assert list(induce_lexicon(corpus, method="sopmi", candidates="comments", min_errors=0)) == [
        "must see",
        "so bad",
    ]


def test_unlabelled_texts_get_their_signs_from_seed_words():
    corpus = Corpus.from_texts(["good crisp", "bad soggy", "plain rice"] * 5)
    lexicon = induce_lexicon(corpus, method="sopmi", candidates="words")
    assert lexicon["crisp"] > 0 > lexicon["soggy"]
    assert "rice" not in lexicon


@given(st.integers(3, 200), st.integers(3, 200))
def test_score_signs_are_independent_of_class_imbalance(positive_count, negative_count):
    texts = ["it rare"] + ["it up"] * positive_count + ["it down down"] * negative_count
    corpus = Corpus.from_texts(texts, [1] * (positive_count + 1) + [0] * negative_count)
    scores = {row.text: row.so_pmi for row in sopmi_candidates(corpus, candidates="words")}
    assert min(scores["up"], scores["rare"]) > 0 > scores["down"]
    assert abs(scores["it"]) < 0.3


def test_dropping_every_candidate_raises_input_error(comments):
    with pytest.raises(InputError, match="lower `min_count`"):
        induce_lexicon(comments, method="sopmi", min_count=99)
    with pytest.raises(InputError, match="drop every candidate"):
        induce_lexicon(comments, method="sopmi", candidates="comments", max_length=1)
