"""Compares `jax.grad` with central differences and a closed form, for a function or a whole model."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree

from sentjax.training.problem import Problem, functional
from sentjax.training.run_state import check_model
from sentjax.utils.errors import InputError

# A model is checked on one batch, along random directions in each table.
PROBE_BATCH_SIZE, DIRECTIONS_PER_TABLE = 32, 8


@dataclass(frozen=True)
class GradientCheck:
    """Maximum absolute differences from `jax.grad`, divided by max(1, its largest absolute entry).

    Attributes:
      finite_difference_error: the error of the central differences.
      closed_form_error: the error of the closed form, or None if none was passed.
      tables: for a model, the finite-difference error of each trainable table.
    """

    finite_difference_error: float
    closed_form_error: float | None
    tables: Mapping[str, float] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        """Whether finite differences agree to 1e-6, and the closed form, if any, to 1e-10."""
        return self.finite_difference_error <= 1e-6 and (self.closed_form_error or 0) <= 1e-10


def check_gradients(
    objective: Any,
    parameters: Any,
    data: Any = (),
    closed_form: Callable[..., Any] | None = None,
    step: float = 1e-5,
) -> GradientCheck:
    """Compare `jax.grad`, central differences and a closed form, all in float64 on the CPU.

    `check_gradients(model, corpus)` checks the loss of a real batch at random tables, or at those in `data`.
    Its `closed_form` takes the tables and the batch, and returns a dict of gradients for some tables.

    Args:
      objective: a scalar function, called as `objective(*parameters, *data)`.
      parameters: the differentiated arguments, each an array or a pytree: a tuple of them,
        a dict of them by name, or a single one.
      data: the remaining arguments, in the same forms.
      closed_form: takes the same arguments, and returns a derivative for each parameter.
      step: the half-width of the central differences.
    """
    if is_model := hasattr(objective, "plan"):
        check_model("check_gradients", objective, parameters)
    problem = functional(objective, parameters) if is_model else None
    with jax.enable_x64(True), jax.default_device(jax.local_devices(backend="cpu")[0]):
        # Copy through the host: an array committed to a device would move the computation to that device.
        data = jax.tree.map(lambda x: jnp.asarray(np.asarray(x)) if isinstance(x, Array) else x, data)
        if problem:
            return _check_problem(problem, data, closed_form, step)
        parameters = _to_positional_arguments(objective, parameters, 0)
        data = _to_positional_arguments(objective, data, len(parameters))
        parameters = jax.tree.map(lambda leaf: jnp.asarray(np.asarray(leaf, np.float64)), parameters)
        point, unravel = ravel_pytree(parameters)
        autodiff_gradient, errors = _compare_finite_differences(
            lambda flat: objective(*unravel(flat), *data), point, step
        )
        closed_form_error = closed_form and _compute_max_error(
            ravel_pytree(closed_form(*parameters, *data))[0], autodiff_gradient
        )
        return GradientCheck(float(errors.max()), closed_form_error)


def _check_problem(problem: Problem, user_tables: Any, closed_form: Any, step: float) -> GradientCheck:
    generator, tables = np.random.default_rng(0), problem.plan.tables
    batch = problem.batch_sampler.sample_probe_batch(PROBE_BATCH_SIZE)
    # Default to random tables: training initializes some tables to zero, which makes gradients zero too.
    params = {
        name: np.asarray(user_tables[name], float)
        if user_tables
        else generator.normal(0, x.shape[1] ** -0.5, x.shape)
        for name, x in tables.items()
    }
    row_ids, row_indices = problem.find_accessed_rows(batch)
    subtables = {name: params[name][ids] for name, ids in row_ids.items()}
    trainable_names = [name for name in tables if name in row_ids and tables[name].get_trainable_mask().any()]
    directions = [
        generator.normal(0, subtables[x].size ** -0.5, (DIRECTIONS_PER_TABLE, *subtables[x].shape))
        for x in trainable_names
    ]

    def compute_perturbed_loss(flat: Array) -> Array:
        perturbations = zip(trainable_names, flat.reshape(-1, DIRECTIONS_PER_TABLE), directions, strict=True)
        perturbed = {
            name: subtables[name] + jnp.tensordot(coefficients, basis, 1)
            for name, coefficients, basis in perturbations
        }
        return PROBE_BATCH_SIZE * problem.loss(subtables | perturbed, batch, row_indices)

    _, errors = _compare_finite_differences(
        compute_perturbed_loss, jnp.zeros(len(trainable_names) * DIRECTIONS_PER_TABLE), step
    )
    table_errors, closed_form_error = (
        dict(zip(trainable_names, errors.reshape(-1, DIRECTIONS_PER_TABLE).max(1).tolist(), strict=True)),
        None,
    )
    if closed_form:
        closed_form_gradients, autodiff_gradients = (
            dict(closed_form(params, batch)),
            jax.grad(problem.loss)(params, batch),
        )
        closed_form_error = _compute_max_error(
            ravel_pytree(closed_form_gradients)[0],
            ravel_pytree({name: autodiff_gradients[name] for name in closed_form_gradients})[0],
        )
    return GradientCheck(float(errors.max()), closed_form_error, table_errors)


def _compare_finite_differences(
    function: Callable[[Array], Array], point: Array, step: float
) -> tuple[Any, np.ndarray]:
    """Return `jax.grad` at `point`, and the error of the central difference for each of its entries."""
    autodiff_gradient = np.asarray(jax.jit(jax.grad(function))(point))

    def compute_central_difference(index: Array, step: float) -> Array:
        return (function(point.at[index].add(step)) - function(point.at[index].add(-step))) / (2 * step)

    def compute_errors(step: float) -> np.ndarray:
        differences = jax.lax.map(partial(compute_central_difference, step=step), jnp.arange(point.size))
        return np.abs(differences - autodiff_gradient) / max(1, np.abs(autodiff_gradient).max())

    if (entry_errors := compute_errors(step)).max() > 1e-6:  # the step may cross a nondifferentiable point
        entry_errors = min(entry_errors, compute_errors(step / 1000), key=np.max)
    return autodiff_gradient, entry_errors


def _compute_max_error(closed_form_gradient: Any, autodiff_gradient: Any) -> float:
    if closed_form_gradient.shape != autodiff_gradient.shape:
        raise InputError(
            f"`closed_form` returns {closed_form_gradient.size} derivatives "
            f"for {autodiff_gradient.size} parameter values"
        )
    return float(
        np.abs(closed_form_gradient - autodiff_gradient).max() / max(1, np.abs(autodiff_gradient).max())
    )


def _to_positional_arguments(
    objective: Callable[..., Array], values: Any, start_index: int
) -> tuple[Any, ...]:
    """Return `values` as the positional arguments of `objective` from `start_index` on.

    A dict whose keys are not those arguments' names is a single pytree argument.
    """
    if isinstance(values, dict):
        names = list(inspect.signature(objective).parameters)[start_index : start_index + len(values)]
        if set(names) == set(values):
            return tuple(values[name] for name in names)
    return tuple(values) if type(values) in (tuple, list) else (values,)
