"""Resolving `pretrained` to an encoder. The real encoder is tested only if the extra is installed."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support import start_python, wait_for_exit

from sentjax import InputError, Vectors
from sentjax.encoders import transformer
from sentjax.encoders.transformer import TransformerEncoder
from sentjax.encoders.word_cache import WordCache
from sentjax.polarity.pretrained import DEFAULT_ENCODER, open_encoder

VECTORS = Vectors(["good", "bad"], [[1.0, 0], [0, 2.0]])


@pytest.fixture(scope="module")
def real_encoder():
    pytest.importorskip("sentence_transformers")
    return open_encoder("auto")


def test_vector_file_run_directory_and_vectors_give_equal_encoders(tmp_path):
    VECTORS.export(tmp_path / "glove.txt", "glove")
    VECTORS.save(tmp_path / "run")
    for source in VECTORS, tmp_path / "glove.txt", str(tmp_path / "run"):
        encoder = open_encoder(source)
        assert encoder.embed_words(["bad", "unheard", "good"]).tolist() == [[0, 2], [0, 0], [1, 0]]
        assert (encoder.revision, encoder.vocabulary) == (VECTORS.fingerprint, VECTORS.words)


@pytest.mark.parametrize("result", [[1.0, 2.0], [[1.0]], [[np.nan], [1]]])
def test_function_must_return_a_finite_row_for_each_string(result):
    with pytest.raises(InputError, match="a row of finite numbers"):
        open_encoder(lambda _: result).embed_words(["a", "b"])


@pytest.mark.parametrize("source", ["glove.6B.txt", "my/own/model", "./model", 3])
def test_invalid_hub_name_is_rejected_without_a_hub_request(source, monkeypatch):
    monkeypatch.delattr(transformer.TransformerEncoder, "from_hub")
    with pytest.raises(InputError, match="`pretrained` takes"):
        open_encoder(source)


def test_directory_without_vectors_or_model_is_rejected(tmp_path):
    with pytest.raises(InputError, match="neither vectors nor"):
        open_encoder(tmp_path)


def test_error_names_the_missing_extra(monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install '.\[pretrained\]'"):
        open_encoder("auto")


def test_hub_404_is_distinguished_from_a_network_error(monkeypatch):
    hub = pytest.importorskip("huggingface_hub")

    class NotFound(OSError):
        response = type("Response", (), {"status_code": 404})

    def raise_not_found(*_, **__):
        raise NotFound

    monkeypatch.setattr(hub, "hf_hub_download", raise_not_found)
    with pytest.raises(InputError, match="nobody/nothing is neither a file nor an accessible hub model"):
        open_encoder("nobody/nothing")


def test_offline_download_fails_with_a_one_line_error(reviews_csv, tmp_path):
    pytest.importorskip("sentence_transformers")
    command = (
        "-m",
        "sentjax",
        "lexicon",
        f"--data={reviews_csv}",
        f"--out={tmp_path}/out.tsv",
        "--pretrained=auto",
    )
    process = start_python(*command, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "hub"))
    (line,) = wait_for_exit(process, expected_status=1)[1].splitlines()
    assert f"cannot download {DEFAULT_ENCODER}" in line


def test_word_cache_round_trips_and_resets_when_corrupt():
    cache, rows = WordCache("corrupt"), np.random.default_rng(0).normal(size=(2000, 8))
    words = [f"w{index}" for index in range(len(rows))]
    written = cache.write(words, rows)
    assert list(cache.read(["w7", "unheard"])) == ["w7"]
    np.testing.assert_array_equal(cache.read(words)["w7"], written["w7"])
    cache.path.write_bytes(cache.path.read_bytes()[:5000])
    assert not cache.read(words)
    cache.write(words[:1], rows[:1])
    assert list(cache.read(words)) == ["w0"]


def test_real_encoder_aligns_three_languages_and_caches_words(real_encoder, monkeypatch):
    words = ["excellent", "ausgezeichnet", "优秀", "table"]
    first = real_encoder.embed_words(words)
    cosines = first @ first[0] / np.linalg.norm(first, axis=1)
    assert min(cosines[1:3]) > 1.5 * cosines[3]
    np.testing.assert_allclose(
        real_encoder.embed_texts(["a far longer text", "table"])[1], first[3], atol=0.1
    )
    with closing(sqlite3.connect(WordCache(real_encoder.revision).path)) as database:
        assert database.execute("SELECT count(*) FROM words").fetchone()[0] >= len(words)
    monkeypatch.delattr(transformer, "_load_model")
    np.testing.assert_array_equal(
        TransformerEncoder.from_hub(real_encoder.name, real_encoder.revision).embed_words(words), first
    )


def test_real_encoder_loads_from_a_directory(real_encoder, tmp_path):
    transformer._load_model(real_encoder.name, real_encoder.revision).save(
        str(tmp_path / "model"), create_model_card=False
    )
    expected, encoder = real_encoder.embed_words(["table"]), open_encoder(tmp_path / "model")
    np.testing.assert_allclose(encoder.embed_words(["table"]), expected, atol=0.1)
    shutil.rmtree(tmp_path / "model")
