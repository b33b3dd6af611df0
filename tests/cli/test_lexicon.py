import csv

import pytest
from support import start_python, wait_for_exit
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from sentjax import read_lexicon
from sentjax.cli import main


@pytest.fixture
def run_lexicon(reviews_csv, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_lexicon(*flags, status=0):
        assert main(["lexicon", f"--data={reviews_csv}", "--out=out.tsv", *flags]) == status
        return "".join(capsys.readouterr())

    return run_lexicon


def test_default_method_writes_a_lexicon(run_lexicon, tmp_path):
    assert "of the built-in vader" in run_lexicon()
    assert (tmp_path / "out.tsv").read_text().startswith("word\tscore\tweight\tcount\tuncertainty\n")
    lexicon = read_lexicon("out.tsv")
    assert lexicon["lovely"] > 0 > lexicon["boring"]
    assert "--overwrite" in run_lexicon(status=1)


def test_stop_words_exclude_seeds_and_new_words_are_printed(run_lexicon, tmp_path):
    (tmp_path / "seeds.tsv").write_text("word\tscore\ngood\t1\nbad\t-1\ncast\t0.1\n")
    (tmp_path / "stop.txt").write_text("the\ncast\nsuperb\n")
    printed = run_lexicon("--seeds=seeds.tsv", "--stop_words=stop.txt").partition(
        "Most positive, seeds aside: "
    )[2]
    assert set(printed.split(", ")[:3]) == {"great", "lovely", "superb"}
    assert {"the", "cast"} & read_lexicon("out.tsv").keys() == {"cast"}


@pytest.mark.parametrize("flag", ["seeds", "user_words", "stop_words", "keep_words"])
def test_output_never_overwrites_an_input(run_lexicon, tmp_path, flag):
    (tmp_path / "out.tsv").write_text("good\t1\nbad\t-1\n")
    assert "would replace out.tsv" in run_lexicon(f"--{flag}=out.tsv", "--overwrite", status=1)


def test_sopmi_does_not_import_jax(reviews_csv, tmp_path):
    script = "import sys, sentjax.cli; assert not sentjax.cli.main(sys.argv[1:]) and 'jax' not in sys.modules"
    flags = "--method=sopmi", f"--data={reviews_csv}", f"--out={tmp_path / 'out.tsv'}"
    wait_for_exit(start_python("-c", script, "lexicon", *flags))


def test_sopmi_writes_candidates_and_the_vader_format(run_lexicon, tmp_path):
    run_lexicon("--method=sopmi", "--candidates_out=candidates.tsv", "--format=vader")
    with open("candidates.tsv") as file:
        dropped_by = {row["text"]: row["dropped_by"] for row in csv.DictReader(file, delimiter="\t")}
    assert (dropped_by["superb"], dropped_by["the"]) == ("", "weak")
    analyzer = SentimentIntensityAnalyzer(lexicon_file=str(tmp_path / "out.tsv"))
    assert analyzer.polarity_scores("superb")["compound"] > 0


def test_bilstm_saves_a_labeller_for_the_tag_command(run_lexicon, tmp_path):
    rows = "1 {} _ ADJ _ _ 2 amod _ _\n2 film _ NOUN _ _ 0 root _ _\n\n".replace(" ", "\t")
    (tmp_path / "parses.conllu").write_text("".join(map(rows.format, ["good", "bad", "long"] * 9)))
    run_lexicon(
        "--data=parses.conllu", "--method=bilstm", "--steps=2", "--features=word", "--labeller_out=labeller"
    )
    assert read_lexicon("out.tsv")["good"] > 0
    assert main(["tag", "labeller", "--data=parses.conllu", "--out=tags.tsv"]) == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--candidates_out=c.tsv"], "needs --method=sopmi"),
        (["--method=sopmi", "--candidates_out=./out.tsv"], "choose another --candidates_out"),
        (["--data=out.tsv", "--overwrite"], "Cannot read out.tsv"),
        (["--method=sopmi", "--steps=3"], "--steps is not an option of --method=sopmi"),
        (["--method=bilstm", "--seeds=none"], "pass --seeds"),
    ],
)
def test_invalid_flags_write_no_output(run_lexicon, tmp_path, flags, message):
    assert message in run_lexicon(*flags, status=1)
    assert not list(tmp_path.iterdir())
