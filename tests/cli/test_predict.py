from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import generate_reviews, start_python, wait_for_exit

import sentjax
from sentjax import Lexicon, Vectors
from sentjax.cli import main
from sentjax.lexicon import annotation
from sentjax.text.io import records
from sentjax.text.io.files import read_rows

VECTORS = Vectors(["good", "bad", "film"], np.eye(3, 10), polarities=[3, -1, 1], metadata={"threshold": 0.5})


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts.csv").write_text("id,text\n7,Good good film\n8,\n9,=bad film\n10,qqq\n11,not good\n")
    VECTORS.save("run")


def run_predict(*arguments):
    assert main(["predict", *arguments, "--data=texts.csv", "--out=out.csv", "--overwrite"]) == 0
    return pd.read_csv("out.csv").astype(object).replace(np.nan, None).to_dict("list")


def test_vectors_give_one_row_per_input_row_and_use_their_threshold():
    assert run_predict("run") == {
        "row": [1, 2, 3, 4, 5],
        "prediction": ["positive", "unknown", "negative", "unknown", "positive"],
        "polarity": [1.833, None, -0.5, None, 2.5],
        "words": ["good +6.00; film +1.00", None, "bad -1.00; film +1.00", None, "good +3.00"],
        "text": ["Good good film", None, "'=bad film", "qqq", "not good"],
        "probability": [None] * 5,
        "id": [7, 8, 9, 10, 11],
    }
    assert run_predict("run", "--threshold=0")["prediction"][2] == "neutral"


def test_lexicon_applies_negation():
    Lexicon({"good": 1, "bad": -1}).save("lexicon.tsv")
    for source in ("vader", "lexicon.tsv"):
        table = run_predict(source)
        assert table["prediction"] == ["positive", "unknown", "negative", "unknown", "negative"]
    assert table["words"][4] == "not good -0.74"


@pytest.fixture(scope="module")
def star_run(corpus, tmp_path_factory):
    directory = tmp_path_factory.mktemp("stars") / "run"
    sentjax.train(sentjax.Joint(dim=4, epochs=1), corpus).vectors.save(directory)
    return str(directory)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_input_columns_are_kept_and_renamed_on_collision(star_run, suffix):
    Path("texts.csv").write_text("id,review,prediction,text\n007,a superb film,x,y\n008,not superb,x,y\n")
    assert main(["predict", star_run, "--data=texts.csv", "--text_column=review", f"--out=out.{suffix}"]) == 0
    header, *rows = read_rows(f"out.{suffix}")
    table = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert header[:7] == ["row", "prediction", "polarity", "words", "text", "probability", "grade"]
    assert header[7:] == ["id", "review", "prediction_2", "text_2"]
    assert (table["id"], table["prediction"]) == (("007", "008"), ("positive", "negative"))
    assert table["grade"][0] in "45"
    assert table["words"][1].startswith("not superb -")
    assert all(0.5 < float(probability) <= 1 for probability in table["probability"])


def test_labels_are_scored_excluding_training_texts(star_run, capsys):
    texts, labels = (
        old[:20] + new for old, new in zip(generate_reviews(300), generate_reviews(60, seed=5), strict=True)
    )
    pd.DataFrame({"review": texts, "stars": labels}).to_csv("texts.csv", index=False)
    run_predict(star_run)
    printed = capsys.readouterr().out
    for part in (
        "accuracy of the grade",
        "accuracy of the sentiment",
        "always guessing",
        "as 5",
        "already trained on",
    ):
        assert part in printed


def test_induced_lexicon_is_not_scored_on_its_training_texts(reviews_csv, capsys):
    sentjax.induce_lexicon(reviews_csv).save("lexicon.tsv")
    assert main(["predict", "lexicon.tsv", f"--data={reviews_csv}", "--out=own.csv"]) == 0
    assert "already trained on" in capsys.readouterr().err
    Path("texts.csv").write_text("text,label\na superb film,pos\na great plot,pos\n")
    run_predict("lexicon.tsv")
    assert "accuracy of the class 100.0%" in capsys.readouterr().out


def test_unparsable_labels_do_not_prevent_predictions(capsys):
    Path("texts.csv").write_text("text,label\nso good,a\nso bad,b\n")
    assert run_predict("vader")["prediction"] == ["positive", "negative"]
    assert "not scored" in capsys.readouterr().err


def test_output_is_independent_of_the_batch_size(star_run, monkeypatch):
    pd.DataFrame({"review": generate_reviews(200, seed=3)[0]}).to_csv("texts.csv", index=False)
    expected = run_predict(star_run)
    monkeypatch.setattr(records, "BATCH_CHARACTERS", 700)
    monkeypatch.setattr(annotation, "MAX_CACHED_PIECES", 20)
    assert run_predict(star_run) == expected


def test_texts_in_another_language_are_rejected(star_run, capsys):
    Path("texts.csv").write_text("text\n味道不错\n太难吃了\n", "utf-8")
    for source in (star_run, "vader", "run"):
        assert main(["predict", source, "--data=texts.csv", "--out=out.csv"]) == 1
        assert "the texts are Chinese" in capsys.readouterr().err
    assert not Path("out.csv").exists()


def test_predict_imports_no_heavy_dependency(star_run):
    code = (
        "import sys; from sentjax.cli import main; status = main(sys.argv[1:]); "
        "sys.exit(status or str({'jax', 'numba', 'scipy', 'sklearn', 'torch'} & set(sys.modules) or '') or 0)"
    )
    wait_for_exit(start_python("-c", code, "predict", star_run, "--data=texts.csv", "--out=out.csv"))


def test_chinese_lexicon_loads_by_name():
    Path("texts.csv").write_text("text\n味道不错\n太难吃了\n", "utf-8")
    assert run_predict("chinese")["prediction"] == ["positive", "negative"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "pass one run"),
        (["absent"], "absent does not exist"),
        (["export.vec"], "no polarities"),
        (["plain"], "no polarities"),
        (["run", "--threshold=nan"], "--threshold"),
        (["run", "--out=texts.csv", "--overwrite"], "would replace texts.csv"),
        (["mine.tsv", "--out=./mine.tsv", "--overwrite"], "would replace mine.tsv"),
        (["run", "--out=out.xls"], "use .xlsx"),
        (["run", "--data=absent.csv"], "absent.csv"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message, capsys):
    Lexicon({"good": 1}).save("mine.tsv")
    VECTORS.export("export.vec")
    VECTORS.replace(polarities=None).save("plain")
    assert main(["predict", "--data=texts.csv", "--out=out.csv", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not Path("out.csv").exists()
