import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from numba import njit
from support import create_small_model, generate_reviews

import sentjax
from sentjax import Corpus, InputError, Vectors
from sentjax.objectives.links import squared_error
from sentjax.training import Columns, Concat, LinkTerm, Lookup, Plan, Rows, Shared, Stream, Sum, Table, sga
from sentjax.training.fused import simd
from sentjax.training.fused.engine import FusedEngine
from sentjax.training.fused.storage import SharedTable
from sentjax.training.plan import TableState


class SingleTableModel:
    """Both reads use one table, so ids repeat across them. Some ids are padding."""

    def __init__(self, left, right, link=squared_error, optimizer=None, id_limit=6):
        self.reads, self.link, self.id_limit = (left, right), link, id_limit
        self.optimizer = optimizer or optax.adagrad(0.1)

    def plan(self, corpus, seed):
        generator = np.random.default_rng(seed)
        a, b = generator.integers(-1, self.id_limit, (2, 200, 3))
        examples = Columns(a=a, b=b, target=generator.random(200), scale=generator.random(200))
        table = Table((6, 5), self.optimizer, spread=0.5, constants={4: 0.5})
        stream = Stream(examples, [LinkTerm("fit", self.link, self.reads, ("target",), weight=0.7)])
        return Plan({"t": table}, [stream], 1, lambda tables: Vectors("abcdef", tables["t"]))


def compute_hinge_loss(score, target):
    return jnp.where(score < target, (score - target) ** 2, 0.1 * jnp.abs(score))


@pytest.mark.parametrize(
    "model",
    [
        SingleTableModel(Rows("t", "a"), Rows("t", "b")),
        SingleTableModel(Rows("t", "a"), Sum("t", "b", "scale"), compute_hinge_loss, sga(0.05)),
        SingleTableModel(Concat("t", "a"), Concat("t", "b"), optimizer=optax.sgd(0.01, momentum=0.5)),
    ],
)
def test_fused_matches_xla_across_reads_links_and_row_wise_optimizers(model, corpus):
    actual, expected_result = (
        sentjax.train(model, corpus, engine=engine, batch_size=1) for engine in ("fused", "xla")
    )
    np.testing.assert_allclose(actual.tables["t"], expected_result.tables["t"], atol=1e-4)
    assert actual.history["fit"] == pytest.approx(expected_result.history["fit"], rel=1e-4)
    assert (actual.tables["t"][:, 4] == 0.5).all()


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"link": lambda x, y: jnp.arctan(x - y)}, "operation 'atan'"),
        ({"optimizer": optax.adam(0.1)}, "not per row"),
    ],
)
def test_untraceable_plan_is_rejected_by_fused_and_auto_selects_xla(settings, reason, corpus):
    model = SingleTableModel(Rows("t", "a"), Rows("t", "b"), **settings)
    with pytest.raises(InputError, match=reason):
        sentjax.train(model, corpus, engine="fused")
    assert sentjax.train(model, corpus).engine == "xla"


class SharedLayerModel:
    """Each example's rows are paired with all 20 rows of a shared layer."""

    def __init__(self, reads):
        self.reads = reads

    def plan(self, corpus, seed):
        generator = np.random.default_rng(seed)
        examples = Columns(a=generator.integers(-1, 6, (50, 2)), target=generator.random(50))
        tables = {
            "t": Table((6, 5), sga(0.01), spread=0.5),
            "layer": Table((20, 5), optax.adagrad(0.1), spread=0.5),
        }
        terms = [LinkTerm("fit", squared_error, self.reads, ("target",))]
        stream = Stream(examples, terms, lookups={"units": Lookup(np.arange(20, dtype=np.int32))})
        return Plan(tables, [stream], 1, lambda tables: Vectors("abcdef", tables["t"]))


@pytest.mark.parametrize("order", [1, -1])
def test_shared_read_matches_xla(order, corpus):
    model = SharedLayerModel((Rows("t", "a"), Shared("layer", "units"))[::order])
    actual, expected_result = (
        sentjax.train(model, corpus, engine=engine, batch_size=1) for engine in ("fused", "xla")
    )
    for name, table in expected_result.tables.items():
        np.testing.assert_allclose(actual.tables[name], table, atol=1e-4)
    assert actual.history["fit"] == pytest.approx(expected_result.history["fit"], rel=1e-4)


def test_unknown_read_type_is_rejected_by_fused_and_auto_selects_xla(corpus):
    class MaxPool(Sum):
        def pool_rows(self, rows, example):
            return rows.max(0)

    model = SingleTableModel(Rows("t", "a"), MaxPool("t", "b"))
    with pytest.raises(InputError, match="a read of type MaxPool"):
        sentjax.train(model, corpus, engine="fused")
    assert sentjax.train(model, corpus).engine == "xla"


@pytest.mark.parametrize("name", ["pswv", "skipgram"])
def test_oversized_window_is_rejected_by_fused(name, corpus):
    with pytest.raises(InputError, match="floats; use `engine='xla'`"):
        sentjax.train(create_small_model(name, dim=1000, window=100), corpus, engine="fused")


@pytest.mark.parametrize("engine", ["fused", "xla"])
def test_out_of_range_id_raises_input_error(engine, corpus):
    with pytest.raises(InputError, match="'a' contains the id 6, but the table 't' has 6 rows"):
        sentjax.train(SingleTableModel(Rows("t", "a"), Rows("t", "b"), id_limit=7), corpus, engine=engine)


def test_inline_exp_and_log_have_float32_accuracy():
    @njit
    def apply_exp_and_log(x, out):
        for offset in range(0, len(x), 16):
            simd.store(out[0], offset, simd.exp(simd.load(x, offset, 16)))
            simd.store(out[1], offset, simd.log(simd.load(out[0], offset, 16)))

    x, out = np.linspace(-30, 30, 1600, dtype=np.float32), np.empty((2, 1600), np.float32)
    apply_exp_and_log(x, out)
    np.testing.assert_allclose(out[0], np.exp(x.astype(float)), rtol=1e-6)
    np.testing.assert_allclose(out[1], x, rtol=1e-6, atol=1e-6)


def test_merge_averages_correlated_deltas_and_sums_the_others():
    table, rows = Table((5, 2), optax.adagrad(1.0, 0.0), hit_limit=4), np.zeros((5, 2), np.float32)
    shared = SharedTable(
        table, TableState(rows, table.optimizer.init(rows)), thread_count=2, max_accessed_rows=5
    )
    copies = shared.copies.reshape(2, 5, 2, 16)
    copies[:] = 0
    copies[:, :, :, 0] = 1
    copies[1, 1, 0, :2] = 0, 1
    # Deltas by row: identical, orthogonal, identical with a low hit count, from one thread, and none.
    shared.slots[0, :4], shared.slots[1, :3] = [(0, 50), (1, 50), (2, 1), (3, 50)], [(0, 50), (1, 50), (2, 1)]
    for thread_index in range(2):
        shared.merge_copies(thread_index)
    assert shared.state.rows.tolist() == [[1, 0], [1, 1], [2, 0], [1, 0], [0, 0]]
    assert jax.tree.leaves(shared.state.optimizer)[0][:, 0].tolist() == [2, 2, 2, 1, 0]
    assert (shared.slots == [-1, 0]).all()


@pytest.mark.parametrize("name", ["joint", "skipgram", "ecbow", "pswv"])
def test_multithreaded_training_is_deterministic_and_close_to_single_thread_loss(name):
    corpus, model = Corpus.from_texts(*generate_reviews(8000)), create_small_model(name, epochs=25)
    assert FusedEngine(model.plan(corpus, 0), 8).thread_count == 8
    first, repeated, single_thread = (
        sentjax.train(model, corpus, threads=thread_count, scorer=False) for thread_count in (8, 8, 1)
    )
    assert first.vectors.vectors.tobytes() == repeated.vectors.vectors.tobytes()
    assert first.vectors.vectors.tobytes() != single_thread.vectors.vectors.tobytes()
    # With 25 words every row's deltas are averaged, which slows low-weight terms but must not stall them.
    (term, expected), *_ = single_thread.history.items()
    assert first.history[term][-1] == pytest.approx(expected[-1], rel=0.05)
    for term, losses in single_thread.history.items():
        assert first.history[term][-1] < losses[-1] + 0.15
