"""Checkpoints of `joint` after five of eight epochs, from 0.2.0, which used no seed words by default."""

import shutil
from pathlib import Path

import pytest

import sentjax
from sentjax.cli import main

FIXTURE_DIRECTORY = Path(__file__).parent / "joint_checkpoints_1"
SETTINGS = {"dim": 4, "epochs": 8, "min_count": 2, "subsample": 0}


@pytest.mark.parametrize(
    ("name", "flags", "last_losses"),
    [
        ("default", [], {"context": 10.3977, "adjacent": 2.5219, "labels": 0.6458}),
        (
            "vader",
            ["--lexicon=vader"],
            {"context": 9.8769, "adjacent": 2.5335, "labels": 0.1157, "seeds": 0.6109},
        ),
    ],
)
def test_cli_resume_matches_final_losses_of_uninterrupted_run(name, flags, last_losses, tmp_path, capsys):
    shutil.copytree(FIXTURE_DIRECTORY / name, tmp_path / "checkpoints")
    command = [
        "train",
        f"--data={FIXTURE_DIRECTORY / 'reviews.csv'}",
        f"--out={tmp_path}",
        "--threads=1",
        "--resume",
        *flags,
    ]
    command += [f"--{flag}={value}" for flag, value in SETTINGS.items()]
    assert main(command) == 0
    vectors = sentjax.load(tmp_path)
    history = vectors.metadata["history"]
    assert {term: losses[-1] for term, losses in history.items()} == pytest.approx(last_losses, abs=0.01)
    assert 1 >= vectors.polarity("superb") > 0 > vectors.polarity("awful") >= -1
    assert main(command) == 0
    assert "already holds" in capsys.readouterr().out


def test_resume_rejects_explicit_lexicon_if_checkpoint_had_none(tmp_path):
    directory = shutil.copytree(FIXTURE_DIRECTORY / "default", tmp_path / "checkpoints")
    model, corpus = (
        sentjax.Joint(lexicon="vader", **SETTINGS),
        sentjax.read_corpus(FIXTURE_DIRECTORY / "reviews.csv"),
    )
    with pytest.raises(sentjax.InputError, match="`lexicon` was None"):
        sentjax.train(model, corpus, checkpoints=directory, resume=True)
