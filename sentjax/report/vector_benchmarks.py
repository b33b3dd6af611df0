"""The report's benchmarks of word vectors: all that need no download."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from sentjax import evaluation
from sentjax.corpus import Corpus
from sentjax.evaluation.benchmarks import (
    LEXICON_DATASETS,
    SIMILARITY_BENCHMARKS,
    load_named_corpus,
    load_named_lexicon,
)
from sentjax.evaluation.coverage import has_complete_provenance
from sentjax.evaluation.outcomes import BenchmarkOutcomes
from sentjax.evaluation.sentences import compute_probe_outcomes
from sentjax.evaluation.words import (
    compute_opposite_neighbor_outcomes,
    compute_outcomes_by_frequency,
    compute_polarity_outcomes,
)
from sentjax.lexicon import Lexicon, read_lexicon
from sentjax.report.charts import get_series_color, render_bar_chart, render_legend
from sentjax.report.markup import render_caption, render_details
from sentjax.report.run_comparison import (
    CORRELATION_FORMAT,
    ERROR_BAR_CAPTION,
    RunComparison,
    make_baseline_bar,
    make_score_bar,
    render_comparison,
    render_enumeration,
)
from sentjax.text.datasets import find_dataset
from sentjax.utils.errors import InputError
from sentjax.utils.html import build_tag, join_html
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors

WordScores = Mapping[str, float]

MIN_ITEM_COUNT = 20  # with fewer, the 95% interval spans most of the scale
USER_PROBE_TITLE = "linear probe, your texts"
_POLARITY_TITLE_PREFIX = "word polarity, "
_MAJORITY_BASELINE_LABEL = "always the commoner answer"


def load_available_lexicons(source: PathLike | WordScores | None, is_english: bool) -> dict[str, WordScores]:
    """Returns the lexicon of `source`, else for English the lexicons on disk and VADER, by name."""
    if source is not None:
        if isinstance(source, Mapping):
            name, lexicon = "your lexicon", source
        else:
            name = Path(source).name
            lexicon = load_named_lexicon(source) if source in LEXICON_DATASETS else read_lexicon(source)
        if isinstance(lexicon, Lexicon) and lexicon.counts:
            raise InputError(
                f"{name} was induced from texts, possibly from the training labels of these runs: "
                "pass a human-annotated `lexicon`, or keep only its columns word and score"
            )
        return {name: lexicon}
    if not is_english:
        return {}
    on_disk = {
        name.upper(): load_named_lexicon(name)
        for name, dataset in LEXICON_DATASETS.items()
        if find_dataset(dataset)
    }
    return {**on_disk, "VADER": read_lexicon("vader")}


def run_benchmarks(
    shared_vectors: Mapping[str, Vectors],
    lexicons: Mapping[str, WordScores],
    is_english: bool,
    corpus: Corpus | None,
    test_corpus: Corpus | None,
) -> dict[str, RunComparison]:
    """Runs every benchmark and returns the results by title, including those with no items to score.

    `shared_vectors` are the runs restricted to their common vocabulary.
    """

    def compare_runs(
        evaluate: Callable[[Vectors], BenchmarkOutcomes],
        heading: str,
        description: str,
        baseline_label: str,
        **options: Any,
    ) -> RunComparison:
        runs = {name: evaluate(vectors) for name, vectors in shared_vectors.items()}
        return RunComparison(
            heading,
            description.replace("{}", f"{_get_item_count(runs):,}", 1),
            baseline_label,
            runs,
            **options,
        )

    probe_datasets = {}
    if corpus is not None and _can_train_on(corpus):
        probe_datasets[USER_PROBE_TITLE] = "the labelled texts", corpus, test_corpus
    if is_english and find_dataset("mr"):
        probe_datasets["linear probe, Movie Review"] = (
            "the Movie Review data set",
            load_named_corpus("mr"),
            None,
        )
    comparisons = {}
    for name, lexicon in lexicons.items():
        comparisons[_POLARITY_TITLE_PREFIX + name] = compare_runs(
            partial(compute_polarity_outcomes, lexicon=lexicon),
            f"Do the vectors tell positive words from negative? ({name})",
            f"The share of {{}} words from the word list {name} that a simple classifier gets right, "
            "from their vectors alone, after learning from the list's other words.",
            _MAJORITY_BASELINE_LABEL,
        )
        comparisons[f"opposite neighbours, {name} (lower is better)"] = compare_runs(
            partial(compute_opposite_neighbor_outcomes, lexicon=lexicon),
            f"How often are opposites neighbours? ({name})",
            f"Among {{}} positive and negative words from {name}, the share of each one's ten nearest "
            "that are on the other side. Lower is better.",
            "neighbours drawn at random",
            lower_is_better=True,
        )
    for name, file in SIMILARITY_BENCHMARKS.items():
        if is_english and find_dataset(file.dataset):
            comparisons[f"similarity, {name.upper()}"] = compare_runs(
                partial(_evaluate_similarity, pairs=name),
                f"Do the vectors agree with people on which words are alike? ({name.upper()})",
                "The rank correlation with people's ratings of {} pairs of words. Full agreement is 1.",
                "chance",
                value_format=CORRELATION_FORMAT,
            )
    for title, (name, train_texts, test_texts) in probe_datasets.items():
        comparisons[title] = compare_runs(
            partial(compute_probe_outcomes, corpus=train_texts, test=test_texts),
            f"Linear probe on {name}",
            "The share of {} positive and negative texts that a separate classifier, made only for this "
            "test, gets right from the average of their word vectors. It is not what the run predicts.",
            _MAJORITY_BASELINE_LABEL,
        )
    return comparisons


def is_reportable(comparison: RunComparison) -> bool:
    values = [run.score.value for run in comparison.runs.values()]
    return _get_item_count(comparison.runs) >= MIN_ITEM_COUNT and not np.isnan(values).any()


def render_benchmarks(
    shared_vectors: Mapping[str, Vectors],
    comparisons: Mapping[str, RunComparison],
    lexicons: Mapping[str, WordScores],
) -> Markup:
    """Renders the "Vectors" section. Each of `comparisons` must satisfy `is_reportable`."""
    if not comparisons:
        return join_html()
    names_without_provenance = [
        name for name, vectors in shared_vectors.items() if not has_complete_provenance(vectors)
    ]
    word_count = len(next(iter(shared_vectors.values())))
    introduction = render_caption(
        "A word vector is the list of numbers that stands for a word. These tests are of the vectors, not of "
        "the predictions. Texts and words that guided training are left out",
        [", as far as is known: there is no full record for ", render_enumeration(names_without_provenance)]
        if names_without_provenance
        else None,
        ". ",
        f"The runs are compared on the {word_count:,} words that they share. "
        if len(shared_vectors) > 1
        else None,
        ERROR_BAR_CAPTION,
    )
    item_counts = {
        name: _get_item_count(comparisons[_POLARITY_TITLE_PREFIX + name].runs)
        for name in lexicons
        if _POLARITY_TITLE_PREFIX + name in comparisons
    }
    largest_lexicon = max(item_counts, key=item_counts.__getitem__, default=None)
    bands = (
        None
        if largest_lexicon is None
        else _render_frequency_bands(shared_vectors, largest_lexicon, lexicons[largest_lexicon])
    )
    return join_html(introduction, map(render_comparison, comparisons.values()), bands)


def _render_frequency_bands(
    shared_vectors: Mapping[str, Vectors], name: str, lexicon: WordScores
) -> Markup | None:
    runs = [compute_outcomes_by_frequency(vectors, lexicon) for vectors in shared_vectors.values()]
    if len(runs[0]) < 2:
        return None
    label_template = (
        "words of rank {}" if next(iter(shared_vectors.values())).counts is None else "words seen {} times"
    )
    rows = []
    for band, first in runs[0].items():
        rows += [
            make_score_bar("" if i else label_template.format(band), run[band], i)
            for i, run in enumerate(runs)
        ]
        rows.append(make_baseline_bar("", first.baseline))
    colors = {run: get_series_color(index) for index, run in enumerate(shared_vectors)} | {
        _MAJORITY_BASELINE_LABEL: "neutral"
    }
    description = render_caption(
        f"How well the vectors tell positive words from negative ({name}), rarest words first."
    )
    return render_details(
        "Rare and common words",
        build_tag("figure", description, render_legend(colors), render_bar_chart(rows)),
    )


def generate_benchmark_notes(all_comparisons: Mapping[str, RunComparison], is_english: bool) -> Iterator[str]:
    """Yields hints to the caller on how to enable the missing benchmarks."""
    reported_titles = {title for title, comparison in all_comparisons.items() if is_reportable(comparison)}
    if training_lexicons := [
        title.removeprefix(_POLARITY_TITLE_PREFIX)
        for title, comparison in all_comparisons.items()
        if title.startswith(_POLARITY_TITLE_PREFIX)
        and title not in reported_titles
        and next(iter(comparison.runs.values())).score.left_out
    ]:
        yield (
            f"The words of {', '.join(training_lexicons)} were used in training, "
            "so they cannot test the vectors."
        )
    if not any(title.startswith(_POLARITY_TITLE_PREFIX) for title in reported_titles):
        yield "To test the vectors on word polarity, pass a `lexicon` that was not used in training."
    if is_english and not any(find_dataset(file.dataset) for file in SIMILARITY_BENCHMARKS.values()):
        yield "To test word similarity, set SENTJAX_DATA to a directory with wordsim353 or scws."


def _get_item_count(runs: Mapping[str, BenchmarkOutcomes]) -> int:
    return next(iter(runs.values())).score.used


def _evaluate_similarity(vectors: Vectors, pairs: str) -> BenchmarkOutcomes:
    return BenchmarkOutcomes(evaluation.similarity(vectors, pairs), baseline=0)


def _can_train_on(corpus: Corpus) -> bool:
    if corpus.labels is None:
        return False
    hashes_by_sign = (np.unique(corpus.text_hashes[corpus.labels.signs == sign]) for sign in (-1, 1))
    return min(map(len, hashes_by_sign)) >= MIN_ITEM_COUNT
