import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentjax import BESWE, Corpus, Vectors, train
from sentjax.models.scorer.threshold import find_best_threshold, fit_threshold

VECTORS = Vectors(["fine", "meh", "the"], np.eye(3), polarities=[5, 1, 1])


def test_threshold_separates_the_classes_where_zero_does_not():
    texts = ["the fine zzz", "the meh meh", "fine", "zzz", "meh the the fine"]
    corpus = Corpus.from_texts(texts, ["pos", "neg", "pos", "pos", None])
    assert fit_threshold(VECTORS, corpus) == 2
    assert fit_threshold(VECTORS.replace(polarities=None), corpus) is None
    assert fit_threshold(VECTORS, Corpus.from_texts(texts)) is None
    assert fit_threshold(VECTORS, Corpus.from_texts(["fine", "meh"], ["joy", "anger"])) is None


@given(st.lists(st.tuples(st.integers(-5, 5), st.sampled_from([-1, 1]))))
def test_best_threshold_maximises_accuracy(pairs):
    scores, signs = np.array([*pairs, (0, -1), (1, 1)]).T
    correct_counts = [
        np.sum(np.sign(scores - threshold) == signs)
        for threshold in np.arange(scores.min(), scores.max()) + 0.5
    ]
    assert np.sum(np.sign(scores - find_best_threshold(scores, signs)) == signs) == max(correct_counts)


def test_training_stores_the_threshold(corpus):
    vectors = train(BESWE(dim=10, epochs=2), corpus).vectors
    assert vectors.metadata["threshold"] == fit_threshold(vectors, corpus) is not None
