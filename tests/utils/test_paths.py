"""Tests the parsing of user-supplied paths, and that no command overwrites its inputs."""

import os
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from absl.flags import FlagValues

import sentjax
from sentjax.cli import COMMANDS, main
from sentjax.cli.flag_parsing import PathParser
from sentjax.utils.errors import InputError
from sentjax.utils.paths import parse_local_path


@pytest.fixture
def home(tmp_path, monkeypatch, reviews_csv):
    """A home directory with texts and vectors. The working directory is an empty sibling of it."""
    home = tmp_path / "home"
    vectors = sentjax.Vectors(["good", "bad"], [[1, 0], [0, 1]], polarities=[1, -1])
    vectors.save(home / "run")
    vectors.export(home / "v.txt")
    shutil.copy(reviews_csv, home / "reviews.csv")
    (home / "words.tsv").write_text("good\t1\nbad\t-1\n")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("HOME", str(home))
    return home


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "export v.txt --out=v.txt",
        "export v.txt --out=~/v.txt",
        "export v.txt --out=new/../v.txt",
        "export v.txt --out=soft",
        "export soft --out=v.txt",
        "export v.txt --out=hard",
        "export v.metadata.tsv --format=projector --out=v.tsv",
        "export run --out=run/sentjax-manifest.json",
        "export run --out=alias/new/v.txt",
        "export v.txt --flagfile=flags --out=flags",
        "evaluate run --lexicon=words.tsv --out=words.tsv",
        "report run --data=reviews.csv --stop_words=words.tsv --out=words.tsv",
        "predict run --data=reviews.csv --out=run/sentjax-manifest.json",
        "train --data=reviews.csv --start_from=run --out=run",
        "train --data=classes --out=classes/run",
        "prepare --data=classes --out=classes",
        "lexicon --data=classes --out=linked.txt",
        "lexicon --data=reviews.csv --seeds=words.tsv --out=words.tsv",
        "analyze --data=reviews.csv --lexicon=vader --lexicon=words.tsv --out=.",
        "tag run --data=reviews.csv --out=run/tags.tsv",
    ],
)
def test_commands_never_overwrite_inputs(command, home, monkeypatch, capsys):
    monkeypatch.chdir(home)
    Path("soft").symlink_to("v.txt")
    Path("alias").symlink_to("run")
    os.link("v.txt", "hard")
    shutil.copy("v.txt", "v.metadata.tsv")
    Path("flags").write_text("--format=glove")
    Path("linked.txt").write_text("a fine film")
    Path("classes/pos").mkdir(parents=True)
    Path("classes/pos/1.txt").symlink_to(home / "linked.txt")
    before = read_files(home)
    assert main([*command.split(), "--overwrite"]) == 1
    assert "which is an input" in capsys.readouterr().err
    assert read_files(home) == before


@pytest.mark.parametrize(
    "command",
    [
        "export run --format=glove --out=glove",
        "prepare --data=reviews.csv --label_column=stars --notags --out=stars",
        "prepare --data=reviews.csv --notags --out=.",
        "predict vader --data=reviews.csv --out=reviews.tsv",
    ],
)
def test_output_may_be_next_to_an_input_or_equal_a_non_path_flag(command, home, monkeypatch):
    monkeypatch.chdir(home)
    assert [main([*command.split(), "--overwrite"]) for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("name", COMMANDS)
def test_output_flags_follow_naming_convention(name):
    import_module(f"sentjax.cli.{name}").define_flags(values := FlagValues())
    for flag in values:
        is_output = flag == "out" or flag.endswith("_out")
        if is_output or " to write" in values[flag].help:
            assert is_output, flag
            assert isinstance(values[flag].parser, PathParser), flag


def test_cli_expands_tilde(home):
    (home / "flags").write_text("--out=~/out/v.txt")
    assert main(["export", "~/run", "--flagfile=~/flags"]) == 0
    assert main(["prepare", "--data=~/reviews.csv", "--out=~/prepared", "--notags"]) == 0
    assert (home / "out/v.txt").is_file()
    assert (home / "prepared").is_dir()
    assert not os.listdir()


def test_directory_named_tilde_loads(home):
    shutil.copytree(home / "run", "~/old")
    assert sentjax.load("./~/old").words == ("good", "bad")


@pytest.mark.parametrize("url", ["gs://bucket/run", "s3://bucket/run", Path("gs://bucket/run")])
def test_url_is_rejected(url, home, capsys):
    assert main(["export", "~/run", f"--out={url}"]) == 1
    assert "only local files" in capsys.readouterr().err
    for call in sentjax.load, sentjax.load("~/run").save, sentjax.read_corpus:
        with pytest.raises(InputError, match="only local files"):
            call(url)
    assert not os.listdir()


@pytest.mark.parametrize("name", ["C:/runs/a", "12:30.csv", "~$book.xlsx", "a/gs:/b"])
def test_non_url_paths_are_unchanged(name):
    assert parse_local_path(name) == Path(name)


def test_output_is_saved_despite_broken_pipe(home, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", pipe)
        assert main(["evaluate", "~/run", "--tasks=neighbors", "--lexicon=~/words.tsv", "--out=s.json"]) == 0
    assert Path("s.json").is_file()
