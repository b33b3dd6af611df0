"""Benchmarks sentjax and its peers as subprocesses, and prints time, memory and vector quality.

python experiments/benchmark.py --small=tweets.csv --glove=GloVe/build
python experiments/benchmark.py --data=imdb --held_out=imdb:test --glove=GloVe/build

Without --data it prints a summary table of times on several corpora. With --data it prints all metrics for
that corpus. Every trainer reads the same tokens from a file, uses the same settings and writes text vectors.
"""

import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from absl import app, flags
from harness.inputs import split_train_test
from harness.jobs import WORKLOADS, BenchmarkRun, Workload, write_inputs
from harness.processes import measure_commands
from harness.summary import SUMMARY_ROWS, generate_summary_lines

import sentjax
from sentjax import evaluation

DATA = flags.DEFINE_string("data", None, "Labelled texts to train on. If unset, print the summary table.")
SMALL_CORPUS = flags.DEFINE_string(
    "small", None, "For the summary table: a file of about 10,000 labelled texts."
)
LARGE_CORPUS = flags.DEFINE_string("large", "imdb", "For the summary table: the large corpus.")
ROW_NAMES = flags.DEFINE_list("rows", list(SUMMARY_ROWS), "The rows of the summary table.")
HELD_OUT = flags.DEFINE_string("held_out", None, "Labelled texts for the probe. If unset, skip evaluation.")
HOLD_OUT = flags.DEFINE_bool("hold_out", False, "Hold out a fifth of --data instead of using --held_out.")
GLOVE_DIRECTORY = flags.DEFINE_string("glove", None, "The directory of the Stanford GloVe executables.")
WORKLOAD_NAMES = flags.DEFINE_list("work", None, "The workloads to run, as keys of WORKLOADS. Default: all.")
PEERS = flags.DEFINE_list("peers", ["gensim", "fasttext", "stanford"], "The peers to run.")
THREAD_COUNTS = flags.DEFINE_list("threads", ["2"], "The thread counts to benchmark.")
SEED_COUNT = flags.DEFINE_integer(
    "seeds", 3, "Runs of each trainer: times are medians, and scores are means."
)
DIM = flags.DEFINE_integer("dim", None, "The vector dimension. Default: set by the workload.")
WINDOW = flags.DEFINE_integer("window", None, "Context words on each side. Default: set by the workload.")
ENGINE = flags.DEFINE_string("engine", "auto", "sentjax's engine.")
PEER_EPOCHS = flags.DEFINE_integer("peer_epochs", 5, "The peers' epochs if the workload sets none.")
LEXICON = flags.DEFINE_string("lexicon", None, "The seed lexicon of `joint`.")
VECTORS_DIRECTORY = flags.DEFINE_string("keep", None, "A directory to save the vectors in.")


def build_run(workload: Workload, directory: Path, thread_count: int, seed: int) -> BenchmarkRun:
    lexicon_flags = [f"--lexicon={LEXICON.value}"] * bool(LEXICON.value and workload.model == "joint")
    return BenchmarkRun(
        workload,
        directory,
        thread_count,
        seed,
        (f"--engine={ENGINE.value}", *lexicon_flags),
        GLOVE_DIRECTORY.value,
    )


def evaluate_vectors(path: Path, corpus: sentjax.Corpus, held_out: sentjax.Corpus) -> dict[str, float]:
    vectors = sentjax.load(path).replace(tokenizer=corpus.tokenizer)
    scores = {"probe": evaluation.sentence_polarity(vectors, corpus, held_out)["accuracy"]}
    if corpus.options.language == "en":
        scores |= {name: evaluation.similarity(vectors, name) for name in ("ws353", "scws")}
        seed_lexicon = sentjax.read_lexicon(LEXICON.value) if LEXICON.value else {}
        test_lexicon = {
            word: x for word, x in sentjax.read_lexicon("mpqa").items() if word not in seed_lexicon
        }
        scores["mpqa"] = evaluation.word_polarity(vectors, test_lexicon)
    return {name: 100 * score.value for name, score in scores.items()}


def main(_: list[str]) -> None:
    if DATA.value:
        return compare_trainers(DATA.value)
    corpora = {"large": LARGE_CORPUS.value, "small": SMALL_CORPUS.value, "sst": "sst"}
    for line in generate_summary_lines(
        ROW_NAMES.value, corpora, int(THREAD_COUNTS.value[0]), GLOVE_DIRECTORY.value
    ):
        print(line, flush=True)


def compare_trainers(data: str) -> None:
    corpus = sentjax.read_corpus(data)
    held_out = sentjax.read_corpus(HELD_OUT.value) if HELD_OUT.value else None
    if HOLD_OUT.value:
        corpus, held_out = split_train_test(corpus)
    print(corpus)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        write_inputs(
            corpus, directory, any(WORKLOADS[name].prepared for name in WORKLOAD_NAMES.value or WORKLOADS)
        )
        results: dict[tuple, dict[str, float]] = {}

        def measure_trainer(
            name: str, trainer: str, workload: Workload, thread_count: int
        ) -> dict[str, float]:
            runs = [build_run(workload, directory, thread_count, seed) for seed in range(SEED_COUNT.value)]
            key = tuple(runs[0].build_commands(trainer))  # two workloads may share a peer's run
            if key not in results:
                values_by_metric = defaultdict(list)
                for run in runs:
                    metrics = measure_commands(run.build_commands(trainer))._asdict()
                    metrics |= (
                        evaluate_vectors(directory / "vectors.txt", corpus, held_out) if held_out else {}
                    )
                    for metric, value in metrics.items():
                        values_by_metric[metric].append(value)
                    if VECTORS_DIRECTORY.value:
                        Path(VECTORS_DIRECTORY.value).mkdir(parents=True, exist_ok=True)
                        shutil.copy(
                            directory / "vectors.txt",
                            f"{VECTORS_DIRECTORY.value}/{name}-{trainer}-{thread_count}-{run.seed}.txt",
                        )
                results[key] = {
                    c: float((np.median if c == "seconds" else np.mean)(x))
                    for c, x in values_by_metric.items()
                }
            return results[key]

        for name in WORKLOAD_NAMES.value or WORKLOADS:
            workload = WORKLOADS[name]
            workload = replace(
                workload, dim=DIM.value or workload.dim, window=WINDOW.value or workload.window
            )
            workload = replace(workload, peer_epochs=PEER_EPOCHS.value)
            peers = [
                peer
                for peer in workload.peers
                if peer in PEERS.value and (peer != "stanford" or GLOVE_DIRECTORY.value)
            ]
            for thread_count in map(int, THREAD_COUNTS.value):
                measure_commands(
                    build_run(workload, directory, thread_count, 0).build_commands("sentjax")
                )  # warms the compilation cache
                sentjax_metrics = measure_trainer(name, "sentjax", workload, thread_count)
                for trainer in ["sentjax", *peers]:
                    metrics = measure_trainer(name, trainer, workload, thread_count)
                    ratio = metrics["seconds"] / sentjax_metrics["seconds"]
                    cells = "  ".join(f"{metric} {value:6.1f}" for metric, value in metrics.items())
                    print(
                        f"{name:<9}{trainer:<9}threads {thread_count:<3} ratio {ratio:4.1f}  {cells}",
                        flush=True,
                    )


if __name__ == "__main__":
    app.run(main)
