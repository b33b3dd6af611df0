from collections import Counter

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.flatten_util import ravel_pytree
from support import NEGATIVE_WORDS, POSITIVE_WORDS, create_random_tables, create_small_model

import sentjax
from sentjax import InputError
from sentjax.models import MODELS
from sentjax.training import batch_sampler

KEY = jax.random.key(0)


@pytest.mark.parametrize("name", MODELS)
def test_vmapped_optax_loop_trains_two_seeds_and_compiles_once(name, corpus):
    problem, optimizer, traces = sentjax.functional(create_small_model(name), corpus), optax.adamw(0.03), []

    def train_step(params, state, batch):
        traces.append(1)
        loss, gradients = jax.value_and_grad(problem.loss)(params, batch)
        updates, state = optimizer.update(gradients, state, params)
        return optax.apply_updates(params, updates), state, loss

    params = jax.jit(jax.vmap(problem.init))(jax.random.split(KEY))
    state, vmapped_step, mean_losses = (
        jax.vmap(optimizer.init)(params),
        jax.jit(jax.vmap(train_step, (0, 0, None))),
        [],
    )
    for key in jax.random.split(KEY, 4):
        losses = []
        for batch in problem.batches(key, 64):
            params, state, loss = vmapped_step(params, state, batch)
            losses.append(loss)
        mean_losses.append(np.mean(losses, axis=0))
    assert len(traces) == 1
    assert (mean_losses[-1] < mean_losses[0]).all()
    first, second = (problem.vectors({name: x[seed] for name, x in params.items()}) for seed in (0, 1))
    assert first.metadata["model"] == MODELS[name].__name__
    assert not np.allclose(first.vectors, second.vectors)
    if name in ("joint", "pswv"):
        assert first.polarity(POSITIVE_WORDS).min() > first.polarity(NEGATIVE_WORDS).max()
    with pytest.raises(InputError, match="one seed"):
        problem.vectors(params)


@pytest.mark.parametrize("batch_size", [7, 10_000])
def test_an_epoch_has_each_example_of_each_stream_once(batch_size, corpus, monkeypatch):
    monkeypatch.setattr(batch_sampler, "MAX_BLOCK_SIZE", 1000)
    problem = sentjax.functional(create_small_model("ecbow", subsample=0, min_count=1), corpus)
    batches, word_counts, text_count = list(problem.batches(KEY, batch_size)), Counter(), 0
    assert list(batches[0]) == ["context", "sentiment", "sentiment_2"]
    for batch in batches:
        assert len(batch["context"]["live"]) == batch_size
        word_counts.update(batch["context"]["outputs"][batch["context"]["live"], 0].tolist())
        text_count += batch["sentiment"]["live"].sum() + batch["sentiment_2"]["live"].sum()
    assert [word_counts[word] for word in range(len(corpus.words))] == corpus.counts.tolist()
    assert text_count == np.count_nonzero(corpus.labels.signs)
    same_key_batch, other_key_batch = (
        next(problem.batches(key, batch_size))["context"] for key in (KEY, jax.random.PRNGKey(1))
    )
    assert (same_key_batch["outputs"] == batches[0]["context"]["outputs"]).all()
    assert (other_key_batch["outputs"] != same_key_batch["outputs"]).any()


def test_problem_losses_equal_the_training_history(corpus):
    model = create_small_model("beswe", learning_rate=0, epochs=1)
    result, problem = sentjax.train(model, corpus, engine="xla"), sentjax.functional(model, corpus)
    (batch,) = problem.batches(KEY, 5000)
    expected = {term: losses[0] for term, losses in result.history.items()}
    assert problem.losses(result.tables, batch) == pytest.approx(expected, rel=1e-4)
    total = expected["context"] + model.gamma * expected["sentiment"]
    assert problem.loss(result.tables, batch) == pytest.approx(total, rel=1e-4)
    assert problem.vectors(result.tables).fingerprint == result.vectors.fingerprint


@pytest.mark.parametrize("name", ["pswv", "glove", "cw"])
def test_per_example_gradients_and_hessian_are_consistent_with_the_batch_gradient(name, corpus):
    problem = sentjax.functional(create_small_model(name, dim=2, window=1), corpus)
    params, batch = (
        create_random_tables(problem.plan, np.float32),
        problem.batch_sampler.sample_probe_batch(8),
    )
    compute_gradients = jax.jit(jax.grad(problem.loss))
    batch_gradients, example_gradients = (
        compute_gradients(params, batch),
        jax.vmap(compute_gradients, (None, 0))(params, batch),
    )
    for table, expected in batch_gradients.items():
        np.testing.assert_allclose(example_gradients[table].mean(0), expected, atol=1e-5)
        assert not expected[:, list(problem.plan.tables[table].constants)].any()

    point, unravel = ravel_pytree(params)
    hessian = jax.jit(jax.hessian(lambda flat: problem.loss(unravel(flat), batch)))(point)
    ones = jax.tree.map(jnp.ones_like, params)
    hessian_vector_product = ravel_pytree(
        jax.jvp(lambda x: compute_gradients(x, batch), (params,), (ones,))[1]
    )[0]
    assert np.abs(hessian_vector_product).max() > 0.01
    np.testing.assert_allclose(hessian.sum(1), hessian_vector_product, atol=1e-4)
