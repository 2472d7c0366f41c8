"""Eight numbers at a time, in the processor's vector registers.

The compiler's own vectoriser gives up on loops as short as a molecule, so kernels say it outright.
Lanes mix with plain numbers in arithmetic, and the functions of `vectors` take tuples of them.

On a GPU, the lanes of a value all belong to one thread, and a kernel may be compiled with fewer of them.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH = 8
Lanes = Any
_FLAGS = ("contract", "nsz")


class LanesType(types.Type):
    def __init__(self, dtype: types.Float, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"lanes[{width} x {dtype}]")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(
            manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.width)
        )


def _lanes_among(kinds: Sequence[Any]) -> LanesType | None:
    return next((kind for kind in kinds if isinstance(kind, LanesType)), None)


def _widened(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> list[Any]:
    """Return the arguments with each plain number copied into every lane."""
    lanes = _lanes_among(signature.args)
    assert lanes is not None
    empty = ir.Constant(context.get_value_type(lanes), None)
    everywhere = ir.Constant(ir.VectorType(ir.IntType(32), lanes.width), None)

    def widen(value: Any, kind: Any) -> Any:
        first = builder.insert_element(
            empty, context.cast(builder, value, kind, lanes.dtype), ir.IntType(32)(0)
        )
        return builder.shuffle_vector(first, empty, everywhere)

    return [
        value if kind == lanes else widen(value, kind)
        for value, kind in zip(values, signature.args, strict=True)
    ]


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    @infer_global(function)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Sequence[Any], _: Any) -> Any:
            lanes = _lanes_among(kinds)
            return lanes(*kinds) if lanes else None

    def lower(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        return getattr(builder, instruction)(*_widened(context, builder, signature, values), flags=_FLAGS)

    for kinds in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(function, *kinds)(lower)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


def _on_gpu(builder: Any) -> bool:
    """NVIDIA's compiler takes arithmetic on vectors, but no functions of them."""
    return builder.module.triple.startswith("nvptx")


def _split(builder: Any, vector: Any) -> list[Any]:
    return [builder.extract_element(vector, ir.IntType(32)(lane)) for lane in range(vector.type.count)]


def _joined(builder: Any, numbers: Sequence[Any]) -> Any:
    vector = ir.Constant(ir.VectorType(numbers[0].type, len(numbers)), None)
    for lane, number in enumerate(numbers):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector


def _call(builder: Any, name: str, values: Sequence[Any], flags: Sequence[str] = ()) -> Any:
    """Call a function that returns the type of its first argument."""
    kind = ir.FunctionType(values[0].type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values, fastmath=flags)


def _llvm_name(name: str, vector: Any) -> str:
    return f"llvm.{name}.v{vector.type.count}{vector.type.element.intrinsic_name}"


def _lanewise(build: Callable[..., Any]) -> Callable[..., Any]:
    """Turn `build(builder, *vectors)` into the code generator of an intrinsic."""
    return lambda context, builder, signature, values: build(
        builder, *_widened(context, builder, signature, values)
    )


def _function(name: str) -> Any:
    def build(builder: Any, vector: Any) -> Any:
        if not _on_gpu(builder):
            return _call(builder, _llvm_name(name, vector), [vector])
        scalar = f"__nv_{name}{'f' if vector.type.element == ir.FloatType() else ''}"
        return _joined(builder, [_call(builder, scalar, [number]) for number in _split(builder, vector)])

    return intrinsic(lambda _, x: (x(x), _lanewise(build)))


sqrt, absolute, rounded = _function("sqrt"), _function("fabs"), _function("rint")


def _addresses(context: Any, builder: Any, signature: Any, values: Sequence[Any], count: int) -> list[Any]:
    kind = signature.args[0]
    rows = context.make_array(kind)(context, builder, values[0])
    row, first = (context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2))
    columns = (builder.add(first, first.type(lane)) for lane in range(count))
    return [cgutils.get_item_pointer(context, builder, kind, rows, [row, column]) for column in columns]


def getter(width: int) -> Any:
    """Return `get` for lanes of this width. Everything else takes the width from its arguments."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        if _on_gpu(builder):
            addresses = _addresses(context, builder, signature, values, width)
            return _joined(builder, list(map(builder.load, addresses)))
        (start,) = _addresses(context, builder, signature, values, 1)
        pointer = context.get_value_type(signature.return_type).as_pointer()
        return builder.load(builder.bitcast(start, pointer), align=4)

    @intrinsic
    def get(_: Any, rows: Any, row: Any, first: Any) -> Any:
        """Return rows[row, first : first + width]."""
        return LanesType(rows.dtype, width)(rows, row, first), generate

    return get


get = getter(WIDTH)


@intrinsic
def put(_: Any, rows: Any, row: Any, first: Any, x: Any) -> Any:
    """Set rows[row, first : first + WIDTH]."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> None:
        if _on_gpu(builder):
            addresses = _addresses(context, builder, signature, values, x.width)
            for number, address in zip(_split(builder, values[3]), addresses, strict=True):
                builder.store(number, address)
        else:
            (start,) = _addresses(context, builder, signature, values, 1)
            builder.store(values[3], builder.bitcast(start, values[3].type.as_pointer()), align=4)

    return (types.void(rows, row, first, x), generate) if rows.mutable and rows.dtype == x.dtype else None


@intrinsic
def filled(_: Any, like: Any, value: Any) -> Any:
    """Return the value in every lane, at the precision of `like`."""
    return like(like, value), _lanewise(lambda builder, like, value: value)


@intrinsic
def if_less(_: Any, x: Any, y: Any, then: Any, otherwise: Any) -> Any:
    """Choose lane by lane: `then` where x < y."""
    return x(x, y, then, otherwise), _lanewise(
        lambda builder, x, y, then, otherwise: builder.select(
            builder.fcmp_ordered("<", x, y), then, otherwise
        )
    )


@intrinsic
def which_less(_: Any, x: Any, y: Any) -> Any:
    """Return the lanes where x < y, as the bits of an integer."""

    def build(builder: Any, x: Any, y: Any) -> Any:
        less, word = builder.fcmp_ordered("<", x, y), ir.IntType(32)
        if _on_gpu(builder):
            flags = enumerate(_split(builder, less))
            bits = reduce(
                builder.or_, [builder.select(flag, word(1 << lane), word(0)) for lane, flag in flags]
            )
        else:
            bits = builder.bitcast(less, ir.IntType(x.type.count))
        return builder.zext(bits, ir.IntType(64))

    return types.uint64(x, y), _lanewise(build)


@intrinsic
def take_lowest(_: Any, bits: Any) -> Any:
    """Return the position of the lowest set bit, and the other bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        (word,) = values
        parts = builder.cttz(word, ir.IntType(1)(1)), builder.and_(word, builder.sub(word, word.type(1)))
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(types.uint64, 2)(types.uint64), generate


@intrinsic
def total(_: Any, x: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        (vector,) = values
        if _on_gpu(builder):
            added = reduce(builder.fadd, _split(builder, vector))
        else:
            name = _llvm_name("vector.reduce.fadd", vector)
            added = _call(builder, name, [vector.type.element(0), vector], ("reassoc", "nsz"))
        return context.cast(builder, added, x.dtype, types.float64)

    return types.float64(x), generate
