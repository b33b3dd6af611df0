"""A run's metrics log, with one JSON line per epoch, and the gradient norms that it records."""

import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import jax
import numpy as np

from sentjax.training.plan import Plan
from sentjax.training.problem import Problem
from sentjax.utils.paths import PathLike, parse_local_path
from sentjax.utils.storage import check_file_destination, open_atomic_file, translate_write_errors

PROBE_BATCH_SIZE = 128


class MetricsLogger:
    """Writes one JSON line per epoch.

    Records have no timestamps, so identical runs have identical logs. The first write creates the file.

    Args:
      path: the log file.
      overwrite: whether an existing file may be replaced.
    """

    def __init__(self, path: PathLike, overwrite: bool = False) -> None:
        check_file_destination(path, overwrite)
        self.path, self.overwrite, self.is_file_created = parse_local_path(path), overwrite, False

    def restore_records(self, records: Iterable[Mapping[str, Any]]) -> None:
        """Start the log with the records of a checkpoint, replacing any that were written after it."""
        if lines := b"".join(map(_encode_record, records)):
            self._write_lines(lines)

    def append_record(self, record: Mapping[str, Any]) -> None:
        self._write_lines(_encode_record(record))

    def move_file(self, path: Path) -> None:
        with translate_write_errors(path):
            self.path = self.path.replace(path)

    def _write_lines(self, lines: bytes) -> None:
        if jax.process_index() > 0:
            return
        if self.is_file_created:
            with translate_write_errors(self.path), self.path.open("ab") as file:
                file.write(lines)
        else:
            with open_atomic_file(self.path, self.overwrite) as new_file:
                new_file.write(lines)
            self.is_file_created = True


def _encode_record(record: Mapping[str, Any]) -> bytes:
    """Encode `record` as one JSON line. NaN and infinity, which JSON lacks, become null."""
    return json.dumps(json.loads(json.dumps(record), parse_constant=lambda _: None)).encode() + b"\n"


class GradientProbe:
    """Computes gradient norms on one fixed batch, sampled on first use, for only the rows that it reads.

    If `block_count` equals the engine's blocks per epoch, the sampler is not recompiled.
    """

    def __init__(self, plan: Plan, block_count: int) -> None:
        self.plan, self.block_count = plan, block_count

    def compute_norms(self, tables: Mapping[str, np.ndarray]) -> dict[str, float]:
        compute_gradients, row_ids, *arguments = self._probe_inputs
        with jax.default_device(jax.local_devices(backend="cpu")[0]):
            gradients = compute_gradients(
                {name: tables[name][ids] for name, ids in row_ids.items()}, *arguments
            )
        trainable_names = (
            name
            for name, table in self.plan.tables.items()
            if name in row_ids and table.get_trainable_mask().any()
        )
        return {
            name: float(np.sqrt(np.square(np.asarray(gradients[name])).sum())) for name in trainable_names
        }

    @cached_property
    def _probe_inputs(self) -> tuple[Any, ...]:
        problem = Problem(self.plan)
        batch = problem.batch_sampler.sample_probe_batch(PROBE_BATCH_SIZE, self.block_count)
        # It runs once per epoch, so compilation dominates its cost.
        compute_gradients = jax.jit(
            jax.grad(problem.loss), compiler_options={"xla_backend_optimization_level": 0}
        )
        row_ids, row_indices = problem.find_accessed_rows(batch)
        return compute_gradients, row_ids, batch, row_indices
