import os
import subprocess
import tempfile
from pathlib import Path

import hypothesis
import jax
import pytest
from gensim_proxy import RemoteObject
from support import generate_reviews

from sentjax import Corpus

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
hypothesis.settings.load_profile("quick")


def pytest_configure(config):
    """Compilation dominates the suite's time, so all its processes share one temporary cache."""
    if "SENTJAX_TEST_CACHE" not in os.environ:
        directory = tempfile.TemporaryDirectory(prefix="sentjax-tests-")
        config.add_cleanup(directory.cleanup)
        os.environ["SENTJAX_TEST_CACHE"] = directory.name
    os.environ["SENTJAX_CACHE"] = os.environ["SENTJAX_TEST_CACHE"]
    for name, value in {
        "jax_disable_most_optimizations": True,
        "jax_compilation_cache_dir": f"{os.environ['SENTJAX_TEST_CACHE']}/jax",
        "jax_persistent_cache_min_compile_time_secs": 0,
    }.items():
        jax.config.update(name, value)
        os.environ[name.upper()] = str(value)


@pytest.fixture(scope="session")
def data():
    """The directory of public corpora and lexicons that SENTJAX_DATA names."""
    directory = os.environ.get("SENTJAX_DATA")
    if not directory or not Path(directory).is_dir():
        pytest.skip("SENTJAX_DATA does not name a directory of public data sets")
    return Path(directory)


@pytest.fixture(scope="session")
def gensim_python():
    if not (executable := os.environ.get("SENTJAX_GENSIM_PYTHON")):
        pytest.skip("SENTJAX_GENSIM_PYTHON does not name a Python interpreter that has gensim")
    return executable


@pytest.fixture(scope="session")
def keyed_vectors_class(gensim_python):
    """gensim's `KeyedVectors`, running in its own interpreter."""
    command = [gensim_python, Path(__file__).with_name("gensim_server.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield RemoteObject(process)


@pytest.fixture(scope="session")
def corpus():
    return Corpus.from_texts(*generate_reviews(300))


@pytest.fixture(scope="session")
def reviews_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("reviews") / "reviews.csv"
    rows = (f"{text},{label or ''}\n" for text, label in zip(*generate_reviews(300), strict=True))
    path.write_text("review,stars\n" + "".join(rows))
    return path
