"""Models with a pretrained prior. The mock encoder and its German words are model-written."""

import logging
import zlib

import numpy as np
import pytest
from support import (
    NEGATIVE_WORDS,
    NEUTRAL_NOUNS,
    POSITIVE_WORDS,
    create_random_tables,
    create_small_model,
    generate_reviews,
    start_python,
    wait_for_exit,
)

import sentjax
from sentjax import Corpus, InputError, Vectors
from sentjax.polarity import common_words
from sentjax.training import train
from sentjax.utils.linalg import fit_rotation

POSITIVE_WORDS = [*POSITIVE_WORDS, "excellent", "wonderful", "happy", "gut", "toll", "herrlich"]
NEGATIVE_WORDS = [*NEGATIVE_WORDS, "terrible", "horrible", "sad", "schlecht", "mies", "furchtbar"]
SEEDS = {"good": 1, "great": 1, "happy": 1, "bad": -1, "awful": -1, "sad": -1}
GERMAN = [
    "das ist ein Buch und es ist gut",
    "das ist auch sehr toll",
    "das ist ein Film und schlecht",
    "es ist sehr mies",
]


def encode_words(words):
    rows = np.array([np.random.default_rng(zlib.crc32(word.encode())).normal(size=24) for word in words])
    rows[:, 0] = [8 * ((word in POSITIVE_WORDS) - (word in NEGATIVE_WORDS)) for word in words]
    return rows


@pytest.fixture(autouse=True)
def short_frequency_list(monkeypatch):
    frequent_words = [
        "table",
        "ok?",
        "好",
        *POSITIVE_WORDS,
        *NEGATIVE_WORDS,
        *(f"word{letter}" for letter in "abcdefghijklmnopqrst"),
    ]
    monkeypatch.setattr(common_words, "_load_frequent_words", lambda _: frequent_words)


def train_with_prior(name, corpus, engine="auto", **changes):
    seeds = {"lexicon": SEEDS} if name == "joint" else {}
    return train(
        create_small_model(name, **{"pretrained": encode_words} | seeds | changes), corpus, engine=engine
    ).vectors


@pytest.mark.parametrize("name", ["joint", "pswv-five-senses-adagrad", "ecbow", "beswe"])
def test_frequent_words_outside_the_corpus_get_vectors_and_correct_polarities(name, corpus):
    vectors = train_with_prior(name, corpus)
    assert vectors.polarity("excellent") > 0 > vectors.polarity("terrible")
    assert vectors.similarity("excellent", "good") > vectors.similarity("excellent", "bad")
    assert vectors.counts[vectors.key_to_index["table"]] == 0
    assert not {"ok?", "好"} & set(vectors.words)
    assert "happy" in vectors.provenance.lexicon


def test_the_engines_agree(corpus):
    fused, xla = (train_with_prior("joint", corpus, engine, epochs=20) for engine in ("fused", "xla"))
    assert np.corrcoef(fused.polarities, xla.polarities)[0, 1] > 0.95


@pytest.mark.parametrize("dim", [1, 3, 40])
def test_prior_works_with_any_dimension(corpus, dim):
    plan = create_small_model("joint", pretrained=encode_words, lexicon=SEEDS, dim=dim).plan(corpus, 0)
    vectors = plan.vectors(create_random_tables(plan, np.float32))
    assert vectors.vectors.shape[1] == dim
    assert vectors.polarity("excellent") > 0 > vectors.polarity("terrible")


def test_model_without_sentiment_gains_similarities_but_no_polarities(corpus):
    vectors = train_with_prior("ecbow", corpus, alpha=0)
    assert (vectors.polarities, vectors.provenance.lexicon) == (None, frozenset())
    assert vectors.similarity("excellent", "wonderful") > vectors.similarity("excellent", "terrible")


def test_without_seeds_labels_generalise_to_unseen_words(corpus):
    vectors = train_with_prior("joint", corpus, lexicon="none")
    assert vectors.polarity("excellent") > 0 > vectors.polarity("terrible")


def test_frequent_word_adapts_to_the_corpus_and_rare_word_stays_near_the_prior():
    texts, labels = generate_reviews(600)
    texts = [text.replace("boring", "flat") for text in texts] + ["the plot was thin"] * 2
    vectors = train_with_prior("joint", Corpus.from_texts(texts, [*labels, 1, 1]), dim=26, epochs=20)
    prior_vectors = Vectors(vectors.words, encode_words(vectors.words))
    gains = [
        vectors.similarity(word, "poor") - prior_vectors.similarity(word, "poor") for word in ("flat", "thin")
    ]
    assert gains[0] > 0.4 > abs(gains[1])
    assert vectors.polarity("flat") < 0
    assert "flat" in vectors.metadata["prior"]["moved"][:3]


def test_english_seeds_transfer_to_unlabelled_german():
    corpus = Corpus.from_texts(GERMAN * 10)
    vectors = train_with_prior("joint", corpus)
    lexicon = sentjax.induce_lexicon(corpus, seeds=SEEDS, pretrained=encode_words)
    for polarity in vectors.polarity, lexicon.__getitem__:
        assert min(map(polarity, ["gut", "toll", "herrlich"])) > 0 > max(map(polarity, ["mies", "furchtbar"]))
    assert (lexicon.counts["furchtbar"], lexicon.counts["mies"]) == (0, 10)


def test_vector_file_works_as_prior_and_missing_words_are_learnt_from_the_corpus(corpus, tmp_path):
    words = [word for word in (*corpus.words, "excellent", "happy", "sad") if word != NEUTRAL_NOUNS[0]]
    Vectors(words, encode_words(words)).export(tmp_path / "other.txt")
    vectors = train_with_prior("joint", corpus, pretrained=tmp_path / "other.txt", epochs=20)
    assert vectors.polarity("excellent") > 0
    assert vectors.most_similar(NEUTRAL_NOUNS[0])[0][0] in NEUTRAL_NOUNS
    with pytest.raises(InputError, match="in their language"):
        train_with_prior(
            "joint", Corpus.from_texts(["味道 很 好", "服务 太 差"] * 5), pretrained=tmp_path / "other.txt"
        )


def test_added_words_keep_the_script_of_the_texts(monkeypatch):
    monkeypatch.setattr(common_words, "_load_frequent_words", lambda _: ["房间", "优秀"])
    vectors = train_with_prior("joint", Corpus.from_texts(["房間 很 乾淨", "服務 太 差"] * 5), lexicon="none")
    assert vectors.words[6:] == ("優秀",)


def test_only_a_small_corpus_without_a_prior_gets_the_hint(corpus, caplog):
    with caplog.at_level(logging.INFO, "sentjax"):
        create_small_model("joint", pretrained=encode_words, lexicon=SEEDS).plan(corpus, 0)
        assert "`pretrained='auto'`" not in caplog.text
        create_small_model("joint").plan(corpus, 0)
    assert caplog.text.count("`pretrained='auto'`") == 1


def test_pretrained_none_disables_the_prior():
    assert sentjax.Joint(pretrained="none") == sentjax.Joint()


def test_sopmi_induction_rejects_pretrained(corpus):
    with pytest.raises(InputError, match="`pretrained` is not an option"):
        sentjax.induce_lexicon(corpus, method="sopmi", pretrained=encode_words)


def test_weighted_procrustes_inverts_a_rotation():
    random = np.random.default_rng(0)
    targets, (rotation, _) = random.normal(size=(30, 4)), np.linalg.qr(random.normal(size=(4, 4)))
    rotated, weights = targets @ rotation, random.random((30, 1))
    np.testing.assert_allclose(rotated @ fit_rotation(rotated * weights, targets), targets, atol=1e-5)


def test_a_run_on_a_real_encoder_is_queried_without_it(reviews_csv, tmp_path):
    pytest.importorskip("sentence_transformers")
    flags = f"--data={reviews_csv}", f"--out={tmp_path}/run", "--pretrained=auto"
    _, log = wait_for_exit(start_python("-m", "sentjax", "train", *flags))
    assert "Moved furthest" in log
    script = f"""
import sys, sentjax
vectors = sentjax.load({str(tmp_path / "run")!r})
assert vectors.polarity("flawless") > 0.3 > abs(vectors.polarity("window"))
assert vectors.polarity("sloppy") < -0.3
assert "physician" in dict(vectors.most_similar("doctor"))
assert not {{"torch", "sentence_transformers", "jax"}} & set(sys.modules)
"""
    wait_for_exit(start_python("-c", script))
