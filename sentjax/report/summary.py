"""The summary section of the report on runs."""

from collections import Counter
from collections.abc import Iterator, Mapping

from markupsafe import Markup

from sentjax.report.predictions import (
    RunAssessments,
    can_predict,
    describe_accuracy,
    describe_accuracy_differences,
)
from sentjax.report.run_comparison import RunComparison, render_enumeration, render_run_name
from sentjax.report.runs import find_most_polar_rows
from sentjax.report.training import MAX_SETTING_LENGTH, find_differing_settings, get_run_settings
from sentjax.report.words import render_word_link
from sentjax.scoring import FittedScorer
from sentjax.text.language import OTHER
from sentjax.utils.formatting import format_count
from sentjax.utils.html import build_tag, join_html
from sentjax.vectors import Vectors

_POLAR_WORD_COUNT, _MAX_DIFFERENCES = 4, 4


def render_summary(
    named_vectors: Mapping[str, Vectors],
    predictions: RunAssessments,
    comparisons: Mapping[str, RunComparison],
) -> Markup:
    paragraphs = [
        join_html(_describe_run(name, vectors, predictions)) for name, vectors in named_vectors.items()
    ]
    if len(named_vectors) == 1:
        paragraphs.append(join_html(_describe_polar_words(*named_vectors.values())))
    else:
        differences = (
            join_html(describe_accuracy_differences(named_vectors, predictions)) if predictions.runs else None
        )
        paragraphs += [
            join_html(_describe_setting_differences(named_vectors)),
            join_html(differences, _describe_benchmark_wins(comparisons)),
        ]
    return join_html(build_tag("p", paragraph) for paragraph in paragraphs if paragraph)


def _describe_run(name: str, vectors: Vectors, predictions: RunAssessments) -> Iterator[object]:
    language = "" if vectors.language is OTHER else f"{vectors.language.name} "
    text_count = len(vectors.provenance.text_hashes) if vectors.provenance else 0
    yield [render_run_name(name), f" knows {format_count(len(vectors), language + 'word')}"]
    yield f", which it learnt from {format_count(text_count, 'text')}. " if text_count else ". "
    if not can_predict(vectors):
        yield "It knows which words are alike, but cannot predict the sentiment of a text. "
        return
    if not isinstance(vectors.scorer, FittedScorer):
        method = "a word list" if vectors.scorer else "the average of how positive or negative its words are"
        yield f"It judges a text by {method}. "
    if name in predictions.runs:
        yield ["It", describe_accuracy(predictions.runs[name], predictions.uses_test_data)]
    else:
        yield "Its predictions are not tested here, so this page cannot say how often they are right. "


def _describe_polar_words(vectors: Vectors) -> Iterator[object]:
    if vectors.polarities is not None:
        for sentiment, rows in zip(
            ("positive", "negative"), find_most_polar_rows(vectors, _POLAR_WORD_COUNT), strict=True
        ):
            if len(rows):
                words = (build_tag(f"span.{sentiment}", render_word_link(vectors.words[row])) for row in rows)
                yield [f"Its most {sentiment} words are ", render_enumeration(words), ". "]


def _describe_setting_differences(named_vectors: Mapping[str, Vectors]) -> Iterator[object]:
    run_settings = [get_run_settings(vectors) for vectors in named_vectors.values()]
    # `_describe_run` already reports the word and text counts.
    names = [
        name for name in find_differing_settings(run_settings) if name not in ("words", "training texts")
    ]
    differences = []
    for name in ["model"] if "model" in names else names:  # different models have different settings
        values = [run[name] for run in run_settings]
        differences.append(
            f"{name} ({' against '.join(values)})" if max(map(len, values)) <= MAX_SETTING_LENGTH else name
        )
    corpora = {vectors.metadata.get("corpus") for vectors in named_vectors.values()}
    if None not in corpora:
        yield f"The runs were trained on {'the same' if len(corpora) == 1 else 'different'} texts. "
    if differences:
        overflow_note = [f"{len(differences) - _MAX_DIFFERENCES} more, listed under Training"]
        yield [
            "They differ in ",
            render_enumeration(
                differences[:_MAX_DIFFERENCES] + overflow_note * (len(differences) > _MAX_DIFFERENCES)
            ),
            ". ",
        ]
    elif None not in corpora:
        yield "Their settings are the same. "
    if unrecorded_runs := [
        render_run_name(name) for name, vectors in named_vectors.items() if "corpus" not in vectors.metadata
    ]:
        yield ["There is no record of the training of ", render_enumeration(unrecorded_runs), ". "]


def _describe_benchmark_wins(comparisons: Mapping[str, RunComparison]) -> Iterator[object]:
    if not comparisons:
        return
    wins = Counter(
        (difference.better_run, difference.worse_run)
        for comparison in comparisons.values()
        for difference in comparison.compute_differences()
        if difference.is_significant
    )
    tests_phrase = f"the {len(comparisons)} tests" if len(comparisons) > 1 else "the one test"
    if not wins:
        yield f"In {tests_phrase} of the word vectors, any gap could be chance."
    for (better_run, worse_run), count in wins.items():
        count_phrase = f"{count} of " * (len(comparisons) > 1)
        yield [
            f"In {count_phrase}{tests_phrase} of the word vectors, ",
            render_run_name(better_run),
            " leads ",
            render_run_name(worse_run),
            " beyond chance. ",
        ]
