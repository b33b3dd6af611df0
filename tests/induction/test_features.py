import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus
from sentjax.corpus.selection import build_bag_of_words
from sentjax.induction import contexts
from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.word_forms import build_form_features

TEXTS = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=6), min_size=1, max_size=8)


@given(TEXTS)
def test_bags_of_words_are_binary(texts):
    corpus = Corpus.from_texts(texts)
    words = corpus.words[:3]
    expected = [[word in text for word in words] for text in texts]
    np.testing.assert_array_equal(build_bag_of_words(corpus, len(words)).toarray(), expected)


@given(TEXTS, st.sampled_from(contexts.CONTEXT_OFFSETS), st.integers(1, 9))
def test_cooccurrences_are_counted_within_texts_for_any_block_size(texts, offset, block_size):
    corpus = Corpus.from_texts(texts)
    expected = np.zeros((len(corpus.words),) * 2)
    for text in texts:
        for index, word in enumerate(text):
            if 0 <= index + offset < len(text):
                expected[corpus.words.index(word), corpus.words.index(text[index + offset])] += 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contexts, "BLOCK_SIZE", block_size)
        np.testing.assert_array_equal(
            contexts._count_cooccurrences(corpus, len(corpus.words), offset).toarray(), expected
        )


def test_profile_width_is_bounded_for_a_large_vocabulary():
    corpus = Corpus.from_texts([[f"w{word_index}", "a"] for word_index in range(50_000)])
    assert contexts.compute_neighbour_profiles(corpus, 50_001).shape == (50_001, 12_000)


def test_word_with_the_base_class_ratio_has_zero_log_odds():
    log_odds = ClassCounts(np.array([9000.0, 90, 0, 3]), np.array([1000.0, 10, 0, 0])).compute_log_odds()
    np.testing.assert_allclose(log_odds[:3], 0, atol=0.01)
    assert log_odds[3] > 0


@pytest.mark.parametrize(
    ("word", "other_word", "expected_sign"),
    [
        ("superb", "superbly", 1),
        ("kind", "unkind", -1),
        ("hope", "hopelessly", -1),
        ("新鲜", "不新鲜", -1),
        ("干净", "很干净", 1),
        ("cle", "uncle", 0),
        ("good", "awful", 0),
    ],
)
def test_form_similarity_is_positive_for_derived_words_and_negative_for_negated_words(
    word, other_word, expected_sign
):
    word_features, other_features = build_form_features([word, other_word]).toarray()
    assert (
        np.sign(word_features @ other_features) * (abs(word_features @ other_features) > 0.3) == expected_sign
    )
