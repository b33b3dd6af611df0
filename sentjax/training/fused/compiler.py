"""Loads generated source as a file-backed module, so that numba can cache its machine code."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType

from sentjax.utils.cache import get_cache_directory
from sentjax.utils.storage import open_atomic_file


@cache
def load_kernel(source: str) -> Callable[..., None]:
    # numba invalidates its cache only when a function's own file changes, so hash the callees' files too.
    callee_sources = [Path(__file__).with_name(name).read_bytes() for name in ("simd.py", "storage.py")]
    name = f"sentjax_kernel_{hashlib.sha256(b''.join([source.encode(), *callee_sources])).hexdigest()[:24]}"
    path = get_cache_directory("kernels") / f"{name}.py"
    if not path.exists() or path.read_bytes() != source.encode():
        with open_atomic_file(path, overwrite=True) as file:
            file.write(source.encode())
    module = sys.modules[name] = ModuleType(name)
    exec(compile(source, path, "exec"), vars(module))  # an import could load a stale .pyc
    return module.train
