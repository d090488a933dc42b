"""A numba type holding eight floats in SIMD registers, so that eight cost about as much as one.

Code reads as if it were scalar: `+ - * /` act lane by lane and accept plain numbers, `<` gives a
mask for `where`, and `view` reads a float array whose last axis is 8 as an array of lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from hookfit.numerics import plain_lanes

WIDTH, HALF = plain_lanes.WIDTH, plain_lanes.HALF

# These exist only inside compiled code; the names are for the reader.
Lanes = Any
LaneArray = Any

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_INT32S = ir.VectorType(ir.IntType(32), WIDTH)
_INT64S = ir.VectorType(ir.IntType(64), WIDTH)


def intrinsic(definition: Callable[..., Any]) -> Any:
    """A function of machine instructions, which callers give all but the first argument."""
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return getattr(plain_lanes, definition.__name__)
    return extending.intrinsic(definition)


class _LanesType(types.Type):
    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, types.Float | types.Integer) else None


class _MaskType(types.Type):
    pass


_lanes, _mask = _LanesType("lanes"), _MaskType("lane_mask")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))
register_model(_MaskType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(ir.IntType(1), WIDTH))
)


@lower_cast(types.Float, _LanesType)
@lower_cast(types.Integer, _LanesType)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    number = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(_DOUBLES(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INT32S([0] * WIDTH))


def _define_operator(symbol: Callable[..., Any], result: types.Type, emit: Any) -> None:
    def typer(left: types.Type, right: types.Type) -> Any:
        return result(_lanes, _lanes) if _lanes in (left, right) else None

    type_callable(symbol)(lambda context: typer)
    lower_builtin(symbol, _LanesType, _LanesType)(lambda _, builder, __, args: emit(builder, *args))


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _symbol in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define_operator(
            _symbol, _lanes, lambda b, x, y, code=_code: getattr(b, code)(x, y, flags=["contract"])
        )
_define_operator(operator.lt, _mask, lambda builder, x, y: builder.fcmp_ordered("<", x, y))


def _call_llvm(builder: Any, name: str, value: Any) -> Any:
    signature = ir.FunctionType(_DOUBLES, [_DOUBLES])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, [value])


@intrinsic
def sqrt(typing: Any, x: Any) -> Any:
    return _lanes(_lanes), lambda _, builder, __, args: _call_llvm(builder, "sqrt", args[0])


@intrinsic
def floor(typing: Any, x: Any) -> Any:
    return _lanes(_lanes), lambda _, builder, __, args: _call_llvm(builder, "floor", args[0])


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return _lanes(_mask, _lanes, _lanes), lambda _, builder, __, args: builder.select(*args)


@intrinsic
def lane(typing: Any, x: Any, index: Any) -> Any:
    """One lane's value, as a float."""
    signature = types.float64(_lanes, types.intp)
    return signature, lambda _, builder, __, args: builder.extract_element(*args)


@intrinsic
def with_lane(typing: Any, x: Any, index: Any, value: Any) -> Any:
    """`x` with one lane replaced."""
    signature = _lanes(_lanes, types.intp, types.float64)
    return signature, lambda _, builder, __, a: builder.insert_element(a[0], a[2], a[1])


@intrinsic
def twice(typing: Any, x: Any, half: Any) -> Any:
    """The first (0) or second (1) half of `x`, in both halves."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (
            builder.shuffle_vector(args[0], args[0], _INT32S([*range(start, start + HALF)] * 2))
            for start in (0, HALF)
        )
        return builder.select(cgutils.is_null(builder, args[1]), first, second)

    return _lanes(_lanes, types.intp), emit


@intrinsic
def join(typing: Any, first: Any, second: Any) -> Any:
    """The first half of one, and the second half of the other."""
    order = _INT32S([*range(HALF), *range(WIDTH + HALF, 2 * WIDTH)])
    return _lanes(_lanes, _lanes), lambda _, builder, __, args: builder.shuffle_vector(*args, order)


@intrinsic
def power_of_two(typing: Any, whole: Any) -> Any:
    """2 to the power of a whole number between −1022 and 1023."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Adding 2^52 leaves the biased exponent in the lowest bits.
        bits = builder.bitcast(builder.fadd(args[0], _DOUBLES([2.0**52 + 1023] * WIDTH)), _INT64S)
        return builder.bitcast(builder.shl(bits, _INT64S([52] * WIDTH)), _DOUBLES)

    return _lanes(_lanes), emit


@intrinsic
def binary_exponent(typing: Any, x: Any) -> Any:
    """floor(log2(x)) of a positive number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        biased = builder.lshr(builder.bitcast(args[0], _INT64S), _INT64S([52] * WIDTH))
        exponent = builder.sub(builder.trunc(biased, _INT32S), _INT32S([1023] * WIDTH))
        return builder.sitofp(exponent, _DOUBLES)

    return _lanes(_lanes), emit


@intrinsic
def view(typing: Any, array: Any) -> Any:
    """The same memory as an array of lanes. The last axis of `array` must have length WIDTH."""
    if array.dtype != types.float64 or array.layout != "C":
        return None
    viewed = types.Array(_lanes, array.ndim - 1, "C", aligned=False)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source = context.make_array(array)(context, builder, args[0])
        target = context.make_array(viewed)(context, builder)
        populate_array(
            target,
            data=builder.bitcast(source.data, target.data.type),
            shape=cgutils.unpack_tuple(builder, source.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, source.strides)[:-1],
            itemsize=8 * WIDTH,
            meminfo=source.meminfo,
        )
        if context.enable_nrt:
            context.nrt.incref(builder, array, args[0])
        return target._getvalue()

    return viewed(array), emit


@intrinsic
def broadcast(typing: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanes(_lanes), lambda _, __, ___, args: args[0]
