"""User-supplied parts, optax transformations and schedules."""

import logging
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from support import (
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    compute_stream_loss,
    create_random_tables,
    create_small_model,
    sample_examples,
    train_until_signal,
)

import sentjax
from sentjax import InputError, Part
from sentjax.models import MODELS
from sentjax.models.parts.axes import make_seed_part
from sentjax.training import Columns, LinkTerm, Rows, Table, scale_by_progress, sga
from sentjax.training.optimizer_properties import infer_optimizer_properties
from sentjax.training.plan import TableState
from sentjax.training.step import train_step


def hinge_loss(score, sign):
    return jax.nn.relu(1 - sign * score)


def make_repulsion_part(trunk, name="repulsion", weight=1.0):
    a, b = (np.full(200, trunk.index[word]) for word in ("film", "plot"))
    term = LinkTerm(name, hinge_loss, (trunk.word("a"), trunk.word("b")), ("sign",), weight)
    return Part([term], Columns(a=a, b=b, sign=np.full(200, -1.0)))


@pytest.mark.parametrize("variant", [*MODELS, "pswv-five-senses-adagrad"])
def test_a_part_reads_the_words_vectors_in_every_model(variant, corpus):
    plan = create_small_model(variant, extra=[make_repulsion_part]).plan(corpus, 0)
    tables, stream = create_random_tables(plan, np.float32), plan.streams[-1]
    tables["contexts"] = np.zeros((len(tables["words"]), 12), np.float32)  # which GloVe adds to its words
    vectors = {"joint": lambda: compose_word_vectors(plan, tables, corpus)}.get(
        variant, lambda: plan.vectors(tables)
    )()
    stream = replace(stream, terms=[replace(stream.terms[0], loss=lambda score, _: score)])
    expected = vectors["film"] @ vectors["plot"]
    assert compute_stream_loss(stream, tables, sample_examples(stream, 1)) == pytest.approx(
        expected, abs=1e-5
    )
    padding = {"a": np.array([-1]), "b": np.array([0]), "sign": np.ones(1)}
    padding |= {name: lookup.gather_values(padding) for name, lookup in stream.lookups.items()}
    assert compute_stream_loss(stream, tables, padding) == 0
    assert list(plan.settings["extra"]) == ["repulsion"]


def compose_word_vectors(plan, tables, corpus):
    """`joint`'s word vectors before centring and stretching."""
    rows, weights = (plan.streams[0].lookups[name].values for name in ("spelling", "spelling_weights"))
    return dict(
        zip(corpus.words, np.einsum("ws,wsd->wd", weights * (rows >= 0), tables["words"][rows]), strict=False)
    )


@pytest.mark.parametrize("name", ["joint", "beswe"])
def test_a_part_has_the_same_effect_on_fused_and_xla(name, corpus):
    baseline, repelled = (
        sentjax.train(create_small_model(name, extra=x), corpus, threads=1, scorer=False)
        for x in ([], [make_repulsion_part])
    )
    assert repelled.engine == "fused"
    assert repelled.vectors.similarity("film", "plot") < baseline.vectors.similarity("film", "plot") - 0.3
    reference = sentjax.train(
        create_small_model(name, extra=[make_repulsion_part]),
        corpus,
        engine="xla",
        batch_size=1,
        scorer=False,
    )
    np.testing.assert_allclose(repelled.tables["words"], reference.tables["words"], atol=1e-3)


def test_a_part_of_joint_works_in_another_model(corpus):
    def make_seeds_part(trunk):
        signs = np.isin(trunk.words, POSITIVE_WORDS).astype(int) - np.isin(trunk.words, NEGATIVE_WORDS)
        axis = Table((1, trunk.dim), sga(0.05), spread=0.5)
        return make_seed_part(trunk.word("word"), axis, signs, np.ones(len(signs)))

    result = sentjax.train(
        create_small_model("pswv", pos=False, sentiment="none", extra=[make_seeds_part]), corpus
    )
    good, bad = (
        result.vectors[words] @ result.tables["seed_axis"][0] for words in (POSITIVE_WORDS, NEGATIVE_WORDS)
    )
    assert good.min() > 0 > bad.max()


OPTIMIZERS = {
    "sgd": (optax.sgd(optax.linear_schedule(0.1, 0, 5)), True),
    "clipped": (optax.chain(optax.clip_by_global_norm(0.1), optax.adagrad(0.1)), True),
    "adafactor": (optax.adafactor(0.1, min_dim_size_to_factor=2), True),
    "adam": (optax.adam(0.1), False),
    "decay": (optax.chain(optax.add_decayed_weights(0.1), optax.sgd(0.1)), False),
    "noisy": (optax.noisy_sgd(0.1, key=0), False),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_optimizer_properties_predict_equality_with_dense_optax(name, corpus):
    optimizer, is_exact = OPTIMIZERS[name]
    plan = create_small_model("cbow", optimizer={"words": optimizer}).plan(corpus, 0)
    (stream,), tables = plan.streams, create_random_tables(plan, np.float32)
    state = {name: TableState(x, plan.tables[name].optimizer.init(x)) for name, x in tables.items()}

    @jax.jit
    def step_sparse_and_dense(state, dense, batch):
        gradient = jax.grad(
            lambda x: compute_stream_loss(stream, {"words": x, "outputs": state["outputs"].rows}, batch)
        )
        updates, optimizer_state = optimizer.update(gradient(dense.rows), dense.optimizer, dense.rows)
        sparse_state = train_step(plan.tables, stream.terms, state, batch, np.ones(2, bool), 0.0)[0]
        return sparse_state, TableState(dense.rows + updates, optimizer_state)

    dense, examples = state["words"], sample_examples(stream)
    for start in (0, 50, 100):
        state, dense = step_sparse_and_dense(
            state, dense, {name: x[start : start + 2] for name, x in examples.items()}
        )
    properties = infer_optimizer_properties("words", plan.tables["words"])
    assert np.allclose(state["words"].rows, dense.rows, atol=1e-5) == is_exact
    assert (properties.needs_all_rows or not properties.updates_without_gradient) == is_exact


@pytest.mark.parametrize("noise", [[], [optax.add_noise(1e-4, 0.5, 0)]], ids=["adam", "random"])
def test_custom_optimizer_and_parts_resume_exactly_and_reject_changes(noise, corpus, tmp_path, caplog):
    def make_model(steps=3000, extra=(make_repulsion_part,)):
        optimizer = optax.chain(*noise, optax.adam(optax.cosine_decay_schedule(0.02, steps)))
        return create_small_model("cbow", optimizer=optimizer, extra=extra)

    with caplog.at_level(logging.INFO, "sentjax"):
        uninterrupted = sentjax.train(make_model(), corpus)
    assert "differ from dense optax for words, outputs" in caplog.text
    assert uninterrupted.history["context"][-1] < uninterrupted.history["context"][0]
    train_until_signal(make_model(), corpus, tmp_path, after_rounds=2)
    reweighted_parts = [lambda trunk: make_repulsion_part(trunk, weight=2.0)]
    for other, name in [(make_model(steps=3001), "optimizer"), (make_model(extra=reweighted_parts), "extra")]:
        with pytest.raises(InputError, match=f"its `{name}` was"):
            sentjax.train(other, corpus, checkpoints=tmp_path, resume=True)
    resumed = sentjax.train(make_model(), corpus, checkpoints=tmp_path, resume=True)
    assert resumed.vectors.fingerprint == uninterrupted.vectors.fingerprint


def test_schedule_sets_the_learning_rate_and_the_step_count_is_logged(corpus, caplog):
    steps = []

    def record_schedule_step(step):
        jax.debug.callback(steps.append, step)
        return 0.1

    with caplog.at_level(logging.INFO, "sentjax"):
        scheduled = sentjax.train(
            create_small_model("glove", learning_rate=record_schedule_step), corpus, batch_size=64
        )
    assert f"schedule: {max(steps) + 1} for words" in caplog.text
    fixed = sentjax.train(create_small_model("glove", learning_rate=0.1), corpus, batch_size=64)
    np.testing.assert_allclose(scheduled.tables["words"], fixed.tables["words"], atol=1e-4)


def test_one_table_can_be_frozen_and_another_follow_the_runs_progress_on_fused(corpus):
    cosine = optax.chain(optax.rmsprop(0.01), scale_by_progress(lambda x: jnp.cos(x * jnp.pi / 2)))
    model = create_small_model("cbow", optimizer={"words": optax.set_to_zero(), "outputs": cosine})
    result = sentjax.train(model, corpus, engine="fused")
    assert (
        result.tables["words"] == model.plan(corpus, 0).tables["words"].create_initial_rows("words", 0)
    ).all()
    assert result.history["context"][-1] < result.history["context"][0]


def make_parts_reading(table, field, ids=(1, 2)):
    return [Part([LinkTerm("mine", hinge_loss, (Rows(table, "a"),) * 2, (field,))], Columns(a=np.array(ids)))]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimizer": optax.adam}, "such as optax.adam"),
        ({"optimizer": "adam"}, "one of sga, adagrad"),
        ({"optimizer": optax.adam(0.1), "learning_rate": 0.1}, "omit `learning_rate`"),
        ({"optimizer": {"inputs": optax.adam(0.1)}}, "available: words, outputs"),
        ({"optimizer": optax.lbfgs()}, "sentjax.functional"),
        ({"extra": make_repulsion_part}, "a list of parts"),
        ({"extra": [lambda _: None]}, "must be or return a Part"),
        ({"extra": [make_repulsion_part, make_repulsion_part]}, "already has a term 'repulsion'"),
        ({"extra": make_parts_reading("inputs", "a")}, "unknown table 'inputs'; available: words, outputs"),
        ({"extra": make_parts_reading("words", "b")}, "unknown field 'b'; available: a"),
        ({"extra": make_parts_reading("words", "a", ids=())}, "no examples"),
        ({"extra": make_parts_reading("words", "a", ids=[0.5])}, "must contain ids"),
    ],
)
def test_invalid_customization_raises_input_error(settings, message, corpus):
    with pytest.raises(InputError, match=message):
        sentjax.train(create_small_model("cbow", **settings), corpus)
