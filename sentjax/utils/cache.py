"""The on-disk cache of compiled code. Missing or corrupt entries are recompiled."""

import atexit
import os
import pickle
import re
import shutil
import tempfile
import warnings
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
lazy import numba
lazy from numba.core import caching, serialize

from sentjax.utils.paths import parse_local_path

MAX_CACHE_BYTES = 256 * 2**20  # per subdirectory in `_ENTRY_GLOBS`
_ENTRY_GLOBS = {"kernels": "sentjax_kernel_*.py", "numba": "*/*.nb[ci]", "xla": "*-cache"}
_CORRUPT_ENTRY_WARNING = r"Error reading persistent compilation cache entry for '([\w.-]+)'"


@cache
def get_cache_directory(name: str) -> Path:
    """Returns the subdirectory `name` of $SENTJAX_CACHE, or by default of the user cache directory.

    Falls back to a temporary directory if it is not writable. The subdirectories for compiled code
    ("kernels", "numba" and "xla") are trimmed to `MAX_CACHE_BYTES` on first use.
    """
    directory = (
        parse_local_path(os.environ.get("SENTJAX_CACHE") or platformdirs.user_cache_dir("sentjax")) / name
    )
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError:
        directory = Path(tempfile.mkdtemp(prefix="sentjax-"))
        atexit.register(shutil.rmtree, directory, ignore_errors=True)
    if name in _ENTRY_GLOBS:
        with suppress(OSError):  # another process may be evicting the same files
            _evict_least_recently_used(directory, _ENTRY_GLOBS[name])
    return directory


def _evict_least_recently_used(directory: Path, pattern: str) -> None:
    """Deletes the least recently used files matching `pattern` until the rest fit in `MAX_CACHE_BYTES`."""
    stats, total_bytes = {path: path.stat() for path in directory.glob(pattern)}, 0
    for path in sorted(stats, key=lambda path: -max(stats[path].st_atime, stats[path].st_mtime)):
        total_bytes += stats[path].st_size
        if total_bytes > MAX_CACHE_BYTES:
            path.unlink()


def remove_corrupt_xla_entries(directory: Path) -> None:
    """Installs a warning handler that deletes the XLA cache entries in `directory` that JAX cannot read.

    JAX only warns about a corrupt entry and never overwrites it, but it does rewrite a missing one.
    """
    show_warning = warnings.showwarning

    def handle_warning(message: Warning | str, *args: Any, **kwargs: Any) -> None:
        if entry := re.match(_CORRUPT_ENTRY_WARNING, str(message)):
            for path in directory.glob(f"{entry[1]}-*-cache"):
                path.unlink(missing_ok=True)
        else:
            show_warning(message, *args, **kwargs)

    warnings.filterwarnings("always", _CORRUPT_ENTRY_WARNING)
    warnings.showwarning = handle_warning


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `numba.njit(cache=True, **options)`, but caches in the sentjax cache directory.

    numba's default locations, the package directory and the home directory, may be read-only.
    """
    config: Any = numba.config

    def compile_function(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(**options)(function)
        # numba reads CACHE_DIR when a cache is constructed. Restore it for the user's functions.
        previous_directory, config.CACHE_DIR = config.CACHE_DIR, str(get_cache_directory("numba"))
        try:
            compiled._cache = _get_numba_cache_class()(function)
        finally:
            config.CACHE_DIR = previous_directory
        return compiled

    return compile_function


@cache
def _get_numba_cache_class() -> type:
    """Returns a numba cache class that treats a corrupt entry as a miss and ignores write errors."""

    class ChecksummedCacheImpl(caching.CompileResultCacheImpl):
        """Stores entries with zlib's checksum, because corrupt machine code would crash the process."""

        def reduce(self, result: Any) -> bytes:
            return zlib.compress(serialize.dumps(super().reduce(result)), 1)

        def rebuild(self, context: Any, payload: bytes) -> Any:
            return super().rebuild(context, pickle.loads(zlib.decompress(payload)))

    class FaultTolerantFunctionCache(caching.FunctionCache):
        _impl_class = ChecksummedCacheImpl

        def load_overload(self, signature: Any, context: Any) -> Any:
            with suppress(Exception):  # unpickling corrupt data can raise any exception
                return super().load_overload(signature, context)
            with suppress(OSError):
                self.flush()
            return None

        def save_overload(self, signature: Any, result: Any) -> None:
            with suppress(OSError):
                super().save_overload(signature, result)

    return FaultTolerantFunctionCache
