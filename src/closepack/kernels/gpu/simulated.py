"""The primitives in plain Python, for numba's simulator, which runs kernels without compiling them."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from closepack.kernels.gpu.shares import WARP, Copies, FilledCopies, Rows
from closepack.kernels.special import APPROXIMATED


def _plain(x: Any) -> Any:
    """A Python float takes on the precision of the array that it meets."""
    return x.numbers if isinstance(x, _Lanes) else float(x)


def _operators(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (
        lambda self, other: _Lanes(function(self.numbers, _plain(other))),
        lambda self, other: _Lanes(function(_plain(other), self.numbers)),
    )


class _Lanes:
    __array_ufunc__ = None  # NumPy's numbers then leave the arithmetic to this class
    __add__, __radd__ = _operators(operator.add)
    __sub__, __rsub__ = _operators(operator.sub)
    __mul__, __rmul__ = _operators(operator.mul)
    __truediv__, __rtruediv__ = _operators(operator.truediv)

    def __init__(self, numbers: np.ndarray) -> None:
        self.numbers = numbers


def _lanewise(function: Callable[..., Any]) -> Callable[..., _Lanes]:
    return lambda x, *rest: _Lanes(function(x.numbers, *map(_plain, rest)).astype(x.numbers.dtype))


def _put(rows: np.ndarray, row: int, first: int, x: _Lanes) -> None:
    rows[row, first : first + len(x.numbers)] = x.numbers


def _which_less(x: _Lanes, y: Any) -> np.uint64:
    return np.uint64(np.packbits(x.numbers < _plain(y), bitorder="little")[0])


def _take_lowest(bits: np.uint64) -> tuple[np.uint64, np.uint64]:
    rest = bits & (bits - np.uint64(1))
    return np.uint64(math.log2(bits - rest)), rest


def primitives(width: int) -> dict[str, Any]:
    functions: dict[str, Any] = APPROXIMATED | {
        "sqrt": np.sqrt,
        "absolute": np.abs,
        "rounded": np.rint,
        "filled": np.full_like,
        "if_less": lambda x, y, then, otherwise: np.where(x < y, then, otherwise),
    }
    return {name: _lanewise(function) for name, function in functions.items()} | {
        "get": lambda rows, row, first: _Lanes(rows[row, first : first + width].copy()),
        "put": _put,
        "which_less": _which_less,
        "take_lowest": _take_lowest,
        "total": lambda x: np.float64(x.numbers.sum()),
    }


def share_of(value: Any, thread: int, pose: int) -> Any:
    """Do what `shares.share_of` compiles. `__array__` gives a simulated device array's own memory."""
    if isinstance(value, Rows):
        return value.array.__array__()[pose : pose + 1]
    if isinstance(value, Copies | FilledCopies):
        copy = value.array.__array__()[thread // WARP, ..., thread % WARP]
        if isinstance(value, FilledCopies):
            copy[:] = value.contents.__array__()
        return copy.view((np.record, copy.dtype)) if copy.dtype.names else copy
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(share_of(part, thread, pose) for part in value)
    return value.__array__() if hasattr(value, "copy_to_host") else value
