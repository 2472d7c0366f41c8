"""The room in a crystal that a small guest could fill."""

import numpy as np

from closepack.arrays import Floats
from closepack.crystal.neighbours import lattice_shifts
from closepack.kernels.voids import count_swept

PROBE_RADIUS = 1.2  # Å
_SPACING = 0.4  # Å
_MOST_POINTS = 2_000_000  # a larger cell gets a coarser grid
_REACH = 1.0  # Å: the furthest that the probe is moved from a point of the grid


def void_fraction(lattice: Floats, positions: Floats, radii: Floats) -> float:
    """Return the share of a reduced cell that the probe can sweep without entering a sphere."""
    lengths, inverse = np.linalg.norm(lattice, axis=1), np.linalg.inv(lattice)
    shape = np.ceil(lengths / max(_SPACING, (lengths.prod() / _MOST_POINTS) ** (1 / 3))).astype(int)
    spheres = np.column_stack([positions @ inverse % 1 @ lattice, radii + PROBE_RADIUS])
    reach = spheres[:, 3].max() + _REACH
    images = (spheres + np.pad(lattice_shifts(lattice, reach), ((0, 0), (0, 1)))[:, None]).reshape(-1, 4)
    near = (abs(images[:, :3] @ inverse - 0.5) < 0.5 + reach * np.linalg.norm(inverse, axis=0)).all(axis=1)
    steps, images = lattice / shape[:, None], images[near]
    marks = np.zeros((2, *shape), np.uint8)
    swept = count_swept(
        steps, np.linalg.inv(steps), spheres, images, PROBE_RADIUS, _REACH, marks, np.empty_like(images)
    )
    return float(swept / shape.prod())
