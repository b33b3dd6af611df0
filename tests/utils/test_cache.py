import os

import pytest
from support import start_python, wait_for_exit

from sentjax.utils import cache

SCRIPT = """
import jax
from sentjax.cli.runtime import enable_compilation_cache
from sentjax.training.fused.compiler import load_kernel
from sentjax.training.fused.kernel import HEADER
jax.config.update("jax_compilation_cache_dir", None)
enable_compilation_cache()
kernel = load_kernel(HEADER + "\\ndef train(x):\\n    return x + 1\\n")
print(kernel(1), jax.jit(lambda x: x * 3)(2), len(kernel.stats.cache_hits))
"""


def truncate_half(content):
    return content[: len(content) // 2]


def zero_middle_third(content):
    third = len(content) // 3
    return content[:third] + bytes(third) + content[2 * third :]


def test_corrupt_cache_entries_are_rebuilt(tmp_path):
    def run_script():
        return wait_for_exit(start_python("-c", SCRIPT, SENTJAX_CACHE=str(tmp_path), JAX_PLATFORMS="cpu"))

    assert run_script() == ("2 6 0\n", "")
    for corrupt, patterns in (truncate_half, ["*.*", "*-cache"]), (zero_middle_third, ["*.nbc", "*-cache"]):
        files = [path for pattern in patterns for path in tmp_path.rglob(pattern)]
        assert {path.relative_to(tmp_path).parts[0] for path in files} >= {"numba", "xla"}
        corrupted = {path: corrupt(path.read_bytes()) for path in files}
        for path, content in corrupted.items():
            path.write_bytes(content)
        assert run_script() == ("2 6 0\n", "")
        assert all(path.read_bytes() != content for path, content in corrupted.items())
    assert run_script() == ("2 6 1\n", "")


@pytest.mark.parametrize(
    ("kind", "name"), [("xla", "jit_{}-cache"), ("numba", "a/{}.nbc"), ("kernels", "sentjax_kernel_{}.py")]
)
def test_full_cache_evicts_oldest_entries_and_keeps_unrelated_files(kind, name, tmp_path, monkeypatch):
    paths = [tmp_path / kind / file for file in ("notes.py", *map(name.format, "abc"))]
    for timestamp, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(10))
        os.utime(path, (timestamp, timestamp))
    monkeypatch.setenv("SENTJAX_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 25)
    cache.get_cache_directory.__wrapped__(kind)
    assert [path.exists() for path in paths] == [True, False, True, True]
