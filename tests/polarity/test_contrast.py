import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import NEGATIVE_WORDS, POSITIVE_WORDS, create_small_model

import sentjax
from sentjax import InputError, Vectors

WORDS = [*POSITIVE_WORDS, *NEGATIVE_WORDS, *(f"w{index}" for index in range(60))]


def make_random_vectors(seed, **fields):
    return Vectors(WORDS, np.random.default_rng(seed).normal(3, 1, (len(WORDS), 8)), **fields)


def compute_top_variance_ratio(vectors):
    variances = np.linalg.eigvalsh(np.cov(vectors.vectors.T))
    return variances[-1] / variances.sum()


@given(st.integers(0, 999), st.sampled_from([0, 0.5, 1, 2.25, 10]), st.booleans())
def test_stretch_is_idempotent(seed, contrast, has_polarities):
    vectors = make_random_vectors(seed, polarities=np.linspace(1, -1, len(WORDS)) if has_polarities else None)
    once = sentjax.stretch(vectors, contrast)
    np.testing.assert_allclose(once.vectors.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_array_equal(sentjax.stretch(once, contrast).vectors, once.vectors)


def test_stretch_is_rank_one_and_separates_the_signs():
    centred, stretched = (sentjax.stretch(make_random_vectors(0), contrast) for contrast in (1, 3))
    assert np.linalg.matrix_rank(stretched.vectors - centred.vectors, 1e-4) == 1
    distances = [
        np.linalg.norm(x[POSITIVE_WORDS].mean(axis=0) - x[NEGATIVE_WORDS].mean(axis=0))
        for x in (centred, stretched)
    ]
    assert distances[1] > 2.5 * distances[0]


def test_subwords_and_senses_are_stretched_like_words():
    vectors = sentjax.stretch(make_random_vectors(0), 1)
    subwords, senses = (Vectors([name], vectors[["good"]]) for name in ("<goo", "good/JJ"))
    stretched = sentjax.stretch(vectors.replace(subwords=subwords, senses=senses))
    np.testing.assert_allclose(
        [stretched.subwords["<goo"], stretched["good/JJ"]], stretched[["good"] * 2], atol=1e-5
    )


def test_vectors_without_known_words_need_a_lexicon():
    vectors = make_random_vectors(0).replace(words=[f"x{word}" for word in WORDS])
    with pytest.raises(InputError, match="`lexicon`"):
        sentjax.stretch(vectors)
    assert compute_top_variance_ratio(
        sentjax.stretch(vectors, lexicon={"xgood": 1, "xbad": -1})
    ) > 2 * compute_top_variance_ratio(vectors)


def test_repeated_warm_starts_preserve_the_top_variance_ratio(corpus):
    runs = [sentjax.train(create_small_model("joint", epochs=20), corpus).vectors]
    assert sentjax.stretch(runs[0]) is runs[0]
    for _ in range(3):
        runs.append(
            sentjax.train(create_small_model("joint", epochs=20), corpus, start_from=runs[-1]).vectors
        )
    assert np.ptp([compute_top_variance_ratio(run) for run in runs]) < 0.05
