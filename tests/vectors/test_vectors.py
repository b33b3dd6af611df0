import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.text.tokenizer import Tokenizer
from sentjax.utils.errors import InputError
from sentjax.vectors import Vectors, load

# Written by the first release. Never regenerate it: add a directory for each new format version.
FORMAT_1 = Path(__file__).parent / "format_1"

VECTORS = Vectors(
    ["good", "bad", "didn't", "好"],
    [[3, 0], [0, -2], [3, 4], [0, 0]],
    tokenizer=Tokenizer(),
    polarities=[1, -2, -0.5, 4],
    senses=Vectors(["good/JJ"], [[0, 5]]),
)


def assert_matches_fixture(vectors):
    assert vectors.words == ("like", "bad", "new york", "好")
    np.testing.assert_array_equal(vectors.vectors, np.float32([[1, 0], [-1, 0.5], [0, 2], [0.25, 0.1]]))
    assert vectors.counts.tolist() == [9, 7, 3, 2]
    assert vectors.polarities.tolist() == [0.5, -1, 0, 1]
    assert vectors.tokenizer == Tokenizer(drop_numerals=True, revision=1)
    assert vectors.metadata == {"model": "pswv", "losses": [2.5, 1.5]}
    assert vectors[["like/VB", "like/IN"]].tolist() == [[2, 1], [0.5, -0.5]]
    assert vectors.senses.counts.tolist() == [3, 6]
    assert vectors.polarity("like/IN") == 0.25
    assert not vectors.vectors.flags.writeable


def test_format_1_loads():
    assert_matches_fixture(load(FORMAT_1))


def test_saving_and_pickling_are_lossless(tmp_path):
    load(FORMAT_1).save(tmp_path)
    assert_matches_fixture(load(tmp_path))
    assert_matches_fixture(pickle.loads(pickle.dumps(load(FORMAT_1))))
    with pytest.raises(InputError, match="`overwrite=True`"):
        VECTORS.save(tmp_path)
    VECTORS.save(tmp_path, overwrite=True)
    assert load(tmp_path).words == VECTORS.words


@given(st.lists(st.text(st.characters(), min_size=1), min_size=1, unique=True))
def test_native_format_round_trips_any_word(tmp_path_factory, words):
    directory = tmp_path_factory.mktemp("run")
    Vectors(words, np.ones((len(words), 1))).save(directory)
    assert load(directory).words == tuple(words)


def test_loading_and_querying_import_no_heavy_dependency():
    script = (
        "import sys, sentjax.vectors; sentjax.vectors.load(sys.argv[1]).most_similar('Like');"
        "print({'polars', 'scipy', 'jax', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, FORMAT_1], text=True) == "set()\n"


def test_vectors_are_immutable():
    matrix = np.ones((1, 2), np.float32)
    vectors = Vectors(["a"], matrix, counts=[1], polarities=[1], metadata={"losses": [1]})
    matrix[0] = 9
    vectors.metadata["losses"].append(2)
    assert (vectors["a"].tolist(), vectors.metadata) == ([1, 1], {"losses": [1]})
    for array in (vectors["a"], vectors.vectors, vectors.counts, vectors.polarities):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(AttributeError):
        vectors.words = ("b",)
    with pytest.raises(TypeError):
        vectors.key_to_index["b"] = 0


def test_metadata_is_converted_to_json():
    vectors = Vectors(["a"], [[1]], metadata={"losses": np.float32([0.5, np.nan]), "seed": np.int64(3)})
    assert vectors.metadata == {"losses": [0.5, None], "seed": 3}


@pytest.mark.parametrize(
    ("words", "matrix", "options", "message"),
    [
        ([], [], {}, "at least one word"),
        (["a", ""], [[1], [2]], {}, "non-empty string"),
        (["a", "a"], [[1], [2]], {}, "'a' occurs 2 times"),
        (["a", "b"], [[1]], {}, "matrix must be .* length 2"),
        (["a", "b"], [[1], [np.nan]], {}, "finite, but is not for 'b'"),
        (["a"], [[1e60]], {}, "finite"),
        (["a"], [[1]], {"polarities": [1, 2]}, "polarities must be"),
        (["a"], [[1]], {"senses": VECTORS}, "senses have 2 dimensions"),
        (["a"], [[1]], {"metadata": {"x": {1}}}, "contains a set"),
    ],
)
def test_invalid_constructor_arguments_are_rejected(words, matrix, options, message):
    with pytest.raises(InputError, match=message):
        Vectors(words, matrix, **options)


def test_encode_is_the_mean_of_the_known_unit_vectors():
    texts = ["Good,<br />BAD film", "didn’t!", ["Good", "x", "good", "bad"], "good/JJ", "", "xyz", None, "好"]
    expected = [[0.5, -0.5], [0.6, 0.8], [2 / 3, -1 / 3], [0, 1], [0, 0], [0, 0], [0, 0], [0, 0]]
    np.testing.assert_allclose(VECTORS.encode(iter(texts)), np.float32(expected), rtol=1e-6, strict=True)
    assert VECTORS.encode("good bad").tolist() == [0.5, -0.5]
    assert VECTORS.encode([]).shape == (0, 2)
    assert VECTORS.encode(["", "\n"]).tolist() == [[0, 0], [0, 0]]
    with pytest.raises(InputError, match="not bytes"):
        VECTORS.encode([b"good"])


@given(
    st.lists(
        st.lists(st.sampled_from(["Good", "bad", "didn’t", "很好", "3", "@a", " ", ",", "<b>"])).map("".join)
    ),
    st.builds(
        Tokenizer, whitespace=st.booleans(), drop_numerals=st.booleans(), drop_user_names=st.booleans()
    ),
)
def test_encode_tokenizes_as_in_training(texts, tokenizer):
    words = ["good", "bad", "didn't", "好", "很", "a"]
    vectors = Vectors(words, np.eye(len(words)), tokenizer=tokenizer)
    counts = np.reshape([[tokens.count(word) for word in words] for tokens in tokenizer(texts)], (-1, 6))
    expected = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(vectors.encode(texts), expected, rtol=1e-6)


def test_polarity_is_the_mean_over_the_known_words():
    assert VECTORS.polarity("Bad") == -2
    assert VECTORS.polarity("good/JJ") == 1
    assert type(VECTORS.polarity("a good, bad film")) is float
    assert VECTORS.polarity(["a good, bad film", "很好", "unknown", ""]).tolist() == [-0.5, 4, 0, 0]
    assert VECTORS.polarity([]).shape == (0,)
    with pytest.raises(InputError, match="no polarities"):
        Vectors(["a"], [[1]]).polarity("a")


def test_replacing_metadata_does_not_copy_the_matrix():
    first = Vectors(["a", "b"], np.eye(2), metadata={"old": 1})
    second = first.replace(metadata={"new": 2})
    assert (first.metadata, second.metadata) == ({"old": 1}, {"new": 2})
    assert np.shares_memory(first.vectors, second.vectors)
