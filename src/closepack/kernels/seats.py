"""Moving the bundled sites of bodies, and their bounds, to a new shape."""

import math
from typing import NamedTuple

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.kernels.bounds import Bounds
from closepack.kernels.bundles import Bundles, X, blocks
from closepack.kernels.jit import inline, routine
from closepack.kernels.lanes import WIDTH
from closepack.kernels.vectors import Vector, add, load, norm, scale, subtract


class Seats(NamedTuple):
    """Where each site sits: on an atom, or some way from it towards another. Padding sits on a site."""

    atoms: Ints  # (sites, 2)
    shares: Floats  # (sites,) of that way
    radii: Floats  # (sites,) how far the bounds must reach beyond it


def seats_on_atoms(atom_of_site: Ints, radii: Floats) -> Seats:
    """From the atom of each site, which is −1 for padding, and the radius of each atom."""
    atoms = atom_of_site[np.maximum.accumulate((atom_of_site >= 0) * np.arange(len(atom_of_site)))]
    return Seats(np.column_stack([atoms, atoms]), np.zeros(len(atoms)), radii[atoms])


@inline
def seat(seats: Seats, shape: Floats, site: int) -> Vector:
    own = load(shape, seats.atoms[site, 0])
    return add(own, scale(seats.shares[site], subtract(load(shape, seats.atoms[site, 1]), own)))


@routine
def reshape(seats: Seats, shape: Floats, bundles: Bundles, bounds: Bounds) -> None:
    for body in range(len(bounds.radii)):
        bounds.radii[body] = 0.0
        for axis in range(3):
            bounds.boxes[body, axis] = 0.0
        for site in blocks(bundles, body, 1):
            position, radius = seat(seats, shape, site), seats.radii[site]
            bounds.radii[body] = max(bounds.radii[body], norm(position) + radius)
            for axis in range(3):
                bundles.sites[X + axis, site] = position[axis]
                bounds.boxes[body, axis] = max(bounds.boxes[body, axis], abs(position[axis]) + radius)
    for bundle in range(bundles.boxes.shape[1]):
        for axis in range(3):
            low, high = math.inf, -math.inf
            for site in range(WIDTH * bundle, WIDTH * bundle + WIDTH):
                low, high = min(low, bundles.sites[X + axis, site]), max(high, bundles.sites[X + axis, site])
            bundles.boxes[axis, bundle], bundles.boxes[3 + axis, bundle] = (high + low) / 2, (high - low) / 2
