"""The reviews are generated from model-written phrases."""

import numpy as np
import pytest
from support import NEGATIVE_WORDS, NEUTRAL_NOUNS, POSITIVE_WORDS, create_small_model

import sentjax
from sentjax import Corpus


def make_imbalanced_corpus():
    """A corpus in which "good" correlates with lower ratings, and "sometimes" occurs only with five stars."""
    random, texts, stars = np.random.default_rng(0), [], []
    for grade in random.choice([1, 2, 4, 5], 1500, p=[0.04, 0.06, 0.1, 0.8]):
        low_rating_words = [*NEGATIVE_WORDS, "soggy", "good"]
        adjectives = {4: POSITIVE_WORDS, 5: [*POSITIVE_WORDS[1:] * 4, "good", "zesty"]}.get(
            grade, low_rating_words
        )
        text = ". ".join(
            f"the {random.choice(NEUTRAL_NOUNS)} was {adjective}"
            for adjective in random.choice(adjectives, 2)
        )
        texts.append(text + (". sometimes we go" if grade == 5 and random.random() < 0.3 else ""))
        stars.append(grade)
    return Corpus.from_texts(texts, stars)


@pytest.fixture(scope="module")
def imbalanced_corpus():
    return make_imbalanced_corpus()


@pytest.fixture(scope="module")
def vectors(imbalanced_corpus):
    return sentjax.train(create_small_model("joint", epochs=10), imbalanced_corpus, threads=1).vectors


def test_polarity_differs_from_label_log_odds(imbalanced_corpus, vectors):
    assert (
        create_small_model("joint").compute_log_odds(imbalanced_corpus)[imbalanced_corpus.words.index("good")]
        < -0.3
    )
    learnt = dict(zip(vectors.words, vectors.polarities, strict=True))
    for polarities in learnt, sentjax.induce_lexicon(imbalanced_corpus, threads=1):
        assert (
            min(polarities[word] for word in POSITIVE_WORDS)
            > 0
            > max(polarities[word] for word in NEGATIVE_WORDS)
        )
        assert polarities["zesty"] > 0 > polarities["soggy"]
        assert polarities["sometimes"] < min(polarities[word] for word in POSITIVE_WORDS[1:])


def test_label_target_is_zero_where_it_contradicts_the_seed_sign(imbalanced_corpus):
    (stream,) = create_small_model("joint").plan(imbalanced_corpus, 0).streams
    targets = dict(zip(imbalanced_corpus.words, stream.lookups["log_odds"].values, strict=True))
    assert targets["great"] > targets["good"] == 0 > targets["bad"]


def test_strong_label_evidence_flips_the_sign_of_a_seed():
    random = np.random.default_rng(0)
    words_by_label = {1: [*POSITIVE_WORDS, "scary"], 0: NEGATIVE_WORDS}
    labels = random.integers(2, size=600)
    texts = [
        f"the {random.choice(NEUTRAL_NOUNS)} was {' and '.join(random.choice(words_by_label[x], 2))}"
        for x in labels
    ]
    assert (
        sentjax.read_lexicon("vader")["scary"]
        < 0
        < sentjax.induce_lexicon(Corpus.from_texts(texts, labels))["scary"]
    )
