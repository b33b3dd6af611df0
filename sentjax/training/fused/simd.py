"""`SimdVector`, a numba type for a row of floats in SIMD registers, and its intrinsics.

A row is a whole number of 16-float chunks, which LLVM splits further on CPUs with narrower registers.
Explicit vector types keep a row in registers from its gather to its scatter.
"""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

# Typed as Any, because mypy would check callers against the signature of the typing function.
intrinsic: Any = extending.intrinsic
CHUNK_WIDTH = 16
FLOAT, INT = ir.FloatType(), ir.IntType(32)
FLOAT_CHUNK, INT_CHUNK = ir.VectorType(FLOAT, CHUNK_WIDTH), ir.VectorType(INT, CHUNK_WIDTH)
# Every fast-math flag except nnan and ninf, so that divergence still produces NaN or infinity.
FAST_MATH_FLAGS = ("reassoc", "contract", "arcp", "afn", "nsz")


def round_up_to_chunk(width: int) -> int:
    return -(-width // CHUNK_WIDTH) * CHUNK_WIDTH


class SimdVector(types.Type):
    def __init__(self, chunk_count: int) -> None:
        self.chunk_count = chunk_count
        super().__init__(f"SimdVector{chunk_count}")


@register_model(SimdVector)
class _SimdVectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: SimdVector) -> None:
        super().__init__(manager, vector_type, ir.ArrayType(FLOAT_CHUNK, vector_type.chunk_count))


def _emit_splat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, CHUNK_WIDTH), None)
    return builder.shuffle_vector(builder.insert_element(empty, scalar, INT(0)), empty, INT_CHUNK(None))


def _unpack_chunks(context: Any, builder: Any, value_type: Any, value: Any, chunk_count: int) -> list[Any]:
    """Return the chunks of a `SimdVector`, or a scalar broadcast to `chunk_count` chunks."""
    if isinstance(value_type, SimdVector):
        return [builder.extract_value(value, index) for index in range(chunk_count)]
    return [_emit_splat(builder, context.cast(builder, value, value_type, types.float32))] * chunk_count


def _get_chunk_pointers(
    context: Any, builder: Any, value_type: Any, array: Any, offset: Any, chunk_count: int
) -> list[Any]:
    start = builder.gep(context.make_array(value_type)(context, builder, array).data, [offset])
    return [
        builder.bitcast(builder.gep(start, [INT(i * CHUNK_WIDTH)]), FLOAT_CHUNK.as_pointer())
        for i in range(chunk_count)
    ]


def _emit_llvm_call(
    builder: Any, name: str, return_type: Any, *arguments: Any, flags: tuple[str, ...] = FAST_MATH_FLAGS
) -> Any:
    function_type = ir.FunctionType(return_type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.{name}.v{CHUNK_WIDTH}f32")
    return builder.call(function, arguments, fastmath=flags)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """`array[offset : offset + width]` of a flat float32 array, unchecked."""
    vector_type = SimdVector(width.literal_value // CHUNK_WIDTH)

    def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointers = _get_chunk_pointers(context, builder, array, values[0], values[1], vector_type.chunk_count)
        return cgutils.pack_array(builder, [builder.load(pointer, align=4) for pointer in pointers])

    return vector_type(array, types.intp, width), generate_ir


@intrinsic
def store(_: Any, array: Any, offset: Any, vector_type: Any) -> Any:
    def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> None:
        for index, pointer in enumerate(
            _get_chunk_pointers(context, builder, array, values[0], values[1], vector_type.chunk_count)
        ):
            builder.store(builder.extract_value(values[2], index), pointer, align=4)

    return types.void(array, types.intp, vector_type), generate_ir


@intrinsic(prefer_literal=True)
def prefetch(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """Prefetch `array[offset : offset + width]` into the cache."""

    def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, INT, INT, INT])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for pointer in _get_chunk_pointers(
            context, builder, array, values[0], values[1], width.literal_value // CHUNK_WIDTH
        ):
            builder.call(function, [builder.bitcast(pointer, cgutils.voidptr_t), INT(0), INT(3), INT(1)])

    return types.void(array, types.intp, width), generate_ir


@intrinsic(prefer_literal=True)
def full(_: Any, scalar: Any, width: Any) -> Any:
    vector_type = SimdVector(width.literal_value // CHUNK_WIDTH)

    def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return cgutils.pack_array(
            builder, _unpack_chunks(context, builder, types.float32, values[0], vector_type.chunk_count)
        )

    return vector_type(types.float32, width), generate_ir


@intrinsic(prefer_literal=True)
def stack_zeros(_: Any, size: Any) -> Any:
    """Return a pointer to `size` aligned zeros on the stack, which LLVM may promote to registers."""

    def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> Any:
        slot = cgutils.alloca_once(
            builder, ir.ArrayType(FLOAT_CHUNK, size.literal_value // CHUNK_WIDTH), zfill=True
        )
        slot.align = 4 * CHUNK_WIDTH
        return builder.bitcast(slot, FLOAT.as_pointer())

    return types.CPointer(types.float32)(size), generate_ir


@intrinsic
def reduce_sum(_: Any, vector_type: Any) -> Any:
    """The horizontal sum of all lanes."""

    def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> Any:
        chunks = _unpack_chunks(context, builder, vector_type, values[0], vector_type.chunk_count)
        # Use up to four independent addition chains, so that a long row is not bound by one chain's latency.
        chain_count = min(4, -(-vector_type.chunk_count // 4))
        partial_sums = [
            reduce(lambda a, b: _emit_add(builder, a, b), chunks[i::chain_count]) for i in range(chain_count)
        ]
        chunk_sum = reduce(lambda a, b: builder.fadd(a, b), partial_sums)
        return _emit_llvm_call(builder, "vector.reduce.fadd", FLOAT, FLOAT(-0.0), chunk_sum)

    return types.float32(vector_type), generate_ir


def _create_elementwise_intrinsic(emit_operation: Callable[..., Any]) -> Any:
    """Create an intrinsic that applies `emit_operation(builder, *chunks)` to vectors and scalars."""

    def resolve_signature(*operand_types: Any) -> Any:
        chunk_count = max(
            value_type.chunk_count for value_type in operand_types if isinstance(value_type, SimdVector)
        )

        def generate_ir(context: Any, builder: Any, _: Any, values: Any) -> Any:
            pairs = zip(operand_types, values, strict=True)
            operand_chunks = [
                _unpack_chunks(context, builder, value_type, value, chunk_count)
                for value_type, value in pairs
            ]
            return cgutils.pack_array(
                builder, [emit_operation(builder, *chunks) for chunks in zip(*operand_chunks, strict=True)]
            )

        return SimdVector(chunk_count)(*operand_types), generate_ir

    # numba reads the number of operands from the function's signature.
    by_arity = [
        lambda _, a: resolve_signature(a),
        lambda _, a, b: resolve_signature(a, b),
        lambda _, a, b, c: resolve_signature(a, b, c),
    ]
    return intrinsic(by_arity[emit_operation.__code__.co_argcount - 2])


def _emit_add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b, flags=FAST_MATH_FLAGS)


def _emit_mul(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=FAST_MATH_FLAGS)


def _emit_div(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b, flags=FAST_MATH_FLAGS)


def _create_min_max_emitter(operator: str) -> Callable[..., Any]:
    """Create an emitter of max (">") or min ("<") that propagates a NaN in the first operand."""
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(operator, b, a), b, a)


def _create_comparison_emitter(operator: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(operator, a, b), FLOAT_CHUNK)


def _emit_rsqrt(builder: Any, x: Any) -> Any:
    """With full fast-math, LLVM refines the CPU's rsqrt estimate and avoids a division."""
    root = _emit_llvm_call(builder, "sqrt", FLOAT_CHUNK, x, flags=("fast",))
    return builder.fdiv(FLOAT_CHUNK(1.0), root, flags=("fast",))


def _emit_polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    return reduce(
        lambda value, c: _emit_llvm_call(builder, "fmuladd", FLOAT_CHUNK, value, x, FLOAT_CHUNK(c)),
        coefficients[-2::-1],
        FLOAT_CHUNK(coefficients[-1]),
    )


def _emit_exp(builder: Any, x: Any) -> Any:
    """2^n e^r, inlined, because LLVM's exp makes a library call for each lane."""
    x = _create_min_max_emitter("<")(
        builder, _create_min_max_emitter(">")(builder, x, FLOAT_CHUNK(-60.0)), FLOAT_CHUNK(60.0)
    )
    n = _emit_llvm_call(builder, "rint", FLOAT_CHUNK, builder.fmul(x, FLOAT_CHUNK(1 / math.log(2))))
    r = _emit_llvm_call(builder, "fmuladd", FLOAT_CHUNK, n, FLOAT_CHUNK(-math.log(2)), x)
    power = builder.shl(builder.add(builder.fptosi(n, INT_CHUNK), INT_CHUNK(127)), INT_CHUNK(23))
    series = _emit_polynomial(builder, r, [1 / math.factorial(k) for k in range(7)])
    return builder.fmul(series, builder.bitcast(power, FLOAT_CHUNK))


def _emit_log(builder: Any, x: Any) -> Any:
    """n ln 2 + ln m for x = 2^n m > 0, with m near 1 and ln m = 2 artanh((m − 1) / (m + 1))."""
    n = builder.sub(
        builder.ashr(builder.bitcast(builder.fmul(x, FLOAT_CHUNK(2**0.5)), INT_CHUNK), INT_CHUNK(23)),
        INT_CHUNK(127),
    )
    m = builder.bitcast(
        builder.sub(builder.bitcast(x, INT_CHUNK), builder.shl(n, INT_CHUNK(23))), FLOAT_CHUNK
    )
    z = builder.fdiv(builder.fsub(m, FLOAT_CHUNK(1.0)), builder.fadd(m, FLOAT_CHUNK(1.0)))
    series = builder.fmul(z, _emit_polynomial(builder, builder.fmul(z, z), [2 / k for k in (1, 3, 5, 7)]))
    return _emit_llvm_call(
        builder, "fmuladd", FLOAT_CHUNK, builder.sitofp(n, FLOAT_CHUNK), FLOAT_CHUNK(math.log(2)), series
    )


def _emit_sin(builder: Any, x: Any) -> Any:
    """The Taylor series, after range reduction modulo 2π."""
    periods = _emit_llvm_call(builder, "rint", FLOAT_CHUNK, builder.fmul(x, FLOAT_CHUNK(1 / math.tau)))
    r = _emit_llvm_call(builder, "fmuladd", FLOAT_CHUNK, periods, FLOAT_CHUNK(-math.tau), x)
    series = [(-1) ** k / math.factorial(2 * k + 1) for k in range(9)]
    return builder.fmul(r, _emit_polynomial(builder, builder.fmul(r, r), series))


add, mul, div = (
    _create_elementwise_intrinsic(_emit_add),
    _create_elementwise_intrinsic(_emit_mul),
    _create_elementwise_intrinsic(_emit_div),
)
sub = _create_elementwise_intrinsic(lambda builder, a, b: builder.fsub(a, b, flags=FAST_MATH_FLAGS))
maximum, minimum = (
    _create_elementwise_intrinsic(_create_min_max_emitter(">")),
    _create_elementwise_intrinsic(_create_min_max_emitter("<")),
)
greater, greater_equal, equal = (
    _create_elementwise_intrinsic(_create_comparison_emitter(operator)) for operator in (">", ">=", "==")
)
where = _create_elementwise_intrinsic(
    lambda builder, c, a, b: builder.select(builder.fcmp_ordered("!=", c, FLOAT_CHUNK(0.0)), a, b)
)
absolute = _create_elementwise_intrinsic(lambda builder, x: _emit_llvm_call(builder, "fabs", FLOAT_CHUNK, x))
sqrt = _create_elementwise_intrinsic(lambda builder, x: _emit_llvm_call(builder, "sqrt", FLOAT_CHUNK, x))
floor = _create_elementwise_intrinsic(lambda builder, x: _emit_llvm_call(builder, "floor", FLOAT_CHUNK, x))
rsqrt = _create_elementwise_intrinsic(_emit_rsqrt)
exp, log, sin = (
    _create_elementwise_intrinsic(_emit_exp),
    _create_elementwise_intrinsic(_emit_log),
    _create_elementwise_intrinsic(_emit_sin),
)
