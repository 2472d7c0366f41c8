"""The energy of lone molecules: a quadratic form in their valence coordinates, and a sum over atom pairs.

    E = Σ w·xᵢ·xⱼ + Σ_pairs Σₙ cₙ·t^pₙ,   t = 1/√(r² + δ²).

The coordinates x are, in this order: the constant 1; 1 − r₀/r of each bond; cos θ − cos θ₀ of each angle;
the squared volume under each pyramid's unit bonds; and the `HARMONICS` of each dihedral angle.
"""

import math
from typing import NamedTuple

from closepack.arrays import Floats, Ints
from closepack.kernels.bundles import get_vector
from closepack.kernels.jit import Scratch, inline, kernel, routine
from closepack.kernels.lanes import WIDTH, Lanes, filled, get, sqrt, total
from closepack.kernels.vectors import (
    ZERO,
    Vector,
    add,
    add_row,
    cross,
    dot,
    load,
    norm,
    scale,
    store,
    subtract,
)

HARMONICS = ("cos", "cos2", "cos3", "cos4", "sin", "sin2")
PAIR_POWERS = (1, 4, 6, 9, 12)
BUFFER = 1.5  # δ, in Å
_PER_DIHEDRAL = len(HARMONICS)


class Valence(NamedTuple):
    """The force fields of some bodies, whose atoms are numbered through, with the workspace."""

    atoms: Ints  # (4·sources, ): those of each bond, angle, pyramid and dihedral, padded with the last
    ends: Ints  # (4,) where the sources of each of those kinds end
    rest: Floats  # (sources,) r₀ or cos θ₀
    products: Ints  # (terms, 2) i and j
    weights: Floats  # (terms,)
    first: Ints  # (bodies + 1,) where each body's atoms start
    pairs: Floats  # (powers·atoms, most atoms of a body) c, between each atom and those of its own body
    values: Scratch[Floats]  # (coordinates,) x
    rates: Scratch[Floats]  # (coordinates,) dx/d(its source)
    by_value: Scratch[Floats]  # (coordinates,) ∂E/∂x
    slopes: Scratch[Floats]  # (4·sources, 3) the gradient of each source on its atoms
    columns: Scratch[Floats]  # (3, most atoms of a body)


@inline
def _arm(positions: Floats, start: int, end: int) -> tuple[Vector, float]:
    """Return the unit vector and the inverse of the distance."""
    arm = subtract(load(positions, end), load(positions, start))
    per_length = 1.0 / norm(arm)
    return scale(per_length, arm), per_length


@inline
def _across(v: Vector, unit: Vector, factor: float) -> Vector:
    return scale(factor, subtract(v, scale(dot(v, unit), unit)))


@inline
def _store_slopes(valence: Valence, source: int, second: Vector, third: Vector, fourth: Vector) -> None:
    """That on the first atom follows, since a shift changes nothing."""
    store(valence.slopes, 4 * source, subtract(ZERO, add(add(second, third), fourth)))
    store(valence.slopes, 4 * source + 1, second)
    store(valence.slopes, 4 * source + 2, third)
    store(valence.slopes, 4 * source + 3, fourth)


@inline
def _dihedral(valence: Valence, positions: Floats, source: int) -> tuple[float, float]:
    """Return the cosine and sine. The slopes are Blondel and Karplus's, J. Comput. Chem. 17, 1132 (1996)."""
    row = 4 * source
    one, two = load(positions, valence.atoms[row + 1]), load(positions, valence.atoms[row + 2])
    first, axis = subtract(one, load(positions, valence.atoms[row])), subtract(two, one)
    last = subtract(load(positions, valence.atoms[row + 3]), two)
    near, far, length = cross(first, axis), cross(axis, last), norm(axis)
    per_near, per_far = 1.0 / (dot(near, near) + 1e-12), 1.0 / (dot(far, far) + 1e-12)
    on_first, on_last = scale(-length * per_near, near), scale(length * per_far, far)
    shared = scale(
        1.0 / dot(axis, axis), subtract(scale(dot(last, axis), on_last), scale(dot(first, axis), on_first))
    )
    _store_slopes(valence, source, subtract(shared, on_first), scale(-1.0, add(shared, on_last)), on_last)
    per_size = math.sqrt(per_near * per_far)
    return dot(near, far) * per_size, length * dot(first, far) * per_size


@routine
def _measure(valence: Valence, positions: Floats) -> None:
    """Set the values, their rates and the slopes. An angle's or a pyramid's first atom is its centre."""
    atoms, ends, values, rates = valence.atoms, valence.ends, valence.values, valence.rates
    for source in range(ends[0]):
        u, per_length = _arm(positions, atoms[4 * source], atoms[4 * source + 1])
        values[1 + source] = 1.0 - valence.rest[source] * per_length
        _store_slopes(valence, source, scale(valence.rest[source] * per_length**2, u), ZERO, ZERO)
    for source in range(ends[0], ends[1]):
        u, per_u = _arm(positions, atoms[4 * source], atoms[4 * source + 1])
        v, per_v = _arm(positions, atoms[4 * source], atoms[4 * source + 2])
        values[1 + source] = dot(u, v) - valence.rest[source]
        _store_slopes(valence, source, _across(v, u, per_u), _across(u, v, per_v), ZERO)
    for source in range(ends[1], ends[2]):
        u, per_u = _arm(positions, atoms[4 * source], atoms[4 * source + 1])
        v, per_v = _arm(positions, atoms[4 * source], atoms[4 * source + 2])
        w, per_w = _arm(positions, atoms[4 * source], atoms[4 * source + 3])
        volume = dot(u, cross(v, w))
        values[1 + source], rates[1 + source] = volume * volume, 2.0 * volume
        on_u, on_v = _across(cross(v, w), u, per_u), _across(cross(w, u), v, per_v)
        _store_slopes(valence, source, on_u, on_v, _across(cross(u, v), w, per_w))
    for source in range(ends[2], ends[3]):
        cos, sin = _dihedral(valence, positions, source)
        cos2, sin2 = cos * cos - sin * sin, 2.0 * sin * cos
        at = 1 + ends[2] + _PER_DIHEDRAL * (source - ends[2])
        values[at], rates[at] = cos, -sin
        values[at + 1], rates[at + 1] = cos2, -2.0 * sin2
        values[at + 2], rates[at + 2] = cos2 * cos - sin2 * sin, -3.0 * (sin2 * cos + cos2 * sin)
        values[at + 3], rates[at + 3] = cos2 * cos2 - sin2 * sin2, -8.0 * sin2 * cos2
        values[at + 4], rates[at + 4] = sin, cos
        values[at + 5], rates[at + 5] = sin2, 2.0 * cos2


@inline
def _radial(pairs: Floats, row: int, first: int, squared: Lanes) -> tuple[Lanes, Lanes]:
    """Return Σ c·t^p and Σ p·c·t^(p+2), for the `PAIR_POWERS`."""
    t = 1.0 / sqrt(squared + BUFFER**2)
    t2 = t * t
    t6 = t2 * t2 * t2
    one, four = get(pairs, row, first) * t, get(pairs, row + 1, first) * t2 * t2
    six, nine = get(pairs, row + 2, first) * t6, get(pairs, row + 3, first) * t6 * t2 * t
    twelve = get(pairs, row + 4, first) * t6 * t6
    return one + four + six + nine + twelve, (one + 4.0 * four + 6.0 * six + 9.0 * nine + 12.0 * twelve) * t2


@routine
def _pair_energy(valence: Valence, positions: Floats, gradient: Floats) -> float:
    energy = zero = filled(get(valence.columns, 0, 0), 0.0)
    for body in range(len(valence.first) - 1):
        start, end = valence.first[body], valence.first[body + 1]
        for atom in range(start, end):
            for axis in range(3):
                valence.columns[axis, atom - start] = positions[atom, axis]
        for atom in range(start, end):
            pull = zero, zero, zero
            for first in range(0, end - start, WIDTH):
                r = subtract(get_vector(valence.columns, 0, first), load(positions, atom))
                share, outward = _radial(valence.pairs, len(PAIR_POWERS) * atom, first, dot(r, r))
                energy, pull = energy + share, add(pull, scale(outward, r))
            add_row(gradient, atom, (total(pull[0]), total(pull[1]), total(pull[2])))
    return 0.5 * total(energy)


@routine
def valence_energy(valence: Valence, positions: Floats, gradient: Floats) -> float:
    """Return the energy of the (atoms, 3) positions, and add its gradient."""
    _measure(valence, positions)
    values, by_value, rates, ends = valence.values, valence.by_value, valence.rates, valence.ends
    for at in range(len(by_value)):
        by_value[at] = 0.0
    energy = 0.0
    for term in range(len(valence.weights)):
        i, j, weight = valence.products[term, 0], valence.products[term, 1], valence.weights[term]
        energy += weight * values[i] * values[j]
        by_value[i] += weight * values[j]
        if j:
            by_value[j] += weight * values[i]
    at = 1
    for source in range(ends[3]):
        by_source = 0.0
        for _ in range(1 if source < ends[2] else _PER_DIHEDRAL):
            by_source += by_value[at] * rates[at]
            at += 1
        for row in range(4 * source, 4 * source + (2 if source < ends[0] else 3 if source < ends[1] else 4)):
            add_row(gradient, valence.atoms[row], scale(by_source, load(valence.slopes, row)))
    return energy + _pair_energy(valence, positions, gradient)


@kernel
def energy_batch(valence: Valence, shapes: Floats, energies: Floats, gradients: Floats) -> None:
    for index in range(len(shapes)):
        energies[index] = valence_energy(valence, shapes[index], gradients[index])


@kernel
def measure_batch(valence: Valence, shapes: Floats, values: Floats, rates: Floats, slopes: Floats) -> None:
    for index in range(len(shapes)):
        _measure(valence, shapes[index])
        for at in range(len(valence.values)):
            values[index, at], rates[index, at] = valence.values[at], valence.rates[at]
        for row in range(len(valence.slopes)):
            store(slopes[index], row, load(valence.slopes, row))
