import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError, SentjaxError
from sentjax.vectors import Vectors
from sentjax.vectors.cosine import find_top_indices

WORDS = [f"w{number}" for number in range(1500)]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 12)).astype(np.float32)
VECTORS = Vectors(WORDS, MATRIX)

SMALL_VECTORS = Vectors(
    ["like", "love", "as", "didn't", "zero", "喜欢"],
    [[1, 1], [1, 0], [0, 1], [-1, 0], [0, 0], [-1, -1]],
    tokenizer=Tokenizer(),
    senses=Vectors(["like/VB", "like/IN"], [[2, 0], [0, 2]]),
)


@pytest.fixture(scope="module")
def keyed_vectors(keyed_vectors_class):
    keyed_vectors = keyed_vectors_class(12)
    keyed_vectors.add_vectors(WORDS, MATRIX)
    return keyed_vectors


def assert_same_neighbors(actual, expected):
    assert [word for word, _ in actual] == [word for word, _ in expected]
    assert dict(actual) == pytest.approx(dict(expected), abs=1e-5)


@pytest.mark.parametrize(
    "query",
    [
        lambda v: v.most_similar("w1"),
        lambda v: v.most_similar(["w1", "w2"], ["w3"], 25),
        lambda v: v.most_similar(negative="w3", topn=3),
        lambda v: v.most_similar([("w1", 0.25), "w2"], [("w3", -2)]),
        lambda v: v.most_similar(MATRIX[5]),
        lambda v: v.most_similar([MATRIX[5], "w6"]),
        lambda v: v.most_similar("w900", restrict_vocab=700),
        lambda v: v.most_similar("w1", topn=100, restrict_vocab=20),
        lambda v: v.most_similar("w1", topn=0),
        lambda v: v.similar_by_word("w7", 4, 50),
        lambda v: v.similar_by_vector(MATRIX[8], topn=5),
    ],
)
def test_neighbors_agree_with_gensim(query, keyed_vectors):
    assert_same_neighbors(query(VECTORS), query(keyed_vectors))


@pytest.mark.parametrize(
    "query",
    [
        lambda v: v.most_similar("w1", topn=None),
        lambda v: v.similarity("w1", "w2"),
        lambda v: v.distance("w1", "w2"),
        lambda v: v.n_similarity(["w1", "w2", "unknown"], ["w3", "w4", "w5"]),
        lambda v: v.get_vector("w1"),
        lambda v: v.get_vector("w1", norm=True),
        lambda v: v["w1"],
        lambda v: v[3],
        lambda v: v[["w4", "w2"]],
        lambda v: v.vectors,
    ],
)
def test_numeric_results_agree_with_gensim(query, keyed_vectors):
    np.testing.assert_allclose(query(VECTORS), query(keyed_vectors), atol=1e-6)


@pytest.mark.parametrize(
    "query",
    [
        lambda v: [v.doesnt_match([*WORDS[start : start + 4], "unknown"]) for start in range(20)],
        lambda v: (len(v), v.vector_size, "w1" in v, "unknown" in v),
        lambda v: (list(v.index_to_key), dict(v.key_to_index)),
    ],
)
def test_word_results_agree_with_gensim(query, keyed_vectors):
    assert query(VECTORS) == query(keyed_vectors)


def test_batch_query_equals_single_queries():
    for word, neighbors in zip(WORDS[:40], VECTORS.most_similar_batch(WORDS[:40], 5, 900), strict=True):
        assert_same_neighbors(neighbors, VECTORS.most_similar(word, topn=5, restrict_vocab=900))
    assert VECTORS.most_similar_batch([]) == []


@given(st.integers(1, 3000), st.integers(1, 600), st.sampled_from([1, 5, 10**6]))
def test_top_indices_equal_the_prefix_of_a_stable_sort(length, count, levels):
    scores = np.random.default_rng(length).integers(levels, size=length).astype(np.float32)
    assert find_top_indices(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()


def test_queries_are_normalized_as_in_training():
    assert SMALL_VECTORS["DIDN’T"].tolist() == [-1, 0]
    assert "love" not in dict(SMALL_VECTORS.most_similar("Love"))
    assert "W1" not in VECTORS


def test_senses_can_be_queried_but_are_not_listed():
    assert SMALL_VECTORS["like/VB"].tolist() == SMALL_VECTORS["Like/vb"].tolist() == [2, 0]
    assert SMALL_VECTORS.most_similar("like/VB", topn=1) == [("love", 1)]
    assert SMALL_VECTORS.similarity("like/VB", "like/IN") == 0
    assert set(dict(SMALL_VECTORS.most_similar("like/IN", topn=99))) == set(SMALL_VECTORS) - {"like"}
    assert len(SMALL_VECTORS) == len(SMALL_VECTORS.vectors) == len(SMALL_VECTORS.key_to_index) == 6


@pytest.mark.parametrize(
    ("query", "suggestion"), [("lovve", "love"), ("like/NN", "like/IN"), ("喜爱", "喜欢")]
)
def test_unknown_word_error_lists_near_matches(query, suggestion):
    with pytest.raises(KeyError, match=f"^'{query}' has no vector; near matches: '{suggestion}'") as caught:
        SMALL_VECTORS.most_similar(query)
    assert isinstance(caught.value, SentjaxError)


def test_zero_vector_has_zero_similarity():
    assert (
        SMALL_VECTORS.similarity("zero", "love")
        == SMALL_VECTORS.n_similarity(["love", "didn't"], ["as"])
        == 0
    )
    assert SMALL_VECTORS.most_similar("zero", topn=2) == [("like", 0), ("love", 0)]
    assert dict(SMALL_VECTORS.most_similar("love"))["zero"] == 0


@pytest.mark.parametrize("scale", [1e-42, 3e38])
def test_extreme_norms_do_not_change_cosines(scale):
    vectors = Vectors("ab", np.array([[1, 0], [1, 1]]) * scale)
    assert vectors.similarity("a", "b") == pytest.approx(0.5**0.5)
    assert vectors.most_similar("a") == [("b", pytest.approx(0.5**0.5))]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (lambda v: v.most_similar(), "at least one"),
        (lambda v: v.similar_by_vector([1, 2, 3]), r"shape \(2,\)"),
        (lambda v: v.similar_by_vector([1, np.nan]), "finite"),
        (lambda v: v.n_similarity("love", "like"), "list of words"),
        (lambda v: v.doesnt_match(["unknown"]), "none of the words"),
    ],
)
def test_invalid_query_is_rejected(query, message):
    with pytest.raises(InputError, match=message):
        query(SMALL_VECTORS)


def test_index_is_equivalent_to_its_word():
    vectors = Vectors("abc", [[1, 0], [1, 1], [0, 1]])
    assert vectors.most_similar(0) == vectors.most_similar([np.int64(0)]) == vectors.most_similar("a")
    with pytest.raises(InputError, match="no word at index 3"):
        vectors.most_similar(3)
    with pytest.raises(InputError, match="`topn=2`"):
        vectors.most_similar("a", 2)
    assert vectors.most_similar_batch([0]) == [vectors.most_similar("a")]
    assert np.array_equal(vectors[[0, 1]], vectors[:2])
    assert vectors.most_similar({"a": -1}) == vectors.most_similar(negative="a")
