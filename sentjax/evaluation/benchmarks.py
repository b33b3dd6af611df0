"""Loaders for the published benchmarks. Each benchmark is read once per process."""

import os
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from sentjax.corpus import Corpus, read_corpus
from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.text.datasets import dataset_path, get_dataset_file
from sentjax.text.io.files import read_text
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, parse_local_path

RatedPair = tuple[str, str, float]
AnalogyQuestion = tuple[str, ...]


class SimilarityBenchmark(NamedTuple):
    """The file of a word similarity benchmark. `columns` indexes the two words and the rating."""

    dataset: str
    file_name: str
    columns: tuple[int, int, int]


SIMILARITY_BENCHMARKS = {
    "ws353": SimilarityBenchmark("wordsim353", "EN-WS-353-ALL.txt", (0, 1, 2)),
    "ws353-sim": SimilarityBenchmark("wordsim353", "EN-WS-353-SIM.txt", (0, 1, 2)),
    "scws": SimilarityBenchmark("scws", "ratings.txt", (1, 3, 7)),
}
LEXICON_DATASETS = {"mpqa": "mpqa", "nrc": "nrc_emolex"}


def read_dataset_lines(dataset: str, file_name: str) -> list[str]:
    return read_text(get_dataset_file(dataset, file_name)).split("\n")


@cache
def load_word_pairs(name: str) -> list[RatedPair]:
    if name not in SIMILARITY_BENCHMARKS:
        raise InputError(
            f"unknown similarity benchmark {name!r}: choose from {', '.join(SIMILARITY_BENCHMARKS)}"
        )
    dataset, file_name, (left_column, right_column, rating_column) = SIMILARITY_BENCHMARKS[name]
    rows = (line.split("\t") for line in read_dataset_lines(dataset, file_name) if line)
    return [(row[left_column], row[right_column], float(row[rating_column])) for row in rows]


@cache
def load_analogy_questions() -> list[AnalogyQuestion]:
    lines = read_dataset_lines("google_analogies", "questions-words.txt")
    return [tuple(line.split()) for line in lines if line and not line.startswith(":")]


@cache
def load_named_lexicon(name: str) -> Lexicon:
    """Load the lexicon `name`, a key of `LEXICON_DATASETS`."""
    return read_lexicon(dataset_path(LEXICON_DATASETS[name]))


def as_lexicon(lexicon: PathLike | Mapping[str, float]) -> Mapping[str, float]:
    if isinstance(lexicon, Mapping):
        return lexicon
    return (
        load_named_lexicon(lexicon)
        if isinstance(lexicon, str) and lexicon in LEXICON_DATASETS
        else read_lexicon(lexicon)
    )


@cache
def load_named_corpus(name: str) -> Corpus:
    """Load the labelled data set `name`, such as "mr"."""
    return read_corpus(name)


def as_corpus(texts: Corpus | PathLike) -> Corpus:
    """Convert a path or a data set name to a Corpus. A user's file is not cached, because it may change."""
    if isinstance(texts, Corpus):
        return texts
    if not isinstance(texts, str | os.PathLike):
        raise InputError("expected a Corpus or a path: create one with Corpus.from_texts(texts, labels)")
    return read_corpus(texts) if parse_local_path(texts).exists() else load_named_corpus(str(texts))
