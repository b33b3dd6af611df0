import logging
import math

import numpy as np
import pytest

from sentjax import Vectors
from sentjax.evaluation import (
    analogies,
    integrate,
    opposite_neighbors,
    restrict_to_shared_words,
    similarity,
    word_polarity,
)
from sentjax.utils.errors import InputError
from sentjax.vectors import Provenance

WORDS = [f"w{index}" for index in range(200)]
LEXICON = {word: (-1) ** index for index, word in enumerate(WORDS)}
NOISE = np.random.default_rng(0).normal(size=(200, 6))
RANDOM_VECTORS = Vectors(WORDS, NOISE, counts=np.arange(200, 0, -1) // 10 + 1)
POLAR_VECTORS = RANDOM_VECTORS.replace(matrix=NOISE + 9 * np.array([*LEXICON.values()])[:, None])


def get_coverage(score):
    return score.used, score.total, score.left_out


def with_training_lexicon(vectors, words):
    return vectors.replace(provenance=Provenance(np.empty(0), frozenset(words)))


def test_similarity_skips_unknown_words_and_falls_back_to_lowercase():
    pairs = [("W0", word, RANDOM_VECTORS.similarity("w0", word) ** 3) for word in WORDS[1:9]]
    score = similarity(RANDOM_VECTORS, pairs + [("w0", "unknown", 5)] * 8)
    assert (score.value, get_coverage(score)) == (pytest.approx(1), (8, 16, 0))


def test_analogies_agree_with_gensim(keyed_vectors_class):
    gensim_vectors = keyed_vectors_class(6)
    gensim_vectors.add_vectors(WORDS, NOISE)
    triples = zip(WORDS[:40], WORDS[1:], WORDS[2:], strict=False)
    correct_questions = [
        (a, b, c, gensim_vectors.most_similar([b, c], [a], restrict_vocab=100)[0][0]) for a, b, c in triples
    ]
    incorrect_questions = [(a, b, c, b) for a, b, c, _ in correct_questions[:10]]
    score = analogies(
        RANDOM_VECTORS,
        [*correct_questions, *incorrect_questions, ("w0", "w1", "w2", "w150")],
        restrict_vocab=100,
    )
    assert (score.value, get_coverage(score)) == (0.8, (50, 51, 0))


@pytest.mark.parametrize("folds", [5, 10])
def test_svm_accuracy_is_perfect_on_polar_vectors_and_chance_on_random_vectors(folds):
    assert word_polarity(POLAR_VECTORS, LEXICON, folds=folds).value == 1
    assert 0.35 < word_polarity(RANDOM_VECTORS, LEXICON, folds=folds).value < 0.6


def test_neutral_unknown_duplicate_and_frequent_words_are_excluded():
    lexicon = LEXICON | {"w0": 0, "unknown": 1, "W1": -1}
    assert get_coverage(word_polarity(POLAR_VECTORS, lexicon)) == (199, 201, 0)
    assert word_polarity(POLAR_VECTORS, lexicon, under=5).used == 39
    with pytest.raises(InputError, match="no word counts"):
        word_polarity(POLAR_VECTORS.replace(counts=None), lexicon, under=5)


def test_opposite_neighbors_matches_precomputed_values():
    angles = np.radians([0, 10, 30, 90])
    vectors = Vectors("abcd", np.c_[np.cos(angles), np.sin(angles)])
    assert opposite_neighbors(vectors, {"a": 1, "b": 1, "c": -1, "d": -1}, topn=1).value == 0.25
    assert opposite_neighbors(POLAR_VECTORS, LEXICON).value == 0


@pytest.mark.parametrize("evaluate", [word_polarity, opposite_neighbors])
def test_training_lexicon_words_are_excluded_unless_keep_seen(evaluate):
    vectors = with_training_lexicon(POLAR_VECTORS, WORDS[:50])
    assert get_coverage(evaluate(vectors, LEXICON)) == (150, 200, 50)
    assert get_coverage(evaluate(vectors, LEXICON, keep_seen=True)) == (200, 200, 0)
    assert math.isnan(evaluate(with_training_lexicon(POLAR_VECTORS, WORDS), LEXICON).value)


def test_missing_provenance_is_logged_once(caplog):
    vectors = POLAR_VECTORS.replace()
    with caplog.at_level(logging.INFO, "sentjax"):
        for vector_set in (vectors, vectors, with_training_lexicon(POLAR_VECTORS, [])):
            opposite_neighbors(vector_set, LEXICON)
    assert caplog.text.count("incomplete provenance") == 1


def test_several_sets_are_scored_on_the_same_words():
    without_provenance = Vectors(WORDS[:19:-1], NOISE[:19:-1])
    vector_sets = restrict_to_shared_words(
        [without_provenance, with_training_lexicon(POLAR_VECTORS, WORDS[190:])]
    )
    assert [get_coverage(word_polarity(vector_set, LEXICON, under=5)) for vector_set in vector_sets] == [
        (29, 200, 10)
    ] * 2
    assert [vector_set.provenance.complete for vector_set in vector_sets] == [False, True]
    np.testing.assert_array_equal(vector_sets[0]["w30"], without_provenance["w30"])
    with pytest.raises(InputError, match="no word in common"):
        restrict_to_shared_words([RANDOM_VECTORS, Vectors(["other"], [[1]])])


def test_integrate_copies_rare_words_from_the_donor():
    base = Vectors(["own", *WORDS[:180]], NOISE[:181])
    integrated = integrate(base, with_training_lexicon(POLAR_VECTORS, ["w3"]), under=5)
    np.testing.assert_array_equal(integrated[WORDS[161:]], POLAR_VECTORS[WORDS[161:]])
    np.testing.assert_array_equal(integrated.vectors[:162], base.vectors[:162])
    assert integrated.counts.tolist() == [0, *POLAR_VECTORS.counts]
    assert (integrated.provenance.lexicon, integrated.provenance.complete) == ({"w3"}, False)


def test_procrustes_inverts_rotation_scaling_and_translation():
    donor = RANDOM_VECTORS.replace(matrix=3 * NOISE @ np.linalg.qr(NOISE[:6])[0] + 2)
    integrated = integrate(Vectors(WORDS[:170], NOISE[:170]), donor, align=True)
    np.testing.assert_allclose(integrated.vectors, NOISE, atol=1e-4)


def test_published_benchmarks_have_the_expected_item_counts(data):
    totals = [similarity(RANDOM_VECTORS, name).total for name in ("ws353", "ws353-sim", "scws")]
    assert [*totals, analogies(RANDOM_VECTORS).total] == [353, 203, 2003, 19_544]
    assert [word_polarity(RANDOM_VECTORS, name).total for name in ("mpqa", "nrc")] == [6446, 5474]
