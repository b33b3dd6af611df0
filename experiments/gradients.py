"""The gradient study: error by precision and step size, and the printed equations against the corrected.

python experiments/gradients.py
"""

import itertools
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from absl import flags
from common import Metrics, Table, run_experiment
from jax import Array
from jax.flatten_util import ravel_pytree
from jax.nn import sigmoid

from sentjax.objectives import cooccurrence, dljt, ecbow, gradients, pswv, ranking, word2vec
from sentjax.polarity.estimators import estimate_log_probability

OBJECTIVES = flags.DEFINE_list("objectives", [], "The objectives to check.")
PRECISIONS = flags.DEFINE_list("precisions", [], "The floating-point types.")
STEP_SIZES = flags.DEFINE_list("steps", [], "The half-widths of the central differences.")

DIM, WINDOW, HIDDEN_UNITS = 8, 3, 4
# A path through the word, POS and sentiment layers that takes both branches in each.
CODES: Any = tuple(np.array(layer) for layer in ([0, 1, 1, 0, 1, 0], [0, 1], [1, 0]))
RECONSTRUCTION_NOTE = "Both forms are reconstructed from the paper's prose, not from the authors' code."


class Example(NamedTuple):
    objective: Callable[..., Array]
    parameters: tuple[Any, ...]
    data: tuple[Any, ...] = ()
    closed_form: Callable[..., Any] | None = None


def make_example(name: str, seed: int) -> Example:
    """Returns a random example of the objective `name`, scaled so that dot products are about 1."""
    generator = np.random.default_rng(seed)

    def sample_normal(*shape: int) -> np.ndarray:
        return generator.normal(scale=shape[-1] ** -0.25, size=shape)

    word, context, direction = sample_normal(3, DIM)
    nodes = tuple(sample_normal(len(layer), 2 * WINDOW * DIM) / 2 for layer in CODES)
    # Small weights keep the ranking losses' hinge active, so that their gradients are nonzero.
    network = sample_normal(2 * DIM), sample_normal(2, DIM), sample_normal(HIDDEN_UNITS, 3 * DIM + 1) / 2
    return {
        "pswv": Example(
            pswv.pswv_log_likelihood,
            (sample_normal(2 * WINDOW, DIM), nodes),
            (CODES,),
            gradients.pswv_gradients,
        ),
        "ecbow": Example(
            ecbow.text_log_likelihood,
            (sample_normal(16, DIM), direction),
            (1, 0.25),
            gradients.text_gradients,
        ),
        "beswe": Example(
            cooccurrence.beswe_loss,
            (word, context, direction, np.array(0.3)),
            (-3.0, 0.75, 1.0),
            gradients.beswe_gradients,
        ),
        "beswe-paper": Example(
            cooccurrence.beswe_paper_loss,
            (word, context, direction),
            (-55.0, 1.0),
            gradients.beswe_paper_gradients,
        ),
        "glove": Example(cooccurrence.glove_loss, (word, context, sample_normal(2)), (2.0, 0.75)),
        "dljt1": Example(
            dljt.dljt1_loss, (word, context, sample_normal(2), np.array(0.9)), (2.0, -0.5, 0.75)
        ),
        "cw": Example(ranking.context_ranking_loss, (*network, sample_normal(1, HIDDEN_UNITS) / 4)),
        "sehyrank": Example(
            ranking.sentiment_ranking_loss, (*network, sample_normal(2, HIDDEN_UNITS) / 4), (1,)
        ),
        "hs": Example(word2vec.path_log_likelihood, (context, sample_normal(6, DIM)), (CODES[0],)),
        "ns": Example(word2vec.negative_sampling_log_likelihood, (context, word, sample_normal(5, DIM))),
    }[name]


@cache
def build_gradient_functions(name: str) -> tuple[Callable[..., Array], Callable[..., Array]]:
    """Returns `jax.grad` and central differences as functions of a flat parameter vector, in its dtype."""
    objective, parameters, data, _ = make_example(name, 0)
    _, unravel = ravel_pytree(parameters)

    def evaluate_objective(point: Array) -> Array:
        return objective(*unravel(point), *data)

    def compute_central_differences(point: Array, step: Array) -> Array:
        perturbations = step * jnp.eye(len(point), dtype=point.dtype)
        return (
            jax.vmap(evaluate_objective)(point + perturbations)
            - jax.vmap(evaluate_objective)(point - perturbations)
        ) / (2 * step)

    return jax.jit(jax.grad(evaluate_objective)), jax.jit(compute_central_differences)


def flatten_tree(tree: Any) -> np.ndarray:
    return np.concatenate([np.ravel(leaf).astype(float) for leaf in jax.tree.leaves(tree)])


def compute_relative_error(estimate: Any, expected: Any) -> float:
    """Returns the L2 distance between two gradients, divided by the norm of `expected`."""
    return float(
        np.linalg.norm(flatten_tree(estimate) - flatten_tree(expected))
        / np.linalg.norm(flatten_tree(expected))
    )


def compute_difference_errors(objectives: list[str], precision: str, step: float, seed: int) -> Metrics:
    errors = {}
    for name in objectives:
        gradient, central_differences = build_gradient_functions(name)
        point = flatten_tree(make_example(name, seed).parameters)
        errors[name] = compute_relative_error(
            central_differences(point.astype(precision), jnp.array(step, precision)), gradient(point)
        )
    return errors


def compute_autodiff_errors(name: str, precisions: list[str], seed: int) -> Metrics:
    (gradient, _), (_, parameters, data, closed_form) = (
        build_gradient_functions(name),
        make_example(name, seed),
    )
    point = flatten_tree(parameters)
    errors = {
        precision: compute_relative_error(gradient(point.astype(precision)), gradient(point))
        for precision in precisions
        if precision != "float64"
    }
    if closed_form:
        errors["closed form"] = compute_relative_error(closed_form(*parameters, *data), gradient(point))
    return errors


def compute_flipped_code_log_likelihood(context: Array, nodes: Any, codes: Any) -> Array:
    return pswv.pswv_log_likelihood(context, nodes, jax.tree.map(lambda code: 1 - code, codes))


LIKELIHOODS: dict[str, Callable[..., Array]] = {
    "3.11, corrected": pswv.pswv_log_likelihood,
    "3.11, printed": pswv.pswv_log_likelihood_as_printed,
    "3.4 to 3.6, printed": compute_flipped_code_log_likelihood,
}


def compute_likelihood_errors(equation: str, seed: int) -> Metrics:
    """Returns the gradient's error against eqs. 3.13 to 3.16, and |sum of leaf probabilities - 1|."""
    likelihood, (context, nodes) = LIKELIHOODS[equation], make_example("pswv", seed).parameters
    gradient = jax.grad(likelihood, (0, 1))(context, nodes, CODES)
    # Every node of a level shares one vector, so all codes of the path's length are the leaves of a tree.
    codes = np.array(list(itertools.product([0, 1], repeat=sum(map(len, CODES)))))
    leaves = tuple(np.split(codes, np.cumsum([len(layer) for layer in CODES[:-1]]), axis=1))
    total_probability = jnp.exp(jax.vmap(likelihood, (None, None, 0))(context, nodes, leaves)).sum()
    return {
        "gradient error": compute_relative_error(gradient, gradients.pswv_gradients(context, nodes, CODES)),
        "error of the sum over leaves": abs(total_probability - 1),
    }


def compute_update_errors(rule: str, rate: float, seed: int) -> Metrics:
    """Compares one update of X under the printed `rule` with `rate` (η4) times the true gradient."""
    context, nodes = make_example("pswv", seed).parameters
    expected = rate * flatten_tree(jax.grad(pswv.pswv_log_likelihood)(context, nodes, CODES))
    x, theta, codes = context.ravel(), np.concatenate(nodes), np.concatenate(CODES)
    if rule == "pseudo-code, printed":
        # The pseudo-code zeroes θ for every sample, applies `rate` twice, and adds the updated θ times X.
        g = rate * (1 - codes - sigmoid(0.0))
        step = rate * (g @ np.outer(g, x)) * x
    else:
        # Without its sums, eq. 3.16 has one node of each layer.
        layer_starts = np.cumsum([0, *map(len, CODES[:-1])])
        node_indices = layer_starts if rule == "3.16, printed" else slice(None)
        step = rate * (1 - codes - sigmoid(theta @ x))[node_indices] @ theta[node_indices]
    step_norm, expected_norm = np.linalg.norm(step), np.linalg.norm(expected)
    return {
        "cosine": step @ expected / step_norm / expected_norm,
        "relative length": step_norm / expected_norm,
    }


def compute_sentiment_targets(positive: int, texts: int, strength: float) -> Metrics:
    counts = np.array(positive), np.array(texts)
    return {
        "second order": estimate_log_probability(*counts, 0.5, strength, "second_order"),
        "exact": estimate_log_probability(*counts, 0.5, strength, "exact"),
    }


def build_tables(seed: int) -> list[Table]:
    objectives, precisions = OBJECTIVES.value, PRECISIONS.value
    difference_cells = {
        (step, precision): partial(
            compute_difference_errors, objectives=objectives, precision=precision, step=float(step), seed=seed
        )
        for step in STEP_SIZES.value
        for precision in precisions
    }
    autodiff_cells = {
        (name, ""): partial(compute_autodiff_errors, name=name, precisions=precisions, seed=seed)
        for name in objectives
    }
    likelihood_cells = {
        (name, ""): partial(compute_likelihood_errors, equation=name, seed=seed) for name in LIKELIHOODS
    }
    update_cells = {
        (rule, ""): partial(compute_update_errors, rule=rule, rate=0.025, seed=seed)
        for rule in ("3.16, with its sums", "3.16, printed", "pseudo-code, printed")
    }
    target_cells = {
        (f"{positive} of {texts}", f"{strength:g}"): partial(
            compute_sentiment_targets, positive=positive, texts=texts, strength=strength
        )
        for positive, texts in [(0, 1), (1, 1), (0, 10), (5, 10), (50, 100)]
        for strength in (0.01, 4.0)
    }
    return [
        Table("Relative error of central differences", difference_cells, ("step", ""), "log lines", ".0e"),
        Table(
            "Relative error of jax.grad against float64", autodiff_cells, ("objective", ""), "log dots", ".0e"
        ),
        Table("PSWV's likelihood", likelihood_cells, ("equation", ""), value_format=".2f"),
        Table("PSWV's update of X against the true step", update_cells, ("rule", ""), value_format=".3f"),
        Table(
            "BESWE's sentiment target e",
            target_cells,
            ("positive texts", "λ2"),
            value_format=".2f",
            note=RECONSTRUCTION_NOTE,
        ),
    ]


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    run_experiment("gradients", build_tables)
