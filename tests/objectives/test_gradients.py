import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax.lax import stop_gradient
from support import create_small_model

from sentjax import InputError, check_gradients
from sentjax.objectives import gradients
from sentjax.objectives.cooccurrence import beswe_loss, beswe_paper_loss
from sentjax.objectives.ecbow import text_log_likelihood
from sentjax.objectives.joint import joint_loss
from sentjax.objectives.links import log_sigmoid
from sentjax.objectives.pswv import pswv_log_likelihood, pswv_log_likelihood_as_printed
from sentjax.training import Columns, Plan, Rows, Stream, Table, Term


def make_cases(seed):
    generator = np.random.default_rng(seed)

    def draw_normal(*shape):
        return generator.normal(size=shape)

    codes = tuple(generator.integers(2, size=length) for length in (4, 2, 3))
    return {
        "pswv": (
            pswv_log_likelihood,
            (draw_normal(4, 3), tuple(draw_normal(len(layer), 12) for layer in codes)),
            (codes,),
            gradients.pswv_gradients,
        ),
        "ecbow": (
            text_log_likelihood,
            (draw_normal(6, 3), draw_normal(3)),
            (seed % 2, 0.4),
            gradients.text_gradients,
        ),
        "beswe-paper": (
            beswe_paper_loss,
            tuple(draw_normal(3, 5)),
            (-55.0, 0.7),
            gradients.beswe_paper_gradients,
        ),
        "joint": (
            joint_loss,
            (draw_normal(5), draw_normal(3, 5)),
            (draw_normal(5), np.array([0, 1, 1]), np.array([1, 0.3, 2]), 0.8),
            gradients.joint_gradients,
        ),
        "beswe": (
            beswe_loss,
            (*draw_normal(3, 5), draw_normal()),
            (-3.0, 0.8, 2.0),
            gradients.beswe_gradients,
        ),
    }


@pytest.mark.parametrize("name", make_cases(0))
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_autodiff_equals_the_closed_forms(name, seed):
    check = check_gradients(*make_cases(seed)[name])
    assert check.closed_form_error < 1e-10
    assert check.finite_difference_error < 1e-6
    assert check.passed


def test_equation_3_11_as_printed_does_not_give_the_printed_derivatives():
    _, parameters, _, closed_form = make_cases(0)["pswv"]
    codes = (np.array([0, 1, 1, 0]), np.array([0, 1]), np.array([1, 0, 0]))
    check = check_gradients(pswv_log_likelihood_as_printed, parameters, (codes,), closed_form)
    assert check.finite_difference_error < 1e-6
    assert check.closed_form_error > 0.1
    assert not check.passed


def test_printed_equation_is_correct_if_all_pos_and_sentiment_codes_are_one():
    _, parameters, _, closed_form = make_cases(0)["pswv"]
    codes = (np.array([0, 1, 1, 0]), np.ones(2, int), np.ones(3, int))
    assert check_gradients(pswv_log_likelihood_as_printed, parameters, (codes,), closed_form).passed


def test_a_users_objective_needs_no_closed_form_and_a_wrong_gradient_fails():
    assert check_gradients(lambda x: jnp.sum(jnp.tanh(x)), (np.array([1, 2]),)).passed
    assert not check_gradients(lambda x: x @ stop_gradient(x), (np.ones(2),)).passed
    assert not check_gradients(lambda x: jnp.sqrt(-x), (1.0,)).passed
    assert jnp.ones(1).dtype == jnp.float32


def test_closed_form_of_the_wrong_size_is_rejected():
    with pytest.raises(InputError, match="1 derivatives for 2"):
        check_gradients(jnp.sum, (np.ones(2),), closed_form=lambda x: x[0])


def test_objectives_match_analytic_values():
    zeros = tuple(np.zeros((length, 2)) for length in (2, 1, 1))
    codes = tuple(np.ones(len(layer)) for layer in zeros)
    assert pswv_log_likelihood(np.ones((2, 1)), zeros, codes) == pytest.approx(np.log(1 / 16))
    assert text_log_likelihood(np.ones((2, 1)), np.log([3**0.5]), 1) == pytest.approx(np.log(3 / 4))
    one = np.ones(1)
    assert beswe_loss(2 * one, 3 * one, one, 1.0, 4.0, -1.0, 0.5) == 9 + 0.5 * 9
    np.testing.assert_allclose(log_sigmoid(np.array([-200.0, 0, 200])), [-200, -np.log(2), 0])


@pytest.mark.parametrize(
    ("objective", "parameters", "data"),
    [
        (lambda tree, x: (tree["w"] ** 2).sum() * x, {"w": np.ones((2, 3))}, 3.0),
        (lambda w, x: (w**2).sum() * x, {"w": np.ones((2, 3))}, {"x": 3.0}),
        (lambda w, x: (w**2).sum() * x, np.ones((2, 3)), np.float32(3)),
        (lambda w, x: (w**2).sum() * x, [np.ones((2, 3))], [3.0]),
    ],
)
def test_parameters_and_data_may_be_pytrees_dicts_arrays_or_lists(objective, parameters, data):
    assert check_gradients(objective, parameters, data, lambda *_: np.full(6, 6.0)).passed


def test_check_passes_near_a_nondifferentiable_point():
    assert check_gradients(lambda x: abs(x).sum(), np.array([3e-6, 1.0])).passed


@pytest.mark.parametrize("name", ["joint-lexicon", "pswv", "ecbow", "beswe", "sehyrank"])
def test_model_is_checked_on_a_real_batch_in_every_trainable_table(name, corpus):
    check, tables = (
        check_gradients(create_small_model(name), corpus),
        create_small_model(name).plan(corpus, 0).tables,
    )
    assert check.passed
    assert list(check.tables) == [name for name, table in tables.items() if table.get_trainable_mask().any()]
    assert all(check.tables.values())  # an error of exactly 0 would mean that nothing had a gradient


class PairModel:
    def __init__(self, loss):
        self.term = Term("pairs", loss, (Rows("a", "ids"), Rows("b", "ids")))

    def plan(self, corpus, seed):
        tables = dict.fromkeys("ab", Table((len(corpus.words), 3), None))
        return Plan(tables, [Stream(Columns(ids=corpus.ids), [self.term])], 1, None)


def test_a_models_wrong_gradient_is_traced_to_its_table(corpus):
    check = check_gradients(PairModel(lambda a, b: a @ stop_gradient(b)), corpus)
    assert not check.passed
    assert check.tables["a"] < 1e-6 < check.tables["b"]


@pytest.mark.parametrize("factor", [1, 2])
def test_a_models_closed_form_is_checked_at_the_given_tables(factor, corpus):
    tables = dict.fromkeys("ab", np.ones((len(corpus.words), 3), np.float32))

    def closed_form(_, batch):
        hits = np.bincount(batch["pairs"]["ids"], minlength=len(corpus.words))
        return {"a": factor * np.outer(hits / hits.sum(), np.ones(3))}

    assert check_gradients(PairModel(jnp.dot), corpus, tables, closed_form).passed == (factor == 1)
