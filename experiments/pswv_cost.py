"""Compares PSWV's measured cost per token, relative to CBOW's, with eq. 3.22. It needs an idle machine.

python experiments/pswv_cost.py
"""

import time
from functools import cache, partial
from typing import Any

import numpy as np
from absl import flags
from common import Metrics, Table, run_experiment

import sentjax
from sentjax.training import Result

DATA = flags.DEFINE_string("data", None, "A corpus with five grades.")
DIM = flags.DEFINE_integer("dim", None, "m, the dimension of a word vector.")
WINDOWS = flags.DEFINE_list("windows", [], "The values of n, the context words on each side.")
EPOCHS = flags.DEFINE_integer("epochs", None, "The number of epochs to time.")

LAYER_OPTIONS: dict[str, dict[str, Any]] = {
    "order": {"pos": False, "sentiment": "none"},
    "order + POS": {"pos": True, "sentiment": "none"},
    "order + POS + 5 grades": {"pos": True, "grades": 5},
}
# The dimension of a node vector that each formula assumes, in units of m. The actual dimension is 2nm.
NODE_DIMS = {"eq. 3.22": lambda n: 1, "eq. 3.24": lambda n: n, "whole nodes": lambda n: 2 * n}

read_corpus = cache(sentjax.read_corpus)


def measure_token_time(
    model_class: type, data: str, epochs: int, seed: int, **options: Any
) -> tuple[float, Result]:
    """Returns the CPU nanoseconds per token on one thread, and the training result.

    The time of a one-epoch run is subtracted, to exclude start-up.
    """
    corpus, seconds = read_corpus(data), []
    for epoch_count in (2, 1, 1 + epochs):  # the first run includes compilation
        start = time.process_time()
        model = model_class(epochs=epoch_count, min_count=1, subsample=0, **options)
        result = sentjax.train(model, corpus, seed=seed, threads=1, progress=False)
        seconds.append(time.process_time() - start)
    return 1e9 * (seconds[2] - seconds[1]) / epochs / len(corpus.ids), result


@cache
def time_cbow(**settings: Any) -> float:
    """Returns the nanoseconds per token of CBOW as in eq. 3.21: a full window and a Huffman tree."""
    return measure_token_time(sentjax.CBOW, output_layer="hs", shrink_window=False, **settings)[0]


@cache
def compute_cost_ratios(layers: str, **settings: Any) -> dict[str, float]:
    nanoseconds, result = measure_token_time(sentjax.PSWV, **LAYER_OPTIONS[layers], **settings)
    node_count = sum(len(table) for name, table in result.tables.items() if name.endswith("_nodes"))
    window, word_count, growth = (
        settings["window"],
        len(result.vectors),
        node_count / len(result.tables["word_nodes"]),
    )
    # Eq. 3.22 over eq. 3.21, in which `growth` is 1 + λ2 + λ3.
    return {"measured": nanoseconds / time_cbow(**settings)} | {
        name: (2 * window + node_dim(window) * np.log2(growth * word_count))
        / (2 * window + np.log2(word_count))
        for name, node_dim in NODE_DIMS.items()
    }


def get_cost_ratio(source: str, **settings: Any) -> Metrics:
    return {"ratio": compute_cost_ratios(**settings)[source]}


def build_tables(seed: int) -> list[Table]:
    settings = {"data": DATA.value, "dim": DIM.value, "epochs": EPOCHS.value, "seed": seed}
    cells = {
        (f"n = {n}: {layers}", source): partial(
            get_cost_ratio, source=source, layers=layers, window=int(n), **settings
        )
        for n in WINDOWS.value
        for layers in LAYER_OPTIONS
        for source in ("measured", *NODE_DIMS)
    }
    return [Table("PSWV's cost a token over CBOW's", cells, ("layers", ""), value_format=".2f")]


if __name__ == "__main__":
    run_experiment("pswv_cost", build_tables)
