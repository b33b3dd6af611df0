"""A Markdown table of end-to-end process times: each sentjax workload against its usual alternative."""

import statistics
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import sentjax
from harness.jobs import WORKLOADS, BenchmarkRun, Workload, write_inputs
from harness.processes import build_python_command, measure_commands

# Commands that take less time than this are run three times, and the median is reported.
REPEAT_THRESHOLD_SECONDS = 4


class SummaryRow(NamedTuple):
    """One comparison in the summary table.

    `trainer` and `baseline_trainer` each name a trainer of `BenchmarkRun`, or the subcommand `train` or
    `lexicon`, which runs with its defaults.
    """

    title: str
    baseline_title: str
    corpus_key: str
    workload: Workload
    trainer: str = "sentjax"
    baseline_trainer: str = "gensim"


JOINT_WORKLOAD = WORKLOADS["joint"]
SUMMARY_ROWS = {
    "train": SummaryRow("`train`", "gensim skip-gram, 5 epochs", "large", JOINT_WORKLOAD, "train"),
    "train-small": SummaryRow(
        "`train`", "gensim skip-gram, 20 epochs", "small", replace(JOINT_WORKLOAD, peer_epochs=20), "train"
    ),
    "lexicon": SummaryRow("`lexicon`", "`train`", "large", JOINT_WORKLOAD, "lexicon", "train"),
    "lexicon-small": SummaryRow("`lexicon`", "`train`", "small", JOINT_WORKLOAD, "lexicon", "train"),
    "cbow": SummaryRow("`cbow`", "gensim CBOW", "large", WORKLOADS["cbow-ns"]),
    "ecbow": SummaryRow("`ecbow`", "gensim CBOW, window 2", "large", WORKLOADS["ecbow"]),
    "pswv": SummaryRow(
        "`pswv`, prepared", "gensim CBOW, hierarchical, 300 dimensions", "large", WORKLOADS["pswv"]
    ),
    "cbow-sst": SummaryRow("`cbow`", "gensim CBOW", "sst", WORKLOADS["cbow-ns"]),
    "glove": SummaryRow(
        "`glove`", "Stanford GloVe", "large", WORKLOADS["glove"], baseline_trainer="stanford"
    ),
    "beswe": SummaryRow(
        "`beswe`", "Stanford GloVe", "large", WORKLOADS["beswe"], baseline_trainer="stanford"
    ),
}


def generate_summary_lines(
    row_names: Sequence[str],
    corpora: Mapping[str, str | None],
    thread_count: int,
    glove_directory: str | None,
) -> Iterator[str]:
    """Yields the lines of the table, omitting rows whose corpus or peer is not configured.

    Args:
      row_names: keys of `SUMMARY_ROWS`.
      corpora: maps each `corpus_key` to a data set name, a path or None.
      thread_count: the number of training threads.
      glove_directory: the directory of the Stanford GloVe executables, or None.
    """
    if unknown_names := [name for name in row_names if name not in SUMMARY_ROWS]:
        raise SystemExit(f"unknown row {unknown_names[0]} in --rows: choose from {', '.join(SUMMARY_ROWS)}")
    rows = [SUMMARY_ROWS[name] for name in row_names]
    rows = [
        row
        for row in rows
        if corpora[row.corpus_key] and (glove_directory or row.baseline_trainer != "stanford")
    ]
    yield "| work | corpus | seconds | against | seconds | ratio |"
    yield "| --- | --- | ---: | --- | ---: | ---: |"
    with tempfile.TemporaryDirectory() as temporary_directory:
        for row in rows:
            directory, data = Path(temporary_directory, row.corpus_key), str(corpora[row.corpus_key])
            if not directory.exists():
                directory.mkdir()
                prepared = any(x.workload.prepared for x in rows if x.corpus_key == row.corpus_key)
                write_inputs(sentjax.read_corpus(data), directory, prepared)
            run = BenchmarkRun(row.workload, directory, thread_count, glove_directory=glove_directory)
            seconds, baseline_seconds = (
                _measure_seconds(_build_commands(run, x, data), x)
                for x in (row.trainer, row.baseline_trainer)
            )
            cells = (
                row.title,
                Path(data).stem,
                f"{seconds:.1f}",
                row.baseline_title,
                f"{baseline_seconds:.1f}",
            )
            yield f"| {' | '.join(cells)} | {baseline_seconds / seconds:.1f} |"


def _build_commands(run: BenchmarkRun, trainer: str, data: str) -> tuple[str, ...]:
    if trainer not in ("train", "lexicon"):
        return tuple(run.build_commands(trainer))
    # If `data` is a file, sentjax reads the raw texts and only the peers get pre-tokenised input.
    source = data if Path(data).is_file() else run.directory / "texts.tsv"
    command = "-m", "sentjax", trainer, f"--data={source}", f"--threads={run.thread_count}", "--overwrite"
    if trainer == "lexicon":
        return (build_python_command(*command, f"--out={run.directory / 'lexicon.tsv'}"),)
    return build_python_command(*command, f"--out={run.directory / 'run'}"), run.build_export_command()


@cache
def _measure_seconds(commands: Sequence[str], trainer: str) -> float:
    if trainer not in ("gensim", "stanford"):
        measure_commands(commands[:1])  # warms the compilation cache
    durations = [measure_commands(commands).seconds]
    if durations[0] < REPEAT_THRESHOLD_SECONDS:
        durations += [measure_commands(commands).seconds for _ in range(2)]
    return statistics.median(durations)
