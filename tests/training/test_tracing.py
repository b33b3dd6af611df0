import jax
import jax.numpy as jnp
import numpy as np
import optax
from numba import njit

from sentjax.training.fused import simd
from sentjax.training.fused.tracing import JaxprTranslator

FUNCTIONS = [
    *(jnp.tanh, jnp.sin, jnp.log, jnp.log2, jnp.expm1, jnp.exp2, jnp.cosh, jnp.sign, jnp.floor, jnp.ceil),
    *(jax.nn.softplus, jax.nn.log_sigmoid, jax.nn.relu, jax.nn.relu6, jax.nn.leaky_relu, jax.nn.elu),
    *(jax.nn.gelu, jax.nn.silu, jax.nn.hard_tanh, jax.nn.soft_sign, optax.huber_loss, optax.log_cosh),
    lambda x: optax.hinge_loss(x, -1.0) ** 2,
    lambda x: optax.sigmoid_binary_cross_entropy(x, 0.3),
    lambda x: jnp.clip(x, -1, 2) * jax.lax.stop_gradient(x),
    lambda x: x**3 + (x + 20) ** -2 + x**3.0 + x**2.0,
    lambda x: x**1.5,
    lambda x: jnp.where((x > 1) | ~(x > -1), 1, 0) * x + x.astype(bool),
]


def test_translated_functions_and_derivatives_match_jax():
    def compute_values_and_gradients(x):
        return [jax.value_and_grad(function)(x) for function in FUNCTIONS]

    translator = JaxprTranslator()
    lines, results = translator.inline_function(compute_values_and_gradients, [0.0], ["load(x, 0, 16)"], 16)
    constant_lines = [f"constant{index} = constants[{index}]" for index in range(len(translator.constants))]
    stores = [f"store(out, {16 * index}, {result})" for index, result in enumerate(results)]
    scope = vars(simd) | {"np": np}
    exec("\n    ".join(["def apply_functions(x, constants, out):", *constant_lines, *lines, *stores]), scope)

    x = np.float32([-12, -5, -2.5, -1, -0.7, -0.1, -1e-3, 0, 1e-3, 0.2, 0.9, 1, 1.5, 3, 7, 12])
    out = np.empty((len(results), 16), np.float32)
    njit(scope["apply_functions"])(x, np.float32(translator.constants), out.ravel())
    for index, expected in enumerate(jax.tree.leaves(jax.jit(jax.vmap(compute_values_and_gradients))(x))):
        np.testing.assert_allclose(out[index], expected, 2e-5, 1e-5, err_msg=str(divmod(index, 2)))
