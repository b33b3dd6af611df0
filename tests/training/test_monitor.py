import json
import logging
import signal
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
from support import create_small_model, generate_reviews, train_until_signal

import sentjax
from sentjax import Corpus, InputError
from sentjax.cli import main, runtime
from sentjax.lexicon import write_table
from sentjax.training.metrics_logger import PROBE_BATCH_SIZE
from sentjax.training.schedule import Schedule
from sentjax.utils.storage import LOG

MODEL = create_small_model("ecbow", epochs=8, alpha=0.4)


def read_log_records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def create_validation_stub(name, *scores):
    remaining = iter(scores)
    return lambda _: {name: next(remaining), "another": 0}


@pytest.mark.parametrize("engine", ["fused", "xla"])
def test_monitoring_does_not_change_the_result_and_epochs_are_snapshots(engine, corpus, tmp_path):
    epochs, held_out = [], Corpus.from_texts(*generate_reviews(200, seed=1))
    monitor_options = {"validation": held_out, "callbacks": [epochs.append], "log_file": tmp_path / "log"}
    unmonitored, result = (
        sentjax.train(MODEL, corpus, engine=engine, **extra_options)
        for extra_options in ({}, monitor_options)
    )
    assert result.vectors.fingerprint == unmonitored.vectors.fingerprint == epochs[-1].vectors().fingerprint
    assert len({epoch.vectors().fingerprint for epoch in epochs}) == result.epoch == 8
    assert [epoch.losses["sentiment"] for epoch in epochs] == unmonitored.history["sentiment"]
    assert [epoch.validation["loss"] for epoch in epochs] == result.validation["loss"]
    assert result.validation["accuracy"][-1] > 0.8
    assert read_log_records(tmp_path / "log") == [
        {"epoch": number, "losses": x.losses, "validation": x.validation, "gradient_norms": x.gradient_norms}
        for number, x in enumerate(epochs, 1)
    ]
    with pytest.raises(InputError, match="exists"):
        sentjax.train(MODEL, corpus, **monitor_options)


def test_gradient_norms_equal_dense_gradient_norms(corpus, monkeypatch):
    monkeypatch.setattr(Schedule, "from_item_count", lambda *_: Schedule(rounds_per_epoch=1))
    epochs, problem = [], sentjax.functional(MODEL, corpus)
    sentjax.train(MODEL, corpus, threads=1, callbacks=[epochs.append])
    dense_gradients = jax.jit(jax.grad(problem.loss))(
        epochs[2].tables, problem.batch_sampler.sample_probe_batch(PROBE_BATCH_SIZE)
    )
    assert epochs[2].gradient_norms == pytest.approx(
        {n: np.linalg.norm(x) for n, x in dense_gradients.items()}, 1e-4
    )


@pytest.mark.parametrize(
    ("name", "scores"), [("accuracy", (1, 3, 2, 3)), ("my_loss", (np.nan, 1, 2, np.nan))]
)
def test_patience_stops_and_keeps_the_best_epoch(name, scores, corpus):
    epochs = []
    result = sentjax.train(
        MODEL, corpus, validation=create_validation_stub(name, *scores), patience=2, callbacks=[epochs.append]
    )
    assert (result.epoch, len(result.history["context"])) == (2, 4)
    assert result.vectors.fingerprint == epochs[1].vectors().fingerprint != epochs[3].vectors().fingerprint


def test_only_true_from_a_callback_stops_the_run(corpus):
    result = sentjax.train(MODEL, corpus, callbacks=[lambda _: 17, lambda x: np.int8(x.number) >= 3])
    assert len(result.history["context"]) == result.epoch == 3


def test_resume_restores_the_best_epoch_and_repairs_the_log(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(Schedule, "from_item_count", lambda *_: Schedule(rounds_per_epoch=2))
    scores, log, directory = (1, 5, 2, 3, 4), tmp_path / "log", tmp_path / "checkpoints"

    def build_options(*scores):
        return {
            "validation": create_validation_stub("score", *scores),
            "patience": 3,
            "log_file": log,
            "overwrite": True,
        }

    uninterrupted = sentjax.train(MODEL, corpus, **build_options(*scores))
    expected = log.read_bytes()
    train_until_signal(MODEL, corpus, directory, after_rounds=5, **build_options(*scores))
    assert len(read_log_records(log)) == 3
    log.write_bytes(expected[:-9])  # as after a kill: ahead of the checkpoint, and truncated
    with pytest.raises(InputError, match="`patience` was 3"):
        sentjax.train(MODEL, corpus, checkpoints=directory, resume=True)
    resumed = sentjax.train(MODEL, corpus, checkpoints=directory, resume=True, **build_options(*scores[3:]))
    assert (resumed.epoch, resumed.vectors.fingerprint) == (2, uninterrupted.vectors.fingerprint)
    assert log.read_bytes() == expected


def test_log_in_the_output_directory_matches_the_saved_vectors(reviews_csv, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(runtime.jax.config, "update", lambda *_: None)
    output_directory, held_out = tmp_path / "run", tmp_path / "held_out.csv"
    write_table(held_out, ("review", "stars"), zip(*generate_reviews(100, seed=1), strict=True), False)
    command = [
        "train",
        f"--data={reviews_csv}",
        f"--out={output_directory}",
        "--model=ecbow",
        "--dim=10",
        "--epochs=3",
    ]
    output_directory.mkdir()
    (output_directory / LOG).write_text("of a run that was killed before its first checkpoint")
    assert main(command) == 0
    first_records = read_log_records(output_directory / LOG)
    assert [line["losses"]["context"] for line in first_records] == sentjax.load(output_directory).metadata[
        "history"
    ]["context"]
    assert set(first_records[0]["gradient_norms"]) == {"words", "outputs", "direction"}

    def raise_disk_full(*_):
        raise InputError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(sentjax.Vectors, "save", raise_disk_full)
        assert main([*command, "--overwrite", "--seed=1"]) == 1
    assert (main(command), main([*command, "--resume"]), read_log_records(output_directory / LOG)) == (
        1,
        0,
        first_records,
    )
    assert main([*command, "--patience=1"]) == 1
    assert "--patience needs --validation_data" in capsys.readouterr().err

    early_stopping_command = [*command, f"--validation_data={held_out}", "--patience=1"]
    assert [main([*early_stopping_command, flag]) for flag in ("--resume", "--overwrite", "--resume")] == [
        1,
        0,
        0,
    ]
    scores = sentjax.load(output_directory).metadata["validation"]["accuracy"]
    assert [line["validation"]["accuracy"] for line in read_log_records(output_directory / LOG)] == scores
    assert not (output_directory / "checkpoints").exists()


def test_train_restores_hooks_and_log_filters_even_on_failure(corpus, tmp_path):
    def get_global_hooks():
        filters = [list(logging.getLogger(name).filters) for name in ("absl", "asyncio")]
        return sys.unraisablehook, sys.excepthook, filters, *map(signal.getsignal, (2, 15))

    import orbax.checkpoint  # noqa: F401  Imported first, to exclude its import side effects.

    initial_hooks = get_global_hooks()
    train_until_signal(MODEL, corpus, tmp_path)
    assert get_global_hooks() == initial_hooks
    for path in (tmp_path / "1" / "state").rglob("d/*"):
        path.write_bytes(b"")
    with pytest.raises(InputError, match="corrupt"):
        sentjax.train(MODEL, corpus, checkpoints=tmp_path, resume=True)
    assert get_global_hooks() == initial_hooks


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"patience": 2}, "needs `validation`"),
        ({"validation": ["a text"]}, "must be a Corpus"),
        ({"validation": lambda _: 0.5}, "a dict of scores"),
        ({"callbacks": print}, "a list of functions"),
    ],
)
def test_invalid_monitoring_options_raise_input_error(options, message, corpus):
    with pytest.raises(InputError, match=message):
        sentjax.train(MODEL, corpus, **options)
