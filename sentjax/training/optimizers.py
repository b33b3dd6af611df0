"""The papers' update rules, as optax transformations.

The engines pass two extra arguments to `update`: `hits`, the number of times that the batch read each row,
capped at the batch's example count, and `progress`, which goes from 0 to 1 over the run.
"""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import optax


class LinearTransformation(optax.GradientTransformationExtraArgs):
    """A stateless transformation whose update is linear in the gradient.

    The engines scatter-add such updates directly, without first summing the gradients of repeated ids.
    """


def _scale_by(compute_factor: Callable[..., Any]) -> optax.GradientTransformationExtraArgs:
    def update(updates: Any, state: Any, params: Any = None, **extra: Any) -> tuple[Any, Any]:
        return optax.tree.scale(compute_factor(**extra), updates), state

    return optax.GradientTransformationExtraArgs(optax.init_empty_state, update)


def bound_by_hits(limit: float) -> optax.GradientTransformationExtraArgs:
    """Scale each row's summed gradient by `min(1, limit / hits)`.

    In sequential SGD each gradient reflects the previous updates. Within a batch none does, so a row that
    every example reads, such as the root of a tree, would diverge.
    """
    return _scale_by(lambda hits, **_: limit / jnp.maximum(hits, limit))


def decay_linearly() -> optax.GradientTransformationExtraArgs:
    """Scale updates by `1 - progress`, as word2vec does."""
    return _scale_by(lambda progress, **_: 1 - progress)


def scale_by_progress(schedule: Callable[[Any], Any]) -> optax.GradientTransformationExtraArgs:
    """Scale updates by `schedule(progress)`. It has no step count, so the fused engine supports it.

    Args:
      schedule: maps the completed fraction of the run, from 0 to 1, to a scale factor.
    """
    return _scale_by(lambda progress, **_: schedule(progress))


def apply_schedule(
    optimizer: Any, schedule: optax.Schedule, base_learning_rate: float
) -> optax.GradientTransformation:
    """Replace an optimizer's learning rate and its decay with `schedule(step)`.

    Args:
      optimizer: an optax transformation.
      schedule: maps the step count to a learning rate.
      base_learning_rate: the learning rate that `optimizer` was created with.
    """
    inner = optax.with_extra_args_support(optimizer)

    def update_without_decay(updates: Any, state: Any, params: Any = None, **extra: Any) -> tuple[Any, Any]:
        return inner.update(updates, state, params, **extra | {"progress": 0.0})

    scale = optax.scale_by_schedule(lambda step: schedule(step) / base_learning_rate)
    return optax.chain(optax.GradientTransformationExtraArgs(inner.init, update_without_decay), scale)


def sga(learning_rate: float, hit_limit: float = 8.0) -> LinearTransformation:
    """Stochastic gradient ascent on the log-likelihood (PSWV, eqs. 3.17 to 3.20), for any batch size.

    Args:
      learning_rate: the initial learning rate, which decays linearly to zero over the run.
      hit_limit: a row that a batch reads `hits` > `hit_limit` times has its gradient scaled by
        `hit_limit / hits`.
    """
    return LinearTransformation(
        *optax.chain(bound_by_hits(max(1.0, hit_limit)), decay_linearly(), optax.sgd(learning_rate))
    )
