"""Translates elementwise JAX functions, including `jax.grad` and optax updates, to SIMD intrinsic calls.

As a result, no link function, derivative or update rule needs a second implementation for the CPU.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import jax
import numpy as np
from jax.extend.core import Literal

from sentjax.utils.errors import InputError

# The inline log is valid only for x > 0. Other inputs must give NaN or -inf, so that divergence is detected.
_LOG = "where(greater({0}, 0.0), log({0}), where({0}, np.nan, -np.inf))"
_POW_MAGNITUDE = "exp(mul({1}, log(absolute({0}))))"
_POW_SIGN = (
    "where(equal(floor({1}), {1}), sub(1.0, mul(2.0, sub({1}, mul(2.0, floor(mul({1}, 0.5)))))), np.nan)"
)
_POW_OF_ZERO = "where({1}, where(greater({1}, 0.0), 0.0, np.inf), 1.0)"
# Booleans are represented as 0.0 and 1.0.
PRIMITIVE_TEMPLATES = {
    "abs": "absolute({})",
    "add": "add({}, {})",
    "add_any": "add({}, {})",
    "and": "mul({}, {})",
    "broadcast_in_dim": "{}",
    "ceil": "mul(floor(mul({}, -1.0)), -1.0)",
    "clamp": "minimum(maximum({1}, {0}), {2})",
    "copy": "{}",
    "cos": "sin(add({}, np.pi / 2))",
    "cosh": "mul(add(exp({0}), exp(mul({0}, -1.0))), 0.5)",
    "div": "div({}, {})",
    "eq": "equal({}, {})",
    "exp": "exp({})",
    "exp2": "exp(mul({}, np.log(2.0)))",
    "expm1": "sub(exp({}), 1.0)",
    "floor": "floor({})",
    "ge": "greater_equal({}, {})",
    "gt": "greater({}, {})",
    "is_finite": "greater(np.inf, absolute({}))",
    "le": "greater_equal({1}, {0})",
    "log": _LOG,
    "log1p": "log(add({}, 1.0))",
    "log2": f"mul({_LOG}, 1 / np.log(2.0))",
    "logistic": "div(1.0, add(exp(mul({}, -1.0)), 1.0))",
    "lt": "greater({1}, {0})",
    "max": "maximum({}, {})",
    "min": "minimum({}, {})",
    "mul": "mul({}, {})",
    "ne": "sub(1.0, equal({}, {}))",
    "neg": "mul({}, -1.0)",
    "not": "sub(1.0, {})",
    "one_minus_square": "sub(1.0, mul({0}, {0}))",
    "or": "maximum({}, {})",
    "pow": (
        f"where({{0}}, mul({_POW_MAGNITUDE}, where(greater({{0}}, 0.0), 1.0, {_POW_SIGN})), {_POW_OF_ZERO})"
    ),
    "rsqrt": "rsqrt({})",
    "select_n": "where({0}, {2}, {1})",
    "sign": "sub(greater({0}, 0.0), greater(0.0, {0}))",
    "sin": "sin({})",
    "sinh": "mul(sub(exp({0}), exp(mul({0}, -1.0))), 0.5)",
    "sqrt": "sqrt({})",
    "square": "mul({0}, {0})",
    "stop_gradient": "{}",
    "sub": "sub({}, {})",
    "tanh": "sub(1.0, div(2.0, add(exp(mul({}, 2.0)), 1.0)))",
}


class UntraceableError(InputError):
    """The fused engine cannot run this plan; the xla engine can."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the fused engine cannot run {reason}; use `engine='xla'`")
        self.reason = reason


class JaxprTranslator:
    """Translates functions for one kernel, and collects their scalar constants.

    The constants become kernel arguments, so a learning rate sweep compiles the kernel only once.
    """

    def __init__(self) -> None:
        self.constants: list[float] = []
        self.variable_count = 0

    def add_constant(self, value: Any) -> str:
        if np.size(value) != 1:
            raise UntraceableError("a function with an array constant")
        self.constants.append(float(np.asarray(value).item()))
        return f"constant{len(self.constants) - 1}"

    def inline_function(
        self,
        function: Callable[..., Any],
        example_arguments: Sequence[Any],
        arguments: Sequence[str],
        width: int,
    ) -> tuple[list[str], list[str]]:
        """Trace `function` on `example_arguments`, and apply it to the expressions in `arguments`.

        Returns the source lines, and an expression for each flattened output.
        """
        lines: list[str] = []
        return lines, self._translate_jaxpr(
            jax.make_jaxpr(function)(*example_arguments), arguments, width, lines
        )

    def _translate_jaxpr(
        self, closed_jaxpr: Any, arguments: Sequence[str], width: int, lines: list[str]
    ) -> list[str]:
        jaxpr = closed_jaxpr.jaxpr
        expressions = dict(zip(jaxpr.invars, arguments, strict=True))
        for variable, value in zip(jaxpr.constvars, closed_jaxpr.consts, strict=True):
            expressions[variable] = f"full({self.add_constant(value)}, {width})"

        def get_expression(variable: Any) -> str:
            if not isinstance(variable, Literal):
                return expressions[variable]
            is_foldable = np.size(variable.val) == 1 and variable.val in (-1, 0, 1, 2)
            return f"full({float(variable.val) if is_foldable else self.add_constant(variable.val)}, {width})"

        for equation in jaxpr.eqns:
            inputs = [get_expression(variable) for variable in equation.invars]
            if equation.primitive.name in ("jit", "custom_jvp_call", "custom_vjp_call"):
                inner_jaxpr = equation.params.get("jaxpr") or equation.params["call_jaxpr"]
                outputs = self._translate_jaxpr(inner_jaxpr, inputs, width, lines)
            else:
                self.variable_count += 1
                outputs = [f"v{self.variable_count}"]
                lines.append(f"{outputs[0]} = {_translate_equation(equation, inputs)}")
            expressions.update(zip(equation.outvars, outputs, strict=True))
        return [get_expression(variable) for variable in jaxpr.outvars]


def _translate_equation(equation: Any, inputs: list[str]) -> str:
    name = equation.primitive.name
    if name == "convert_element_type":
        source_kind, target_kind = equation.invars[0].aval.dtype.kind, equation.params["new_dtype"].kind
        if target_kind == "b":
            return PRIMITIVE_TEMPLATES["ne"].format(inputs[0], 0.0)
        if target_kind == "f" or source_kind != "f":
            return inputs[0]
    if name == "integer_pow":
        power = equation.params["y"]
        product = reduce(
            PRIMITIVE_TEMPLATES["mul"].format, inputs * abs(power) or [f"equal({inputs[0]}, {inputs[0]})"]
        )
        return product if power >= 0 else f"div(1.0, {product})"
    is_integer_division = name == "div" and equation.outvars[0].aval.dtype.kind != "f"
    if name not in PRIMITIVE_TEMPLATES or is_integer_division or (name == "select_n" and len(inputs) != 3):
        raise UntraceableError(f"the JAX operation '{name}'")
    return PRIMITIVE_TEMPLATES[name].format(*inputs)
