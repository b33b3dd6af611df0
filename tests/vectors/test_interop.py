import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax import InputError, Vectors
from sentjax.text.tokenizer import Tokenizer

VECTORS = Vectors(
    ["good", "bad", "好", "<pad>"],
    [[1, 2], [3, -4], [5, 6], [7, 7]],
    counts=[9, 8, 7, 6],
    polarities=[1, -1, 0.5, 0],
    tokenizer=Tokenizer(),
)


def test_to_gensim_returns_an_independent_copy(keyed_vectors_class, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", SimpleNamespace(KeyedVectors=keyed_vectors_class))
    keyed_vectors = VECTORS.to_gensim()
    assert dict(keyed_vectors.most_similar("good")) == pytest.approx(dict(VECTORS.most_similar("good")))
    assert (keyed_vectors.get_vecattr("bad", "count"), keyed_vectors.get_vecattr("bad", "polarity")) == (
        8,
        -1,
    )
    keyed_vectors.save_word2vec_format(tmp_path / "out.txt")
    assert keyed_vectors_class.load_word2vec_format(tmp_path / "out.txt").index_to_key == list(VECTORS)
    keyed_vectors.unit_normalize_all()
    assert VECTORS["bad"].tolist() == [3, -4]


def test_to_gensim_without_gensim_suggests_export(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(InputError, match="load_word2vec_format"):
        VECTORS.to_gensim()


def test_embedding_matrix_handles_padding_unknown_words_and_unused_ids():
    matrix = VECTORS.embedding_matrix({"<pad>": 0, "BAD": 1, "zzz": 3, "yyy": 4})
    assert matrix.dtype == np.float32
    assert matrix[:3].tolist() == [[0, 0], [3, -4], [0, 0]]
    assert matrix[3].all()
    assert (matrix[3] != matrix[4]).all()
    custom_matrix = VECTORS.embedding_matrix(["good", "<pad>", "zzz"], padding="good", unknown="zeros")
    assert custom_matrix.tolist() == [[0, 0], [7, 7], [0, 0]]


def test_unknown_rows_match_the_vector_distribution_and_depend_on_the_seed():
    tokens = ["good", *map(str, range(2000))]
    matrix = VECTORS.embedding_matrix(tokens)
    assert matrix.mean(0) == pytest.approx(VECTORS.vectors.mean(0), abs=0.3)
    assert matrix.std(0) == pytest.approx(VECTORS.vectors.std(0), abs=0.3)
    assert np.array_equal(matrix, VECTORS.embedding_matrix(tokens))
    assert not np.array_equal(matrix, VECTORS.embedding_matrix(tokens, seed=1))


@given(st.permutations(["good", "bad", "好", "zzz", "[PAD]", "good"]))
def test_each_known_token_gets_its_vector(tokens):
    matrix = VECTORS.embedding_matrix(tokens, unknown="zeros")
    assert matrix.tolist() == [VECTORS[token].tolist() if token in VECTORS else [0, 0] for token in tokens]


@pytest.mark.parametrize(
    ("vocabulary", "options", "message"),
    [
        ({"good"}, {}, "in the order"),
        ({0: "good"}, {}, "map tokens to ids"),
        ({"good": -1}, {}, "map tokens to ids"),
        (["zzz"], {}, "no token"),
        (["good"], {"padding": "<p>"}, "not in the vocabulary"),
        (["good"], {"unknown": "mean"}, "'random' or 'zeros'"),
    ],
)
def test_invalid_embedding_matrix_arguments_are_rejected(vocabulary, options, message):
    with pytest.raises(InputError, match=message):
        VECTORS.embedding_matrix(vocabulary, **options)
