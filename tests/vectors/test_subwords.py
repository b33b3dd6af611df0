import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import InputError, Vectors, load
from sentjax.cli import main
from sentjax.text.tokenizer import Tokenizer
from sentjax.vectors.subwords import extract_char_ngrams

# Never regenerate this fixture: add a directory for each new format version.
FORMAT_2 = Path(__file__).parent / "format_2"

SUBWORDS = Vectors(["<goo", "ood>", "好"], [[3, 0], [3, 3], [0, 6]], polarities=[2, 1, -3])
VECTORS = Vectors(
    ["good", "bad"], [[1, 0], [0, -1]], polarities=[1, -1], subwords=SUBWORDS, tokenizer=Tokenizer()
)


def test_char_ngrams_of_english_and_chinese_words():
    assert extract_char_ngrams("good") == ["<goo", "good", "ood>", "<good", "good>"]
    assert extract_char_ngrams("好吃") == ["好", "吃", "<好", "好吃", "吃>"]
    assert extract_char_ngrams("a") == extract_char_ngrams("x" * 1000) == []


@given(st.text(min_size=1, max_size=50))
def test_subwords_are_distinct_proper_substrings(word):
    ngrams = extract_char_ngrams(word)
    assert len(set(ngrams)) == len(ngrams)
    assert all(ngram in f"<{word}>" != ngram for ngram in ngrams)


@pytest.mark.parametrize("vectors", [VECTORS, pickle.loads(pickle.dumps(VECTORS)), load(FORMAT_2)])
def test_oov_vector_is_the_subword_sum_over_the_sqrt_of_the_count(vectors):
    assert len(extract_char_ngrams("goood")) == 9
    assert vectors["GOOOD"].tolist() == [2, 1]
    assert vectors.polarity("goood") == 1
    assert vectors["好吃"] == pytest.approx([0, 6 / 5**0.5])
    assert vectors[["good", "bad"]].tolist() == [[1, 0], [0, -1]]


def test_oov_words_can_be_queried_but_are_not_listed():
    assert "goood" not in VECTORS
    assert VECTORS.has_vector("goood")
    assert [word for word, _ in VECTORS.most_similar("goood")] == ["good", "bad"]
    assert VECTORS.embedding_matrix(["goood", "bad"]).tolist() == [[2, 1], [0, -1]]
    assert not VECTORS.has_vector("baad")
    with pytest.raises(KeyError, match="near matches: 'bad'"):
        VECTORS["baad"]


def test_pooling_includes_oov_words():
    texts = ["Bad, goood xyz!", ["bad", "Goood", "xyz"]]
    expected = (np.array([0, -1]) + np.array([2, 1]) / 5**0.5) / 2
    np.testing.assert_allclose(VECTORS.encode(texts), [expected] * 2, rtol=1e-6)
    assert VECTORS.polarity(["goood goood bad"]) == pytest.approx([1 / 3])
    assert VECTORS.replace(subwords=SUBWORDS.replace(polarities=None)).polarity("goood bad") == -1


def test_subword_dimensions_must_match_word_dimensions():
    with pytest.raises(InputError, match="subwords have 2 dimensions, but words have 1"):
        Vectors(["a"], [[1]], subwords=SUBWORDS)


def test_neighbors_command_marks_oov_words(capsys):
    assert main(["neighbors", str(FORMAT_2), "goood", "good"]) == 0
    assert capsys.readouterr().out.count("guessed from its spelling") == 1
