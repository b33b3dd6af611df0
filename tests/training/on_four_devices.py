"""Run in a subprocess by test_devices.py, because JAX fixes the device count at startup."""

import math
import re
import shutil
from functools import partial
from pathlib import Path

import jax
import numpy as np
import optax
import pytest
from support import (
    create_random_tables,
    create_small_model,
    generate_reviews,
    sample_examples,
    train_until_signal,
)

import sentjax
from sentjax import Corpus
from sentjax.training import Table
from sentjax.training.batch_sizing import choose_batch_size
from sentjax.training.exchange import DEVICE_AXIS, ShardedAccess, merge_replicas
from sentjax.training.initialization import create_initial_state
from sentjax.training.layout import REPLICATED, SHARDED, DeviceLayout, copy_rows_to_host
from sentjax.training.plan import TableState
from sentjax.training.step import train_step
from sentjax.training.xla import XlaEngine

COLLECTIVE_PATTERN = (
    r"= (.*?) (?:all-reduce|all-gather|all-to-all|collective-permute|reduce-scatter)(?:-start)?\("
)


def create_corpus_with_rare_words(word_count):
    texts, labels = generate_reviews(1500)
    rare_texts = [" ".join(f"w{i}" for i in range(start, start + 10)) for start in range(0, word_count, 10)]
    return Corpus.from_texts(texts + rare_texts, labels + [None] * len(rare_texts))


@pytest.fixture(scope="module")
def corpus():
    return create_corpus_with_rare_words(1000)


@pytest.mark.parametrize("min_count", [1, 2], ids=["rows-are-exchanged", "tables-are-exchanged"])
@pytest.mark.parametrize("variant", ["joint-lexicon", "sehyrank"])
def test_sharded_step_equals_replicated_step(variant, min_count, corpus):
    plan, layout = (
        create_small_model(variant, min_count=min_count).plan(corpus, 0),
        DeviceLayout(jax.devices(), sharded=True),
    )
    run_step = partial(train_step, plan.tables, plan.streams[0].terms, progress=0.25)
    batch, live, tables = (
        sample_examples(plan.streams[0], 32),
        np.arange(32) < 29,
        create_random_tables(plan, "f4"),
    )
    replicated_state = {
        name: TableState(x, plan.tables[name].optimizer.init(x)) for name, x in tables.items()
    }
    expected = jax.jit(run_step)(replicated_state, batch, live)[0]

    sharded_state = {name: layout.init_table_state(plan.tables[name], rows) for name, rows in tables.items()}
    sharded_function = jax.shard_map(
        lambda *arguments: run_step(*arguments, access=ShardedAccess)[0],
        mesh=layout.mesh,
        in_specs=SHARDED,
        out_specs=SHARDED,
        check_vma=False,
    )
    actual = jax.jit(sharded_function)(sharded_state, batch, live)
    assert not np.allclose(expected["words"].rows, tables["words"])
    for actual_leaf, expected_leaf in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(
            copy_rows_to_host(actual_leaf, len(expected_leaf)), expected_leaf, rtol=1e-4, atol=1e-6
        )


@pytest.mark.parametrize(("optimizer", "expected_state"), [(optax.adagrad(1, 0), 4), (optax.trace(0.9), 1)])
def test_merge_averages_correlated_deltas_and_sums_the_others(optimizer, expected_state):
    table, mesh = Table((3, 4), optimizer, hit_limit=4), DeviceLayout(jax.devices(), False).mesh

    def update_and_merge(rows):
        # Deltas by row: identical, orthogonal, and identical with a low hit count.
        updated_rows = rows.at[0, 0].set(1).at[1, jax.lax.axis_index(DEVICE_AXIS)].set(1).at[2, 0].set(1)
        old = TableState(rows, optimizer.init(rows))
        new = TableState(updated_rows, jax.tree.map(lambda leaf: leaf + 1, old.optimizer))
        return merge_replicas(table, old, new, np.array([50, 50, 1]))

    sharded_function = jax.shard_map(
        update_and_merge, mesh=mesh, in_specs=REPLICATED, out_specs=REPLICATED, check_vma=False
    )
    merged = jax.jit(sharded_function)(np.zeros((3, 4), np.float32))
    assert merged.rows.tolist() == [[1, 0, 0, 0], [1, 1, 1, 1], [4, 0, 0, 0]]
    assert (jax.tree.leaves(merged.optimizer)[0] == expected_state).all()


@pytest.mark.parametrize("name", ["joint-lexicon", "ecbow", "beswe"])
def test_four_devices_reach_the_single_thread_loss(name, corpus):
    model = create_small_model(name, epochs=40 if name == "beswe" else 10, min_count=1)
    (term, expected), *_ = sentjax.train(model, corpus, engine="fused", threads=1).history.items()
    for shard_tables in (False, True):
        losses = sentjax.train(model, corpus, batch_size=128, shard_tables=shard_tables).history[term]
        assert losses[-1] < expected[-1] + 0.15 * (expected[0] - expected[-1]) + 0.02 * expected[-1]


def compile_round(plan, device_count, batch_size, shard_tables):
    engine = XlaEngine(plan, batch_size, jax.devices()[:device_count], shard_tables)
    engine.load_state(create_initial_state(plan, 0, init_table_state=engine.init_table_state))
    return engine.round_function.lower(
        *engine.build_round_arguments(engine.schedule.shuffle_blocks(0, 0)[0][0], 0.0)
    ).compile()


def count_collective_bytes(program):
    """Return the output bytes of the collectives inside the step loop, and of those outside it."""
    byte_counts = {True: 0, False: 0}
    for line in program.as_text().splitlines():
        shapes = re.findall(r"32\[([\d,]+)\]", " ".join(re.findall(COLLECTIVE_PATTERN, line)))
        byte_counts["while/body" in line] += sum(
            4 * math.prod(map(int, shape.split(","))) for shape in shapes
        )
    return byte_counts[True], byte_counts[False]


def test_gpu_batch_splits_flops_and_bounds_collective_bytes_by_table_size():
    ids = np.random.default_rng(0).zipf(1.3, (700, 100)) % 3000
    corpus = Corpus.from_texts([[f"word{i}" for i in text] for text in ids])
    plan = sentjax.Joint(epochs=2000, lexicon="none").plan(corpus, 0)
    batch_size, table_bytes = (
        choose_batch_size(plan, "gpu", 4),
        4 * sum(math.prod(x.shape) for x in plan.tables.values()),
    )
    assert batch_size == 4 * 16384

    replicated_program = compile_round(plan, 4, batch_size, None)
    bytes_per_step, bytes_per_round = count_collective_bytes(replicated_program)
    assert bytes_per_step == 0
    assert table_bytes <= bytes_per_round < 1.05 * table_bytes
    assert (
        replicated_program.cost_analysis()["flops"]
        < 0.3 * compile_round(plan, 1, batch_size, None).cost_analysis()["flops"]
    )
    assert (
        table_bytes < count_collective_bytes(compile_round(plan, 4, batch_size, True))[0] < 1.3 * table_bytes
    )


def test_sparsely_read_tables_are_sharded_and_not_transferred():
    plan = create_small_model("cbow", min_count=1, epochs=1, window=1, negatives=1).plan(
        create_corpus_with_rare_words(60_000), 0
    )
    assert XlaEngine(plan).layout.sharded
    bytes_per_step, _ = count_collective_bytes(compile_round(plan, 4, 32, None))
    assert 0 < bytes_per_step < 4 * math.prod(plan.tables["words"].shape) / 100


def test_tables_stay_sharded_during_init_save_and_resume(corpus, tmp_path, monkeypatch):
    from orbax.checkpoint import v1 as ocp

    model, options = (
        create_small_model("ecbow-sum-adagrad", min_count=1),
        {"shard_tables": True, "batch_size": 64},
    )
    row_count, shard_sizes = len(corpus.words), []
    assert row_count % 4

    def record_shard_sizes(function):
        def record_and_call(*arguments, **keywords):
            tables = [x for x in jax.tree.leaves(arguments) if np.ndim(x) == 2 and len(x) >= row_count]
            shard_sizes.extend(x.addressable_shards[0].data.shape[0] for x in tables)
            return function(*arguments, **keywords)

        return record_and_call

    uninterrupted = sentjax.train(model, corpus, **options)
    monkeypatch.setattr(XlaEngine, "load_state", record_shard_sizes(XlaEngine.load_state))
    monkeypatch.setattr(ocp, "save_checkpointables", record_shard_sizes(ocp.save_checkpointables))
    train_until_signal(model, corpus, tmp_path, **options)
    resumed = sentjax.train(model, corpus, checkpoints=tmp_path, resume=True, **options)
    assert shard_sizes == [row_count // 4 + 1] * 3 * 4  # two tables and their accumulators, three times
    assert resumed.vectors.vectors.tobytes() == uninterrupted.vectors.vectors.tobytes()


@pytest.mark.parametrize("shard_tables", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_stored_checkpoints_resume_in_either_layout(version, shard_tables, tmp_path):
    formats_directory = Path(__file__).parents[1] / "formats"
    result = sentjax.train(
        sentjax.ECBOW(dim=4, window=2, epochs=4, min_count=1, subsample=0, optimizer="adagrad"),
        sentjax.read_corpus(formats_directory / "corpus_1"),
        checkpoints=shutil.copytree(formats_directory / f"checkpoint_{version}", tmp_path / "checkpoints"),
        resume=True,
        shard_tables=shard_tables,
    )
    first, second, third, _ = result.history["context"]
    assert first > second > third
