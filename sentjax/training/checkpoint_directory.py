"""A run's checkpoint directory: locking it, and listing and removing its checkpoint steps."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jax
lazy from filelock import Timeout

from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.utils.storage import LOG, acquire_lock, translate_write_errors

LOCK_FILENAME, TEMPORARY_SUFFIX = ".lock", "orbax-checkpoint-tmp"


def remove_checkpoints(directory: PathLike) -> None:
    """Remove the checkpoints in `directory`, and the directory if it is then empty.

    Does nothing if a run holds the directory's lock.
    """
    directory = Path(directory)
    if not directory.is_dir() or jax.process_index() > 0:
        return
    with suppress(InputError), lock_directory(directory):
        remove_steps(directory, keep_count=0)
        (directory / LOG).unlink(missing_ok=True)
    with suppress(OSError):
        directory.rmdir()


def list_completed_steps(directory: Path) -> list[int]:
    """Return the completed steps, oldest first. orbax commits a step with an atomic rename."""
    return sorted(int(path.parent.name) for path in directory.glob("*/run") if path.parent.name.isdigit())


def remove_steps(directory: Path, keep_count: int) -> None:
    """Remove all but the newest `keep_count` steps, oldest first, and the files of incomplete saves."""
    # Rename before deleting, so that a killed process leaves no partially deleted step.
    for step in list_completed_steps(directory)[: -keep_count or None]:
        (directory / str(step)).rename(directory / f"{step}.{TEMPORARY_SUFFIX}-removed")
    for path in directory.glob(f"*.{TEMPORARY_SUFFIX}*"):
        shutil.rmtree(path, ignore_errors=True)  # a failed save may still be writing; the next run retries


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Lock `directory` against other runs. If no checkpoint is saved, remove what this call created."""
    is_new = not directory.exists()
    with translate_write_errors(directory):
        try:
            lock = acquire_lock(directory / LOCK_FILENAME, timeout=0)
        except Timeout as error:
            raise InputError(f"another run is writing in {directory}: choose another directory") from error
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                if not list_completed_steps(directory):
                    (directory / LOCK_FILENAME).unlink()
                    if is_new:
                        directory.rmdir()
