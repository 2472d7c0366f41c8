"""Exponentials, error functions and waves on lanes, as polynomials fitted to the precision at hand."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from closepack.arrays import Floats
from closepack.kernels.jit import inline
from closepack.kernels.lanes import Lanes, if_less, rounded

_ERFC_SCALE, _ERFC_END = 0.4, 7.0


def _polynomial(
    function: Callable[[Floats], Floats], domain: tuple[float, float], degrees: tuple[int, int]
) -> Any:
    """Return the Chebyshev interpolant as an intrinsic, with one degree for each precision."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        (x,) = values
        degree = degrees[signature.args[0].dtype.bitwidth == 64]
        fitted = np.polynomial.Chebyshev.interpolate(function, degree, domain).convert(
            kind=np.polynomial.Polynomial
        )
        *lower, result = (
            ir.Constant(x.type, [float(coefficient)] * x.type.count) for coefficient in fitted.coef
        )
        for coefficient in reversed(lower):
            result = builder.fadd(
                builder.fmul(result, x, flags=("contract",)), coefficient, flags=("contract",)
            )
        return result

    return intrinsic(lambda _, x: (x(x), generate))


def _scaled_erfc_of_t(t: Floats) -> Floats:
    return np.array([math.erfc(x) * math.exp(x * x) for x in np.minimum((1 / t - 1) / _ERFC_SCALE, 20.0)])


def _cosine_of_square(square: Floats) -> Floats:
    return np.cos(2 * np.pi * np.sqrt(square))


def _sine_over_turns_of_square(square: Floats) -> Floats:
    return 2 * np.pi * np.sinc(2 * np.sqrt(square))


_small_power_of_two = _polynomial(np.exp2, (-0.5, 0.5), (5, 10))
_scaled_erfc = _polynomial(_scaled_erfc_of_t, (1 / (1 + _ERFC_SCALE * _ERFC_END), 1.0), (6, 13))
_cosine = _polynomial(_cosine_of_square, (0.0, 0.25), (5, 9))
_sine_over_turns = _polynomial(_sine_over_turns_of_square, (0.0, 0.25), (5, 9))
# What each intrinsic of this module stands for, where nothing is compiled.
APPROXIMATED: dict[str, Callable[..., Any]] = {
    "_small_power_of_two": np.exp2,
    "_whole_power_of_two": np.exp2,
    "_scaled_erfc": _scaled_erfc_of_t,
    "_cosine": _cosine_of_square,
    "_sine_over_turns": _sine_over_turns_of_square,
}


@intrinsic
def _whole_power_of_two(_: Any, whole: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        bits, bias, mantissa = (64, 1023, 52) if whole.dtype.bitwidth == 64 else (32, 127, 23)
        integers = ir.VectorType(ir.IntType(bits), whole.width)
        # Adding 2^mantissa leaves a whole number in the low bits, from where it shifts into the exponent.
        low_bits = builder.fadd(values[0], ir.Constant(values[0].type, [2.0**mantissa + bias] * whole.width))
        exponent = builder.shl(
            builder.bitcast(low_bits, integers), ir.Constant(integers, [mantissa] * whole.width)
        )
        return builder.bitcast(exponent, values[0].type)

    return whole(whole), generate


@inline
def decay(x: Lanes) -> Lanes:
    """Return exp(−x), for x above −80. It stops falling at 2⁻⁶⁰, since subnormal numbers are slow."""
    power = x * (-1 / math.log(2))
    power = if_less(power, -60.0, -60.0, power)
    whole = rounded(power)
    return _small_power_of_two(power - whole) * _whole_power_of_two(whole)


@inline
def scaled_erfc(x: Lanes) -> Lanes:
    """Return erfc(x)·exp(x²) for x ≥ 0. Past 7, where erfc is 1e-23, it is only rough."""
    return _scaled_erfc(1.0 / (1.0 + _ERFC_SCALE * x))


@inline
def wave(phase: Lanes) -> tuple[Lanes, Lanes]:
    """Return the cosine and the sine."""
    turns = phase * (0.5 / math.pi)
    turns -= rounded(turns)
    return _cosine(turns * turns), turns * _sine_over_turns(turns * turns)
