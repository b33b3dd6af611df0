"""The flags of `sentjax evaluate`, and the vector evaluations that they select."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sentjax import evaluation
from sentjax.corpus import Corpus
from sentjax.evaluation import Score
from sentjax.evaluation.benchmarks import LEXICON_DATASETS, SIMILARITY_BENCHMARKS
from sentjax.evaluation.sentences import CLASSIFIERS, RARE_COUNT_THRESHOLDS
from sentjax.evaluation.tables import BenchmarkFunction
from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.text.datasets import find_dataset
from sentjax.utils.errors import InputError
from sentjax.utils.options import check_options, option
from sentjax.vectors import Vectors

log = logging.getLogger(__name__)

DEFAULT_TASKS = ("predictions", "similarity", "analogies", "words", "neighbors", "linear")
TASKS = (*DEFAULT_TASKS, "cnn", "lstm", "ner")


@dataclass(frozen=True)
class EvaluateFlags:
    tasks: str | None = option(
        None, f"A subset of {','.join(TASKS)}. By default the first six, where their data needs no download."
    )
    data: str | None = option(
        None, "Labelled texts for predictions and, in place of Movie Review, for linear, cnn and lstm."
    )
    test_data: str | None = option(None, "Texts to score on; by default, a fifth of --data.")
    lexicon: str | None = option(None, "The lexicon for words and neighbors, in place of MPQA and NRC.")
    folds: int = option(5, "The number of folds in the words task.", low=2, high=100)
    keep_seen: bool = option(False, "Keep the test texts and words that the vectors were trained on.")
    seed: int = option(0, "The random seed of the splits and the networks' weights.", low=0, high=2**31 - 1)
    out: str | None = option(None, "A JSON file for the scores.")
    overwrite: bool = option(False, "Replace --out if it exists.")

    def __post_init__(self) -> None:
        check_options(self)
        if self.test_data and not self.data:
            raise InputError("--test_data needs --data, the texts to train the classifier on")
        for flag, tasks in {"data": ("predictions", *CLASSIFIERS), "lexicon": ("words", "neighbors")}.items():
            if getattr(self, flag) and set(tasks).isdisjoint(self.selected_tasks):
                raise InputError(f"--{flag} is for {', '.join(tasks)}: add one of those to --tasks")

    @property
    def selected_tasks(self) -> list[str]:
        names = (
            [name.strip().lower() for name in self.tasks.split(",")] if self.tasks else list(DEFAULT_TASKS)
        )
        if unknown_names := [name for name in names if name not in TASKS]:
            raise InputError(f"--tasks takes {', '.join(TASKS)}, not {unknown_names[0]!r}")
        return list(dict.fromkeys(names))

    @property
    def vector_tasks(self) -> list[str]:
        return [task for task in self.selected_tasks if task != "predictions"]


def collect_runnable_tests(
    flags: EvaluateFlags, has_counts: bool, load_corpus: Callable[[str], Corpus], allow_empty: bool
) -> dict[str, BenchmarkFunction]:
    """Returns the selected tests by title. Data is downloaded only for tasks that --tasks names.

    Args:
      has_counts: whether the vectors have word counts, which the tests on rare words need.
      load_corpus: reads a corpus from a path or a data set name.
      allow_empty: whether to return an empty dict, rather than raise, if no test has its data.
    """
    tests, missing_datasets = {}, set()
    for task in flags.vector_tasks:
        for title, dataset, test in _generate_tests(task, flags, has_counts, load_corpus):
            if dataset and not flags.tasks and not find_dataset(dataset):
                missing_datasets.add(dataset)
            else:
                tests[title] = test
    remedy = "pass --tasks to download their data, set SENTJAX_DATA, or pass your own --data or --lexicon"
    if not (tests or allow_empty):
        raise InputError(f"no test data is available: {remedy}")
    if missing_datasets:
        log.info("Skipped the tests on %s: %s", ", ".join(sorted(missing_datasets)), remedy)
    return tests


def _generate_tests(
    task: str, flags: EvaluateFlags, has_counts: bool, load_corpus: Callable[[str], Corpus]
) -> Iterator[tuple[str, str | None, BenchmarkFunction]]:
    """Yields (title, required public data set or None, test) for each test of `task`."""
    if task == "similarity":
        for name, file in SIMILARITY_BENCHMARKS.items():
            yield f"similarity {name}", file.dataset, partial(evaluation.similarity, pairs=name)
    elif task == "analogies":
        yield "analogies", "google_analogies", evaluation.analogies
    elif task == "ner":
        yield "ner f1", "conll2003", partial(evaluation.named_entities, keep_seen=flags.keep_seen)
    elif task in CLASSIFIERS:

        def evaluate_classifier(vectors: Vectors) -> dict[str, Score]:
            corpus, test = (
                load_corpus(flags.data or "mr"),
                load_corpus(flags.test_data) if flags.test_data else None,
            )
            return evaluation.sentence_polarity(
                vectors, corpus, test, classifier=task, keep_seen=flags.keep_seen, seed=flags.seed
            )

        yield task if flags.data else f"{task} mr", None if flags.data else "mr", evaluate_classifier
    else:
        for name in [flags.lexicon] if flags.lexicon else LEXICON_DATASETS:
            yield from _generate_lexicon_tests(task, name, flags, has_counts)


def _generate_lexicon_tests(
    task: str, name: str, flags: EvaluateFlags, has_counts: bool
) -> Iterator[tuple[str, str | None, BenchmarkFunction]]:
    dataset = LEXICON_DATASETS.get(name)
    lexicon: str | Lexicon = name if dataset else read_lexicon(name)
    title = f"{task} {name}" if dataset else task
    if task == "neighbors":
        neighbor_test = partial(evaluation.opposite_neighbors, lexicon=lexicon, keep_seen=flags.keep_seen)
        yield f"{title} opposite", dataset, neighbor_test
        return
    polarity_test = partial(
        evaluation.word_polarity,
        lexicon=lexicon,
        folds=flags.folds,
        keep_seen=flags.keep_seen,
        seed=flags.seed,
    )
    yield f"{title} accuracy", dataset, polarity_test
    for count_limit in RARE_COUNT_THRESHOLDS if has_counts else ():
        yield f"{title} accuracy under {count_limit}", dataset, partial(polarity_test, under=count_limit)
