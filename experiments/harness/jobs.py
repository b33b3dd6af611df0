"""Builds the commands with which sentjax and each peer train on the same tokens and write text vectors."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import sentjax
from harness.inputs import write_tokens
from harness.processes import build_python_command, get_gensim_python


@dataclass(frozen=True)
class Workload:
    """A sentjax training configuration and the peers' closest equivalent.

    Attributes:
      model: the sentjax model name.
      peers: the trainers to compare with.
      hierarchical: whether to use hierarchical softmax.
      epochs: the number of epochs. None uses sentjax's default, and `peer_epochs` for the peers.
      window: the number of context words on each side.
      dim: the vector dimension.
      peer_dim: gensim's vector dimension. None uses `dim`.
      peer_epochs: the peers' number of epochs if `epochs` is None.
      prepared: whether sentjax reads a prepared corpus instead of the text file.
    """

    model: str
    peers: tuple[str, ...]
    hierarchical: bool = False
    epochs: int | None = 5
    window: int = 5
    dim: int = 100
    peer_dim: int | None = None
    peer_epochs: int = 5
    prepared: bool = False


WORKLOADS = {
    # Each trainer's defaults. The peers train skip-gram, and fastText uses subwords.
    "joint": Workload("joint", ("gensim", "fasttext"), epochs=None),
    "cbow-ns": Workload("cbow", ("gensim", "fasttext")),
    "cbow-hs": Workload("cbow", ("gensim", "fasttext"), hierarchical=True),
    "skipgram": Workload("skipgram", ("gensim", "fasttext")),
    "ecbow": Workload("ecbow", ("gensim",), window=2),
    # PSWV's node vectors have 2 * window * dim = 300 dimensions, which `peer_dim` matches.
    "pswv": Workload("pswv", ("gensim",), hierarchical=True, window=3, dim=50, peer_dim=300, prepared=True),
    "glove": Workload("glove", ("stanford",), epochs=15),
    "beswe": Workload("beswe", ("stanford",), epochs=15),
}


@dataclass(frozen=True)
class BenchmarkRun:
    """One run of a workload.

    Attributes:
      workload: the training configuration.
      directory: contains the files from `write_inputs`, and receives the outputs.
      thread_count: the number of training threads.
      seed: the training seed.
      flags: extra flags for `sentjax train`.
      glove_directory: the directory of the Stanford GloVe executables.
    """

    workload: Workload
    directory: Path
    thread_count: int
    seed: int = 0
    flags: tuple[str, ...] = ()
    glove_directory: str | None = None

    def build_commands(self, trainer: str) -> list[str]:
        """Returns the shell commands with which `trainer` trains and writes `directory`/vectors.txt."""
        return getattr(self, f"_build_{trainer}_commands")()

    def _build_sentjax_commands(self) -> list[str]:
        workload, run_directory = self.workload, self.directory / "run"
        settings = [
            f"--model={workload.model}",
            f"--dim={workload.dim}",
            f"--window={workload.window}",
            "--min_count=5",
        ]
        settings += [f"--threads={self.thread_count}", f"--seed={self.seed}"]
        settings += [f"--epochs={workload.epochs}"] * bool(workload.epochs)
        settings += ["--output_layer=hs"] * (workload.hierarchical and workload.model == "cbow")
        data_flag = f"--data={self.directory / ('prepared' if workload.prepared else 'texts.tsv')}"
        io_flags = [data_flag, "--tokenizer=whitespace", f"--out={run_directory}", "--overwrite"]
        return [
            build_python_command("-m", "sentjax", "train", *io_flags, *settings, *self.flags),
            self.build_export_command(),
        ]

    def build_export_command(self) -> str:
        output_flag = f"--out={self.directory / 'vectors.txt'}"
        return build_python_command(
            "-m", "sentjax", "export", self.directory / "run", output_flag, "--overwrite"
        )

    def _build_gensim_commands(self) -> list[str]:
        workload = self.workload
        settings = {
            "vector_size": workload.peer_dim or workload.dim,
            "window": workload.window,
            "epochs": workload.epochs or workload.peer_epochs,
        }
        architecture = {"sg": int(workload.model in ("skipgram", "joint"))} | (
            {"hs": 1, "negative": 0} if workload.hierarchical else {}
        )
        return self._build_python_peer_commands(
            "gensim", settings | architecture | {"workers": self.thread_count, "seed": self.seed}
        )

    def _build_fasttext_commands(self) -> list[str]:
        workload = self.workload
        settings = {
            "dim": workload.dim,
            "ws": workload.window,
            "epoch": workload.epochs or workload.peer_epochs,
            "thread": self.thread_count,
        }
        if workload.model == "joint":
            return self._build_python_peer_commands("fasttext", settings | {"model": "skipgram"})
        word2vec_settings = {
            "maxn": 0,
            "bucket": 0,
            "t": 1e-3,
            "loss": "hs" if workload.hierarchical else "ns",
        }
        return self._build_python_peer_commands(
            "fasttext", settings | word2vec_settings | {"model": workload.model}
        )

    def _build_python_peer_commands(self, name: str, settings: dict) -> list[str]:
        files = self.directory / "texts.txt", self.directory / "vectors.txt"
        executable = get_gensim_python() if name == "gensim" else sys.executable
        arguments = Path(__file__).with_name("peers.py"), name, *files, json.dumps(settings)
        return [shlex.join([executable, *map(str, arguments)])]

    def _build_stanford_commands(self) -> list[str]:
        bin_path, work_path = (shlex.quote(str(path)) for path in (self.glove_directory, self.directory))
        workload, vocab_flag = self.workload, f"-vocab-file {work_path}/words"
        return [
            f"{bin_path}/vocab_count -min-count 5 < {work_path}/texts.txt > {work_path}/words",
            f"{bin_path}/cooccur -memory 4 {vocab_flag} -window-size {workload.window} "
            f"-overflow-file {work_path}/overflow < {work_path}/texts.txt > {work_path}/cells",
            f"{bin_path}/shuffle -memory 4 -seed {self.seed + 1} -temp-file {work_path}/part "
            f"< {work_path}/cells > {work_path}/mixed",
            f"{bin_path}/glove -input-file {work_path}/mixed {vocab_flag} -save-file {work_path}/vectors "
            f"-threads {self.thread_count} -x-max 10 -iter {workload.epochs} "
            f"-vector-size {workload.dim} -seed {self.seed + 1}",
        ]


def write_inputs(corpus: sentjax.Corpus, directory: Path, prepared: bool) -> None:
    """Writes the input files of a `BenchmarkRun` to `directory`, and a prepared corpus if `prepared`."""
    write_tokens(corpus, directory / "texts.tsv")
    write_tokens(corpus, directory / "texts.txt", include_labels=False)
    if prepared:
        sentjax.read_corpus(directory / "texts.tsv", tokenizer="whitespace").save(directory / "prepared")
