"""Learn word vectors, and a scorer of texts, from a file of texts.

sentjax train --data=reviews.csv --out=run
"""

import dataclasses
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import jax
from absl.flags import FlagValues

from sentjax.api.training import train
from sentjax.cli.flag_parsing import (
    build_from_flags,
    define_dataclass_flags,
    define_field_flag,
    get_passed_fields,
    get_passed_flags,
    reject_positional_arguments,
)
from sentjax.cli.runtime import ClusterFlags, enable_compilation_cache
from sentjax.corpus import CorpusOptions, read_corpus
from sentjax.evaluation.classification_report import ClassificationReport
from sentjax.evaluation.validation import read_held_out
from sentjax.lexicon import read_lexicon
from sentjax.models import DEFAULT_MODEL, MODELS, Model
from sentjax.scoring import FittedScorer, Scorer
from sentjax.training import TrainingOptions
from sentjax.training.checkpoint_directory import remove_checkpoints
from sentjax.training.metrics_logger import MetricsLogger
from sentjax.training.run_state import (
    build_early_stopping_identity,
    build_run_identity,
    describe_run_differences,
)
from sentjax.utils.errors import InputError
from sentjax.utils.options import option
from sentjax.utils.storage import CHECKPOINTS, LOG, check_destination, read_bundle_kind
from sentjax.vectors import load


@dataclass(frozen=True)
class TrainFlags:
    data: str = option(
        None, "A file of texts, a directory for each class, or a prepared directory. Required."
    )
    out: str = option(None, "The directory for the vectors and the checkpoints. Required.")
    model: str = option(DEFAULT_MODEL, f"{'|'.join(MODELS)}.")
    start_from: str | None = option(None, "Initial vectors; their words outside the corpus are kept.")
    validation_data: str | None = option(None, "Held-out texts to score the vectors on after each epoch.")
    scorer: bool | None = option(None, "Fit a scorer of texts too, for predict. By default only joint does.")
    contextual: bool = option(False, "With --pretrained: the scorer runs the encoder on each text too. Slow.")


def _collect_model_fields() -> dict[str, dict[str, dataclasses.Field]]:
    """Maps each flag name to `{model name: field}` for the models that have that field."""
    fields: dict[str, dict[str, dataclasses.Field]] = defaultdict(dict)
    for name, model in MODELS.items():
        for field in dataclasses.fields(model):
            if "help" in field.metadata:  # fields without help have no flag
                fields[field.name][name] = field
    return dict(sorted(fields.items(), key=lambda item: -len(item[1])))


def define_flags(flag_values: FlagValues) -> None:
    define_dataclass_flags(flag_values, TrainFlags, CorpusOptions, TrainingOptions)
    for fields in _collect_model_fields().values():
        models_by_default = defaultdict(list)
        for name, field in fields.items():
            models_by_default[field.default].append(name)
        is_shared_default = list(models_by_default.values()) == [list(MODELS)]
        none_label = "none" if "pretrained" in {field.name for field in fields.values()} else "auto"
        notes = [
            ("" if is_shared_default else f"{', '.join(names)}: ")
            + (none_label if default is None else str(default))
            for default, names in models_by_default.items()
        ]
        define_field_flag(flag_values, next(iter(fields.values())), f"[{'; '.join(notes)}]")
    define_dataclass_flags(flag_values, ClusterFlags)


def _build_model(flag_values: FlagValues, name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"--model must be one of {', '.join(MODELS)}, not {name!r}")
    fields = _collect_model_fields()
    settings = get_passed_flags(flag_values, fields)
    for flag in settings:
        if name not in fields[flag]:
            raise InputError(f"--{flag} is a setting of {', '.join(fields[flag])}, not of --model={name}")
    return MODELS[name](**settings)


def _build_corpus_options(flag_values: FlagValues, model: Model) -> dict[str, Any]:
    """Adds the words of --lexicon to --keep_words: a seed word that is filtered out has no effect."""
    options = get_passed_fields(flag_values, CorpusOptions)
    if seeds := getattr(model, "lexicon", None):
        keep_words = read_lexicon(options["keep_words"]) if "keep_words" in options else {}
        options["keep_words"] = {
            word: score for word, score in (*keep_words.items(), *seeds.items()) if score
        }
    return asdict(CorpusOptions(**options))


def run_command(flag_values: FlagValues, arguments: list[str]) -> None:
    reject_positional_arguments(arguments)
    flags, options = build_from_flags(flag_values, TrainFlags), build_from_flags(flag_values, TrainingOptions)
    model, checkpoints = _build_model(flag_values, flags.model), Path(flags.out) / CHECKPOINTS
    if options.patience and not flags.validation_data:
        raise InputError("--patience needs --validation_data, the held-out texts whose score it monitors")
    has_result = read_bundle_kind(flags.out) == "vectors"
    may_be_finished = options.resume and has_result
    check_destination(flags.out, options.overwrite or may_be_finished, "vectors")
    build_from_flags(flag_values, ClusterFlags).join_cluster()
    enable_compilation_cache()
    initial_vectors = None if flags.start_from is None else load(flags.start_from)
    corpus = read_corpus(flags.data, **_build_corpus_options(flag_values, model))
    if may_be_finished:
        stored_metadata = load(flags.out).metadata
        corpus, model = corpus.match_stored_run(stored_metadata), model.match_stored_run(stored_metadata)

    held_out = None if flags.validation_data is None else read_held_out(flags.validation_data, corpus)
    run_identity = build_run_identity(
        model, model.resolve_settings(corpus), corpus, options.seed, initial_vectors
    )
    run_identity |= build_early_stopping_identity(options.patience, held_out)
    if may_be_finished and not (changes := describe_run_differences(stored_metadata, run_identity)):
        print(f"{flags.out} already holds the result of this run")
    elif may_be_finished and not options.overwrite:
        raise InputError(
            f"{flags.out} holds another run ({changes}): pass --overwrite, or choose another --out"
        )
    else:
        # The log of an existing result is kept until its vectors are replaced.
        metrics_logger = MetricsLogger((checkpoints if has_result else Path(flags.out)) / LOG, overwrite=True)
        result = train(
            model,
            corpus,
            checkpoints=checkpoints,
            log_file=metrics_logger,
            start_from=initial_vectors,
            validation=held_out,
            scorer=flags.scorer,
            contextual=flags.contextual,
            **asdict(options),
        )
        if jax.process_index() > 0:
            return
        result.vectors.save(flags.out, options.overwrite)
        metrics_logger.move_file(Path(flags.out) / LOG)
        for term, losses in result.history.items():
            print(f"{term} loss: {losses[0]:.4g} in the first epoch, {losses[-1]:.4g} in the last")
        for name, scores in result.validation.items():
            print(f"validation {name}: {scores[result.epoch - 1]:.4g} in epoch {result.epoch}")
        if (cohesion := result.validation.get("cohesion")) and cohesion[result.epoch - 1] < 0.8 * cohesion[
            -1
        ]:
            print("Meaning was still being learnt after that epoch: for more of it, drop --patience")
        scorer = result.vectors.scorer
        print(f"Saved {len(result.vectors):,} vectors{' and a scorer' * bool(scorer)} in {flags.out}")
        if isinstance(scorer, FittedScorer) and (encoder := scorer.text_encoder):
            print(f"Its predictions need the encoder {encoder.name} at revision {encoder.revision[:12]}")
        if scorer:
            print(_describe_scorer_accuracy(scorer))
    remove_checkpoints(checkpoints)


def _describe_scorer_accuracy(scorer: Scorer) -> str:
    if not isinstance(scorer, FittedScorer):
        return "The texts have no labels, so the scorer adds up a lexicon, and cannot be scored here"
    if not scorer.held_out_confusion.any():
        return "Too few texts have labels to say how right the scorer is"
    return str(ClassificationReport.from_cross_validation(scorer))
