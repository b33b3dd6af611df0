import errno
import json
import os
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from sentjax.utils.errors import InputError
from sentjax.utils.storage import (
    MANIFEST,
    check_destination,
    load_bundle,
    open_atomic_file,
    read_bundle_kind,
    save_bundle,
)


def save_test_bundle(directory, value, overwrite=False, kind="vectors"):
    save_bundle(
        directory, kind, 1, {"value": value}, {"a": np.full(4, value), "b": np.full(9, value)}, overwrite
    )


def load_saved_value(directory):
    """Returns the saved value, after asserting that the metadata and both arrays come from the same save."""
    metadata, loaded = load_bundle(directory, "vectors", 1)
    assert {*loaded["a"], *loaded["b"]} == {metadata["value"]}
    return metadata["value"]


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_replacing_a_file_requires_overwrite(tmp_path):
    path = tmp_path / "new" / "out.txt"
    with open_atomic_file(path, False) as file:
        file.write(b"old")
    with pytest.raises(InputError, match="`overwrite=True`"), open_atomic_file(path, False) as file:
        file.write(b"rejected")
    with open_atomic_file(path, True) as file:
        file.write(b"new")
        assert path.read_bytes() == b"old"
    assert read_files(path.parent) == {"out.txt": b"new"}


def test_interrupted_write_preserves_existing_file(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), open_atomic_file(tmp_path / "out", True):
        raise KeyboardInterrupt
    assert read_files(tmp_path) == {"out": b"old"}


def test_concurrently_created_file_is_preserved(tmp_path):
    with pytest.raises(InputError, match="exists"), open_atomic_file(tmp_path / "out", False):
        (tmp_path / "out").write_bytes(b"concurrent")
    assert read_files(tmp_path) == {"out": b"concurrent"}


def test_files_and_directories_do_not_replace_each_other(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a directory"), open_atomic_file(tmp_path, True):
        pass
    for directory in (tmp_path / "file", tmp_path / "file" / "run"):
        with pytest.raises(InputError, match="is a file"):
            check_destination(directory, True)


@given(arrays.arrays(arrays.integer_dtypes() | arrays.floating_dtypes(), arrays.array_shapes(min_side=0)))
def test_arrays_round_trip(tmp_path_factory, array):
    directory = tmp_path_factory.mktemp("bundle")
    save_bundle(directory, "corpus", 1, {"word": "好"}, {"plain": array, "strided": array.T[::2]})
    for mmap in (False, True):
        metadata, loaded = load_bundle(directory, "corpus", 2, mmap)
        assert metadata == {"word": "好"}
        np.testing.assert_array_equal(loaded["plain"], array, strict=True)
        np.testing.assert_array_equal(loaded["strided"], array.T[::2], strict=True)


def test_equal_content_gives_equal_bytes(tmp_path):
    matrix = np.arange(6).reshape(2, 3)
    save_test_bundle(tmp_path / "b", 7)
    save_bundle(tmp_path / "a", "vectors", 1, {"x": 1, "y": 2}, {"m": matrix})
    save_bundle(tmp_path / "b", "vectors", 1, {"y": 2, "x": 1}, {"m": np.asfortranarray(matrix)}, True)
    assert read_files(tmp_path / "a") == read_files(tmp_path / "b")


def test_replacing_a_bundle_requires_overwrite_and_same_kind(tmp_path):
    assert read_bundle_kind(tmp_path) is None
    save_test_bundle(tmp_path, 1)
    with pytest.raises(InputError, match="`overwrite=True`"):
        save_test_bundle(tmp_path, 2)
    with pytest.raises(InputError, match="contains sentjax vectors"):
        save_test_bundle(tmp_path, 2, overwrite=True, kind="corpus")
    with pytest.raises(InputError, match="vectors, not corpus"):
        load_bundle(tmp_path, "corpus", 1)
    assert (read_bundle_kind(tmp_path), load_saved_value(tmp_path)) == ("vectors", 1)


def test_unrelated_files_are_preserved(tmp_path):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "5").write_text("state")
    check_destination(tmp_path, False)
    (tmp_path / "a.npy").write_text("unrelated")
    with pytest.raises(InputError, match="it contains a.npy"):
        save_test_bundle(tmp_path, 1)
    save_test_bundle(tmp_path, 1, overwrite=True)
    save_test_bundle(tmp_path, 2, overwrite=True)
    assert (tmp_path / "a.npy").read_text() == "unrelated"
    assert (tmp_path / "checkpoints" / "5").read_text() == "state"
    assert len(list(tmp_path.glob("sentjax-*.npy"))) == 2


def snapshot_before_each_write(directory, monkeypatch, action):
    """Returns a copy of `directory` from before each fsync, replace and unlink call of `action`."""
    snapshots = []

    def wrap_with_snapshot(function):
        def snapshot_and_call(*args):
            snapshots.append(shutil.copytree(directory, directory.with_name(f"killed{len(snapshots)}")))
            return function(*args)

        return snapshot_and_call

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "unlink"):
            patch.setattr(os, name, wrap_with_snapshot(getattr(os, name)))
        action()
    return snapshots


def test_kill_at_any_step_leaves_a_consistent_bundle(tmp_path, monkeypatch):
    run_directory = tmp_path / "run"
    save_test_bundle(run_directory, 1)
    save_test_bundle(tmp_path / "clean", 3)
    snapshots = snapshot_before_each_write(
        run_directory, monkeypatch, lambda: save_test_bundle(run_directory, 2, overwrite=True)
    )
    assert set(map(load_saved_value, snapshots)) == {1, 2}
    for directory in snapshots:
        save_test_bundle(directory, 3, overwrite=True)
        assert read_files(directory) == read_files(tmp_path / "clean")


def test_a_killed_first_save_does_not_block_the_next(tmp_path, monkeypatch):
    snapshots = snapshot_before_each_write(
        tmp_path / "run", monkeypatch, lambda: save_test_bundle(tmp_path / "run", 1)
    )
    unfinished = [directory for directory in snapshots if not read_bundle_kind(directory)]
    for directory in unfinished:
        save_test_bundle(directory, 2)
    assert set(map(load_saved_value, unfinished)) == {2}


@pytest.mark.parametrize("successful_write_count", range(3))
def test_full_disk_preserves_existing_bundle(tmp_path, monkeypatch, successful_write_count):
    save_test_bundle(tmp_path, 1)
    before, remaining_writes = read_files(tmp_path), iter(range(successful_write_count))

    def fsync_until_full(descriptor):
        if next(remaining_writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync_until_full)
    with pytest.raises(InputError, match="No space left"):
        save_test_bundle(tmp_path, 2, overwrite=True)
    assert read_files(tmp_path) == before


@pytest.mark.parametrize(("overwrite", "success_count"), [(False, 1), (True, 6)])
def test_concurrent_saves_leave_a_consistent_bundle(tmp_path, overwrite, success_count):
    with ThreadPoolExecutor(6) as pool:
        futures = [pool.submit(save_test_bundle, tmp_path, value, overwrite) for value in range(6)]
    saved_values = [value for value, future in enumerate(futures) if not future.exception()]
    assert len(saved_values) == success_count
    assert load_saved_value(tmp_path) in saved_values


def test_memory_mapped_array_is_saved_without_a_copy(tmp_path):
    ids = np.memmap(tmp_path / "ids", np.int32, "w+", shape=2**23)
    save_test_bundle(tmp_path / "warm", 1)
    tracemalloc.start()
    save_bundle(tmp_path / "run", "corpus", 1, {}, {"ids": ids})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < ids.nbytes / 4


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("length", [0, 5, 60, -3])
@pytest.mark.parametrize("pattern", [MANIFEST, "sentjax-b-*"])
def test_truncated_file_is_reported_as_corrupt(tmp_path, pattern, length, mmap):
    save_test_bundle(tmp_path, 1)
    (path,) = tmp_path.glob(pattern)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(InputError, match=f"{path.name} is corrupt"):
        load_bundle(tmp_path, "vectors", 1, mmap)


def test_modified_or_missing_array_is_reported_as_corrupt(tmp_path):
    save_test_bundle(tmp_path, 1)
    (path,) = tmp_path.glob("sentjax-b-*")
    path.write_bytes(path.read_bytes()[:-1] + b"\1")
    with pytest.raises(InputError, match="checksum"):
        load_saved_value(tmp_path)
    path.unlink()
    with pytest.raises(InputError, match=f"{path.name} is corrupt"):
        load_saved_value(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2 .* upgrade sentjax"),
        ({"arrays": {"a": "../a.npy"}}, "not a valid array file name"),
        ({"arrays": None}, "a field is missing"),
    ],
)
def test_invalid_manifest_is_rejected(tmp_path, change, message):
    save_test_bundle(tmp_path, 1)
    (tmp_path / MANIFEST).write_text(json.dumps(json.loads((tmp_path / MANIFEST).read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_saved_value(tmp_path)


@pytest.mark.parametrize("error_code", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
@pytest.mark.filterwarnings("ignore:flock")
def test_save_succeeds_without_file_lock_support(error_code, tmp_path, monkeypatch):
    from sentjax.training.checkpoint_directory import lock_directory

    def raise_os_error(*_):
        raise OSError(error_code, os.strerror(error_code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", raise_os_error)
    with lock_directory(tmp_path / "checkpoints"):
        save_test_bundle(tmp_path, 1)
    save_test_bundle(tmp_path, 2, overwrite=True)
    assert load_saved_value(tmp_path) == 2
