"""The moves of a hop: from one minimum to starts that lie near it."""

import numpy as np
from scipy.spatial.transform import Rotation

from closepack.arrays import Bools, Floats
from closepack.crystal.bodies import in_principal_frames
from closepack.crystal.compound import Compound, Conformations
from closepack.crystal.packings import bodies_of
from closepack.molecule.point_group import best_fit

_KICK_ANGSTROM, _KICK_RADIANS, _JOSTLE = 1.2, 0.7, 0.25
_HALF_TURNS = 2 * np.eye(3)[:, None] * np.eye(3) - np.eye(3)


def kicked(poses: Floats, may_invert: Bools, new_body: int | None, rng: np.random.Generator) -> Floats:
    """Return the poses, each with one body kicked, flipped, or swapped with another.

    A body that has just changed its conformer is only jostled in half of them.
    """
    poses, count = poses.copy(), len(may_invert)
    shifts = rng.normal(size=(len(poses), 3)) * _KICK_ANGSTROM @ np.linalg.inv(poses[0, :3])
    turns = rng.normal(size=(len(poses), 3)) * _KICK_RADIANS
    sizes, moved = np.ones(len(poses)), rng.integers(count, size=len(poses))
    for index, (trial, kind) in enumerate(zip(poses, rng.random(len(poses)), strict=True)):
        bodies, body = bodies_of(trial, count), moved[index]
        if new_body is not None and index < len(poses) // 2:
            sizes[index], moved[index] = _JOSTLE * (index % 6) / 2, new_body
        elif kind < 0.25:
            hand = rng.choice([-1, 1]) if may_invert[body] else 1
            bodies[body, 1:] = hand * _HALF_TURNS[rng.integers(3)] @ bodies[body, 1:]
            sizes[index] = _JOSTLE
        elif kind < 0.35 and count > 1:
            pair = rng.choice(count, 2, replace=False)
            bodies[pair, 0] = bodies[pair[::-1], 0]
            sizes[index] = _JOSTLE
        elif kind < 0.5:
            shifts[index] = rng.random(3)
    rotations = Rotation.from_rotvec(turns * sizes[:, None]).as_matrix()
    for trial, body, shift, turn in zip(poses, moved, shifts * sizes[:, None], rotations, strict=True):
        trial[3 + 4 * body] += shift
        trial[4 + 4 * body : 7 + 4 * body] = turn @ trial[4 + 4 * body : 7 + 4 * body]
    return poses


def reshaped(
    compound: Compound, pose: Floats, old: Conformations, body: int, shapes: Floats, may_invert: bool = False
) -> Floats:
    """Return a pose for each new shape of one body, which lies nearest to where the old one was."""
    poses, unit = np.tile(pose, (len(shapes), 1, 1)), compound.unit(old)
    if compound.flexible:
        unit.shapes(poses)[body][:] = shapes = in_principal_frames(shapes)[0]
    turns = [best_fit(shape, unit.shapes(pose)[body], None if may_invert else 1) for shape in shapes]
    rotations = poses[:, 4 + 4 * body : 7 + 4 * body]
    rotations[:] = turns @ rotations
    return poses
