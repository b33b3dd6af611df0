"""Measures time and memory on a corpus enlarged tenfold, and with a vocabulary of a million words.

python experiments/scaling.py --data=imdb

The larger corpus is --data plus copies in which each text's tokens are shuffled, so that each copy adds new
co-occurrences. The large vocabulary is synthetic: Zipf-distributed, with each word occurring at least once.
"""

import shlex
import tempfile
from pathlib import Path

import numpy as np
from absl import app, flags
from harness.inputs import write_tokens
from harness.processes import build_python_command, measure_commands

import sentjax

DATA = flags.DEFINE_string("data", None, "Labelled texts.", required=True)
COPY_COUNT = flags.DEFINE_integer("times", 10, "The size of the larger corpus, in copies.")
VOCABULARY_SIZE = flags.DEFINE_integer("words", 1_000_000, "The size of the large vocabulary; 0 skips it.")
MODEL_SPECS = flags.DEFINE_multi_string(
    "model", ["cbow", "ecbow", "pswv", "glove --epochs=3"], "A model, and any flags for it."
)


def write_zipf_corpus(vocabulary_size: int, path: Path) -> None:
    generator, weights = np.random.default_rng(0), 1 / np.arange(1, vocabulary_size + 1)
    ids = generator.permutation(
        np.r_[
            :vocabulary_size,
            generator.choice(vocabulary_size, 9 * vocabulary_size, p=weights / weights.sum()),
        ]
    )
    with path.open("w") as file:
        for start in range(0, len(ids), 100):
            file.write(" ".join(f"w{i}" for i in ids[start : start + 100].tolist()) + "\n")


def main(_: list[str]) -> None:
    corpus = sentjax.read_corpus(DATA.value)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)

        def measure_training(file_name: str, model_spec: str) -> tuple[float, float]:
            name, *model_flags = shlex.split(model_spec)
            io_flags = (
                f"--data={directory / file_name}",
                f"--out={directory / 'run'}",
                "--overwrite",
                "--tokenizer=whitespace",
            )
            return measure_commands(
                [build_python_command("-m", "sentjax", "train", *io_flags, f"--model={name}", *model_flags)]
            )

        write_tokens(corpus, directory / "one.tsv")
        write_tokens(corpus, directory / "many.tsv", copy_count=COPY_COUNT.value)
        token_count = len(corpus.ids)
        print(
            f"| model | s at {token_count:,} tokens | s at {token_count * COPY_COUNT.value:,} "
            f"| ratio | MB | MB, larger |"
        )
        print("| --- " * 6 + "|")
        for model_spec in MODEL_SPECS.value:
            measure_training("one.tsv", f"{model_spec} --epochs=1")  # compiles the kernel
            (small_seconds, small_megabytes), (large_seconds, large_megabytes) = (
                measure_training(file_name, model_spec) for file_name in ("one.tsv", "many.tsv")
            )
            print(
                f"| {model_spec} | {small_seconds:.1f} | {large_seconds:.1f} "
                f"| {large_seconds / small_seconds:.1f} | {small_megabytes:.0f} | {large_megabytes:.0f} |",
                flush=True,
            )
        if VOCABULARY_SIZE.value:
            write_zipf_corpus(VOCABULARY_SIZE.value, directory / "zipf.txt")
            print(
                f"\n| {VOCABULARY_SIZE.value:,} words, {10 * VOCABULARY_SIZE.value:,} tokens | s | MB |\n"
                f"| --- | --- | --- |"
            )
            for thread_count in (2, 32):
                seconds, megabytes = measure_training(
                    "zipf.txt", f"cbow --min_count=1 --epochs=5 --threads={thread_count}"
                )
                print(f"| cbow, {thread_count} threads | {seconds:.1f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    app.run(main)
