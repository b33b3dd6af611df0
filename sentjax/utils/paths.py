"""Parses user-supplied paths, and prevents outputs from overwriting inputs."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from sentjax.utils.errors import InputError

PathLike = str | os.PathLike[str]

_URL_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://?", re.IGNORECASE)  # `Path` turns gs://a into gs:/a
_protected_inputs: ContextVar[tuple[Path, ...]] = ContextVar("protected_inputs", default=())


def parse_local_path(path: PathLike) -> Path:
    """Converts `path` to a `Path`, expanding `~`. Raises `InputError` for a URL or a non-path object."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file or directory path, not an object of type {type(path).__name__}")
    name = os.fspath(path)
    if (scheme := _URL_SCHEME.match(name)) and (scheme[0].endswith("//") or not os.path.exists(name)):
        raise InputError(
            f"{name} is a URL, and sentjax reads and writes only local files: "
            "use a local path and copy the files, or mount the storage as a directory"
        )
    expanded = Path(os.path.expanduser(name))
    # ./~ is a directory named "~". Making it absolute prevents a later call from expanding it.
    return expanded.absolute() if expanded.parts[:1] == ("~",) else expanded


@contextmanager
def protect_inputs(inputs: Iterable[PathLike]) -> Iterator[None]:
    """In this context, `check_not_input_path` rejects any path at or under an existing path in `inputs`."""
    token = _protected_inputs.set(
        (*_protected_inputs.get(), *filter(os.path.exists, map(parse_local_path, inputs)))
    )
    try:
        yield
    finally:
        _protected_inputs.reset(token)


def check_not_input_path(path: Path) -> None:
    """Raises `InputError` if writing `path` would modify an input registered with `protect_inputs`.

    Symbolic and hard links are detected. The check applies even with `overwrite=True`.
    """
    ancestors = Path(os.path.realpath(path)).parents
    for source in _protected_inputs.get():
        source_files = source.rglob("*") if os.path.isfile(path) else ()
        if _is_same_file(path, source):
            raise InputError(f"the output would replace {source}, which is an input: choose another path")
        if any(_is_same_file(ancestor, source) for ancestor in ancestors) or any(
            _is_same_file(path, f) for f in source_files
        ):
            raise InputError(f"{path} is inside {source}, which is an input: choose another output path")


def _is_same_file(path: Path, other_path: Path) -> bool:
    with suppress(OSError):
        return os.path.samefile(os.path.realpath(path), other_path)
    return False
