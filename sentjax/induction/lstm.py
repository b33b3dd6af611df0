"""The LSTM recurrence, shared by the labeller and by the sentence classifier that evaluates vectors."""

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array

_Carry = tuple[Array, Array]


def compute_lstm_states(
    recurrent: nnx.Linear, projected_inputs: Array, carry_mask: Array | None = None, reverse: bool = False
) -> Array:
    """Return the [time, batch, units] hidden states of an LSTM.

    Unlike nnx.RNN, it takes inputs that were projected for all time steps in one matrix product.

    Args:
      recurrent: the projection of the hidden state, from units to 4 * units.
      projected_inputs: [time, batch, 4 * units].
      carry_mask: [time, batch, 1] false at the steps before which the state is reset; None for no resets.
      reverse: scan from the last time step to the first.
    """

    def step(carry: _Carry, step_inputs: tuple[Array, Array | None]) -> tuple[_Carry, Array]:
        gate_inputs, keeps_carry = step_inputs
        cell, hidden = carry if keeps_carry is None else (keeps_carry * part for part in carry)
        input_gate, forget_gate, output_gate, candidate = jnp.split(
            gate_inputs + recurrent(hidden), 4, axis=-1
        )
        cell = nnx.sigmoid(forget_gate + 1) * cell + nnx.sigmoid(input_gate) * jnp.tanh(candidate)
        hidden = nnx.sigmoid(output_gate) * jnp.tanh(cell)
        return (cell, hidden), hidden

    zeros = jnp.zeros((projected_inputs.shape[1], recurrent.in_features))
    return jax.lax.scan(step, (zeros, zeros), (projected_inputs, carry_mask), reverse=reverse)[1]
