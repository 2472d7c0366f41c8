"""Overlap repair: scale the cell, keeping fractional centres and rotations, until bodies just touch."""

import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

from closepack.arrays import Floats
from closepack.kernels.bounds import Bounds, farthest_contact
from closepack.kernels.images import (
    TOO_MANY,
    Images,
    Symmetry,
    find_images,
    place,
    primitive_lattice,
    reduced,
    unit_volume,
)
from closepack.kernels.jit import PerPose, Scratch, inline, kernel, routine
from closepack.kernels.vectors import load_matrix, norm, scale, scale_matrix, store_matrix


@inline
def rescale(pose: Floats, factor: float) -> None:
    store_matrix(pose, 0, scale_matrix(factor, load_matrix(pose, 0)))


def repairer(contact_distance: Callable[..., float]) -> Callable[..., float]:
    """Compile repair for `contact_distance(bodies, body, other, direction, rotation, floor)`.

    That is the distance between centres at which the other body, coming in along `direction`, first
    touches, or `floor` if that is more.
    """

    @routine
    def repair(bodies: Any, bounds: Bounds, symmetry: Symmetry, pose: Floats, images: Images) -> float:
        """Scale the pose to its outermost contact and return the factor: infinite if there is none."""
        shortest = norm(reduced(primitive_lattice(symmetry, pose))[0])
        crowding = bounds.volume / unit_volume(symmetry, pose)
        least = max(
            bounds.thickness / shortest, crowding ** (1 / 3) if symmetry.dimensions == 3 else crowding**0.5
        )
        rescale(pose, least)
        count = find_images(symmetry, pose, bounds.radii, 0.0, images)
        if count == TOO_MANY:
            return math.inf
        for index in range(count):
            image = images[index]
            offset, relative = place(symmetry, pose, image)
            if not norm(offset) > 1e-9:
                return math.inf
            image.score = farthest_contact(bounds, image, offset, relative) / norm(offset)

        # The image that could need most is measured first; most others then cannot matter.
        factor = 1.0
        while count > 0:
            image = images[0]
            for index in range(1, count):
                if images[index].score > image.score:
                    image = images[index]
            if image.score <= factor:
                break
            image.score = 0.0
            offset, relative = place(symmetry, pose, image)
            distance = norm(offset)
            direction = scale(1.0 / distance, offset)
            factor = (
                contact_distance(bodies, image.body, image.other, direction, relative, factor * distance)
                / distance
            )
        rescale(pose, factor)
        return least * factor

    return repair


def batch_repairer(kind: ModuleType) -> Callable[..., None]:
    """Compile a module's `repair` for whole batches. numba can cache a closure over a module alone."""

    def repair_batch(
        bodies: Any,
        bounds: Bounds,
        symmetry: Symmetry,
        poses: PerPose[Floats],
        images: Scratch[Images],
        factors: PerPose[Floats],
    ) -> None:
        for index in range(len(poses)):
            factors[index] = kind.repair(bodies, bounds, symmetry, poses[index], images)

    repair_batch.__module__ = kind.__name__  # the cache follows that module's source
    return kernel(repair_batch)
