"""Score the predictions of a run or a lexicon, and score or compare vectors.

sentjax evaluate run lexicon.tsv --data=labelled.csv --tasks=predictions
sentjax evaluate run other.vec
sentjax evaluate run --data=labelled.csv --tasks=linear,cnn --out=scores.json

The vectors are directories from `sentjax train`, or word2vec, GloVe or .vec files.
Test texts and words that they were trained on are excluded.
"""

import json
import logging
import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from absl.flags import FlagValues

from sentjax import evaluation
from sentjax.cli.evaluate_tasks import EvaluateFlags, collect_runnable_tests
from sentjax.cli.flag_parsing import build_from_flags, define_dataclass_flags, get_passed_fields
from sentjax.corpus import CorpusOptions
from sentjax.evaluation import Score
from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.evaluation.coverage import (
    INCOMPLETE_PROVENANCE_MESSAGE,
    has_complete_provenance,
    read_with_training_tokenizer,
)
from sentjax.evaluation.scorer_evaluation import evaluate_scorer
from sentjax.evaluation.sentences import CLASSIFIERS
from sentjax.evaluation.tables import ScoreTable, run_benchmarks
from sentjax.lexicon.loading import LEXICON_NAMES
from sentjax.scoring import FittedScorer, Scorer
from sentjax.utils.errors import InputError
from sentjax.utils.paths import parse_local_path
from sentjax.utils.storage import check_file_destination, open_atomic_file
from sentjax.vectors import Vectors, load
from sentjax.vectors.scorer_loading import load_scorer, resolve_scorer
lazy from sentjax.cli.runtime import enable_compilation_cache

log = logging.getLogger(__name__)


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, EvaluateFlags, CorpusOptions)


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    if not arguments:
        raise InputError("pass at least one run, lexicon or set of vectors: sentjax evaluate run")
    flags, names = build_from_flags(flag_values, EvaluateFlags), list(dict.fromkeys(arguments))
    if flags.out:
        check_file_destination(flags.out, flags.overwrite)
    if {"cnn", "lstm"} & set(flags.selected_tasks):
        enable_compilation_cache()
    sources = {name: _load_source(name) for name in names}
    corpus_options = get_passed_fields(flag_values, CorpusOptions)
    assessments = (
        dict(_evaluate_predictions(sources, flags, corpus_options))
        if "predictions" in flags.selected_tasks
        else {}
    )
    vectors = {
        name: source for name, source in sources.items() if isinstance(source, Vectors) and flags.vector_tasks
    }
    shared_vectors = (
        dict(zip(vectors, evaluation.restrict_to_shared_words(list(vectors.values())), strict=True))
        if vectors
        else {}
    )
    table, first_vectors = ScoreTable(), next(iter(shared_vectors.values()), None)
    if first_vectors is not None:
        load_corpus = cache(partial(read_with_training_tokenizer, first_vectors, **corpus_options))
        table = run_benchmarks(
            shared_vectors,
            collect_runnable_tests(
                flags, first_vectors.counts is not None, load_corpus, allow_empty=bool(assessments)
            ),
        )
    if not (table or assessments):
        raise InputError("there is nothing to score: pass labelled texts as --data, or choose other --tasks")
    without_provenance = [
        name for name, subset in shared_vectors.items() if not has_complete_provenance(subset)
    ]
    if flags.out:
        report = {
            "version": 1,
            "words": len(first_vectors or ()),
            "no_record": without_provenance,
            "predictions": {name: assessment.as_dict() for name, assessment in assessments.items()},
            "scores": {
                title: {name: _score_to_json(score) for name, score in row.items()}
                for title, row in table.items()
            },
        }
        with open_atomic_file(flags.out, flags.overwrite) as file:
            file.write(json.dumps(report | {"flags": asdict(flags)}, indent=1).encode() + b"\n")
    for assessment in assessments.values():
        print(assessment, end="\n\n" if table else "\n")
    if table:
        print(table, *_generate_notes(table, shared_vectors, without_provenance), sep="\n")


def _load_source(name: str) -> Vectors | Scorer:
    """Loads `name` as a lexicon if it is a lexicon name, a table, or a file that contains no vectors."""
    path = parse_local_path(name)
    if path.suffix.lower() in (".tsv", ".csv", ".xlsx") or (
        name.lower() in LEXICON_NAMES and not path.exists()
    ):
        return load_scorer(name)
    try:
        return load(name)
    except InputError as error:
        try:
            return load_scorer(name)
        except InputError:
            raise error from None


def _evaluate_predictions(
    sources: Mapping[str, Vectors | Scorer], flags: EvaluateFlags, corpus_options: Mapping[str, Any]
) -> Iterator[tuple[str, ClassificationReport]]:
    """Evaluates each scorer on the labelled texts or, if there are none, on its run's held-out folds."""
    read_options = {
        name: corpus_options.get(name) for name in ("text_column", "label_column", "label_scale", "encoding")
    }
    for name, source in sources.items():
        is_vectors = isinstance(source, Vectors)
        if isinstance(source, Vectors) and source.scorer is None and source.polarities is None:
            continue
        scorer, provenance = resolve_scorer(source), getattr(source, "provenance", None)
        if data := flags.test_data or flags.data:
            try:
                yield (
                    name,
                    evaluate_scorer(
                        scorer, provenance, name, data, keep_seen=flags.keep_seen, **read_options
                    ),
                )
            except InputError as error:
                if not (is_vectors and flags.vector_tasks):
                    raise
                log.info("The predictions are not scored: %s", error)
        elif isinstance(scorer, FittedScorer) and scorer.held_out_confusion.any():
            yield name, ClassificationReport.from_cross_validation(scorer, name)


def _generate_notes(
    table: ScoreTable, shared_vectors: Mapping[str, Vectors], without_provenance: list[str]
) -> Iterator[str]:
    if any(title.startswith(tuple(CLASSIFIERS)) for title in table):
        yield "The rows linear, cnn and lstm score a new classifier on the vectors, not what predict says."
    if any(score.left_out for scores in table.values() for score in scores.values()):
        yield "Left out: test items that were trained on. Test on others, or pass --keep_seen."
    if len(shared_vectors) > 1:
        yield f"Compared on the {len(next(iter(shared_vectors.values()))):,} words that they share."
    yield from (f"{name}: {INCOMPLETE_PROVENANCE_MESSAGE}." for name in without_provenance)


def _score_to_json(score: Score) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in asdict(score).items()}
