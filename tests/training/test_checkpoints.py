import json
import shutil
import signal
from dataclasses import replace

import numpy as np
import pytest
from support import create_small_model, generate_reviews, train_until_signal

import sentjax
from sentjax import Corpus, DivergenceError, InputError
from sentjax.training.checkpoint_directory import remove_checkpoints


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_texts(*generate_reviews(2000))


@pytest.fixture(scope="module")
def checkpoint_template(corpus, tmp_path_factory):
    directory = tmp_path_factory.mktemp("interrupted")
    train_until_signal(create_small_model("cbow"), corpus, directory)
    return directory


@pytest.fixture
def checkpoint_directory(checkpoint_template, tmp_path):
    return shutil.copytree(checkpoint_template, tmp_path / "checkpoints")


@pytest.mark.parametrize("engine", ["fused", "xla"])
@pytest.mark.parametrize("name", ["ecbow-sum-adagrad", "pswv"])
def test_run_resumed_twice_is_byte_identical_to_uninterrupted_run(name, engine, corpus, tmp_path):
    model, options = create_small_model(name, epochs=50), {"engine": engine, "threads": 2}
    uninterrupted = sentjax.train(model, corpus, **options)
    train_until_signal(model, corpus, tmp_path, **options)
    train_until_signal(
        model, corpus, tmp_path, after_rounds=30, signal_number=signal.SIGTERM, resume=True, **options
    )
    resumed = sentjax.train(model, corpus, checkpoints=tmp_path, resume=True, **options)
    assert resumed.vectors.vectors.tobytes() == uninterrupted.vectors.vectors.tobytes()
    assert resumed.history == uninterrupted.history
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_run_resumes_on_a_different_engine(corpus, checkpoint_directory, caplog):
    with caplog.at_level("INFO"):
        resumed = sentjax.train(
            create_small_model("cbow"), corpus, checkpoints=checkpoint_directory, resume=True, batch_size=1024
        )
    assert "Resuming at" in caplog.text
    assert resumed.history["context"][-1] == pytest.approx(
        sentjax.train(create_small_model("cbow"), corpus).history["context"][-1], rel=0.15
    )


def test_resume_rejects_a_different_corpus_or_config(corpus, checkpoint_directory):
    model, other_corpus = create_small_model("cbow"), Corpus.from_texts(*generate_reviews(2000, seed=1))
    for arguments, options, message in [
        ((replace(model, window=3), corpus), {}, "its `window` was 2"),
        ((model, corpus), {"seed": 1}, "its `seed` was 0"),
        ((model, other_corpus), {}, "its corpus was different"),
        ((create_small_model("skipgram"), corpus), {}, "its model was CBOW"),
    ]:
        with pytest.raises(InputError, match=message):
            sentjax.train(*arguments, checkpoints=checkpoint_directory, resume=True, **options)


def test_replacing_a_checkpoint_requires_overwrite(corpus, checkpoint_directory):
    (checkpoint_directory / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="`resume=True`"):
        sentjax.train(create_small_model("cbow"), corpus, checkpoints=checkpoint_directory)
    assert (checkpoint_directory / "1").exists()
    sentjax.train(
        create_small_model("cbow", window=3), corpus, checkpoints=checkpoint_directory, overwrite=True
    )
    remove_checkpoints(checkpoint_directory)
    assert [path.name for path in checkpoint_directory.iterdir()] == ["notes.txt"]


def test_resume_reports_corrupt_checkpoint_and_newer_format_version(corpus, checkpoint_directory):
    for path in (checkpoint_directory / "1" / "state").rglob("d/*"):
        path.write_bytes(path.read_bytes()[:10])
    with pytest.raises(InputError, match="is corrupt"):
        sentjax.train(create_small_model("cbow"), corpus, checkpoints=checkpoint_directory, resume=True)
    path = checkpoint_directory / "1" / "run" / "data.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    with pytest.raises(InputError, match="version 99"):
        sentjax.train(create_small_model("cbow"), corpus, checkpoints=checkpoint_directory, resume=True)


def test_divergence_keeps_the_last_finite_checkpoint(corpus, tmp_path, monkeypatch):
    from sentjax.training.fused.engine import FusedEngine

    original_run_round, options = FusedEngine.run_round, {"checkpoints": tmp_path, "checkpoint_seconds": 0}

    def run_and_inject_nan(engine, blocks, progress):
        totals = original_run_round(engine, blocks, progress)
        if progress > 0.05:
            engine.get_state()["words"].rows[0] = np.nan
        return totals

    with monkeypatch.context() as patch:
        patch.setattr(FusedEngine, "run_round", run_and_inject_nan)
        with pytest.raises(DivergenceError, match="'words' is no longer finite"):
            sentjax.train(create_small_model("cbow"), corpus, **options)
    resumed = sentjax.train(create_small_model("cbow"), corpus, checkpoints=tmp_path, resume=True)
    assert len(list(tmp_path.glob("*/run"))) == 1
    assert (
        resumed.vectors.fingerprint == sentjax.train(create_small_model("cbow"), corpus).vectors.fingerprint
    )
