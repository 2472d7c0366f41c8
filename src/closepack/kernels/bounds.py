"""Spheres and boxes around bodies, which rule out most neighbours before their parts are looked at."""

from typing import NamedTuple

from closepack.arrays import Floats
from closepack.kernels.images import TOO_MANY, Image, Images, Symmetry, copy_image, find_images, place
from closepack.kernels.jit import inline, routine
from closepack.kernels.vectors import (
    Matrix,
    Vector,
    dot,
    load,
    magnitudes,
    norm,
    project,
    scale,
    subtract,
    transform,
)


class Bounds(NamedTuple):
    """What is known of any bodies without looking at their parts."""

    radii: Floats  # (bodies,) of spheres around their centres
    boxes: Floats  # (bodies, 3) half-widths along their own axes, of which the last is usually the longest
    thickness: float  # no lattice vector can be shorter
    volume: float  # no asymmetric unit can take less


@inline
def _extent(bounds: Bounds, body: int, direction: Vector) -> float:
    """Return a bound on how far the body reaches along a unit vector of its own frame."""
    return min(dot(load(bounds.boxes, body), magnitudes(direction)), bounds.radii[body])


@inline
def farthest_contact(bounds: Bounds, image: Image, offset: Vector, rotation: Matrix) -> float:
    """Return a distance along `offset` beyond which the pair cannot touch."""
    direction = scale(1.0 / norm(offset), offset)
    return _extent(bounds, image.body, direction) + _extent(bounds, image.other, project(direction, rotation))


@inline
def _widest_gap(offset: Vector, first: Vector, second: Vector) -> float:
    x, y, z = subtract(subtract(magnitudes(offset), first), second)
    return max(x, y, z)


@inline
def _apart(bounds: Bounds, image: Image, offset: Vector, rotation: Matrix, gap: float) -> bool:
    """Try a slab along each face of both boxes, along both long axes, and across the line of centres."""
    own, other = load(bounds.boxes, image.body), load(bounds.boxes, image.other)
    spans = magnitudes(rotation[0]), magnitudes(rotation[1]), magnitudes(rotation[2])
    if _widest_gap(offset, own, transform(other, spans)) > gap:
        return True
    if _widest_gap(project(offset, rotation), other, project(own, spans)) > gap:
        return True
    across = -rotation[2][1], rotation[2][0], 0.0
    widths = dot(own, magnitudes(across)) + dot(other, magnitudes(project(across, rotation)))
    if abs(dot(offset, across)) > widths + gap * norm(across):
        return True
    return norm(offset) > farthest_contact(bounds, image, offset, rotation) + gap


@routine
def find_neighbours(symmetry: Symmetry, pose: Floats, bounds: Bounds, gap: float, images: Images) -> int:
    """Like `find_images`, but leave out the pairs whose boxes show that they are not within `gap`."""
    count, kept = find_images(symmetry, pose, bounds.radii, gap, images), 0
    for index in range(count):
        offset, rotation = place(symmetry, pose, images[index])
        if not _apart(bounds, images[index], offset, rotation, gap):
            copy_image(images[index], images[kept])
            kept += 1
    return TOO_MANY if count == TOO_MANY else kept
