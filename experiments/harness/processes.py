"""Measures the wall time and peak memory of subprocesses."""

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil


class ResourceUsage(NamedTuple):
    """Wall time and peak private memory. Memory-mapped files are excluded, since they can be evicted."""

    seconds: float
    megabytes: float


def build_python_command(*arguments: object) -> str:
    """Returns the shell command that runs the current interpreter with `arguments`."""
    return shlex.join([sys.executable, *map(str, arguments)])


def get_gensim_python() -> str:
    """Returns the path of the interpreter for gensim, which has no build for Python 3.15."""
    if not (executable := os.environ.get("SENTJAX_GENSIM_PYTHON")):
        raise SystemExit("Set SENTJAX_GENSIM_PYTHON to a Python interpreter that has gensim.")
    return executable


def measure_commands(commands: Sequence[str]) -> ResourceUsage:
    """Runs the shell `commands` in sequence, and returns their total time and peak memory."""
    peak_bytes, start = 0, time.perf_counter()
    for command in commands:
        with tempfile.TemporaryFile("w+") as log_file:
            process = psutil.Popen(f"exec {command}", shell=True, stdout=log_file, stderr=log_file)
            while process.poll() is None:
                with suppress(psutil.Error):
                    memory = process.memory_info()
                    peak_bytes = max(peak_bytes, memory.rss - getattr(memory, "shared", 0))
                time.sleep(0.02)
            if process.returncode:
                log_file.seek(0)
                raise SystemExit(f"{command} failed:\n{log_file.read()}")
    return ResourceUsage(time.perf_counter() - start, peak_bytes / 1e6)
