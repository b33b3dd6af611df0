import re

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import create_small_model, generate_reviews

import sentjax
from sentjax.objectives.links import squared_error
from sentjax.training import Columns, LinkTerm, Plan, Rows, Stream, Sum, Table, batches, sga
from sentjax.training.initialization import create_initial_state
from sentjax.training.slots import build_slots, compute_buffer_capacities, mask_fitting_examples, pool_batch
from sentjax.training.xla import XlaEngine

BAG = Sum("words", "bag", "scale")


@given(st.integers(0, 2**32 - 1), st.floats(0, 1))
def test_packed_sum_equals_padded_sum_for_examples_within_capacity(seed, density):
    generator = np.random.default_rng(seed)
    table, live = generator.normal(size=(9, 3)), generator.random(6) < 0.8
    bags = np.where(generator.random((6, 5)) < density, generator.integers(9, size=(6, 5)), -1)
    batch = {"bag": bags, "scale": generator.random((6, 5))}
    fit_mask = np.asarray(mask_fitting_examples({BAG: 12}, batch, live))
    assert fit_mask[0]
    assert sorted(fit_mask, reverse=True) == list(fit_mask)

    slots, selected_mask = build_slots(BAG, batch, live & fit_mask, 9, capacity=12), live & fit_mask
    assert sorted(slots.ids[slots.hit_counts > 0]) == sorted(bags[selected_mask][bags[selected_mask] >= 0])
    expected = pool_batch(BAG, table[bags] * (bags >= 0)[..., None], batch) * selected_mask[:, None]
    np.testing.assert_allclose(slots.pool_rows(table[slots.ids]), expected, atol=1e-5)


def create_bag_plan(lengths):
    """Create a plan in which example i reads `lengths[i]` unique words and one shared axis row."""
    columns = np.arange(32)
    bags = np.where(columns < lengths[:, None], np.cumsum(lengths)[:, None] - 1 - columns, -1)
    ones = np.ones(len(bags), np.float32)
    examples = Columns(bag=bags, scale=ones, target=ones, first=np.zeros(len(bags), int))
    term = LinkTerm("fit", squared_error, (BAG, Rows("axis", "first")), ("target",))
    tables = {"words": Table((lengths.sum(), 7), sga(1e-3)), "axis": Table((1, 7), sga(1e-3), spread=1)}
    return Plan(
        tables, [Stream(examples, [term])], 1, lambda trained: sentjax.Vectors(["axis"], trained["axis"])
    )


def test_examples_longer_than_the_probed_ones_are_each_trained_once():
    plan = create_bag_plan(np.repeat([2, 32], [5000, 300]))
    assert compute_buffer_capacities(plan.streams[0], 64)[BAG] < 64 * 3
    engine = XlaEngine(plan, 64)
    engine.load_state(create_initial_state(plan, 0))
    totals = [engine.run_round(blocks, 0.0)[0] for blocks in engine.schedule.shuffle_blocks(0, 0)]
    assert np.sum(totals, axis=0)[0, 1] == 5300
    assert np.asarray(engine.get_state()["words"].rows).all()


def test_single_row_table_scatters_one_summed_gradient():
    plan = create_bag_plan(np.full(100, 2))
    engine = XlaEngine(plan, 50)
    engine.load_state(create_initial_state(plan, 0))
    code = engine.round_function.lower(
        *engine.build_round_arguments(engine.schedule.shuffle_blocks(0, 0)[0][0], 0.0)
    ).as_text()
    assert re.findall(r"\}\) : \(tensor<1x7xf32>, tensor<\w+>, tensor<(\d+)x7xf32>\)", code) == ["1"]


def test_step_count_excludes_tokens_dropped_by_subsampling(corpus, monkeypatch):
    plan, original_step, steps = create_small_model("cbow").plan(corpus, 0), batches.train_step, []

    def count_and_step(*arguments):
        jax.debug.callback(lambda: steps.append(1))
        return original_step(*arguments)

    monkeypatch.setattr(batches, "train_step", count_and_step)
    engine = XlaEngine(plan, 16)
    engine.load_state(create_initial_state(plan, 0))
    (block,), *_ = engine.schedule.shuffle_blocks(0, 0)
    example_count = int(engine.run_round([block], 0.0)[0][0, 1])
    assert len(steps) == pytest.approx(example_count / 16, abs=2)
    assert len(steps) < 0.8 * block.get_padded_size(plan.streams[0].items) / 16


def test_joint_losses_at_large_batch_size_are_close_to_single_thread_losses():
    corpus, model = (
        sentjax.Corpus.from_texts(*generate_reviews(4000)),
        create_small_model("joint-lexicon", epochs=20),
    )
    single_thread, batched = (
        sentjax.train(model, corpus, **x).history for x in ({"threads": 1}, {"batch_size": 1024})
    )
    assert batched["context"][-1] < 1.01 * single_thread["context"][-1]
    assert batched["seeds"][-1] < 2 * single_thread["seeds"][-1]


@given(st.integers(0, 200), st.integers(1, 40))
def test_interleave_indices_is_a_permutation_with_constant_stride(example_count, batch_size):
    order = np.asarray(batches.interleave_indices(np.arange(example_count), example_count, batch_size))
    assert sorted(order) == list(range(example_count))
    if example_count >= batch_size:
        assert list(order[:batch_size]) == [
            index * (example_count // batch_size) for index in range(batch_size)
        ]


def test_row_with_contiguous_examples_is_updated_in_every_step():
    examples = Columns(word=np.arange(8).repeat(8), first=np.zeros(64, int), target=np.ones(64, np.float32))
    term = LinkTerm("fit", squared_error, (Rows("words", "word"), Rows("axis", "first")), ("target",))
    tables = {"words": Table((8, 1), sga(0.25, 1)), "axis": Table((1, 1), sga(0.25), constants={0: 1.0})}
    plan = Plan(tables, [Stream(examples, [term])], 1, None)
    engine = XlaEngine(plan, 8)
    engine.load_state(create_initial_state(plan, 0))
    engine.run_round(engine.schedule.shuffle_blocks(0, 0)[0], 0.0)
    np.testing.assert_allclose(engine.get_state()["words"].rows, 1 - 0.5**8)  # each step halves the error
