import logging

import numpy as np
import pytest
from support import NEGATIVE_WORDS, NEUTRAL_NOUNS, POSITIVE_WORDS, generate_reviews

from sentjax import Corpus, InputError, induce_lexicon
from sentjax.corpus.selection import select_texts
from sentjax.induction.combined import estimate_standard_errors

SEEDS = {"good": 1, "great": 0.5, "bad": -1, "awful": -0.5}


def assert_separates_polarities(values):
    neutral_values = [values[word] for word in NEUTRAL_NOUNS]
    assert min(values[word] for word in POSITIVE_WORDS) > max(0, *neutral_values)
    assert max(values[word] for word in NEGATIVE_WORDS) < min(0, *neutral_values)


def test_labels_without_seeds_separate_polarities(corpus):
    lexicon = induce_lexicon(corpus, seeds="none")
    assert_separates_polarities(lexicon)
    assert_separates_polarities(lexicon.weights)
    assert list(lexicon.values()) == sorted(lexicon.values(), reverse=True)
    assert lexicon.counts["superb"] == sum("superb" in text for text in generate_reviews(300)[0])
    assert all(
        0 < lexicon.uncertainties[word] < abs(lexicon[word]) for word in POSITIVE_WORDS + NEGATIVE_WORDS
    )
    assert "once0" not in lexicon


def test_seeds_without_labels_separate_polarities_and_missing_seeds_are_logged(caplog):
    with caplog.at_level(logging.INFO, "sentjax"):
        lexicon = induce_lexicon(Corpus.from_texts(generate_reviews(300)[0]), seeds=SEEDS | {"Sublime": 1})
    assert min(lexicon["lovely"], lexicon["superb"]) > 0 > max(lexicon["boring"], lexicon["poor"])
    assert lexicon.weights["good"] == 1
    assert_separates_polarities(lexicon.weights)
    assert "2 positive, 2 negative; 1 missing or too rare: sublime" in caplog.text


def test_neutral_words_score_near_zero_with_imbalanced_labels():
    rows = [
        row
        for index, row in enumerate(zip(*generate_reviews(1500), strict=True))
        if row[1] in (4, 5) or index % 12 == 0
    ]
    lexicon = induce_lexicon(Corpus.from_texts(*zip(*rows, strict=True)), seeds={})
    assert_separates_polarities(lexicon)
    assert max(abs(lexicon[word]) for word in NEUTRAL_NOUNS) < 0.2
    assert lexicon.score_text("the plot was poor").score < 0 < lexicon.score_text("the plot was lovely").score


def test_phrases_are_induced_and_negation_applies_to_them():
    rng = np.random.default_rng(0)
    phrase_labels = {
        "it runs small": 0,
        "i was on hold": 0,
        "i was fine": 1,  # otherwise "i was" would predict the previous text, and "on hold" get no weight
        "it runs fine": 1,
        "a small pocket": 1,
        "pockets hold keys on trips": 1,
    }
    rows = [
        (f"{phrase}, the {rng.choice(NEUTRAL_NOUNS)}", label)
        for phrase, label in phrase_labels.items()
        for _ in range(30)
    ]
    lexicon = induce_lexicon(Corpus.from_texts(*zip(*rows, strict=True), label_scale="0-1"), seeds="none")
    assert max(lexicon["runs small"], lexicon.weights["runs small"], lexicon.weights["on hold"]) < 0
    assert lexicon.counts["on hold"] == 30
    assert lexicon.score_text("never on hold").score > 0 > lexicon.score_text("on hold").score


def test_word_absent_from_the_corpus_falls_back_to_the_general_lexicon(corpus):
    lexicon = induce_lexicon(corpus)
    assert "flimsy" not in lexicon
    assert lexicon.score_text("flimsy").score < 0 < lexicon.score_text("not flimsy").score


def test_induction_is_deterministic_for_a_random_seed(corpus):
    assert induce_lexicon(corpus, seed=3, threads=1) == induce_lexicon(corpus, seed=3, threads=1)


def test_induction_works_on_five_texts():
    corpus = Corpus.from_texts(["好吃，很快", "难吃，太慢", "好吃", "难吃", "唉"], [1, 0, 1, 0, 0])
    lexicon = induce_lexicon(corpus, seeds="none")
    assert lexicon["好吃"] > 0 > lexicon["难吃"]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["a good film"] * 9, {}, "no negative seed word"),
        (["a good film", "a bad film"] * 9, {"seeds": "none"}, "`seeds`, or check `label_column`"),
        (["a good good film", "a bad bad film"], {}, "at least 4 texts, got 2"),
        (["a"] * 9, {"seeds": "nothing.txt"}, "`seeds` takes"),
        (["a"] * 9, {"threshold": 2}, "`threshold` is not an option of `method='combined'`"),
        (["a"] * 9, {"method": "pmi"}, "`method` must be one of"),
        (["a"] * 9, {"language": "zh"}, "`language` applies only to files"),
        (["a"] * 9, {"method": "bilstm"}, "pass their file"),
    ],
)
def test_invalid_input_raises_input_error(texts, options, message):
    with pytest.raises(InputError, match=message):
        induce_lexicon(Corpus.from_texts(texts), **options)


def test_selected_texts_keep_their_words_and_labels():
    corpus = Corpus.from_texts(["a b", "c", "b b d"], [1, 1, 0])
    subset = select_texts(corpus, np.array([True, False, True]))
    assert [subset.words[word_id] for word_id in subset.ids] == list("abbbd")
    assert (subset.offsets.tolist(), subset.labels.signs.tolist()) == ([0, 2, 5], [1, -1])


def test_standard_errors_are_pooled_by_count():
    rng, counts = np.random.default_rng(0), np.repeat([1000, 3], 2000)
    expected_errors = np.repeat([0.02, 0.1], 2000)
    errors = estimate_standard_errors(
        rng.normal(0, expected_errors) - rng.normal(0, expected_errors), np.zeros(4000), counts
    )
    np.testing.assert_allclose(errors, expected_errors, rtol=0.05)
