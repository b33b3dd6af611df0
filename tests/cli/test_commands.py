import re
import signal
import time

import pytest
from support import start_python, wait_for_exit

import sentjax
from sentjax.cli import COMMANDS, main, runtime
from sentjax.cli.flag_parsing import expand_flagfiles
from sentjax.evaluation import seen_texts
from sentjax.models import MODELS

SMALL_MODEL_FLAGS = ["--dim=10", "--window=2", "--epochs=2"]


@pytest.fixture(autouse=True)
def preserve_jax_config(monkeypatch):
    monkeypatch.setattr(runtime.jax.config, "update", lambda *_: None)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_prepare_train_export_and_load_in_gensim(keyed_vectors_class, reviews_csv, tmp_path, capsys):
    prepared, run, direct, text = (tmp_path / name for name in ("prepared", "run", "direct", "vectors.txt"))
    assert main(["prepare", f"--data={reviews_csv}", f"--out={prepared}"]) == 0
    assert main(["train", f"--data={prepared}", f"--out={run}", "--model=pswv", *SMALL_MODEL_FLAGS]) == 0
    assert (
        main(["train", f"--data={reviews_csv}", f"--out={direct}", "--model=pswv", *SMALL_MODEL_FLAGS]) == 0
    )
    assert read_files(run) == read_files(direct)
    assert "fused engine" in capsys.readouterr().err
    assert main(["export", str(run), f"--out={text}"]) == 0
    capsys.readouterr()
    assert main(["neighbors", str(text), "good", "--topn=3"]) == 0
    expected = [
        word for word, _ in keyed_vectors_class.load_word2vec_format(text).most_similar("good", topn=3)
    ]
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()] == ["good", *expected]


@pytest.mark.parametrize("name", MODELS)
def test_command_line_and_python_results_are_equal(name, reviews_csv, tmp_path):
    flagfile = tmp_path / "flags"
    flagfile.write_text("\n".join([*SMALL_MODEL_FLAGS, f"--model={name}", "--seed=4"]), "utf-16")
    assert main(["train", f"--flagfile={flagfile}", f"--data={reviews_csv}", f"--out={tmp_path}/run"]) == 0
    expected = sentjax.train(
        MODELS[name](dim=10, window=2, epochs=2), sentjax.read_corpus(reviews_csv), seed=4
    )
    assert sentjax.load(tmp_path / "run").fingerprint == expected.vectors.fingerprint


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_flagfile_accepts_boms_crlf_comments_and_cycles(encoding, tmp_path):
    outer, inner = tmp_path / "outer", tmp_path / "inner"
    outer.write_bytes(f"--data=评论.csv\r\n# a note\r\n\r\n--flagfile={inner}\r\n--dim=2".encode(encoding))
    inner.write_bytes(f"--dim=1 \n// a note\n--flagfile={outer}\n".encode(encoding))
    arguments = expand_flagfiles(["--flagfile", str(outer), "--", "--flagfile=a"], [])
    assert list(arguments) == ["--data=评论.csv", "--dim=1", "--dim=2", "--", "--flagfile=a"]


def test_stop_words_exclude_lexicon_words_and_preserve_provenance(reviews_csv, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stop.txt").write_text("the\nplot\ncast\nmusic\n")
    (tmp_path / "seeds.tsv").write_text("plot\t-1\ngood\t1\n")
    (tmp_path / "kept.tsv").write_text("cast\t-1\nplot\t1\n")
    flags = ["--stop_words=stop.txt", "--lexicon=seeds.tsv", "--keep_words=kept.tsv", *SMALL_MODEL_FLAGS]
    assert main(["train", f"--data={reviews_csv}", "--out=run", *flags]) == 0
    vectors = sentjax.load("run")
    assert {"the", "plot", "cast", "music"} & set(vectors) == {"plot", "cast"}
    assert seen_texts(vectors, sentjax.read_corpus(reviews_csv)).all()


def test_several_lexicons_are_merged(reviews_csv, tmp_path):
    (tmp_path / "mine.tsv").write_text("word\tscore\nplot\t-1\ncast\t1\n")
    flags = ["--model=pswv", "--lexicon=vader", f"--lexicon={tmp_path}/mine.tsv", *SMALL_MODEL_FLAGS]
    assert main(["train", f"--data={reviews_csv}", f"--out={tmp_path}/run", *flags]) == 0
    merged = sentjax.read_lexicon("vader", tmp_path / "mine.tsv")
    assert sentjax.load(tmp_path / "run").metadata["settings"]["lexicon"] == merged.fingerprint


def test_result_is_replaced_only_with_overwrite(reviews_csv, tmp_path, capsys):
    command = ["train", f"--data={reviews_csv}", f"--out={tmp_path}", *SMALL_MODEL_FLAGS]
    assert main(command) == 0
    original_files = read_files(tmp_path)
    assert main([*command, "--resume"]) == 0
    assert main([*command, "--seed=1"]) == 1
    assert main([*command, "--seed=1", "--resume"]) == 1
    assert main([*command, "--learning_rate=1000", "--subsample=0", "--overwrite"]) == 1
    assert "diverged" in capsys.readouterr().err
    assert read_files(tmp_path) == original_files
    assert main([*command, "--seed=1", "--overwrite"]) == 0
    assert read_files(tmp_path) != original_files


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trian", "choose from"),
        ("train --out=OUT", "--data is missing"),
        ("train DATA", "is not a flag"),
        ("train --data=absent.csv --out=OUT", "absent.csv"),
        ("train --data=DATA --out=OUT --model=bert", "--model must be"),
        ("train --data=DATA --out=OUT --model=cbow --alpha=0.5", "--alpha is a setting of ecbow"),
        ("train --data=DATA --out=OUT --dim=many", "--dim"),
        ("train --data=DATA --out=OUT --dimm=5", "dimm"),
        ("train --data=DATA --out=OUT --min_count=99999", "--min_count"),
        ("train --data=DATA --out=OUT --hosts=2", "must be passed together"),
        ("train --flagfile=absent", "absent"),
        ("neighbors OUT", "at least one word"),
        ("export OUT --out=x.txt", "out"),
    ],
)
def test_user_error_prints_one_line(command, message, reviews_csv, tmp_path, capsys):
    arguments = [
        a.replace("DATA", str(reviews_csv)).replace("OUT", f"{tmp_path}/out") for a in command.split()
    ]
    assert main(arguments) == 1
    last_line = capsys.readouterr().err.splitlines()[-1]
    assert last_line.startswith("sentjax: ")
    assert message in last_line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_only_the_commands_flags(name, capsys):
    assert main([name, "--help"]) == 0
    text = capsys.readouterr().out
    assert f"\nsentjax {name}" in text
    assert ("--dim" in text) == (name == "train")


def test_demo_predicts_and_writes_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs" / "demo-1").mkdir(parents=True)
    assert main(["demo", "--reviews=1000"]) == 0
    printed = capsys.readouterr().out
    accuracy = re.search(r"accuracy of the class ([\d.]+)%", printed)[1]
    assert float(accuracy) > 75
    assert "negative: The cast is fine" in printed
    assert f"<b>{accuracy}%</b>" in (tmp_path / "runs" / "demo-2.html").read_text("utf-8")
    vectors = sentjax.load("runs/demo-2")
    assert vectors.polarity("excellent") > 0 > vectors.polarity("awful")


def test_killed_run_resumes_to_the_same_bytes_under_another_hash_seed(reviews_csv, tmp_path):
    def start_training(out, *flags, hash_seed):
        command = [
            "train",
            f"--data={reviews_csv}",
            f"--out={tmp_path / out}",
            *SMALL_MODEL_FLAGS,
            "--epochs=200",
        ]
        return start_python("-m", "sentjax", *command, *flags, PYTHONHASHSEED=hash_seed)

    process = start_training("killed", "--checkpoint_seconds=0", hash_seed="1")
    while process.poll() is None and not list(tmp_path.glob("killed/checkpoints/[3-9]")):
        time.sleep(0.01)
    process.kill()
    wait_for_exit(process, -signal.SIGKILL)
    assert "Resuming" in wait_for_exit(start_training("killed", "--resume", hash_seed="2"))[1]
    wait_for_exit(start_training("uninterrupted", hash_seed="3"))
    assert read_files(tmp_path / "killed") == read_files(tmp_path / "uninterrupted")
