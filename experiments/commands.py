"""Times each subcommand and the equivalent Python call on the --data files.

python experiments/commands.py --data=few.csv,many.csv

Each file has a text column followed by a label column. Each table cell has two times in seconds: the command
as a subprocess, and the call in this process, where each module is imported only once.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl
from absl import app, flags, logging
from harness.processes import build_python_command, measure_commands

import sentjax
from sentjax import evaluation, report

DATA = flags.DEFINE_list("data", None, "CSV files of labelled texts.", required=True)


def build_cases(data: str, directory: Path) -> dict[str, tuple[list[object], Callable[[], object]]]:
    """Returns each subcommand's arguments and equivalent call. The cases after `train` read its output."""
    run_directory, data_flag, texts = directory / "run", f"--data={data}", pl.read_csv(data)[:, 0].to_list()
    word = sentjax.read_corpus(data).words[0]

    def format_out_flag(name: str) -> str:
        return f"--out={directory / name}"

    return {
        "prepare": (
            [data_flag, format_out_flag("prepared")],
            lambda: sentjax.read_corpus(data).save(directory / "corpus"),
        ),
        "train": (
            [data_flag, format_out_flag("run")],
            lambda: sentjax.train(sentjax.Joint(), sentjax.read_corpus(data)),
        ),
        "lexicon": ([data_flag, format_out_flag("lexicon.tsv")], lambda: sentjax.induce_lexicon(data)),
        "predict": (
            [run_directory, data_flag, format_out_flag("out.csv")],
            lambda: sentjax.load_scorer(run_directory).predict(texts),
        ),
        "analyze": (
            [data_flag, format_out_flag("analysis")],
            lambda: report.analysis_page(sentjax.analyze(data)).save(directory / "analysis.html"),
        ),
        "evaluate": (
            [run_directory, data_flag, "--tasks=linear", "--keep_seen"],
            lambda: evaluation.sentence_polarity(sentjax.load(run_directory), data, keep_seen=True),
        ),
        "report": (
            [run_directory, data_flag, format_out_flag("report.html")],
            lambda: report.build_report({"run": sentjax.load(run_directory)}, data=data).save(
                directory / "page.html"
            ),
        ),
        "export": (
            [run_directory, format_out_flag("vectors.txt")],
            lambda: sentjax.load(run_directory).export(directory / "words.txt"),
        ),
        "neighbors": ([run_directory, word], lambda: sentjax.load(run_directory).most_similar(word)),
    }


def time_cases(data: str) -> dict[str, str]:
    cells = {}
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name, (arguments, call) in build_cases(data, Path(temporary_directory)).items():
            command_seconds = measure_commands(
                [build_python_command("-m", "sentjax", name, *arguments)]
            ).seconds
            start = time.perf_counter()
            call()
            cells[name] = f"{command_seconds:.1f} / {time.perf_counter() - start:.1f}"
    return cells


def main(_: list[str]) -> None:
    logging.set_verbosity(logging.WARNING)
    columns = {Path(data).stem: time_cases(data) for data in DATA.value}
    print("| |", " | ".join(columns), "|")
    print("| --- |" + " ---: |" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| `{name}` |", " | ".join(column[name] for column in columns.values()), "|")


if __name__ == "__main__":
    app.run(main)
