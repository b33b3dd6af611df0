"""Times the xla engine on a CPU: against the fused engine on one core, or two hosts against one.

python experiments/engines.py --data=imdb --against=fused
python experiments/engines.py --data=imdb --against=host

Each host is a process pinned to one core, which requires Linux. Only training is timed, for a few rounds.
The first round is excluded, since it includes compilation.
"""

import multiprocessing
import os
import socket
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, count

from absl import app, flags

import sentjax

DATA = flags.DEFINE_string("data", None, "Labelled texts.", required=True)
AGAINST = flags.DEFINE_enum("against", "fused", ["fused", "host"], "The baseline to compare with.")
MODEL_NAMES = flags.DEFINE_list("models", ["pswv", "joint"], "The models to run.")
MIN_ITEMS = flags.DEFINE_integer("items", 1_500_000, "The minimum number of tokens or cells to time.")


def measure_host_throughput(
    data: str, model_name: str, engine: str, min_items: int, address: str, host_count: int, host_index: int
) -> float:
    """Runs host `host_index`, and returns the combined throughput of all hosts in items per second."""
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[host_index]])
    import jax

    from sentjax.cli.runtime import ClusterFlags
    from sentjax.models import MODELS
    from sentjax.training import TrainingOptions
    from sentjax.training.engines import choose_engine
    from sentjax.training.initialization import create_initial_state

    jax.config.update("jax_platforms", "cpu")
    if host_count > 1:
        ClusterFlags(coordinator=address, hosts=host_count, host=host_index).join_cluster()
    plan = MODELS[model_name]().plan(sentjax.read_corpus(data), 0)
    runner = choose_engine(plan, TrainingOptions(engine="xla" if engine == "xla" else "fused", threads=1))
    runner.load_state(create_initial_state(plan, 0, init_table_state=runner.init_table_state))
    rounds = chain.from_iterable(runner.schedule.shuffle_blocks(0, epoch) for epoch in count())
    items_per_round = len(plan.streams[0].items) // runner.schedule.rounds_per_epoch
    jax.block_until_ready(runner.run_round(next(rounds), 0.0))
    start, round_count = time.perf_counter(), -(-min_items // items_per_round)
    jax.block_until_ready([runner.run_round(next(rounds), 0.0) for _ in range(round_count)])
    return round_count * items_per_round / (time.perf_counter() - start)


def measure_throughput(data: str, model_name: str, engine: str, host_count: int = 1) -> float:
    with socket.socket() as temporary_socket:
        temporary_socket.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{temporary_socket.getsockname()[1]}"
    with ProcessPoolExecutor(host_count, multiprocessing.get_context("spawn")) as pool:
        arguments = data, model_name, engine, MIN_ITEMS.value, address, host_count
        return min(
            future.result()
            for future in [pool.submit(measure_host_throughput, *arguments, i) for i in range(host_count)]
        )


def main(_: list[str]) -> None:
    with tempfile.TemporaryDirectory() as corpus_directory:
        sentjax.read_corpus(DATA.value).save(corpus_directory)
        for model_name in MODEL_NAMES.value:
            single_host_throughput = measure_throughput(corpus_directory, model_name, "xla")
            if AGAINST.value == "fused":
                throughputs = {
                    "xla": single_host_throughput,
                    "fused": measure_throughput(corpus_directory, model_name, "fused"),
                }
            else:
                throughputs = {
                    "two hosts": measure_throughput(corpus_directory, model_name, "xla", host_count=2),
                    "one": single_host_throughput,
                }
            throughput, baseline_throughput = throughputs.values()
            summary = ", ".join(f"{label} {x / 1e6:.2f}M" for label, x in throughputs.items())
            print(
                f"{model_name}: {summary} a second; ratio {throughput / baseline_throughput:.2f}", flush=True
            )


if __name__ == "__main__":
    app.run(main)
