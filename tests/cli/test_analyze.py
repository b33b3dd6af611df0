import contextlib
import csv
from pathlib import Path

from support import start_python, wait_for_exit

from sentjax.cli import main


def test_analyze_writes_tables_and_plots_and_overwrites_only_its_outputs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "essays.csv").write_text("text,class\nA good day,x\nA good team won,x\nIt is not good,y\n")
    (tmp_path / "mine.dic").write_text("%\n1\tsocial\n%\nteam*\t1\n")
    command = ["analyze", "--data=essays.csv", "--group_column=class", "--out=out", "--top=2"]
    assert main([*command, "--lexicon=vader", "--lexicon=mine.dic"]) == 0
    assert "not good" in capsys.readouterr().out
    plots = {path.stem for path in tmp_path.glob("out/*.png")}
    assert plots == {"summary", "categories", "positive_words", "negative_words"}
    with open("out/measures.tsv", newline="") as file:
        rates = {(row["measure"], row["group"]): row["value"] for row in csv.DictReader(file, delimiter="\t")}
    assert (rates["social", "x"], rates["negative", "y"]) == ("14.2857", "25.0")

    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err
    (tmp_path / "out/notes.png").touch()
    assert main([*command, "--lexicon=mine.dic", "--overwrite"]) == 0
    assert {path.stem for path in tmp_path.glob("out/*.png")} == {"summary", "categories", "notes"}


def test_output_table_never_overwrites_the_input(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.tsv").write_text("text\nA good day\n")
    assert main(["analyze", "--data=texts.tsv", "--out=.", "--overwrite"]) == 1
    assert "would replace texts.tsv" in capsys.readouterr().err


def test_tables_are_written_without_a_chinese_font(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sentjax.report.figure_style._find_chinese_font", lambda: None)
    (tmp_path / "a.csv").write_text("text,class\n房间很好，我很满意,x\n服务太差了，很失望,y\n", "utf-8")
    assert main(["analyze", "--data=a.csv", "--group_column=class", "--out=out"]) == 0
    assert {path.stem for path in tmp_path.glob("out/*")} >= {"measures", "words", "texts", "summary"}
    assert "install Noto Sans CJK SC" in capsys.readouterr().err


def test_analysis_with_run_topics_and_dates_does_not_import_jax(tmp_path, monkeypatch, reviews_csv):
    monkeypatch.chdir(tmp_path)
    assert main(["train", f"--data={reviews_csv}", "--out=run", "--epochs=1", "--dim=8"]) == 0
    (tmp_path / "a.csv").write_text("text,day\nA great film,2024-01-05\nAn awful film,2024-03-07\n")
    (tmp_path / "mine.txt").write_text("film: movie\n")
    command = ["analyze", "--data=a.csv", "--run=run", "--topics=mine.txt", "--out=out"]
    script = f"""
import os, sys, sentjax.cli
os.chdir({str(tmp_path)!r})
assert sentjax.cli.main({[*command, "--date_column=day"]}) == 0
assert not {{"jax", "numba"}} & set(sys.modules)
"""
    with contextlib.chdir(Path(__file__).parents[2]):
        wait_for_exit(start_python("-c", script))
    with open("out/mentions.tsv", newline="") as file:
        first, second = csv.DictReader(file, delimiter="\t")
    assert (first["row"], first["topic"]) == ("1", "film")
    assert float(first["polarity"]) > 0 > float(second["polarity"])
    assert "Over time" in (tmp_path / "out/report.html").read_text("utf-8")
    assert (tmp_path / "out/trend.tsv").exists()
    assert main([*command, "--overwrite"]) == 0
    assert not (tmp_path / "out/trend.tsv").exists()
