import signal
import socket
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import create_small_model, start_python, wait_for_exit

import sentjax
from sentjax import InputError
from sentjax.cli.runtime import ClusterFlags
from sentjax.training import Columns, Plan, Rows, Stream, Table, Term, sga, xla
from sentjax.training.batch_sizing import choose_batch_size, choose_schedule
from sentjax.training.initialization import create_initial_state
from sentjax.training.xla import XlaEngine


def find_free_address():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{listener.getsockname()[1]}"


def test_four_device_suite_passes():
    process = start_python(
        "-m", "pytest", "-q", Path(__file__).with_name("on_four_devices.py"), JAX_NUM_CPU_DEVICES="4"
    )
    stdout, _ = process.communicate(timeout=900)
    assert process.returncode == 0, stdout


@pytest.mark.parametrize("layout", ["--noshard_tables", "--shard_tables"])
def test_two_hosts_match_two_devices_on_one_host(layout, reviews_csv, tmp_path):
    command = ["-m", "sentjax", "train", f"--data={reviews_csv}", "--model=ecbow", layout]
    command += ["--dim=10", "--epochs=2", "--batch_size=32", "--checkpoint_seconds=0"]
    cluster = [f"--out={tmp_path / 'two'}", f"--coordinator={find_free_address()}", "--hosts=2"]
    hosts = [start_python(*command, *cluster, f"--host={i}") for i in range(2)]
    try:
        assert all("devices: 2" in wait_for_exit(host)[1] for host in hosts)
    finally:
        for host in hosts:
            host.kill()
    wait_for_exit(start_python(*command, f"--out={tmp_path / 'one'}", JAX_NUM_CPU_DEVICES="2"))
    np.testing.assert_allclose(*(sentjax.load(tmp_path / x).vectors for x in ("two", "one")), atol=1e-5)


def test_sigterm_terminates_a_joined_host_before_training():
    script = f"""
import time
from sentjax.cli.runtime import ClusterFlags
ClusterFlags(coordinator={find_free_address()!r}, hosts=1, host=0).join_cluster()
print("joined", flush=True)
time.sleep(20)
"""
    host = start_python("-c", script)
    assert host.stdout.readline() == "joined\n"
    host.send_signal(signal.SIGTERM)
    wait_for_exit(host, -signal.SIGTERM)


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        *(
            (ClusterFlags(False, x, 1, 0), "an address and a port")
            for x in ("localhost", "localhost:", "localhost:70000", ":80", "")
        ),
        (ClusterFlags(coordinator="localhost:8476"), "must be passed together"),
        (ClusterFlags(False, "localhost:8476", 2, 2), "must be at least 0"),
        (ClusterFlags(distributed=True), "found no TPU pod"),
    ],
)
def test_invalid_cluster_options_raise_input_error(cluster, message, monkeypatch):
    def fail_initialization(*_, **__):
        raise ValueError("coordinator_address should be defined.")

    monkeypatch.setattr(jax.distributed, "initialize", fail_initialization)
    with pytest.raises(InputError, match=message):
        cluster.join_cluster()


def test_out_of_memory_error_reports_the_batch_size(corpus):
    def compute_oversized_loss(row):  # a batch needs more bytes than a process can address
        return jax.lax.optimization_barrier(jnp.sin(row[0] * jnp.arange(1 << 30, dtype=jnp.float32))).max()

    class OversizedModel:
        def plan(self, corpus, seed):
            stream = Stream(
                Columns(word=np.zeros(1 << 17, int)),
                [Term("oversized", compute_oversized_loss, (Rows("t", "word"),))],
            )
            return Plan({"t": Table((2, 1), sga(0.1))}, [stream], 1, lambda tables: None)

    with pytest.raises(InputError, match="out of memory .* batch: 131072. Lower `batch_size`"):
        sentjax.train(OversizedModel(), corpus, batch_size=1 << 17)


@pytest.mark.parametrize(("cache_bytes", "expected_pass_count"), [(1 << 20, 1), (0, 3)])
def test_corpus_within_the_cache_limit_is_uploaded_once(
    cache_bytes, expected_pass_count, corpus, monkeypatch
):
    plan, read_sizes = create_small_model("cbow").plan(corpus, 0), []
    monkeypatch.setattr(xla, "CPU_CORPUS_BYTES", cache_bytes)
    engine, items = XlaEngine(plan), plan.streams[0].items
    engine.load_state(create_initial_state(plan, 0))
    monkeypatch.setattr(
        items,
        "read",
        lambda start, stop, original_read=items.read: (
            read_sizes.append(stop - start) or original_read(start, stop)
        ),
    )
    for epoch in range(3):
        for blocks in engine.schedule.shuffle_blocks(0, epoch):
            engine.run_round(blocks, 0.0)
    assert sum(read_sizes) == expected_pass_count * len(items)


def test_default_batch_size_scales_with_platform_device_count_and_run_length(corpus):
    short_plan, long_plan = (
        create_small_model("cbow", epochs=epochs).plan(corpus, 0) for epochs in (10, 100_000)
    )
    assert choose_batch_size(short_plan, "gpu") == choose_batch_size(short_plan, "cpu") < 64
    assert 64 < choose_batch_size(long_plan, "cpu") < choose_batch_size(long_plan, "gpu")
    assert choose_batch_size(long_plan, "gpu", device_count=4) == 4 * choose_batch_size(long_plan, "gpu")
    assert choose_batch_size(short_plan, "gpu", device_count=4) == choose_batch_size(short_plan, "gpu")


def test_cpu_hosts_merge_large_tables_at_the_minimum_merge_count():
    cells = Columns(word=np.broadcast_to(0, 10**7))
    stream = Stream(cells, [Term("norm", jnp.linalg.norm, (Rows("t", "word"),))])

    def count_rounds(row_count, platform, device_count):
        return choose_schedule(
            Plan({"t": Table((row_count, 100), sga(0.1))}, [stream], 5, None), platform, device_count, 256
        ).rounds_per_epoch

    assert count_rounds(100, "cpu", 2) == count_rounds(10**6, "gpu", 2) < count_rounds(10**6, "gpu", 8)
    assert [5 * count_rounds(10**6, "cpu", device_count) for device_count in (2, 4)] == [20, 40]
