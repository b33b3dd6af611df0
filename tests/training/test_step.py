import re

import jax
import numpy as np
import optax
import pytest
from support import VARIANTS, compute_stream_loss, create_random_tables, create_small_model, sample_examples

from sentjax import CBOW, Corpus
from sentjax.training import sga
from sentjax.training.initialization import create_initial_state
from sentjax.training.plan import TableState
from sentjax.training.step import train_step
from sentjax.training.xla import XlaEngine


def run_dense_step(plan, stream, state, batch, progress):
    """The reference implementation: jax.grad and optax on whole tables."""
    gradients = jax.grad(lambda rows: compute_stream_loss(stream, rows, batch))(
        {n: s.rows for n, s in state.items()}
    )
    new_state = {}
    for name, table in plan.tables.items():
        ids = np.concatenate(
            [[-1], *(batch[read.ids].ravel() for read in stream.reads if read.table == name)]
        )
        hits = np.bincount(ids[ids >= 0], minlength=table.shape[0]).clip(max=len(next(iter(batch.values()))))
        updates, optimizer = optax.with_extra_args_support(table.optimizer).update(
            gradients[name] * table.get_trainable_mask(),
            state[name].optimizer,
            hits=hits[:, None],
            progress=progress,
        )
        new_state[name] = TableState(optax.apply_updates(state[name].rows, updates), optimizer)
    return new_state


@pytest.mark.parametrize("batch_size", [3, 150], ids=["fewer-ids-than-rows", "more-ids-than-rows"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_row_wise_step_equals_dense_optax(variant, batch_size, corpus):
    plan = create_small_model(variant).plan(corpus, 0)
    stream = plan.streams[-1 if batch_size == 3 else 0]
    batch = sample_examples(stream, batch_size)
    live = np.ones(len(next(iter(batch.values()))), bool)
    tables = create_random_tables(plan, np.float32)
    actual = expected = {
        name: TableState(x, plan.tables[name].optimizer.init(x)) for name, x in tables.items()
    }
    row_wise_step = jax.jit(lambda state: train_step(plan.tables, stream.terms, state, batch, live, 0.25)[0])
    reference_step = jax.jit(lambda state: run_dense_step(plan, stream, state, batch, 0.25))
    for _ in range(2):
        actual, expected = row_wise_step(actual), reference_step(expected)
    assert not np.allclose(actual["words"].rows, tables["words"])
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5), actual, expected)


def test_sga_scales_down_gradients_above_hit_limit():
    optimizer = sga(0.1, hit_limit=4)
    updates, _ = optimizer.update(
        np.ones(3), optimizer.init(np.ones(3)), hits=np.array([1, 4, 40]), progress=0.5
    )
    np.testing.assert_allclose(updates, [-0.05, -0.05, -0.005], rtol=1e-6)


@pytest.mark.parametrize("optimizer", ["sga", "adagrad"])
def test_a_step_copies_no_table(optimizer):
    corpus = Corpus.from_texts([[f"w{i}" for i in range(3001)]])
    plan = CBOW(dim=7, min_count=1, optimizer=optimizer).plan(corpus, 0)
    engine = XlaEngine(plan, batch_size=8)
    engine.load_state(create_initial_state(plan, 0))
    arguments = engine.build_round_arguments(engine.schedule.shuffle_blocks(0, 0)[0][0], 0.0)
    code = engine.round_function.lower(*arguments).compile().as_text()
    operations = set(re.findall(r"= f32\[3001,7\]\S* ([\w-]+)\(", code))
    assert "scatter" in operations
    assert operations <= {"parameter", "get-tuple-element", "scatter", "fusion"}
