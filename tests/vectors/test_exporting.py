import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sentjax.utils.errors import InputError
from sentjax.vectors import FORMATS, Vectors, load

GENSIM_OPTIONS = {"word2vec": {}, "word2vec-binary": {"binary": True}, "glove": {"no_header": True}}
WORDS = ["2", "好", '"quoted', "a\x85b", "\xa0", "a\u2028b", "\u3000", "=1+1", "null", "#", "word"]
MATRIX = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.gz"])
@pytest.mark.parametrize("format", GENSIM_OPTIONS)
def test_gensim_and_sentjax_load_exports(keyed_vectors_class, tmp_path, format, name):
    Vectors(WORDS, MATRIX, senses=Vectors(["2/CD"], MATRIX[:1])).export(tmp_path / name, format)
    keyed_vectors = keyed_vectors_class.load_word2vec_format(str(tmp_path / name), **GENSIM_OPTIONS[format])
    for loaded in (keyed_vectors, load(tmp_path / name)):
        assert list(loaded.index_to_key) == WORDS
        np.testing.assert_array_equal(loaded.vectors, MATRIX)


@pytest.mark.parametrize("format", GENSIM_OPTIONS)
@given(
    words=st.lists(st.text("aé好1.-\"'\x85\xa0", min_size=1), min_size=3, max_size=3, unique=True),
    matrix=arrays(
        np.float32,
        st.tuples(st.just(3), st.integers(1, 4)),
        elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
    ),
)
def test_exports_round_trip_exactly(tmp_path_factory, format, words, matrix):
    path = tmp_path_factory.mktemp("export") / "vectors"
    Vectors(words, matrix).export(path, format)
    loaded = load(path, encoding="utf-8")
    assert (list(loaded), loaded.vectors.tobytes()) == (words, matrix.tobytes())


@pytest.mark.parametrize("format", GENSIM_OPTIONS)
def test_multi_block_export_round_trips(tmp_path, monkeypatch, format):
    monkeypatch.setattr("sentjax.vectors.exporting._VALUES_PER_BLOCK", 12)
    monkeypatch.setattr("sentjax.vectors.binary_formats.VALUES_PER_BLOCK", 3)
    Vectors(WORDS, MATRIX).export(tmp_path / "vectors.gz", format)
    np.testing.assert_array_equal(load(tmp_path / "vectors.gz")[WORDS], MATRIX)


def test_projector_export_writes_vectors_and_metadata_files(tmp_path):
    words, matrix = ["new york", "bad"], [[1, 0.1], [-2, 0]]
    Vectors(words, matrix, counts=[3, 2], polarities=[0, -0.5]).export(tmp_path / "a.tsv", "projector")
    Vectors(words, matrix).export(tmp_path / "b.tsv", "projector")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a.tsv": "1.0\t0.1\n-2.0\t0.0\n",
        "a.metadata.tsv": "word\tcount\tpolarity\nnew york\t3\t0.0\nbad\t2\t-0.5\n",
        "b.tsv": "1.0\t0.1\n-2.0\t0.0\n",
        "b.metadata.tsv": "new york\nbad\n",
    }


def test_projector_export_is_atomic_across_both_files(tmp_path):
    (tmp_path / "a.metadata.tsv").write_text("mine")
    with pytest.raises(InputError, match="a.metadata.tsv exists"):
        Vectors(["a"], [[1]]).export(tmp_path / "a.tsv", "projector")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("format", "word"),
    [
        *((format, "new york") for format in GENSIM_OPTIONS),
        *((format, word) for format in FORMATS for word in ("a\nb", "a\tb", "a\rb", "\ud800")),
        ("projector", "\u3000"),
    ],
    ids=ascii,
)
def test_unrepresentable_word_is_rejected_before_writing(tmp_path, format, word):
    with pytest.raises(InputError) as caught:
        Vectors(["fine", word], [[1], [2]]).export(tmp_path / "out", format)
    assert f"cannot represent {word!r}:" in str(caught.value)
    assert not list(tmp_path.iterdir())


def test_unknown_format_error_lists_the_formats(tmp_path):
    with pytest.raises(InputError, match="word2vec, word2vec-binary, glove, projector"):
        Vectors(["a"], [[1]]).export(tmp_path / "out", "csv")
