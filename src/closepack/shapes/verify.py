"""An overlap test that shares neither code nor method with the search.

It takes every neighbour in a box of cells. Spheres are compared by distance. Two polytopes overlap by as
much as the origin lies inside the hull of the differences between their vertices.
"""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from closepack.arrays import Floats
from closepack.shapes.geometry import Cluster, Shape
from closepack.shapes.packing import ShapePacking


def penetration(shape: Shape, first: Floats, second: Floats) -> float:
    """Return how far two copies, given by their placed points, reach into each other. Negative if apart."""
    if isinstance(shape, Cluster):
        return float((np.add.outer(shape.radii, shape.radii) - cdist(first, second)).max())
    differences = np.concatenate(first[:, None] - second)
    # Q12 lets Qhull go on where nearly parallel faces merge. Measuring along its normal is safe regardless.
    planes = ConvexHull(differences, qhull_options="Q12").equations
    return float((differences @ planes[planes[:, -1].argmax(), :-1]).max())


def deepest_overlap(packing: ShapePacking) -> float:
    """Return the deepest overlap between any two bodies, in the shape's units, or 0 if there is none."""
    shape = packing.shape
    points = shape.points
    fractional, orientations = packing.contents
    if abs(orientations @ orientations.mT - np.eye(shape.dimensions)).max() > 1e-10:
        raise ValueError(f"the cell does not have the symmetry of {packing.group}, or a pose is not rigid")
    deepest = 0.0
    for body, centre in enumerate(fractional[: len(packing.centres)] @ packing.cell):
        for kind, other, orientation in zip(*packing.around(centre, 2 * shape.reach), strict=True):
            if kind != body or np.linalg.norm(other - centre) > 1e-9 * shape.reach:
                placed = points @ orientations[body], points @ orientation + other - centre
                deepest = max(deepest, penetration(shape, *placed))
    return deepest
