"""Atomic file writes, and the versioned directories ("bundles") built on them.

A bundle is a JSON manifest and one content-addressed `.npy` file per array. A save writes the new arrays
alongside the old ones, atomically replaces the manifest, and only then deletes the old arrays.
"""

import errno
import hashlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
lazy from filelock import FileLock

from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike, check_not_input_path, parse_local_path

MANIFEST = "sentjax-manifest.json"
CHECKPOINTS = "checkpoints"
LOG = "sentjax-log.jsonl"
_LOCK_FILE = ".sentjax.lock"
_ARRAY_FILE = re.compile(r"sentjax-[\w.-]+-(?P<digest>[0-9a-f]{16})\.npy")
_TEMPORARY_FILE = re.compile(rf"\.({_ARRAY_FILE.pattern}|{re.escape(MANIFEST)})\.[0-9a-f]{{12}}\.part")


@contextmanager
def open_atomic_file(path: PathLike, overwrite: bool = False) -> Iterator[BinaryIO]:
    """Opens a temporary binary file that atomically replaces `path` if the block raises no exception.

    Args:
      path: the destination file. Missing parent directories are created.
      overwrite: whether an existing file may be replaced.
    """
    path = parse_local_path(path)
    check_file_destination(path, overwrite)
    target = path.resolve()  # replace the target of a symbolic link, not the link
    temporary_path = target.with_name(f".{target.name}.{os.urandom(6).hex()}.part")
    with translate_write_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary_path.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_file_destination(path, overwrite)  # a concurrent writer may have created `path`
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)


def check_file_destination(path: PathLike, overwrite: bool = False) -> None:
    """Validates `path` and `overwrite` as `open_atomic_file` does, so that a long job can fail early."""
    path = parse_local_path(path)
    check_not_input_path(path)
    _check_writable(path.parent)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is a directory or a device: pass the path of an output file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists: pass `overwrite=True` to replace it, or choose another path")


def check_destination(directory: PathLike, overwrite: bool = False, kind: str | None = None) -> None:
    """Validates the destination of `save_bundle`, so that a long job can fail early.

    Args:
      directory: the output directory.
      overwrite: whether `directory` may already contain a bundle or unrelated files.
      kind: the kind of bundle to be saved. If it is not None, a bundle of another kind is never replaced.
    """
    directory = parse_local_path(directory)
    check_not_input_path(directory)
    _check_writable(directory)
    existing_kind = read_bundle_kind(directory)
    if existing_kind and kind and existing_kind != kind:
        raise InputError(
            f"{directory} contains sentjax {existing_kind}, which {kind} may not replace: "
            "choose another directory"
        )
    if overwrite or not directory.exists():
        return
    if existing_kind:
        raise InputError(
            f"{directory} already contains {existing_kind}: pass `overwrite=True` or choose another directory"
        )
    for name in sorted(os.listdir(directory)):
        if not (name in (CHECKPOINTS, LOG) or name.startswith(".") or _ARRAY_FILE.fullmatch(name)):
            raise InputError(
                f"{directory} is not empty (it contains {name}): choose another directory, "
                "or pass `overwrite=True` to save alongside the existing files"
            )


def read_bundle_kind(directory: PathLike) -> str | None:
    """Returns the kind of the bundle in `directory`, such as "vectors", or None if there is no bundle."""
    return _read_manifest(parse_local_path(directory)).get("kind")


def save_bundle(
    directory: PathLike,
    kind: str,
    version: int,
    metadata: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    overwrite: bool = False,
) -> None:
    """Saves a bundle atomically. Equal content produces identical bytes.

    Args:
      directory: the output directory, which is created if it is missing.
      kind: the content type, such as "vectors".
      version: the format version of `kind`.
      metadata: JSON-serialisable values, stored in the manifest.
      arrays: arrays of any shape, by name.
      overwrite: whether `directory` may already contain a bundle of this `kind` or unrelated files.
    """
    directory = parse_local_path(directory)
    check_destination(directory, overwrite, kind)
    file_names = {name: _compute_file_name(name, array) for name, array in arrays.items()}
    manifest = {"kind": kind, "version": version, "metadata": dict(metadata), "arrays": file_names}
    manifest_json = json.dumps(manifest, indent=1, sort_keys=True, allow_nan=False) + "\n"
    with translate_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
        with acquire_lock(directory / _LOCK_FILE):
            check_destination(directory, overwrite, kind)  # another writer may have held the lock first
            try:
                for name, array in arrays.items():
                    with open_atomic_file(directory / file_names[name], overwrite=True) as file:
                        file.writelines(_iterate_npy_blocks(array))
                with open_atomic_file(directory / MANIFEST, overwrite=True) as file:
                    file.write(manifest_json.encode())
            finally:
                _remove_unreferenced_files(directory)


def load_bundle(
    directory: PathLike, kind: str, version: int, mmap: bool = False, prefixes: tuple[str, ...] = ("",)
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Returns the metadata and the arrays of a bundle, after verifying the arrays' checksums.

    Args:
      directory: the bundle directory.
      kind: the expected content type.
      version: the latest format version that the caller supports.
      mmap: whether to memory-map the arrays read-only instead of loading them.
      prefixes: only the arrays whose names start with one of these are read.
    """
    directory = parse_local_path(directory)
    manifest = _read_manifest(directory)
    if not manifest:
        raise InputError(f"{directory} contains no sentjax {kind}: {MANIFEST} is missing")
    if manifest["kind"] != kind:
        raise InputError(f"{directory} contains sentjax {manifest['kind']}, not {kind}")
    if manifest["version"] > version:
        raise InputError(
            f"{directory} has format version {manifest['version']} "
            f"and this release reads up to {version}: upgrade sentjax"
        )
    arrays = {
        name: _read_array(directory, file_name, mmap)
        for name, file_name in manifest["arrays"].items()
        if name.startswith(prefixes)
    }
    return manifest["metadata"], arrays


@contextmanager
def translate_bundle_errors(directory: PathLike) -> Iterator[None]:
    """Reports a missing or malformed field as corruption of the bundle in `directory`.

    Wrap the code that constructs an object from the result of `load_bundle` in this context.
    """
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise _make_corruption_error(Path(directory) / MANIFEST, repr(error)) from error


@contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Converts an `OSError` from writing `path`, such as a full or read-only disk, to an `InputError`."""
    try:
        yield
    except OSError as error:
        remedy = (
            "free disk space, or choose"
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            else "choose"
        )
        raise InputError(
            f"cannot write {path} ({error.strerror or error}): {remedy} another directory"
        ) from error


def acquire_lock(path: PathLike, timeout: float = -1) -> AbstractContextManager[Any]:
    """Acquires a file lock, and returns a context manager that releases it.

    On a file system without lock support, no lock is acquired and the context manager does nothing.

    Args:
      path: the lock file.
      timeout: the seconds to wait before raising `filelock.Timeout`. A negative value waits indefinitely.
    """
    try:
        return FileLock(path).acquire(timeout)
    except NotImplementedError:
        return nullcontext()
    except OSError as error:
        if error.errno in (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOSYS):
            return nullcontext()
        raise


def _check_writable(directory: Path) -> None:
    existing_ancestor = next(
        path for path in (directory, *directory.absolute().parents) if os.path.exists(path)
    )
    if not existing_ancestor.is_dir():
        raise InputError(f"{existing_ancestor} is a file, not a directory: choose another directory")
    if not os.access(existing_ancestor, os.W_OK | os.X_OK):
        raise InputError(f"cannot write in {existing_ancestor}: choose another directory")


def _iterate_npy_blocks(array: np.ndarray) -> Iterator[bytes]:
    """Yields the `.npy` encoding of `array` in blocks of a few megabytes, always in C order."""
    header = io.BytesIO()
    fields = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, fields)
    yield header.getvalue()
    for block in np.nditer(array, ["external_loop", "buffered", "zerosize_ok"], order="C", buffersize=2**18):
        yield np.asarray(block).tobytes()


def _compute_file_name(name: str, array: np.ndarray) -> str:
    digest = hashlib.sha256()
    for block in _iterate_npy_blocks(array):
        digest.update(block)
    return f"sentjax-{name}-{digest.hexdigest()[:16]}.npy"


def _remove_unreferenced_files(directory: Path) -> None:
    """Deletes the arrays of the replaced bundle, and the files left by failed or killed saves."""
    referenced = _read_manifest(directory).get("arrays", {}).values()
    for name in os.listdir(directory):
        if name not in referenced and (_ARRAY_FILE.fullmatch(name) or _TEMPORARY_FILE.fullmatch(name)):
            (directory / name).unlink()


def _read_manifest(directory: Path) -> dict[str, Any]:
    """Returns the validated manifest, or an empty dict if `directory` has none."""
    path = directory / MANIFEST
    if not os.path.isfile(path):
        return {}
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise _make_corruption_error(path, str(error)) from error
    match manifest:
        case {"kind": str(), "version": int(), "metadata": dict(), "arrays": dict()}:
            return manifest
    raise _make_corruption_error(path, "a field is missing")


def _read_array(directory: Path, name: str, mmap: bool) -> np.ndarray:
    name_match = _ARRAY_FILE.fullmatch(str(name))
    if not name_match:
        raise _make_corruption_error(directory / MANIFEST, f"{name!r} is not a valid array file name")
    path = directory / name
    try:
        with path.open("rb") as file:
            if not hashlib.file_digest(file, "sha256").hexdigest().startswith(name_match["digest"]):
                raise _make_corruption_error(path, "truncated file or checksum mismatch")
        return np.load(path, mmap_mode="r" if mmap else None)
    except OSError as error:
        raise _make_corruption_error(path, str(error.strerror)) from error


def _make_corruption_error(path: Path, reason: str) -> InputError:
    return InputError(f"{path} is corrupt ({reason}): copy the directory again, or delete and recreate it")
