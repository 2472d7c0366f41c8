"""Packings of an asymmetric unit in a space group, as batches of a few numbers each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from closepack.arrays import Bools, Floats, Ints
from closepack.crystal.groups import SpaceGroup
from closepack.kernels.bounds import Bounds
from closepack.kernels.images import IMAGE, Images, Symmetry


@dataclass(frozen=True, eq=False)
class Packings:
    """Packings of the same bodies in one group.

    Attributes
    ----------
    poses : (packings, 3 + 4·bodies, 3)
        The conventional cell, then each body's fractional centre and rotation: see `kernels.images`.
        Those of flexible molecules go on with their *shapes*: a row for each atom, in its body's frame.
    densities : (packings,)
        The bodies' volume over the cell's.
    """

    group: SpaceGroup
    poses: Floats
    densities: Floats

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Packings":
        return Packings(self.group, self.poses[rows], self.densities[rows])

    def densest(self, count: int) -> "Packings":
        return self[np.argsort(-self.densities, kind="stable")[:count]]


def joined(batches: Sequence[Packings]) -> Packings:
    """Return batches of one group as one."""
    poses = np.concatenate([batch.poses for batch in batches])
    return Packings(batches[0].group, poses, np.concatenate([batch.densities for batch in batches]))


def unit_volumes(group: SpaceGroup, poses: Floats) -> Floats:
    """Return the volume per asymmetric unit, or in a plane group the area."""
    return abs(np.linalg.det(poses[..., : group.dimensions, : group.dimensions])) / group.multiplicity


def bodies_of(poses: Floats, count: int) -> Floats:
    """Return a view of each body's centre and rotation: (..., count, 4, 3)."""
    return poses[..., 3 : 3 + 4 * count, :].reshape(*poses.shape[:-2], count, 4, 3)


def shapes_of(poses: Floats, bodies: int) -> Floats:
    """Return a view of the rows that follow so many bodies: none, unless they are flexible."""
    return poses[..., 3 + 4 * bodies :, :]


def placements(group: SpaceGroup, pose: Floats, count: int | None = None) -> tuple[Floats, Floats, Floats]:
    """Return the primitive cell, and where each copy of each body lies in it.

    The centres are (operations, bodies, 3) and Cartesian; the rotations are (operations, bodies, 3, 3).
    A pose with shapes needs the `count` of its bodies.
    """
    bodies = bodies_of(pose, count or len(pose) // 4)
    fractional = bodies[:, 0] @ group.rotations + group.translations[:, None]
    cell = group.primitive @ pose[:3]
    return (
        cell,
        (fractional @ np.linalg.inv(group.primitive)) % 1 @ cell,
        bodies[:, 1:] @ group.turns[:, None],
    )


def in_p1(group: SpaceGroup, pose: Floats, count: int) -> Floats:
    """Return the same crystal as a pose in P1, with every body of the primitive cell."""
    cell, centres, rotations = placements(group, pose, count)
    bodies = np.concatenate([(centres @ np.linalg.inv(cell))[:, :, None], rotations], axis=2)
    return np.vstack([cell, bodies.reshape(-1, 3), *[shapes_of(pose, count)] * len(centres)])


def kernel_symmetry(group: SpaceGroup) -> Symmetry:
    parts = group.turns.reshape(-1, 3), group.translations, group.inverses, group.primitive, group.free_strain
    return Symmetry._make([*map(np.ascontiguousarray, parts), group.dimensions])


def image_space(bounds: Bounds, gap: float) -> Images:
    """Allocate room for the neighbours within `gap` of each body, several times what a crystal has."""
    ball = 4 / 3 * np.pi * (2 * bounds.radii.max() + gap + bounds.thickness) ** 3
    return np.zeros(int(200 + 4 * len(bounds.radii) ** 2 * ball / bounds.volume), IMAGE)
