"""A descriptor of a packing that ignores its cell, origin, group, hand and atom order.

It is in the family of Widdowson and Kurlin's average minimum distances: sorted distances from each atom
to the atoms of other molecules, averaged over each element, and sorted distances between centres.

D. Widdowson et al., MATCH Commun. Math. Comput. Chem. 87, 529 (2022), doi:10.46793/match.87-3.529W.
"""

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.crystal.bodies import SphereUnions
from closepack.crystal.packings import Packings, image_space, kernel_symmetry
from closepack.kernels.bundles import bundled
from closepack.kernels.neighbourhoods import nearest_batch
from closepack.kernels.seats import seats_on_atoms

NEIGHBOURS = 16
REACH = 6.0  # Å; farther atoms count as this far
_CHUNK = 2000


def _atom_weights(shapes: Floats, numbers: Ints) -> Floats:
    """Weigh each element's atoms twice, favouring inner and outer ones: (shapes, atoms, 2·elements)."""
    outer = 1.0 + (shapes**2).sum(axis=2, keepdims=True)
    of_element = numbers[:, None] == np.unique(numbers)
    weights = np.concatenate([of_element * outer**power for power in (-2, 2)], axis=2)
    return weights / weights.sum(axis=1, keepdims=True)


def describe(bodies: SphereUnions, numbers: Ints, packings: Packings) -> Floats:
    """Return a row for each packing. The distance between rows is a root mean square difference in Å."""
    tables = [np.column_stack([centres, np.full(len(centres), REACH)]) for centres in bodies.centres]
    bundles, origin = bundled(tables, np.float32)
    bounds, symmetry = bodies.own_bounds(), kernel_symmetry(packings.group)
    seats, images = seats_on_atoms(origin, np.concatenate(bodies.radii)), image_space(bounds, REACH)
    farthest_centre = 2 * bounds.radii.min() + REACH

    rows = []
    for chunk in np.array_split(packings.poses, 1 + len(packings) // _CHUNK):
        poses, shapes = map(np.ascontiguousarray, np.split(chunk, [3 + 4 * len(tables)], axis=1))
        atoms = np.full((len(poses), NEIGHBOURS, len(origin)), REACH**2, np.float32)
        centres = np.full((len(poses), NEIGHBOURS, len(tables)), farthest_centre**2)
        if not nearest_batch(bundles, bounds, seats, REACH, symmetry, poses, shapes, images, atoms, centres):
            raise ValueError("a packing is far denser than any crystal")
        weights = _atom_weights(shapes if shapes.size else np.vstack(bodies.centres)[None], numbers)
        by_rank = np.sqrt(atoms, dtype=float) @ (weights[:, origin] * (origin >= 0)[:, None])
        paired = (by_rank[:, ::2] + by_rank[:, 1::2]).reshape(-1, NEIGHBOURS // 2 * weights.shape[2]) / 2
        rows.append(np.hstack([paired, np.sqrt(centres).mean(axis=2)]))
    described = np.vstack(rows)
    return described / np.sqrt(described.shape[1])


def centre_distances(described: Floats) -> Floats:
    """Return the part of each row that holds the distances between centres, as a descriptor of its own."""
    return described[:, -NEIGHBOURS:] * np.sqrt(described.shape[1] / NEIGHBOURS)
