"""The report's section on the accuracy of `predict`, with each run's scorer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from markupsafe import Markup

from sentjax.corpus import Corpus
from sentjax.evaluation.classification_report import MAX_CONFUSION_COLUMNS, ClassificationReport
from sentjax.evaluation.outcomes import BenchmarkOutcomes
from sentjax.evaluation.scorer_evaluation import evaluate_scorer
from sentjax.evaluation.scores import compute_proportion
from sentjax.report.charts import Bar, get_series_color, render_bar_chart
from sentjax.report.markup import render_caption, render_table
from sentjax.report.run_comparison import (
    ERROR_BAR_CAPTION,
    compute_difference,
    make_baseline_bar,
    make_score_bar,
    render_run_name,
)
from sentjax.scoring import SENTIMENTS, FittedScorer
from sentjax.scoring.predictions import UNKNOWN
from sentjax.text.io.readers import suppress_reader_logs
from sentjax.utils.errors import InputError
from sentjax.utils.html import build_tag, join_html
from sentjax.utils.paths import PathLike
from sentjax.vectors import Provenance, Vectors
from sentjax.vectors.scorer_loading import resolve_scorer

_READ_OPTION_NAMES = ("text_column", "label_column", "encoding", "label_scale")


@dataclass
class RunAssessments:
    """An assessment for each run that could be scored.

    Attributes:
      uses_test_data: true if all runs were scored on one test set, false if each on its held-out texts.
      error_notes: a message for each run that could not be scored on the test set.
    """

    runs: dict[str, ClassificationReport] = field(default_factory=dict)
    uses_test_data: bool = False
    error_notes: list[str] = field(default_factory=list)


def can_predict(vectors: Vectors) -> bool:
    return vectors.scorer is not None or vectors.polarities is not None


def assess_runs(
    named_vectors: Mapping[str, Vectors], test_data: PathLike | Corpus | None, options: Mapping[str, Any]
) -> RunAssessments:
    """Scores the runs on the texts of `test_data` that none was trained on, else on their held-out texts."""
    assessments = RunAssessments()
    provenance = Provenance.merge_records(*(vectors.provenance for vectors in named_vectors.values()))
    read_options = {name: options[name] for name in _READ_OPTION_NAMES if name in options}
    for name, vectors in named_vectors.items():
        if test_data is not None and can_predict(vectors):
            try:
                with suppress_reader_logs():
                    assessments.runs[name] = evaluate_scorer(
                        resolve_scorer(vectors), provenance, name, test_data, **read_options
                    )
            except InputError as error:
                assessments.error_notes.append(
                    f"The predictions of {name} were not scored on your texts: {error}."
                )
    assessments.uses_test_data = bool(assessments.runs)
    for name, vectors in named_vectors.items():
        if (
            not assessments.uses_test_data
            and isinstance(vectors.scorer, FittedScorer)
            and vectors.scorer.held_out_confusion.any()
        ):
            assessments.runs[name] = ClassificationReport.from_cross_validation(vectors.scorer)
    return assessments


def describe_accuracy(assessment: ClassificationReport, uses_test_data: bool) -> Iterator[object]:
    """Yields sentence fragments on accuracy. The caller supplies the subject of the first."""
    texts_phrase = f"{assessment.texts:,} " + (
        "test texts" if uses_test_data else "texts that were held back from it"
    )
    target_phrase = "the exact grade" if assessment.signs else "the right label"
    yield [
        " predicted ",
        target_phrase,
        " for ",
        build_tag("b", f"{assessment.accuracy:.1%}"),
        f" of {texts_phrase}. ",
    ]
    yield f"Always answering “{assessment.majority_class}” would get {assessment.baseline:.1%}"
    yield (
        ". " if assessment.interval[0] > assessment.baseline else ", so it is not clearly better than that. "
    )
    if assessment.signs:
        sign_assessment = assessment.merge_by_sign()
        yield (
            f"It got the sentiment right for {sign_assessment.accuracy:.1%} "
            f"(by guessing: {sign_assessment.baseline:.1%}). "
        )
    if len(recalls := assessment.recalls) > 1 and min(recalls.values()) < max(recalls.values()):
        worst_class = min(recalls, key=recalls.__getitem__)
        yield (
            f"It does worst on texts labelled “{worst_class}”, "
            f"of which it gets {recalls[worst_class]:.1%} right. "
        )


def describe_accuracy_differences(
    named_vectors: Mapping[str, Vectors], predictions: RunAssessments
) -> Iterator[object]:
    """Yields sentences that compare each later run with the first."""
    first, *other_runs = predictions.runs
    for other in other_runs:
        pair = {name: predictions.runs[name] for name in (first, other)}
        names_html = join_html(render_run_name(first), " and ", render_run_name(other))
        if not predictions.uses_test_data:
            if named_vectors[first].metadata.get("corpus") != named_vectors[other].metadata.get("corpus"):
                yield [
                    names_html,
                    " were scored on different texts, so these figures do not say which is better. ",
                ]
            else:
                yield compute_difference(
                    {name: _get_accuracy_outcomes(assessment) for name, assessment in pair.items()},
                    first,
                    other,
                ).render_sentence()
            continue
        by_sign = pair[first].classes != pair[other].classes
        correctness = {name: _compute_correctness(assessment, by_sign) for name, assessment in pair.items()}
        is_scored = ~np.isnan(correctness[first] + correctness[other])
        if not is_scored.any():
            yield [names_html, " predict different labels, so they cannot be compared. "]
            continue
        runs = {
            name: BenchmarkOutcomes(
                compute_proportion(values[is_scored].sum(), is_scored.sum()), np.nan, values[is_scored]
            )
            for name, values in correctness.items()
        }
        yield f"On {'the sentiment of ' * by_sign}the same {is_scored.sum():,} texts, "
        yield compute_difference(runs, first, other).render_sentence()


def _compute_correctness(assessment: ClassificationReport, by_sign: bool) -> np.ndarray:
    """Returns [texts]: 1 for a correct prediction, 0 for an incorrect one, and NaN for an unscored text."""
    assert assessment.cell_indices is not None
    rows, columns = np.divmod(assessment.cell_indices, len(assessment.predicted))
    names = np.array(assessment.predicted, object)
    if by_sign and assessment.signs:
        names[: len(assessment.signs)] = assessment.signs
    elif by_sign and not set(assessment.classes) <= set(SENTIMENTS):
        return np.full(len(rows), np.nan)
    return np.where(assessment.cell_indices < 0, np.nan, names[rows] == names[columns])


def render_predictions(named_vectors: Mapping[str, Vectors], predictions: RunAssessments) -> Markup:
    if not predictions.runs:
        return join_html()
    texts_phrase = (
        "labelled test texts. Any that are known from training are left out."
        if predictions.uses_test_data
        else "training texts, each predicted by a copy of the classifier that had not learnt from it."
    )
    differences = join_html(describe_accuracy_differences(named_vectors, predictions))
    return join_html(
        render_caption(f"What “sentjax predict” says of {texts_phrase} ", ERROR_BAR_CAPTION),
        build_tag("p", differences) if differences else None,
        (
            [
                build_tag("h3", name) if len(named_vectors) > 1 else None,
                _render_assessment(predictions.runs[name], index),
            ]
            for index, name in enumerate(named_vectors)
            if name in predictions.runs
        ),
    )


def _render_assessment(assessment: ClassificationReport, index: int) -> Markup:
    def make_bar_pair(label: str, scores: ClassificationReport) -> list[Bar]:
        majority_bar = make_baseline_bar(f"always “{scores.majority_class}”", scores.baseline)
        return [make_score_bar(label, _get_accuracy_outcomes(scores), index), majority_bar]

    rows = make_bar_pair("exact grade" if assessment.signs else "predictions", assessment)
    if assessment.signs:
        rows += make_bar_pair("sentiment", assessment.merge_by_sign())
    recalls = [
        make_score_bar(
            f"{name} ({counts.sum():,} texts)",
            BenchmarkOutcomes(compute_proportion(counts[row], counts.sum()), np.nan),
            index,
        )
        for row, (name, counts) in enumerate(zip(assessment.classes, assessment.confusion, strict=True))
        if counts.any()
    ]
    return join_html(
        build_tag(
            "figure",
            build_tag("h4", f"Accuracy: the share of all {assessment.texts:,} texts that are right"),
            render_bar_chart(rows),
        ),
        build_tag(
            "figure",
            build_tag("h4", "Recall: the share of each label's texts that are right"),
            render_bar_chart(recalls),
        ),
        _render_confusion_matrix(assessment, index)
        if len(assessment.classes) <= MAX_CONFUSION_COLUMNS
        else None,
        map(render_caption, assessment.notes),
    )


def _render_confusion_matrix(assessment: ClassificationReport, index: int) -> Markup:
    confusion, visible_columns = assessment.confusion, assessment.used_columns

    def render_cell(count: int, total: int, is_correct: bool) -> Markup:
        color = get_series_color(index) if is_correct else "neutral"
        return build_tag(f"span.cell.{color}", f"{count:,}", style=f"--share:{0.7 * count / total:.0%}")

    rows = (
        [name, *(render_cell(counts[column], counts.sum(), column == row) for column in visible_columns)]
        for row, (name, counts) in enumerate(zip(assessment.classes, confusion, strict=True))
        if counts.any()
    )
    return build_tag(
        "figure.confusion",
        build_tag("h4", "Confusion matrix: what each label's texts were taken for"),
        render_table(["label", *(f"as {assessment.predicted[column]}" for column in visible_columns)], rows),
        render_caption("“Unknown” is the answer for a text with no word to go by, and counts as wrong.")
        if SENTIMENTS[UNKNOWN] in (assessment.predicted[column] for column in visible_columns)
        else None,
    )


def _get_accuracy_outcomes(assessment: ClassificationReport) -> BenchmarkOutcomes:
    return BenchmarkOutcomes(
        compute_proportion(np.trace(assessment.confusion), assessment.texts), assessment.baseline
    )
