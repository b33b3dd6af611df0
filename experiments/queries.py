"""Times loading word2vec text and querying neighbours, against gensim.

SENTJAX_GENSIM_PYTHON=... python experiments/queries.py vectors.txt

The script runs itself in gensim's interpreter for the peer's times.
"""

import json
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from typing import Any


def measure_median_seconds(function: Callable[[], Any]) -> float:
    return statistics.median(timeit.repeat(function, repeat=3, number=1))


def time_operations(load: Callable[[str], Any], path: str) -> dict[str, float]:
    """Returns the seconds to load `path`, and to query the neighbours of its first 1,000 words."""
    vectors = load(path)
    words = vectors.index_to_key[:1000]
    seconds = {
        "load": measure_median_seconds(lambda: load(path)),
        "queries, one by one": measure_median_seconds(lambda: [vectors.most_similar(word) for word in words]),
    }
    if hasattr(vectors, "most_similar_batch"):
        seconds["queries, in one call"] = measure_median_seconds(lambda: vectors.most_similar_batch(words))
    return seconds


def compare_with_gensim(path: str) -> None:
    from harness.processes import get_gensim_python

    import sentjax

    peer_seconds = json.loads(subprocess.check_output([get_gensim_python(), __file__, "--peer", path]))
    for name, seconds in time_operations(sentjax.load, path).items():
        baseline_seconds = peer_seconds.get(name, peer_seconds["queries, one by one"])
        print(f"{name}: {seconds:.3f} s against {baseline_seconds:.3f} s, {baseline_seconds / seconds:.1f}x")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--peer", path]:
            from gensim.models import KeyedVectors

            print(json.dumps(time_operations(KeyedVectors.load_word2vec_format, path)))
        case [path]:
            compare_with_gensim(path)
        case _:
            raise SystemExit("Pass the path of one file in word2vec text format.")
