"""Fault injection for each stored format: kills, full disks, permissions, concurrency and bad files."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import start_python, wait_for_exit

import sentjax
from sentjax import InputError
from sentjax.cli import main
from sentjax.induction.dynamic import load_labeller
from sentjax.training.checkpoints import CheckpointManager
from sentjax.training.options import TrainingOptions
from sentjax.utils.storage import MANIFEST

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

FIXTURE_DIRECTORY = Path(__file__).parent
SETTINGS = {"dim": 4, "window": 2, "epochs": 4, "min_count": 1, "subsample": 0, "optimizer": "adagrad"}

TRAIN_AND_SAVE_LOOP_SCRIPT = f"""
import sys, sentjax
from sentjax.training.checkpoint_directory import remove_checkpoints
corpus, out = sentjax.read_corpus({str(FIXTURE_DIRECTORY / "corpus_1")!r}), sys.argv[1]
while True:
    model, directory = sentjax.ECBOW(**{SETTINGS}), out + "/checkpoints"
    vectors = sentjax.train(model, corpus, checkpoints=directory, checkpoint_seconds=0, threads=1).vectors
    for sign in (1, -1) * 8:
        vectors.replace(matrix=sign * vectors.vectors).save(out, overwrite=True)
    remove_checkpoints(directory)
"""


def train_vectors(directory=None, **options):
    corpus = sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_1")
    return sentjax.train(
        sentjax.ECBOW(**SETTINGS), corpus, checkpoints=directory, threads=1, **options
    ).vectors


def resume_training(directory):
    return train_vectors(directory, resume=True)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("[!.]*") if path.is_file()}


def test_output_loads_and_checkpoint_resumes_after_each_of_50_kills(tmp_path):
    """A copy of the directory taken during SIGSTOP equals the state after a kill at that moment."""
    expected, run_directory, rng = train_vectors(), tmp_path / "run", random.Random(0)
    process = start_python("-c", TRAIN_AND_SAVE_LOOP_SCRIPT, run_directory)
    try:
        while process.poll() is None and not (run_directory / MANIFEST).exists():
            time.sleep(0.01)
        for kill_index in range(50):
            time.sleep(rng.uniform(0, 0.05))
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            shutil.copytree(run_directory, tmp_path / f"killed{kill_index}")
            process.send_signal(signal.SIGCONT)
    finally:
        process.kill()
        wait_for_exit(process, -signal.SIGKILL)
    assert list(tmp_path.glob("killed*/checkpoints/*/run"))
    for directory in tmp_path.glob("killed*"):
        assert abs(sentjax.load(directory).vectors).tobytes() == abs(expected.vectors).tobytes()
        assert resume_training(directory / "checkpoints").fingerprint == expected.fingerprint


@contextmanager
def limit_file_size(max_bytes):
    """Makes writes beyond `max_bytes` fail, which simulates a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("max_bytes", [50, 300, 800])
def test_full_disk_preserves_last_checkpoint(tmp_path, max_bytes, caplog):
    directory = shutil.copytree(FIXTURE_DIRECTORY / "checkpoint_1", tmp_path / "checkpoints")
    expected, before = resume_training(directory), read_files(directory / "1")
    with (
        pytest.raises(InputError, match="cannot write a checkpoint.*File too large"),
        limit_file_size(max_bytes),
    ):
        train_vectors(directory, resume=True, checkpoint_seconds=0)
    assert "Traceback" not in caplog.text
    assert read_files(directory / "1") == before
    assert resume_training(directory).fingerprint == expected.fingerprint


def test_full_disk_preserves_previous_output(tmp_path):
    vectors, corpus = (
        sentjax.Vectors(["good"], [[1, 2, 3]]),
        sentjax.read_corpus(FIXTURE_DIRECTORY / "corpus_1"),
    )
    for name, write in {"run": vectors.save, "export": vectors.export, "corpus": corpus.save}.items():
        write(tmp_path / name)
        before = read_files(tmp_path)
        with pytest.raises(InputError, match=f"cannot write .*{name}.*free disk space"), limit_file_size(9):
            write(tmp_path / name, overwrite=True)
        assert read_files(tmp_path) == before
        assert not list(tmp_path.rglob("*.part"))


def test_full_temporary_directory_reports_one_line_error(reviews_csv, tmp_path, capsys):
    with limit_file_size(1000):
        assert main(["prepare", f"--data={reviews_csv}", f"--out={tmp_path}"]) == 1
    assert "File too large: check the free space in TMPDIR" in capsys.readouterr().err


def run_without_privileges(script, **environment):
    """Runs `script` without CAP_DAC_OVERRIDE, with which root would ignore file permissions."""
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("setpriv is required to enforce file permissions for root")
    command_prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (
        os.geteuid() == 0
    )
    command = [*command_prefix, sys.executable, "-c", script]
    result = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_read_only_directory_loads_but_rejects_writes(tmp_path):
    directory = shutil.copytree(FIXTURE_DIRECTORY.parent / "vectors/format_1", tmp_path / "read_only")
    directory.chmod(0o555)
    script = f"""
import sentjax
directory, corpus = {str(directory)!r}, sentjax.read_corpus({str(FIXTURE_DIRECTORY / "corpus_1")!r})
vectors = sentjax.load(directory)
for write in (
    lambda: vectors.save(directory, overwrite=True),
    lambda: vectors.export(directory + "/vectors.tsv", "projector"),
    lambda: corpus.save(directory + "/corpus"),
    lambda: sentjax.train(sentjax.ECBOW(**{SETTINGS}), corpus, checkpoints=directory + "/checkpoints"),
):
    try:
        write()
    except sentjax.InputError as error:
        print(error)
"""
    errors = run_without_privileges(script).splitlines()
    assert [line.startswith("cannot write") and str(directory) in line for line in errors] == [True] * 4


def test_kernels_compile_with_read_only_package_and_home(tmp_path):
    shutil.copytree(
        Path(sentjax.__file__).parent, tmp_path / "sentjax", ignore=shutil.ignore_patterns("__pycache__")
    )
    for directory in tmp_path.glob("**/"):
        directory.chmod(0o555)
    script = f"""
import sys; sys.path.insert(0, {str(tmp_path)!r})
import sentjax.corpus.cooccurrence, sentjax.training.fused.storage as storage
print(len(storage.aligned_empty(3)))
"""
    environment = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    assert run_without_privileges(script, SENTJAX_CACHE="", **environment) == "3\n"


def test_concurrent_run_in_same_directory_fails_before_training(tmp_path):
    with CheckpointManager(tmp_path / "checkpoints", {}, TrainingOptions()):
        for options in ({}, {"resume": True}, {"overwrite": True}):
            with pytest.raises(InputError, match="another run is writing"):
                train_vectors(tmp_path / "checkpoints", **options)
    assert not list(tmp_path.iterdir())


STORED_FORMATS = [
    ("vectors/format_1", sentjax.load, MANIFEST),
    ("formats/corpus_1", sentjax.read_corpus, MANIFEST),
    ("induction/dynamic/format_1", load_labeller, MANIFEST),
    ("formats/checkpoint_1", resume_training, "1/run/metadata"),
]


@pytest.mark.parametrize(("fixture", "read", "versioned_file"), STORED_FORMATS)
def test_newer_format_version_raises_upgrade_error(tmp_path, fixture, read, versioned_file):
    path = shutil.copytree(FIXTURE_DIRECTORY.parent / fixture, tmp_path / "copy") / versioned_file
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    with pytest.raises(InputError, match="copy has format version 99.*upgrade sentjax"):
        read(tmp_path / "copy")


@pytest.mark.parametrize(("fixture", "read"), [stored_format[:2] for stored_format in STORED_FORMATS])
def test_truncated_file_is_reported_as_corrupt_or_is_redundant(tmp_path, fixture, read):
    directory = shutil.copytree(FIXTURE_DIRECTORY.parent / fixture, tmp_path / "copy")
    expected, errors = read(directory), []
    for path, content in read_files(directory).items():
        path.write_bytes(content[: len(content) // 2])
        try:
            assert read(directory).fingerprint == expected.fingerprint  # orbax stores some data twice
        except InputError as error:
            errors.append(str(error))
        path.write_bytes(content)
    assert {str(directory) in message and "is corrupt" in message for message in errors} == {True}
