import gzip
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.utils.errors import InputError
from sentjax.vectors import load

FIXTURE_DIRECTORY = Path(__file__).with_name("other_tools")
BODY = "非常好看 1 0.5\n这部电影 -2e-1 3\n"


def pack_floats(*values):
    return np.array(values, "<f4").tobytes()


@pytest.fixture
def load_bytes(tmp_path):
    def load_bytes(content, **options):
        (tmp_path / "vectors").write_bytes(content)
        return load(tmp_path / "vectors", **options)

    return load_bytes


@pytest.mark.parametrize("header", ["", "2 2\n"])
@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", " \n").encode(),  # as fastText and word2vec write
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
        lambda text: text.replace(" ", "\t").encode(),
        lambda text: text.replace(" ", "  ").encode(),
        lambda text: text.replace(" 1 ", " +1. ").encode(),
        lambda text: text.encode("gb18030"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_text_format_is_independent_of_encoding_and_whitespace(load_bytes, header, encode):
    vectors = load_bytes(encode(header + BODY))
    assert vectors.words == ("非常好看", "这部电影")
    np.testing.assert_array_equal(vectors.vectors, np.float32([[1, 0.5], [-0.2, 3]]))


@pytest.mark.parametrize("dimensions", [1, 7, 300])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize("binary", [False, True])
def test_gensim_files_load(keyed_vectors_class, tmp_path, binary, header, dimensions):
    keyed_vectors = keyed_vectors_class(dimensions)
    keyed_vectors.add_vectors(["the", "naïve", "1"], np.random.default_rng(0).normal(size=(3, dimensions)))
    keyed_vectors.save_word2vec_format(str(tmp_path / "vectors"), binary=binary, write_header=header)
    np.testing.assert_array_equal(
        load(tmp_path / "vectors")[keyed_vectors.index_to_key], keyed_vectors.vectors
    )


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("name", "word_count"),
    [("word2vec.txt", 11), ("glove.txt", 10), ("fasttext.vec", 11), ("classifier.vec", 6)],
)
def test_binary_and_text_files_of_a_tool_match(load_bytes, tmp_path, name, word_count, compress):
    shutil.copy(FIXTURE_DIRECTORY / "vocab.txt", tmp_path)
    text = load(FIXTURE_DIRECTORY / name)
    binary = load_bytes(compress((FIXTURE_DIRECTORY / name).with_suffix(".bin").read_bytes()))
    assert {"café", "很好"} < set(binary.words)
    assert binary.words == text.words[:word_count]  # GloVe's text file ends with the mean, as <unk>
    np.testing.assert_allclose(binary.vectors, text.vectors[:word_count], rtol=1e-4, atol=1e-6)


def test_glove_binary_file_requires_matching_vocabulary(load_bytes, tmp_path):
    with pytest.raises(InputError, match="beside it as vocab.txt"):
        load_bytes((FIXTURE_DIRECTORY / "glove.bin").read_bytes())
    (tmp_path / "vocab.txt").write_text("a 3\nb 2\nc 1\n")
    with pytest.raises(InputError, match="does not match the 3 words"):
        load(tmp_path / "vectors")


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda model: model[:600], "truncated"),
        (lambda model: model[:4] + b"\x0d" + model[5:], "version 13: pass its .vec"),
        (lambda model: model[:84] + bytes(8) + model[92:], "quantised"),
        (lambda model: model[:64] + b"\xff\xff\xff\x7f" + model[68:], "truncated"),
    ],
)
def test_invalid_fasttext_model_error_names_the_cause(load_bytes, corrupt, message):
    with pytest.raises(InputError, match=message):
        load_bytes(corrupt((FIXTURE_DIRECTORY / "fasttext.bin").read_bytes()))


@given(
    words=st.lists(st.text("aé好1.-", min_size=1), min_size=2, max_size=60, unique=True),
    dimensions=st.integers(1, 40),
    header=st.booleans(),
    end=st.sampled_from([b"", b"\n"]),
)
def test_binary_records_round_trip(tmp_path_factory, words, dimensions, header, end):
    matrix = np.random.default_rng(dimensions).normal(size=(len(words), dimensions)).astype("<f4")
    records = (
        b"%b %b%b" % (word.encode(), row.tobytes(), end) for word, row in zip(words, matrix, strict=True)
    )
    path = tmp_path_factory.getbasetemp() / "records"
    path.write_bytes(b"%d %d\n" % matrix.shape * header + b"".join(records))
    assert (list(load(path)), load(path).vectors.tobytes()) == (words, matrix.tobytes())


def test_binary_values_may_contain_separator_bytes(load_bytes):
    vector_bytes = b"\n  ?5\n\0?"
    assert load_bytes(b"2 2\na " + vector_bytes + b"b " + vector_bytes).vectors.tobytes() == 2 * vector_bytes


def test_binary_words_use_the_encoding_argument(load_bytes):
    assert load_bytes(b"1 1\n" + "好看".encode("gbk") + b" " + pack_floats(1), encoding="gbk").words == (
        "好看",
    )


@pytest.mark.parametrize("numbers", [b"0.5\n", pack_floats(0.1)])
def test_word_truncated_within_a_character_does_not_corrupt_others(load_bytes, numbers):
    words = ["café".encode(), ("好" * 40).encode()[:98]]
    assert load_bytes(b"2 1\n" + b"".join(word + b" " + numbers for word in words)).words == (
        "café",
        "好" * 32,
    )


def test_words_with_spaces_or_numeric_forms_are_preserved(load_bytes):
    words = (". . .", "at name@example.com", "\x85", "a\xa0b", "\u2028", "a\u3000", "nan", "3")
    assert load_bytes("".join(f"{word} 1 2\n" for word in words).encode()).words == words


def test_duplicate_word_keeps_its_first_vector(load_bytes, caplog):
    caplog.set_level("INFO")
    vectors = load_bytes(b"5 2\na 1 1\nb 2 2\n  9 9\na 3 3\na 4 4\n")
    assert (vectors.words, vectors.vectors.tolist()) == (("a", "b"), [[1, 1], [2, 2]])
    assert "2 duplicates" in caplog.text
    assert "1 vectors with no word" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "contains no vectors"),
        (b"0 5\n", "contains no vectors"),
        (b"text,label\nfine,1\n", "line 1: expected a word and its numbers"),
        (b"a 1 2\n\nb 1\n", "line 3: expected 2 numbers, found 1"),
        (b"a 1 2\nb 1 2 3\n", "line 2: expected 2 numbers, found 3"),
        (b"a 1 2 3\nb 1  2\n", "line 2: '' is not a finite number"),
        (b"a 1\nb\n", "line 2: expected 1 numbers, found 0"),
        (b"2 3\na 1 2\nb 1 2\n", "line 2: expected 3 numbers, found 2"),
        ("2 3\na 1 2\n好 1 2\n".encode(), "line 2: expected 3 numbers, found 2"),
        (b"a 1 2\nb 1 nan\n", "line 2: 'nan' is not a finite number"),
        (b"a 1 2\nb 1e99 1\n", "line 2: '1e99' is not a finite number"),
        (b"1 2\na 0,5 1\n", "line 2: '0,5' is not a finite number"),
        (b"a 1 2\nb 1.5x 1\n", "line 2: '1.5x' is not a finite number"),
        (b"3 2\na 1 2\n", "declares 3 vectors but the file contains 1"),
        (b"1 2\na 1 2\nb 1 2\n", "declares 1 vectors but the file contains 2"),
        (b"1000000000000 300\na 1\n", "exceeds the memory"),
        (b"1 1000000000\na 1\n", "1 to 65,536 dimensions"),
        (b"2 2\na " + pack_floats(1, 2) + b"b " + pack_floats(1), "truncated after 1 vectors"),
        (b"1 2\na " + pack_floats(1, np.inf), "'a' is not finite"),
        (b"1 1\n\xba\xc3 " + pack_floats(1), "`encoding`"),
        (gzip.compress(b"a 1 2\n", mtime=0)[:-6], "invalid gzip data"),
        (pickle.dumps({}), "save_word2vec_format"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
    ],
)
def test_invalid_file_error_names_the_cause(load_bytes, content, message):
    with pytest.raises(InputError, match=message):
        load_bytes(content)


def test_invalid_path_is_reported(tmp_path):
    with pytest.raises(InputError, match="contains no sentjax vectors"):
        load(tmp_path)
    with pytest.raises(InputError, match="missing"):
        load(tmp_path / "missing")
