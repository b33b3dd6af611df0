import math

import jax
import numpy as np
import pytest
from flax import nnx

from sentjax import Corpus, Vectors, read_corpus
from sentjax.evaluation import fitting, seen_texts, sentence_polarity, split_texts
from sentjax.evaluation.coverage import find_rows
from sentjax.evaluation.examples import LabelledSubset
from sentjax.evaluation.networks import NETWORKS
from sentjax.utils.errors import InputError
from sentjax.vectors import Provenance

FILLERS = list("cdefhijk")
VECTORS = Vectors(["good", "bad", *FILLERS], np.eye(10))


def make_labelled_corpus(text_count, phrases=("bad", "good"), seed=0):
    fillers = np.random.default_rng(seed).choice(FILLERS, (text_count, 7))
    texts = [" ".join([*row[:4], phrases[index % 2], *row[4:]]) for index, row in enumerate(fillers)]
    return Corpus.from_texts(texts, np.arange(text_count) % 2)


def make_vectors_trained_on(*corpora):
    return VECTORS.replace(provenance=Provenance(np.concatenate([corpus.text_hashes for corpus in corpora])))


def test_split_is_6_2_2_and_keeps_duplicates_in_one_part(corpus):
    assert list(map(len, split_texts(make_labelled_corpus(100)))) == [60, 20, 20]
    parts = split_texts(corpus, seed=1)
    assert sorted(np.concatenate(parts)) == np.flatnonzero(corpus.labels.signs).tolist()
    hash_sets = [set(corpus.text_hashes[part]) for part in parts]
    assert sum(map(len, hash_sets)) == len(set.union(*hash_sets))


def test_duplicate_test_texts_are_scored_once():
    texts = [f"{'good' if n % 2 else 'bad'} {'c ' * (n + 8)}" for n in range(40)] + ["bad d"]
    labels = [n % 2 for n in range(40)] + [1]
    deduplicated, duplicated = (
        sentence_polarity(
            VECTORS, make_labelled_corpus(100), Corpus.from_texts(texts + ["Bad d"] * n, labels + [1] * n)
        )
        for n in (0, 99)
    )
    assert (duplicated["accuracy"].used, duplicated["accuracy"].total, duplicated["accuracy"].repeats) == (
        41,
        140,
        99,
    )
    assert all(
        duplicated[name].formatted_value == score.formatted_value for name, score in deduplicated.items()
    )
    assert "99 repeats" in str(duplicated["accuracy"])


def test_classifier_training_texts_are_excluded_from_the_test_set():
    score = sentence_polarity(VECTORS, make_labelled_corpus(100), make_labelled_corpus(30))["accuracy"]
    assert (score.used, score.left_out) == (0, 30)


def test_probe_features_match_vectors_encode():
    texts = ["good c c unknown", "unknown", "bad d"]
    corpus, vectors = Corpus.from_texts(texts), VECTORS.replace(matrix=np.tri(10))
    features = LabelledSubset(corpus, np.arange(3), find_rows(vectors, corpus.words)).encode(vectors)
    np.testing.assert_allclose(features, vectors.encode(texts), atol=1e-6)


def test_metrics_and_rare_word_subsets_match_precomputed_values():
    texts = ["good", "good good", "good", "good " * 9 + "c", "good " * 8 + "c", "bad c", "bad d", "unknown"]
    test = Corpus.from_texts(texts, [1, 1, 0, 0, 1, 1, 0, 1])
    vectors = VECTORS.replace(counts=[50, 50, 4, 5, *[50] * 6])
    scores = sentence_polarity(vectors, make_labelled_corpus(200), test)
    values = [scores[name].value for name in ("accuracy", "precision", "recall", "f1")]
    assert values == pytest.approx([4 / 7, 3 / 5, 3 / 4, 2 / 3])
    accuracies = [scores[name] for name in ("accuracy", "accuracy_under_5", "accuracy_under_10")]
    assert [(score.used, score.total) for score in accuracies] == [(7, 8), (2, 3), (3, 4)]
    assert accuracies[1].value == 0.5


def test_vector_training_texts_are_excluded_unless_keep_seen():
    corpus, test = make_labelled_corpus(100), make_labelled_corpus(30, seed=1)
    vectors = make_vectors_trained_on(corpus, make_labelled_corpus(10, seed=1))
    score = sentence_polarity(vectors, corpus, test)["accuracy"]
    assert (score.used, score.total, score.left_out) == (20, 30, 10)
    assert math.isnan(sentence_polarity(vectors, corpus)["accuracy"].value)
    assert sentence_polarity(vectors, corpus, keep_seen=True)["accuracy"].used == 20


def test_text_is_seen_if_a_training_text_is_its_majority_prefix_or_suffix():
    sentence = "the plot never finds its feet"
    vectors = make_vectors_trained_on(Corpus.from_texts([sentence, "a fine film"]))
    texts = [
        "long " * 99,
        f"{sentence}. Avoid it.",
        f"Sadly, {sentence}",
        sentence + " or" * 7,
        "a fine film, not",
    ]
    assert seen_texts(vectors, Corpus.from_texts(texts)).tolist() == [False, True, True, False, False]


def test_seen_texts_detects_the_overlap_of_movie_review_and_sst(data):
    movie_review, parts = read_corpus("mr"), [read_corpus(name) for name in ("sst", "sst:dev", "sst:test")]
    exact_matches = [np.isin(movie_review.text_hashes, part.text_hashes) for part in parts]
    assert (len(movie_review), exact_matches[0].sum(), np.any(exact_matches, axis=0).sum()) == (
        10_662,
        6844,
        9517,
    )
    assert seen_texts(make_vectors_trained_on(parts[0]), movie_review).sum() == 7543
    assert seen_texts(make_vectors_trained_on(*parts), movie_review).sum() == 10_484


def test_unlabelled_or_too_small_corpus_raises_input_error():
    with pytest.raises(InputError, match="`label_column`"):
        sentence_polarity(VECTORS, Corpus.from_texts(["good", "bad"]))
    with pytest.raises(InputError, match="10 distinct"):
        sentence_polarity(VECTORS, make_labelled_corpus(6))


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_network_learns_word_order_and_is_compiled_once(kind):
    corpus = make_labelled_corpus(2000, ("good bad", "bad good"))
    assert sentence_polarity(VECTORS, corpus)["accuracy"].value < 0.6
    scores = sentence_polarity(VECTORS, corpus, classifier=kind)
    assert scores["accuracy"].value > 0.95
    assert sentence_polarity(VECTORS, corpus, classifier=kind)["f1"] == scores["f1"]
    step = fitting._compile_classifier(kind, 10).step
    compilation_count = step._cache_size()
    sentence_polarity(
        Vectors(["good", "bad"], np.eye(2, 10)), make_labelled_corpus(90), classifier=kind, seed=5
    )
    assert step._cache_size() == compilation_count


def test_fine_tuning_separates_words_with_equal_vectors():
    vectors, corpus = VECTORS.replace(matrix=np.eye(10)[[0, 0, *range(2, 10)]]), make_labelled_corpus(4000)
    frozen, tuned = (
        sentence_polarity(vectors, corpus, classifier="cnn", tune=tune) for tune in (False, True)
    )
    assert frozen["accuracy"].value < 0.6 < 0.9 < tuned["accuracy"].value


@pytest.mark.parametrize("kind", NETWORKS)
def test_logits_are_invariant_to_padding(kind):
    network = jax.jit(NETWORKS[kind](3, nnx.Rngs(0)).__call__)
    mask = np.arange(9) < np.array([[4], [0]])
    words = np.random.default_rng(0).normal(size=(2, 9, 3)) * mask[..., None]
    logits = network(words, mask)
    assert np.isfinite(logits).all()
    np.testing.assert_allclose(logits, network(words[:, :4], mask[:, :4]), atol=1e-3)


def test_batches_contain_each_text_once_truncated_to_its_last_known_words():
    corpus = Corpus.from_texts(["good x bad", "x", "c " * 600 + "good", "d " * 17])
    examples = LabelledSubset(corpus, np.array([3, 2, 1, 0]), find_rows(VECTORS, corpus.words))
    batches = fitting._iterate_batches(fitting._bucket_by_length(examples), np.random.default_rng(0))
    actual = [
        (text_index, row[row >= 0].tolist())
        for batch in batches
        for text_index, row in zip(*batch, strict=True)
    ]
    assert sorted(pair for pair in actual if pair[0] >= 0) == [
        (0, [3] * 17),
        (1, [2] * 511 + [0]),
        (2, []),
        (3, [0, 1]),
    ]
