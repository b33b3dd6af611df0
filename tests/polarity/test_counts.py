import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentjax import Corpus
from sentjax.polarity.counts import ClassCounts, count_texts, count_weighted_classes

TEXTS = st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=6), min_size=1, max_size=8)


@given(TEXTS, st.data())
def test_count_texts_gives_document_frequencies_per_group(texts, data):
    corpus = Corpus.from_texts(texts)
    groups, words = [data.draw(st.integers(-1, 2)) for _ in texts], corpus.words[:3]
    pairs = list(zip(texts, groups, strict=True))
    expected = [
        [sum(word in text for text, text_group in pairs if text_group == group) for word in words]
        for group in range(3)
    ]
    assert count_texts(corpus, len(words), np.array(groups), 3).tolist() == expected


def test_text_is_weighted_by_its_distance_from_the_middle_of_the_scale():
    corpus = Corpus.from_texts(["a b", "a", "a c", "a c", "a", "a"], [5, 4, 1, 2, 3, None])
    assert corpus.words == tuple("acb")
    assert np.array(count_weighted_classes(corpus, 3)).tolist() == [[1.5, 0, 1], [1.5, 1.5, 0]]


def test_log_odds_are_zero_at_the_base_rate_and_shrink_to_zero_for_a_rare_word():
    class_counts = ClassCounts(np.array([9000.0, 90, 0, 3]), np.array([1000.0, 10, 0, 0]))
    np.testing.assert_allclose(class_counts.compute_log_odds()[:3], 0, atol=0.01)
    assert class_counts.compute_log_odds()[3] > 0 == class_counts.shrink_log_odds(z_score=1)[3]
