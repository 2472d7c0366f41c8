"""First configurations. For hard disks they are always free of overlap."""

import math
from dataclasses import replace

import numpy as np

from closepack.arrays import Floats
from closepack.disks.configuration import Configuration, box_side
from closepack.disks.minimise import PairForces, minimise
from closepack.errors import InputError
from closepack.kernels.disks.potentials import HARMONIC, Potential

CLOSE_PACKING = math.pi / math.sqrt(12)
_CLEARANCE = 1.00001  # disks start this many contact distances apart, to leave room for rounding


def _lattice(n: int, columns: int, rows: int, stagger: float) -> Floats:
    """Return n sites of a lattice in the unit square, with any vacancies spread evenly."""
    row, column = np.divmod(np.arange(n) * (columns * rows) // n, columns)
    return np.column_stack([(column + stagger * (row % 2)) / columns, row / rows])


def _square(n: int) -> tuple[Floats, float]:
    side = math.isqrt(n - 1) + 1
    return _lattice(n, side, side, 0.0), 1 / side


def _triangular(n: int) -> tuple[Floats, float]:
    """Return the staggered lattice with the widest spacing, and that spacing."""
    rows = np.arange(2, 2 * math.isqrt(n) + 4, 2)
    columns = -(-n // rows)
    spacings = np.min([1 / columns, np.hypot(0.5 / columns, 1 / rows), 2 / rows], axis=0)
    best = spacings.argmax()
    return _lattice(n, columns[best], rows[best], 0.5), float(spacings[best])


def compressed_fluid(radii: Floats, box: float, rng: np.random.Generator) -> Configuration:
    """Push randomly placed disks apart. Overlaps remain where the disks jam first."""
    points = rng.random((len(radii), 2)) * box
    points = points[np.lexsort((points[:, 0], points[:, 1] // 4))]  # neighbours lie close in memory
    forces = PairForces(1.001 * radii, box, Potential(HARMONIC, 1.0))
    flat: Floats = points.ravel()
    for tolerance in (1e-4, 1e-6, 1e-8):
        flat, _ = minimise(forces.gradient, flat, tolerance, 5000)
        fluid = Configuration(flat.reshape(-1, 2), radii, box)
        if _is_legal(fluid):
            break
    return fluid


def _is_legal(disks: Configuration) -> bool:
    return len(replace(disks, radii=_CLEARANCE * disks.radii).overlaps()[0]) == 0


def first_configuration(
    radii: Floats, phi: float, start: str, hard: bool, rng: np.random.Generator
) -> Configuration:
    """Place the disks as `start` says. Their order is shuffled, so that the sizes mix."""
    n, box = len(radii), box_side(radii, phi)
    if hard and phi >= 1:
        raise InputError(f"φ = {phi:g} is impossible: hard disks cannot cover the whole plane")
    if hard and phi >= CLOSE_PACKING and radii.min() == radii.max():
        raise InputError(f"φ = {phi:g} is impossible: equal disks pack to π/√12 = 0.9069 at most")
    radii = rng.permutation(radii)
    reasons = []
    for name, build in (("triangular", _triangular), ("square", _square)):
        if start in (name, "auto"):
            sites, spacing = build(n)
            densest = phi * (spacing * box / (2 * radii.max() * _CLEARANCE)) ** 2
            if phi <= densest or not hard:
                return Configuration(sites * box, radii, box)
            reasons.append(f"a {name} start overlaps above φ = {math.floor(densest * 1e4) / 1e4}")
    if start in ("compressed", "auto"):
        fluid = compressed_fluid(radii, box, rng)
        if not hard or _is_legal(fluid):
            return fluid
        reasons.append("a compressed fluid jams first")
    raise InputError(f"cannot place {n} hard disks in a square box at φ = {phi:g}: {'; '.join(reasons)}")
