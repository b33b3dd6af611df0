"""Link functions, which map a dot product `score` to a loss. All of them are elementwise."""

import jax
import jax.numpy as jnp
from jax import Array


@jax.custom_jvp
def log_sigmoid(x: Array) -> Array:
    """log σ(x), with a derivative that costs one sigmoid."""
    return jnp.minimum(x, 0) - jnp.log1p(jnp.exp(-jnp.abs(x)))


log_sigmoid.defjvps(lambda tangent, _, x: tangent * jax.lax.logistic(-x))


def branch_log_likelihood(score: Array, code: Array) -> Array:
    """log σ(score) for code 0 and log(1 − σ(score)) for code 1 (PSWV, eq. 3.7)."""
    return log_sigmoid((1 - 2 * code) * score)


def branch_loss(score: Array, code: Array) -> Array:
    """The loss of one binary decision: a tree node, a noise word or a text's label."""
    return -branch_log_likelihood(score, code)


def weighted_branch_loss(score: Array, code: Array, weight: Array) -> Array:
    """`weight` times `branch_loss(score, code)`."""
    return weight * branch_loss(score, code)


def shared_noise_loss(score: Array, code: Array, share: Array) -> Array:
    """The loss of a neighbour (code 0), or `share` times that of a noise word (code 1)."""
    return weighted_branch_loss(score, code, 1 + code * (share - 1))


def squared_error(score: Array, target: Array) -> Array:
    """(score − target)²."""
    return jnp.square(score - target)


def weighted_squared_error(score: Array, target: Array, weight: Array) -> Array:
    """weight · (score − target)²."""
    return weight * squared_error(score, target)
