"""Jamming of frictionless disks and spheres."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from closepack.arrays import Bools, Floats, Ints
from closepack.disks.configuration import Configuration, box_side, require_count, require_room, unit_radii
from closepack.disks.minimise import PairForces, minimise
from closepack.disks.settings import MOST_JAMMED
from closepack.kernels.disks.potentials import HARMONIC, Potential
from closepack.progress import track

_QUENCH_PACKING_FRACTION = {2: 0.835, 3: 0.635}  # just below jamming
_RELEASE = 10
_PRESSURES = [1e-4 / _RELEASE**stage for stage in range(7)]  # each about the mean overlap that it causes
_HIGHEST_LAST_PRESSURE = 2e-7
_MOST_STEPS = 200_000


@dataclass(frozen=True)
class JammedPacking:
    particles: Configuration  # just free of overlap
    contacts: Ints  # (pairs, 2), among the particles that are not rattlers
    forces: Floats  # at each contact, relative to the mean
    rattlers: Bools
    converged: bool

    @property
    def excess_contacts(self) -> int:
        """Contacts beyond d(N′ − 1) + 1, the fewest that hold N′ particles and the box."""
        dimensions = self.particles.positions.shape[1]
        return len(self.contacts) - (dimensions * (int(np.sum(~self.rattlers)) - 1) + 1)

    def summary(self) -> dict[str, object]:
        return {
            "n": len(self.rattlers),
            "dimensions": self.particles.positions.shape[1],
            "packing_fraction": self.particles.packing_fraction,
            "contacts": len(self.contacts),
            "rattlers": int(self.rattlers.sum()),
            "excess_contacts": self.excess_contacts,
            "isostatic": self.excess_contacts == 0,
            "converged": self.converged,
        }


def find_rattlers(pairs: Ints, n: int, dimensions: int) -> Bools:
    """Mark the particles with too few contacts to be held, again and again as their contacts fall away."""
    rattlers = np.zeros(n, dtype=bool)
    while True:
        held = pairs[~rattlers[pairs].any(axis=1)]
        loose = np.bincount(held.ravel(), minlength=n) <= dimensions
        if np.array_equal(loose, rattlers):
            return rattlers
        rattlers = loose


def _release(pressed: Configuration, converged: bool) -> JammedPacking:
    """Read the contacts of a packing under slight pressure, then dilate it until nothing overlaps."""
    pairs, depths = pressed.overlaps()
    rattlers = find_rattlers(pairs, *pressed.positions.shape)
    held = ~rattlers[pairs].any(axis=1)
    loads = depths[held] / pressed.radii[pairs[held]].sum(axis=1)
    dilation = 1 + depths.max(initial=0) + 1e-11
    released = Configuration(pressed.wrapped_positions * dilation, pressed.radii, pressed.box * dilation)
    return JammedPacking(
        released, pairs[held], loads * (len(loads) / (loads.sum() or 1)), rattlers, converged
    )


def jam(radii: Floats, dimensions: int = 2, seed: int | list[int] = 0) -> JammedPacking:
    """Quench randomly placed harmonic particles, compress them, then lower the pressure towards zero.

    Each stage minimises E − pN ln s over the positions and the scale s of all radii.
    """
    radii = unit_radii(radii)
    require_count(len(radii), MOST_JAMMED)
    n, box = len(radii), box_side(radii, _QUENCH_PACKING_FRACTION[dimensions], dimensions)
    require_room(box, 2.2 * radii.max())  # with a tenth to spare for swelling
    forces = PairForces(radii, box, Potential(HARMONIC, 1.0))
    stretch = math.sqrt(n)  # the last variable is √N ln s, which is about as stiff as a position

    def unpack(point: Floats) -> tuple[Floats, float]:
        return point[:-1].reshape(n, dimensions), math.exp(point[-1] / stretch)

    def gradient_at(point: Floats, pressure: float) -> Floats:
        _, virial, gradient = forces(*unpack(point))
        return np.append(gradient, (virial - pressure * n) / stretch)

    scattered = np.random.default_rng(seed).random(n * dimensions) * box
    quenched, _ = minimise(forces.gradient, scattered, 1e-6, _MOST_STEPS)
    point = np.append(quenched, 0.0)
    rounding = 4 * box * np.finfo(float).eps
    minima: list[Floats] = []
    for pressure in track(_PRESSURES, "Jamming"):
        if len(minima) > 1:  # minima move almost linearly with p; without this guess the contacts come apart
            point = point + (minima[-1] - minima[-2]) / _RELEASE
        tolerance = max(1e-5 * pressure, rounding)
        point, converged = minimise(partial(gradient_at, pressure=pressure), point, tolerance, _MOST_STEPS)
        minima.append(point)
        positions, scale = unpack(point)
        packing = _release(Configuration(positions / scale, radii, box / scale), converged)
        if packing.excess_contacts == 0 and pressure < _HIGHEST_LAST_PRESSURE:
            break  # the forces now only scale with p, and lowering it would lose the weakest in rounding
    return packing
