import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS

import sentjax
from sentjax import Vectors
from sentjax.cli import main
from sentjax.evaluation.benchmarks import load_named_lexicon
from sentjax.vectors import Provenance


@pytest.fixture
def no_public_data(monkeypatch, tmp_path):
    load_named_lexicon.cache_clear()
    monkeypatch.delenv("SENTJAX_DATA", raising=False)
    monkeypatch.setenv("SENTJAX_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def run(corpus, tmp_path):
    matrix = [[(word in POSITIVE_WORDS) - (word in NEGATIVE_WORDS), 1] for word in corpus.words]
    provenance = Provenance(corpus.text_hashes[:150])
    Vectors(corpus.words, matrix, counts=corpus.counts, provenance=provenance).save(tmp_path / "run")
    return str(tmp_path / "run")


@pytest.mark.usefixtures("no_public_data")
def test_compares_two_vector_sets_on_custom_data(run, corpus, reviews_csv, tmp_path, capsys):
    other, out = str(tmp_path / "other.txt"), tmp_path / "scores.json"
    Vectors(corpus.words[:-3], np.ones((len(corpus.words) - 3, 4))).export(other)
    command = ["evaluate", run, other, f"--data={reviews_csv}", f"--out={out}"]
    assert main(command) == 0
    printed, report = capsys.readouterr(), json.loads(out.read_text())
    run_score, other_score = report["scores"]["linear accuracy"].values()
    assert run_score["value"] == 1 > other_score["value"]
    assert (
        run_score["used"]
        == other_score["used"]
        == run_score["total"] - run_score["left_out"] - run_score["repeats"]
        < run_score["total"]
    )
    assert (report["words"], report["no_record"]) == (len(corpus.words) - 3, [other])
    assert f"{other}: incomplete provenance" in printed.out
    assert "Skipped the tests on google_analogies, mpqa" in printed.err

    assert main(command) == 1
    assert main([*command, "--overwrite", "--keep_seen"]) == 0
    assert json.loads(out.read_text())["scores"]["linear accuracy"][run]["left_out"] == 0


@pytest.mark.usefixtures("no_public_data")
def test_custom_lexicon_and_undefined_score(run, tmp_path):
    lexicon, out = tmp_path / "lexicon.csv", tmp_path / "scores.json"
    lexicon.write_text(
        "".join(f"{word},{1 if word in POSITIVE_WORDS else -1}\n" for word in POSITIVE_WORDS + NEGATIVE_WORDS)
    )
    assert main(["evaluate", run, f"--lexicon={lexicon}", "--folds=2", f"--out={out}"]) == 0
    scores = json.loads(out.read_text())["scores"]
    assert scores["words accuracy"][run]["value"] == 1
    assert scores["words accuracy under 5"][run]["value"] is None


@pytest.mark.usefixtures("no_public_data")
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "no test data is available"),
        (["--tasks=svm"], "not 'svm'"),
        (["--tasks=words"], "mpqa is not downloaded"),
        (["--tasks=ner", "--data=x"], "--data is for predictions, linear"),
        (["--test_data=x"], "needs --data"),
    ],
)
def test_invalid_flags_are_rejected(run, flags, message, capsys):
    assert main(["evaluate", run, *flags]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.usefixtures("no_public_data")
def test_scores_predictions_of_runs_and_lexicons(corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sentjax.train(sentjax.Joint(dim=4, epochs=1), corpus).vectors.save("run")
    Path("mine.txt").write_text("word,score\nsuperb,1\nawful,-1\n")
    Path("new.csv").write_text("text,label\nso superb,pos\nso awful,neg\nso awful,neg\nso boring,neg\n")
    flags = ["--data=new.csv", "--tasks=predictions", "--out=scores.json"]
    assert main(["evaluate", "run", "mine.txt", "vader", *flags]) == 0
    predictions = json.loads(Path("scores.json").read_text())["predictions"]
    assert [predictions[name]["accuracy"] for name in ("run", "mine.txt", "vader")] == [1, 2 / 3, 1]
    assert predictions["mine.txt"]["confusion"] == [[1, 0, 0, 1], [0, 1, 0, 0]]
    assert "Left out: 1 repeated" in capsys.readouterr().out
    assert main(["evaluate", "run"]) == 0
    assert "each by a fit that had not seen it" in capsys.readouterr().out


def test_default_tasks_do_not_import_jax(run, reviews_csv):
    code = (
        "import sys; from sentjax.cli import main; "
        "sys.exit(main(sys.argv[1:]) or bool({'jax', 'flax', 'numba'} & set(sys.modules)))"
    )
    flags = ["evaluate", run, "--tasks=linear", f"--data={reviews_csv}"]
    assert subprocess.run([sys.executable, "-c", code, *flags], capture_output=True).returncode == 0
