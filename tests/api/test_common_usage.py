"""Calls that a new user makes without reading the docs. Each succeeds, or its error names the cause."""

import os

import pandas as pd
import pytest
from support import create_small_model

import sentjax
from sentjax import InputError, evaluation
from sentjax.induction.options import LabellerOptions


@pytest.fixture(scope="module")
def result(corpus):
    return sentjax.train(create_small_model("ecbow"), corpus)


def test_vectors_argument_accepts_a_result_or_a_path(result, corpus, tmp_path):
    result.vectors.save(tmp_path)
    sources = result.vectors, result, tmp_path, str(tmp_path)
    scores = [evaluation.word_polarity(source, "vader", folds=2) for source in sources]
    assert scores[0].used
    assert scores == [scores[0]] * 4
    model = create_small_model("ecbow", epochs=1)
    assert (
        len({sentjax.train(model, corpus, start_from=source).vectors.fingerprint for source in sources}) == 1
    )


def test_lexicon_argument_accepts_a_dict():
    analysis = sentjax.analyze(["a snug room"], lexicon={"snug": 1, "damp": -1})
    assert [use.word for use in analysis.top_words["positive"]["all"]] == ["snug"]


def test_tilde_expands_to_the_home_directory(result, corpus, reviews_csv, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.csv").write_bytes(reviews_csv.read_bytes())
    result.vectors.save("~/run")
    result.vectors.export("~/v.txt")
    corpus.save("~/prepared", tags=False)
    sentjax.Lexicon({"good": 1, "bad": -1}).save("~/words.tsv")
    sentjax.analyze("~/a.csv", lexicon="~/words.tsv").save("~/profile")
    assert len(sentjax.read_corpus("~/a.csv")) == len(sentjax.read_corpus("~/prepared"))
    assert sentjax.load("~/v.txt").words == sentjax.load("~/run").words
    assert LabellerOptions(vectors="~/run")
    assert not os.listdir()


def test_encode_matches_a_capitalized_vocabulary_word():
    vectors = sentjax.Vectors(["Paris", "good"], [[1, 0], [0, 1]])
    assert vectors.encode("Good old Paris").tolist() == [0.5, 0.5]


def test_bin_suffix_selects_the_binary_format(keyed_vectors_class, result, tmp_path):
    result.vectors.export(tmp_path / "v.bin")
    keyed_vectors = keyed_vectors_class.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert (keyed_vectors.vectors == result.vectors.vectors).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda v, c: v.encode(pd.DataFrame({"good": ["bad"]})), "one column of texts"),
        (lambda v, c: v.polarity(None), "expected a text"),
        (lambda v, c: evaluation.compare([v, v], [evaluation.similarity]), "dicts by name"),
        (lambda v, c: evaluation.sentence_polarity(v, ["good", "bad"], [1, 0]), "Corpus.from_texts"),
        (lambda v, c: evaluation.similarity(c), "not a Corpus"),
        (lambda v, c: sentjax.train(sentjax.CBOW, c), "takes a model"),
        (lambda v, c: sentjax.train("cbow", c), "takes a model"),
        (lambda v, c: sentjax.train(sentjax.CBOW(), c, epochs=3), "pass it to CBOW"),
        (lambda v, c: sentjax.load(v), "file or directory path"),
    ],
)
def test_error_names_the_cause(call, cause, result, corpus):
    with pytest.raises(InputError, match=cause):
        call(result.vectors, corpus)
