"""Tests of the report's prediction scores and paired comparisons of runs."""

import numpy as np
import pytest
from support import NEGATIVE_WORDS, POSITIVE_WORDS

from sentjax import Corpus, Lexicon, Vectors
from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.models.scorer.fitting import fit_scorer
from sentjax.report import build_report
from sentjax.vectors import Provenance

pytestmark = pytest.mark.usefixtures("no_public_data")

WORDS = [f"w{a}{b}" for a in "abcdefghij" for b in "abcdefghij"]
SIGNS = np.resize([1, 1, 1, -1], 100)
LABELS = np.where(SIGNS > 0, "pos", "neg")
TEXTS = Corpus.from_texts([f"the {word}" for word in WORDS], LABELS.tolist())


def make_run(error_count, **settings):
    """Returns vectors that separate the labels, but whose polarities mispredict the first `error_count`."""
    polarities = SIGNS * np.where(np.arange(100) < error_count, -1, 1)
    matrix = np.column_stack([SIGNS, np.ones(100)])
    metadata = {"model": "Joint", "corpus": "one", "settings": settings, "history": {"context": [3, 2]}}
    return Vectors(
        WORDS, matrix, polarities=polarities, metadata=metadata, provenance=Provenance(np.empty(0))
    )


def build_test_report(runs):
    return build_report(runs, test_data=TEXTS, lexicon=dict(zip(WORDS, SIGNS.tolist(), strict=True)))


def test_summary_reports_prediction_accuracy_not_the_probe(open_in_browser):
    report = build_test_report(make_run(40))
    assert report.scores["linear probe, your texts"]["Joint"].value == 1
    page = open_in_browser(report)
    summary = page.inner_text("section")
    for part in ("60.0% of 100 test texts", "“positive” would get 75.0%", "not clearly better"):
        assert part in summary
    assert "100.0%" not in summary + page.inner_text("#predictions")
    assert page.locator(".confusion td").all_text_contents() == ["15", "10", "30", "45"]
    assert "Linear probe" in page.inner_text("#vectors")
    for chart in [page.locator("#predictions .bars").first, *page.locator("#vectors .bars").all()]:
        assert chart.locator("rect.neutral").count()
        assert chart.locator(".ticks span").all_text_contents() == ["0%", "50%", "100%"]


@pytest.mark.parametrize(
    ("error_count", "expected_phrase"),
    [(25, "5.0 points, which could be"), (26, "6.0 points, which is beyond")],
)
def test_two_runs_are_compared_by_a_paired_test(open_in_browser, error_count, expected_phrase):
    runs = {"b": make_run(error_count, window=2, epochs=5), "a": make_run(20, window=9, epochs=5)}
    summary = open_in_browser(build_test_report(runs)).inner_text("#summary")
    assert f"On the same 100 texts, a leads b by {expected_phrase} chance" in summary
    assert "the same texts. They differ in window (2 against 9)." in summary


def test_two_runs_fit_a_mobile_viewport_and_are_visible_in_print(open_in_browser, find_overflowing_elements):
    page = open_in_browser(
        build_test_report({"a-run-with-a-long-name" * 2: make_run(0, window=1), "b": make_run(9, window=2)}),
        width=390,
    )
    page.evaluate("queryAll('details').forEach((details) => (details.open = true))")
    assert find_overflowing_elements(page) == []
    page.emulate_media(media="print")
    for part in (".confusion", "#words [data-run]", "#results ol", "#map svg"):
        assert page.locator(f"{part}:visible").count() == 2


@pytest.fixture(scope="module")
def fitted_vectors(corpus):
    scorer = fit_scorer(corpus, Lexicon({}))
    return Vectors(["a"], [[1]], scorer=scorer, provenance=Provenance(corpus.text_hashes))


def test_training_texts_give_the_held_out_score(fitted_vectors, corpus):
    report, expected = (
        build_report(fitted_vectors, data=corpus),
        ClassificationReport.from_cross_validation(fitted_vectors.scorer),
    )
    assert (report.predictions["run"].confusion == expected.confusion).all()
    assert f"<b>{expected.accuracy:.1%}</b> of {expected.texts} texts that were held back" in report.html


def test_ordinal_and_binary_runs_are_compared_by_sign(fitted_vectors):
    words = [*POSITIVE_WORDS, *NEGATIVE_WORDS]
    perfect_run = Vectors(
        words, np.eye(len(words)), polarities=[1] * len(POSITIVE_WORDS) + [-1] * len(NEGATIVE_WORDS)
    )
    texts = [f"{word} {word} {other}" for word in words for other in WORDS[:3]]
    stars = [5 if text.split()[0] in POSITIVE_WORDS else 1 for text in texts]
    report = build_report(
        {"stars": fitted_vectors, "right": perfect_run}, test_data=Corpus.from_texts(texts, stars)
    )
    assert report.predictions["right"].accuracy == 1
    difference = 100 - 100 * report.predictions["stars"].merge_by_sign().accuracy
    expected_sentence = (
        f"<b>right</b> leads <b>stars</b> by {difference:.1f}"
        if difference
        else "<b>stars</b> and <b>right</b> score the"
    )
    assert f"sentiment of the same {len(texts)} texts, {expected_sentence}" in report.html
