"""Multipoles that follow a molecule's shape, as sums over the bonds b and c near each atom.

    μ = Σ d_b·b,   Q = Σ q_bc·(b ⊗ c − ⅓ b·c).

They turn with a torsion, turn over with a nitrogen, and suit a mirror image, with no local axes to choose.
The shape of each atom has the same form.
"""

from typing import NamedTuple

from closepack.arrays import Floats, Ints
from closepack.kernels.bundles import column
from closepack.kernels.jit import inline, routine
from closepack.kernels.vectors import ZERO, Matrix, Vector, add, add_row, load, scale, subtract, transform

ARMS = 4


class Arms(NamedTuple):
    atoms: Ints  # (sites, 2·ARMS) where each bond starts and ends: on one atom, for none
    weights: Floats  # (sites, ARMS + ARMS²) d, and the symmetric q


@inline
def _arm(arms: Arms, shape: Floats, site: int, b: int) -> Vector:
    return subtract(load(shape, arms.atoms[site, 2 * b + 1]), load(shape, arms.atoms[site, 2 * b]))


@inline
def _all_arms(arms: Arms, shape: Floats, site: int) -> tuple[Vector, ...]:
    return (
        _arm(arms, shape, site, 0),
        _arm(arms, shape, site, 1),
        _arm(arms, shape, site, 2),
        _arm(arms, shape, site, 3),
    )


@inline
def _partner(arms: Arms, bonds: tuple[Vector, ...], site: int, b: int) -> Vector:
    """Return Σ q_bc·c."""
    summed = ZERO
    for c in range(ARMS):
        summed = add(summed, scale(arms.weights[site, ARMS * (1 + b) + c], bonds[c]))
    return summed


@inline
def traceless(diagonal: Vector, off: Vector) -> Matrix:
    mean = (diagonal[0] + diagonal[1] + diagonal[2]) / 3.0
    return (
        (diagonal[0] - mean, off[2], off[1]),
        (off[2], diagonal[1] - mean, off[0]),
        (off[1], off[0], diagonal[2] - mean),
    )


@routine
def set_moments(arms: Arms, shape: Floats, rows: Floats) -> None:
    """Set the first twelve rows: the dipole, and the three rows of the quadrupole."""
    for site in range(len(arms.atoms)):
        bonds, dipole, diagonal, off = _all_arms(arms, shape, site), ZERO, ZERO, ZERO
        for b in range(ARMS):
            u, v = bonds[b], _partner(arms, bonds, site, b)
            dipole = add(dipole, scale(arms.weights[site, b], u))
            diagonal = add(diagonal, (u[0] * v[0], u[1] * v[1], u[2] * v[2]))
            off = add(off, (u[1] * v[2], u[0] * v[2], u[0] * v[1]))
        quadrupole = traceless(diagonal, off)
        for axis in range(3):
            rows[axis, site] = dipole[axis]
            for row in range(3):
                rows[3 + 3 * row + axis, site] = quadrupole[row][axis]


@routine
def through_moments(arms: Arms, shape: Floats, by_site: Floats, by_atom: Floats) -> None:
    """Add to the atoms' gradient, from nine rows by the moments, in the parts that `add_lanes` names."""
    for site in range(len(arms.atoms)):
        bonds, by_dipole = _all_arms(arms, shape, site), column(by_site, 0, site)
        by_quadrupole = traceless(column(by_site, 3, site), column(by_site, 6, site))
        for b in range(ARMS):
            pull = scale(2.0, transform(_partner(arms, bonds, site, b), by_quadrupole))
            pull = add(pull, scale(arms.weights[site, b], by_dipole))
            add_row(by_atom, arms.atoms[site, 2 * b + 1], pull)
            add_row(by_atom, arms.atoms[site, 2 * b], scale(-1.0, pull))
