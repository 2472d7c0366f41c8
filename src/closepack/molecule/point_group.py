"""The point symmetry of a molecule."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from closepack.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Operation:
    """About the mean position, `matrix` takes atom i onto atom `images[i]`."""

    matrix: Floats
    images: Ints


def point_operations(numbers: Ints, positions: Floats, tolerance: float) -> list[Operation]:
    """The rotations and reflections that move no atom further than `tolerance` Å from one of its kind.

    For a linear molecule a threefold axis stands in for the infinite one: up to rank 2 they are the same.
    """
    centred = positions - positions.mean(axis=0)
    radii = np.linalg.norm(centred, axis=1)
    first = int(radii.argmax())
    if radii[first] <= tolerance:
        return [Operation(np.eye(3), np.arange(len(numbers)))]
    off_axis = np.linalg.norm(np.cross(centred, centred[first]), axis=1) / radii[first]
    second = int(off_axis.argmax())
    linear = off_axis[second] <= tolerance

    if linear:
        across = np.eye(3)[np.abs(centred[first]).argmin()]
        source = _frame(centred[first], across)
        turns = [
            np.cos(angle) * source[1] + np.sin(angle) * source[2] for angle in np.arange(3) * np.pi / 1.5
        ]
        targets = [_frame(sign * centred[first], turn) for sign in (1, -1) for turn in turns]
    else:
        source = _frame(centred[first], centred[second])
        alike = (numbers[:, None] == numbers) & (np.abs(radii[:, None] - radii) <= tolerance)
        span = np.linalg.norm(centred[first] - centred[second])
        targets = [
            _frame(centred[one], centred[other])
            for one, other in product(np.flatnonzero(alike[first]), np.flatnonzero(alike[second]))
            if abs(np.linalg.norm(centred[one] - centred[other]) - span) <= 2 * tolerance
            and np.linalg.norm(np.cross(centred[one], centred[other])) > 0
        ]

    operations = []
    matrix: Floats
    for target, hand in product(targets, (1, -1)):
        matrix = target.T @ np.diag([1, 1, hand]) @ source
        distances = np.linalg.norm((centred @ matrix.T)[:, None] - centred, axis=2)
        images = np.where(numbers[:, None] == numbers, distances, np.inf).argmin(axis=1)
        if not linear:
            matrix = best_fit(centred[images], centred, hand)
        if np.linalg.norm(centred @ matrix.T - centred[images], axis=1).max() <= tolerance:
            operations.append(Operation(matrix, images))
    return operations


def symmetrised(numbers: Ints, positions: Floats, tolerance: float) -> Floats:
    """The nearby geometry that has exactly the symmetry which this one has within `tolerance` Å."""
    centre = positions.mean(axis=0)
    centred = positions - centre
    for _ in range(30):
        operations = point_operations(numbers, centred, tolerance)
        previous, centred = centred, np.mean([centred[op.images] @ op.matrix for op in operations], axis=0)
        if np.abs(centred - previous).max() < 1e-10:
            break
    return centred + centre


def _frame(along: Floats, towards: Floats) -> Floats:
    """Right-handed orthonormal rows: the first along one vector, the second towards another."""
    normal = np.cross(along, towards)
    rows = np.array([along, np.cross(normal, along), normal])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def best_fit(points: Floats, targets: Floats, hand: int | None = 1) -> Floats:
    """The orthogonal M that brings points·M nearest to `targets`, of determinant `hand` if that is given.

    W. Kabsch, Acta Crystallogr. A 32, 922 (1976).
    """
    left, _, right = np.linalg.svd(points.T @ targets)
    return left @ np.diag([1, 1, hand * np.sign(np.linalg.det(left @ right)) if hand else 1]) @ right


def rigid_motions(points: Floats) -> list[Floats]:
    """The three shifts and three turns of some points, as flat displacements."""
    shifts = [np.tile(axis, len(points)) for axis in np.eye(3)]
    return shifts + [np.cross(axis, points).ravel() for axis in np.eye(3)]
