"""A self-contained HTML report on one or several runs."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from sentjax.corpus import Corpus
from sentjax.evaluation import ScoreTable, restrict_to_shared_words
from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.evaluation.coverage import read_with_training_tokenizer
from sentjax.report import vector_benchmarks
from sentjax.report.charts import render_legend
from sentjax.report.examples import find_examples
from sentjax.report.markup import Page, read_asset, render_caption, render_document
from sentjax.report.predictions import RunAssessments, assess_runs, can_predict, render_predictions
from sentjax.report.run_comparison import RunComparison
from sentjax.report.runs import Runs, estimate_lexicon_polarities, load_named_runs
from sentjax.report.summary import render_summary
from sentjax.report.training import render_training
from sentjax.report.word_map import render_word_map
from sentjax.report.words import build_search_index, find_most_polar_words, render_polar_words
from sentjax.text.language import ENGLISH
from sentjax.utils.errors import InputError
from sentjax.utils.html import build_tag, join_html
from sentjax.utils.paths import PathLike
from sentjax.vectors import Provenance, Vectors

DEFAULT_SEARCH_WORDS, MAX_SEARCH_WORDS = 30_000, 2**16
# Below this share of `data`, unseen texts are probably ones that training skipped (e.g. with no letters).
_MIN_UNSEEN_SHARE = 0.1

_POLAR_WORDS_CAPTION = (
    "The most positive and negative of the commoner words. The first figure is a word's polarity: "
    "above 0 is positive, and below 0 is negative. Click a word to see its neighbours."
)
_LABELS_CAPTION = " A quotation ends with the label of its text."
_MAP_CAPTION = (
    "Each dot is a word. Words that lie close are alike, but long distances mean little. Click a dot or a "
    "word to see its neighbours. The word that was looked up and its neighbours are ringed."
)
_LEGEND_COLORS = {"positive": "positive", "negative": "negative", "neither": "neutral"}


@dataclass(frozen=True)
class Report(Page):
    """An HTML report on runs.

    Attributes:
      predictions: the assessment of `predict`, for each run that could be scored.
      scores: the benchmark scores of the word vectors.
      notes: hints to the caller on inputs that would add sections. They are not in the page.
    """

    predictions: Mapping[str, ClassificationReport] = field(repr=False)
    scores: ScoreTable = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)


def build_report(
    runs: Runs,
    *,
    data: PathLike | Corpus | None = None,
    test_data: PathLike | Corpus | None = None,
    lexicon: PathLike | Mapping[str, float] | None = None,
    words: int = DEFAULT_SEARCH_WORDS,
    **options: Any,
) -> Report:
    """Evaluates runs and renders the report. Texts and words used in training are excluded from scores.

    Args:
      runs: `Vectors`, a result of `train` or a path; or a list of those, or a dict of them by name.
      data: texts to quote as examples. Labelled ones that the runs were not trained on are also scored.
      test_data: labelled texts to score instead of `data`. They are not quoted.
      lexicon: the lexicon to test the vectors on. Default: VADER and the English lexicons on disk.
      words: the number of most frequent words per run in the search index.
      options: the fields of `CorpusOptions`, for reading the texts.
    """
    if not 1 <= words <= MAX_SEARCH_WORDS:
        raise InputError(f"`words` must be from 1 to {MAX_SEARCH_WORDS}, not {words}")
    named_vectors = load_named_runs(runs)
    first_run = next(iter(named_vectors.values()))
    corpus, test_corpus = (
        texts
        if texts is None or isinstance(texts, Corpus)
        else read_with_training_tokenizer(first_run, texts, **options)
        for texts in (data, test_data)
    )
    if test_corpus is not None and test_corpus.labels is None:
        raise InputError("`test_data` has no labels to score against: check `label_column`")
    is_english = ENGLISH in (run.language for run in named_vectors.values())
    lexicons = vector_benchmarks.load_available_lexicons(lexicon, is_english)
    display_vectors = {
        name: _add_estimated_polarities(vectors, lexicons) for name, vectors in named_vectors.items()
    }
    polar_words = [word for run in display_vectors.values() for word in find_most_polar_words(run)]
    examples = {} if data is None or corpus is None else find_examples(polar_words, data, corpus)

    can_score = corpus is not None and _has_unseen_labels(corpus, named_vectors)
    predictions = assess_runs(
        named_vectors, data if test_corpus is None and can_score else test_data, options
    )
    notes = list(_generate_notes(display_vectors, named_vectors, predictions, corpus))
    shared_vectors: dict[str, Vectors] = {}
    all_comparisons: dict[str, RunComparison] = {}
    try:
        shared_vectors = dict(
            zip(named_vectors, restrict_to_shared_words(list(named_vectors.values())), strict=True)
        )
    except InputError as error:
        notes.append(f"The vectors were not tested: {error}.")
    else:
        probe_corpora = (
            (corpus if can_score else None, None)
            if test_corpus is None
            else _select_probe_corpora(corpus, test_corpus)
        )
        all_comparisons = vector_benchmarks.run_benchmarks(
            shared_vectors, lexicons, is_english, *probe_corpora
        )
        notes += vector_benchmarks.generate_benchmark_notes(all_comparisons, is_english)
    comparisons = {
        title: comparison
        for title, comparison in all_comparisons.items()
        if vector_benchmarks.is_reportable(comparison)
    }

    def render_each_run(
        render: Callable[[Vectors], Markup], needs_polarities: bool = False
    ) -> Iterator[Markup]:
        for index, (name, vectors) in enumerate(display_vectors.items()):
            is_estimated = vectors.polarities is not None and named_vectors[name].polarities is None
            if vectors.polarities is not None or not needs_polarities:
                yield build_tag(
                    "div",
                    build_tag("h3", name) if len(named_vectors) > 1 else None,
                    render_caption(
                        f"These polarities are estimated from {next(iter(lexicons))}: the run has none."
                    )
                    if is_estimated
                    else None,
                    render(vectors),
                    data_run=index,
                )

    polar_words_html = join_html(
        render_each_run(lambda vectors: render_polar_words(vectors, examples), needs_polarities=True)
    )
    sections = {
        "Summary": render_summary(named_vectors, predictions, comparisons),
        "Predictions": render_predictions(named_vectors, predictions),
        "Words": polar_words_html
        and [
            render_caption(_POLAR_WORDS_CAPTION, _LABELS_CAPTION * bool(corpus and corpus.labels)),
            polar_words_html,
        ],
        "Neighbours": _render_search_box(display_vectors, words),
        "Map": [
            render_caption(_MAP_CAPTION),
            render_legend(_LEGEND_COLORS) if polar_words_html else None,
            render_each_run(render_word_map),
        ],
        "Vectors": vector_benchmarks.render_benchmarks(shared_vectors, comparisons, lexicons),
        "Training": render_training(named_vectors),
    }
    html = render_document(
        "sentjax report",
        ", ".join(named_vectors),
        sections,
        style=read_asset("page.css"),
        script=read_asset("page.js"),
    )
    scores = {
        title: {name: run.score for name, run in comparison.runs.items()}
        for title, comparison in comparisons.items()
    }
    return Report(html, predictions.runs, ScoreTable(scores), tuple(notes))


def _render_search_box(display_vectors: Mapping[str, Vectors], word_count: int) -> Markup:
    runs = [
        {"name": name} | build_search_index(vectors, word_count) for name, vectors in display_vectors.items()
    ]
    # Escaping "<" prevents a word from closing the enclosing <script> element.
    data = json.dumps(runs, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return join_html(
        render_caption(
            "A word's neighbours are the words most like it. The figure is their likeness, 1 at most. "
            "A blue dot marks a positive word, and a red dot a negative one."
        ),
        Markup(
            '<input id="search" type="search" placeholder="A word" aria-label="A word" autocomplete="off">'
        ),
        build_tag("h3", id="word", tabindex=-1),
        build_tag("div.columns", id="results", aria_live="polite"),
        build_tag("div", id="tip", hidden=""),
        build_tag("script", Markup(data), id="data", type="application/json"),
    )


def _has_unseen_labels(corpus: Corpus, named_vectors: Mapping[str, Vectors]) -> bool:
    if corpus.labels is None:
        return False
    is_unseen = is_labelled = corpus.labels.codes >= 0
    if provenance := Provenance.merge_records(*(vectors.provenance for vectors in named_vectors.values())):
        is_unseen = is_labelled & ~provenance.contains_texts(
            corpus.words, corpus.ids, corpus.offsets, corpus.text_hashes
        )
    return bool(
        is_unseen.sum() >= max(vector_benchmarks.MIN_ITEM_COUNT, _MIN_UNSEEN_SHARE * is_labelled.sum())
    )


def _select_probe_corpora(corpus: Corpus | None, test_corpus: Corpus) -> tuple[Corpus, Corpus | None]:
    """Returns the probe's (train, test) corpora. Without a labelled `corpus`, it splits `test_corpus`."""
    return (test_corpus, None) if corpus is None or corpus.labels is None else (corpus, test_corpus)


def _add_estimated_polarities(
    vectors: Vectors, lexicons: Mapping[str, vector_benchmarks.WordScores]
) -> Vectors:
    if vectors.polarities is not None or not lexicons:
        return vectors
    return vectors.replace(polarities=estimate_lexicon_polarities(vectors, next(iter(lexicons.values()))))


def _generate_notes(
    display_vectors: Mapping[str, Vectors],
    named_vectors: Mapping[str, Vectors],
    predictions: RunAssessments,
    corpus: Corpus | None,
) -> Iterator[str]:
    yield from predictions.error_notes
    predictor_names = [name for name, vectors in named_vectors.items() if can_predict(vectors)]
    if not predictions.uses_test_data and (
        len(predictor_names) > 1 or len(predictions.runs) < len(predictor_names)
    ):
        yield "To score the predictions on labelled texts that were not trained on, pass `test_data`."
    if corpus is None:
        yield "To quote texts beside the words, pass `data`, such as the training texts."
    if names_without_polarities := [
        name for name, vectors in display_vectors.items() if vectors.polarities is None
    ]:
        yield (
            f"To estimate word polarities for {', '.join(names_without_polarities)}, "
            "pass a `lexicon` in the words' language."
        )
