import logging

import numpy as np
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS, create_small_model, generate_reviews, sample_examples

import sentjax
from sentjax import Corpus, InputError, Joint, Lexicon

SEEDS = Lexicon({"Good": 1, "great": 0.2, "bad": -1, "awful": -0.5, "film": 0.05})


def train_joint(corpus, **changes):
    return sentjax.train(create_small_model("joint", **{"epochs": 40} | changes), corpus).vectors


def test_log_odds_weight_a_text_by_its_rating():
    corpus = Corpus.from_texts(["a b", "a", "a c", "a c", "a d", "a e"], [5, 4, 1, 2, 3, None])
    # a has 1.5 texts per class, b 1 positive and c 1.5 negative: add-one smoothing gives 3.5 of 7.5.
    prior = 3.5 / 7.5
    positive, negative = np.array([[1.5, 0, 1, 0, 0], [1.5, 1.5, 0, 0, 0]])
    expected = np.log((positive / prior + 2) / (negative / (1 - prior) + 2))
    assert corpus.words == tuple("acbde")
    np.testing.assert_allclose(Joint(min_count=1, lambda2=2).compute_log_odds(corpus), expected, atol=1e-12)


def test_longer_negative_texts_do_not_bias_log_odds():
    corpus = Corpus.from_texts(["a", "b", "c", "d"] * 50 + ["a b c d"] * 200, [1] * 200 + [0] * 200)
    assert abs(Joint().compute_log_odds(corpus)).max() < 0.01


def test_labels_separate_antonyms(corpus):
    labelled, plain = (train_joint(corpus, lexicon="none", label_pull=label_pull) for label_pull in (None, 0))
    assert labelled.similarity("good", "bad") < 0 < plain.similarity("good", "bad")


def test_seeds_alone_give_polarities_and_contrast_separates_antonyms():
    corpus = Corpus.from_texts(generate_reviews(300)[0])
    plain, stretched = (train_joint(corpus, lexicon=SEEDS, contrast=contrast) for contrast in (1, 3))
    assert stretched.polarity(POSITIVE_WORDS[:2]).min() > 0 > stretched.polarity(NEGATIVE_WORDS[:2]).max()
    assert stretched.similarity("good", "bad") < plain.similarity("good", "bad") - 0.2
    assert stretched.provenance.lexicon == {"good", "great", "bad", "awful", "film"}


def test_seed_term_alone_separates_antonyms(monkeypatch):
    """The same seeds, polarities and read-out, with the term's weight at 0."""
    corpus = Corpus.from_texts(generate_reviews(300)[0])
    with_term = train_joint(corpus, lexicon=SEEDS, contrast=1)
    monkeypatch.setattr("sentjax.models.joint.SEED_WEIGHT_IN_TOKENS", 0)
    without_term = train_joint(corpus, lexicon=SEEDS, contrast=1)
    assert with_term.similarity("good", "bad") < without_term.similarity("good", "bad") - 0.2
    # "lovely" and "poor" are not seeds: they follow the seeds that they co-occur with.
    assert with_term.similarity("lovely", "poor") < without_term.similarity("lovely", "poor")


def test_training_without_labels_or_seeds_logs_that_no_sentiment_is_learnt(caplog):
    with caplog.at_level(logging.INFO, "sentjax"):
        vectors = train_joint(Corpus.from_texts(generate_reviews(100)[0]), epochs=2, lexicon="none")
    assert vectors.polarities is None
    assert "no sentiment" in caplog.text


def test_unlabelled_words_have_vectors_and_unseen_words_use_subwords(tmp_path):
    texts = [
        f"{noun}{adjective}" for noun in ("菜", "服务") for adjective in ("好吃", "好看", "难吃", "难看")
    ] * 40
    labels = [int("好" in text) for text in texts]
    corpus = Corpus.from_texts([*texts, *["米饭好吃"] * 9], [*labels, *[None] * 9])
    train_joint(corpus).save(tmp_path)
    vectors = sentjax.load(tmp_path)
    assert "米饭" in vectors
    assert "好喝" not in vectors
    assert vectors.polarity("好喝") > 0 > vectors.polarity("难喝")
    assert vectors.similarity("难喝", "难吃") > vectors.similarity("难喝", "好吃")
    assert max(abs(vectors.polarities).max(), abs(vectors.subwords.polarities).max()) <= 1
    assert not train_joint(corpus, subwords=False, epochs=1).has_vector("好喝")


def test_adjacent_words_have_a_row_for_each_side_even_if_subsampling_drops_them():
    corpus = Corpus.from_texts(["too slow but", *["too too too but but"] * 500])
    model = Joint(min_count=1, subsample=1e-3)
    examples = sample_examples(model.plan(corpus, 0).streams[0])
    assert len(examples["word"]) < len(corpus.ids) / 5
    assert corpus.words == ("too", "but", "slow")
    assert examples["places"][examples["word"] == 2, :2].tolist() == [[0, 3]]


def test_start_from_preserves_word_and_subword_vectors(corpus):
    start = train_joint(Corpus.from_texts(["good goodly film", "awful awfully plot"] * 20, [1, 0] * 20))
    vectors = sentjax.train(create_small_model("joint", learning_rate=0), corpus, start_from=start).vectors
    # Centring shifts all trained words by the same vector.
    np.testing.assert_allclose(vectors["good"] - vectors["plot"], start["good"] - start["plot"], atol=1e-5)
    assert vectors.polarity("goodly") == start.polarity("goodly") > 0
    np.testing.assert_array_equal(vectors["awfuller"], start["awfuller"])


def test_lexicon_in_another_language_is_rejected(corpus):
    with pytest.raises(InputError, match="in its language"):
        train_joint(corpus, lexicon=Lexicon({"好": 1, "差": -1}))
    with pytest.raises(InputError, match="in its language"):
        train_joint(Corpus.from_texts(["味道 很 好 good", "服务 太 差 bad"] * 5), lexicon="vader")


def test_seeds_default_to_the_built_in_lexicon_and_none_disables_them(corpus):
    assert Joint().resolve_settings(corpus) == Joint(lexicon="vader").resolve_settings(corpus)
    assert "seed_axis" in Joint().plan(corpus, 0).tables
    assert "seed_axis" not in Joint(lexicon="none").plan(corpus, 0).tables


def test_only_explicit_seeds_must_have_both_signs():
    corpus = Corpus.from_texts(["a good film", "a soggy film"] * 20, [1, 0] * 20)
    vectors = train_joint(corpus)
    assert vectors.polarity("good") > 0 > vectors.polarity("soggy")
    with pytest.raises(InputError, match="seeds of both signs"):
        train_joint(corpus, lexicon="vader")


def test_with_unordered_labels_polarity_comes_from_the_seeds():
    vectors = train_joint(
        Corpus.from_texts(["a good film", "a bad film", "a film"] * 20, ["joy", "anger", "fear"] * 20)
    )
    assert vectors.polarity("good") > 0 > vectors.polarity("bad")


def test_revision_1_has_more_epochs_and_a_lower_learning_rate():
    corpus = sentjax.Corpus.from_texts(["good goody goods film"] * 5)
    stored_run = {"model": "Joint", "settings": {"lexicon": None}}
    first, latest = (
        model.resolve_settings(corpus)
        for model in (sentjax.Joint().match_stored_run(stored_run), sentjax.Joint())
    )
    assert (first["epochs"], first["learning_rate"]) == (30, 0.025)
    assert (latest["epochs"], latest["learning_rate"]) == (23, 0.033)
    assert sentjax.Joint(learning_rate=0.01).base_rate == 0.01
