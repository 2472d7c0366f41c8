"""Convex polygons and polyhedra as bodies: their contact distance, and their overlap energy."""

import math
from typing import NamedTuple

import numpy as np

from closepack.arrays import Floats
from closepack.kernels.bounds import Bounds, find_neighbours
from closepack.kernels.images import TOO_MANY, Image, Images, Symmetry, find_images, gather, place
from closepack.kernels.jit import inline, routine
from closepack.kernels.partition import best_partition
from closepack.kernels.repair import repairer
from closepack.kernels.vectors import Matrix, Vector, cross, dot, load, norm, scale, store, subtract

_SLOTS = 4096  # a power of two
_SLENDER = 0.3  # least half-width over radius: below this, boxes rule out most neighbours
_TOUCHING = 1e-14  # for bodies of unit size


class Polytopes(NamedTuple):
    """Copies of one convex polytope of about unit size. A polygon lies in z = 0."""

    vertices: Floats  # (vertices, 3), around a point inside
    planes: Floats  # (slots, 4) the normal and level that last parted each pair: only ever a first guess


def new_polytopes(vertices: Floats) -> Polytopes:
    return Polytopes(np.ascontiguousarray(vertices), np.zeros((_SLOTS, 4)))


@routine
def contact_distance(
    polytopes: Polytopes, body: int, other: int, direction: Vector, rotation: Matrix, floor: float
) -> float:
    """Return the distance along `direction` at which a plane first parts the bodies, or `floor` if more.

    √E is convex in the distance, and linear near contact, so Newton's method ends on it from below.
    """
    distance, normal, level, parted = floor, direction, 0.5 * floor, math.inf
    for _ in range(30):
        plane = best_partition(polytopes.vertices, direction, distance, rotation, normal, level)
        parted = min(parted, distance + max(plane.depth, 0.0))
        if plane.depth < _TOUCHING or not plane.force > 0.0:
            break
        advance = min(2.0 * plane.energy / plane.force, plane.depth)
        distance, normal, level = distance + advance, plane.normal, plane.level + 0.5 * advance
    return parted


repair = repairer(contact_distance)


@inline
def _slot(image: Image) -> int:
    """Hash a pair. Every translation of a space group is a whole number of twelfths."""
    shift = dot((image.shift[0], image.shift[1], image.shift[2]), (12.0 * 7, 12.0 * 307, 12.0 * 1873))
    return (int(np.rint(shift)) + 1361 * image.operation + 2531 * image.body + 661 * image.other) & (
        _SLOTS - 1
    )


@routine
def overlap_energy(
    polytopes: Polytopes,
    bounds: Bounds,
    symmetry: Symmetry,
    pose: Floats,
    images: Images,
    margin: float,
    gradient: Floats,
) -> tuple[float, float]:
    """Return ΣE per asymmetric unit and the deepest overlap, with each pair brought closer by `margin`.

    The plane is at its best, so moving it changes nothing to first order. What does change with the offset
    d is the constraint n·u = 1, whose multiplier is 2E − margin·F, with F the sum of one body's excesses.
    """
    if bounds.boxes[0, 0] < _SLENDER * bounds.radii[0]:
        count = find_neighbours(symmetry, pose, bounds, margin + _TOUCHING, images)
    else:
        count = find_images(symmetry, pose, bounds.radii, margin, images)
    if count == TOO_MANY:
        return math.inf, math.inf
    energy, deepest = 0.0, 0.0
    for index in range(count):
        image = images[index]
        offset, relative = place(symmetry, pose, image)
        distance, slot = norm(offset), _slot(image)
        if not distance > 1e-9:
            return math.inf, math.inf
        direction = scale(1.0 / distance, offset)
        normal, level = load(polytopes.planes, slot), polytopes.planes[slot, 3]
        along = dot(normal, direction)
        if along > 0.5 and level < distance:
            normal, level = scale(1.0 / along, normal), level / along
        else:
            normal, level = direction, 0.5 * distance
        plane = best_partition(polytopes.vertices, direction, distance - margin, relative, normal, level)
        store(polytopes.planes, slot, plane.normal)
        polytopes.planes[slot, 3] = plane.level
        if plane.depth > 0.0:
            energy += image.weight * plane.energy
            deepest = max(deepest, plane.depth)
            swing = (2.0 * plane.energy - margin * plane.force) / distance
            by_offset = subtract(scale(swing, direction), scale(plane.force + swing, plane.normal))
            by_turn = cross(plane.moment, plane.normal)
            gather(symmetry, pose, image, (offset, relative), by_offset, by_turn, gradient)
    return energy, deepest
