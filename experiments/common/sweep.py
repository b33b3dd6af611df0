"""Runs an experiment's cells and caches each result, so that an interrupted sweep can resume.

A cell is a `functools.partial` that takes all its settings as keywords and reads no flag. A setting that is
expensive to compute, such as a corpus or vectors, is a nested partial. The cache key is a hash of the
serialised partial.
"""

import dataclasses
import hashlib
import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from absl import app, flags, logging

import sentjax
from common.report import Cell, CellRecord, Table, write_report
from sentjax.evaluation import Score
from sentjax.models import MODELS
from sentjax.utils.storage import open_atomic_file, read_bundle_kind

OUTPUT_DIRECTORY = flags.DEFINE_string(
    "out", "runs/experiments", "The directory for reports, cell results and vectors."
)
SEED_COUNT = flags.DEFINE_integer("seeds", 3, "The number of seeds to run, starting at 0.", lower_bound=1)
QUICK = flags.DEFINE_bool("quick", False, "Run a small smoke test of the script.")
REPORT_ONLY = flags.DEFINE_bool("report_only", False, "Report the cached cells without running any.")

FLAGS_DIRECTORY = Path(__file__).parent.parent / "flags"

VectorsFactory = Callable[[], sentjax.Vectors]
CorpusFactory = Callable[[], sentjax.Corpus]


def run_experiment(name: str, build_tables: Callable[[int], list[Table]]) -> None:
    """Parses the flags and runs the sweep: the entry point of an experiment script.

    Args:
      name: the stem of the experiment's flag files and reports.
      build_tables: maps a seed to that seed's tables.
    """

    def parse_flags(argv: list[str]) -> list[str]:
        app.parse_flags_with_usage(argv)
        flag_files = [
            FLAGS_DIRECTORY / f"{name}.flags",
            *[FLAGS_DIRECTORY / "quick" / f"{name}.flags"] * QUICK.value,
        ]
        # The command line comes last, so that it overrides the files.
        return flags.FLAGS([argv[0], *(f"--flagfile={file}" for file in flag_files), *argv[1:]])

    def main(argv: list[str]) -> None:
        if argv[1:]:
            raise app.UsageError(f"{argv[1]!r} is not a flag: write flags as --name=value")
        logging.set_verbosity(logging.WARNING)
        try:
            run_sweep(
                f"{name}-quick" if QUICK.value else name,
                [build_tables(seed) for seed in range(SEED_COUNT.value)],
            )
        except sentjax.SentjaxError as error:
            sys.exit(f"{name}: {error}")

    app.run(main, flags_parser=parse_flags)


def run_sweep(name: str, tables_by_seed: list[list[Table]]) -> None:
    """Runs the uncached cells. Reports after each seed, so that a killed sweep leaves complete tables."""
    for seed, tables in enumerate([] if REPORT_ONLY.value else tables_by_seed):
        for table in tables:
            for key, cell in table.cells.items():
                if not _get_record_path(cell).exists():
                    seconds = _run_cell(cell)
                    description = f"seed {seed}, {table.title}: {' '.join(key).strip()}"
                    print(f"{description} ({seconds:.1f} s)", file=sys.stderr)
        if seed + 1 < len(tables_by_seed):
            write_report(Path(OUTPUT_DIRECTORY.value) / name, tables_by_seed, _load_record)
    print(write_report(Path(OUTPUT_DIRECTORY.value) / name, tables_by_seed, _load_record))


def make_vectors_factory(corpus: CorpusFactory, model: str, seed: int, **options: Any) -> VectorsFactory:
    """Returns a factory that trains vectors on its first call, and caches them for all experiments.

    Args:
      corpus: the factory of the training corpus.
      model: a key of `MODELS`.
      seed: the training seed.
      **options: model options. A callable value is called just before training.
    """
    if model not in MODELS:
        raise sentjax.InputError(f"unknown model {model!r}: choose from {', '.join(MODELS)}")
    defaults = {field.name: field.default for field in dataclasses.fields(MODELS[model])}
    return partial(load_or_train_vectors, corpus=corpus, model=model, seed=seed, options=defaults | options)


def load_or_train_vectors(
    corpus: CorpusFactory, model: str, seed: int, options: dict[str, Any]
) -> sentjax.Vectors:
    directory = Path(OUTPUT_DIRECTORY.value) / "vectors" / _compute_cache_key([corpus, model, seed, options])
    if not read_bundle_kind(directory):
        settings = {name: value() if callable(value) else value for name, value in options.items()}
        result = sentjax.train(MODELS[model](**settings), corpus(), seed=seed, progress=False)
        result.vectors.save(directory, overwrite=True)
    return sentjax.load(directory)


def _run_cell(cell: Cell) -> float:
    """Runs `cell`, writes its record, and returns the elapsed seconds."""
    start = time.perf_counter()
    metrics = {name: _serialize_score(score) for name, score in cell().items()}
    record = {"settings": cell, "measures": metrics, "seconds": time.perf_counter() - start}
    with open_atomic_file(_get_record_path(cell), overwrite=True) as file:
        file.write(_encode_json(record).encode())
    return time.perf_counter() - start


def _serialize_score(score: Score | float) -> dict[str, float | None]:
    """Converts a Score to percentages, and non-finite numbers to None, since JSON has no NaN."""
    if isinstance(score, Score):
        fields = dataclasses.asdict(score) | {
            name: 100 * getattr(score, name) for name in ("value", "low", "high")
        }
    else:
        fields = {"value": float(score)}
    return {name: number if math.isfinite(number) else None for name, number in fields.items()}


def _load_record(cell: Cell) -> CellRecord | None:
    path = _get_record_path(cell)
    return json.loads(path.read_bytes()) if path.exists() else None


def _get_record_path(cell: Cell) -> Path:
    return Path(OUTPUT_DIRECTORY.value) / "cells" / f"{_compute_cache_key(cell)}.json"


def _compute_cache_key(settings: object) -> str:
    return hashlib.sha256(_encode_json(settings, sort_keys=True).encode()).hexdigest()[:24]


def _encode_json(value: object, sort_keys: bool = False) -> str:
    def serialize_partial(call: Any) -> dict[str, Any]:
        assert not call.args, "a cell's partial must take its settings as keyword arguments"
        return {"call": call.func.__name__, **call.keywords}

    return json.dumps(value, default=serialize_partial, sort_keys=sort_keys)
