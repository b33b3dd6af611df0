"""Two runs of 0.2.0 on model-written reviews whose tokenisation has since changed. Never regenerate them."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import sentjax
from sentjax.cli import main
from sentjax.evaluation import seen_texts
from sentjax.utils.errors import InputError

FIXTURE_DIRECTORY = Path(__file__).with_name("first_revision")
REVIEWS = FIXTURE_DIRECTORY / "reviews.csv"
SETTINGS = {"dim": 4, "window": 2, "epochs": 4, "min_count": 1, "subsample": 0}
TEXTS, RATINGS = map(list, pl.read_csv(REVIEWS))


@pytest.fixture
def interrupted_run(tmp_path):
    return shutil.copytree(FIXTURE_DIRECTORY / "stopped", tmp_path / "run")


def resume_with_cli(output_directory):
    flags = [f"--{name}={value}" for name, value in SETTINGS.items()]
    return main(
        [
            "train",
            f"--data={REVIEWS}",
            "--model=ecbow",
            *flags,
            "--threads=1",
            f"--out={output_directory}",
            "--resume",
        ]
    )


def resume_with_api(corpus, output_directory):
    model = sentjax.ECBOW(**SETTINGS)
    return sentjax.train(
        model, corpus, checkpoints=output_directory / "checkpoints", resume=True, threads=1
    ).vectors


def assert_matches_uninterrupted_run(vectors):
    expected = sentjax.load(FIXTURE_DIRECTORY / "finished")
    assert (vectors.words, vectors.tokenizer) == (expected.words, expected.tokenizer)
    assert vectors.vectors == pytest.approx(expected.vectors, abs=1e-4)


def test_cli_resumes_with_original_tokenizer_revision(interrupted_run):
    assert sentjax.read_corpus(REVIEWS).words != sentjax.load(FIXTURE_DIRECTORY / "finished").words
    assert resume_with_cli(interrupted_run) == 0
    assert_matches_uninterrupted_run(sentjax.load(interrupted_run))


def test_cli_resume_detects_finished_run(tmp_path, capsys):
    assert resume_with_cli(shutil.copytree(FIXTURE_DIRECTORY / "finished", tmp_path / "run")) == 0
    assert "already holds" in capsys.readouterr().out


def test_api_resumes_with_original_tokenizer_revision(interrupted_run):
    assert_matches_uninterrupted_run(
        resume_with_api(sentjax.Corpus.from_texts(TEXTS, RATINGS), interrupted_run)
    )


def test_resume_rejects_single_pass_iterator(interrupted_run):
    with pytest.raises(InputError, match="its corpus was different"):
        resume_with_api(sentjax.Corpus.from_texts(iter(TEXTS), RATINGS), interrupted_run)


def test_resume_rejects_different_texts(interrupted_run):
    with pytest.raises(InputError, match="its corpus was different"):
        resume_with_api(sentjax.Corpus.from_texts(TEXTS[1:], RATINGS[1:]), interrupted_run)


def test_loaded_vectors_match_their_vocabulary_and_training_texts():
    vectors = sentjax.load(FIXTURE_DIRECTORY / "finished")
    assert {"ｇｏｏｄ", "good", "滿意", "满意", "3456"} <= set(vectors.words)
    assert list(map(vectors.get_index, vectors.words)) == list(range(len(vectors)))
    assert {word for text in vectors.tokenizer(TEXTS) for word in text} == set(vectors.words)
    assert seen_texts(vectors, sentjax.Corpus.from_texts([*TEXTS, "new"])).tolist() == [True] * 7 + [False]
