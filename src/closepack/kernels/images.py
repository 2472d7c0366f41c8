"""The neighbours of the asymmetric unit: finding them, placing them, and gathering their forces.

A *pose* is one packing as a (3 + 4·bodies, 3) array: the three lattice vectors, then for each body
its fractional centre and the three rows of its rotation Q, so that a point p of the body lies at
p·Q + centre·cell. A mirrored body has det Q = −1.

A *gradient* has 6 + 6·bodies entries: the strain (xx, yy, zz, yz, xz, xy, with the shears times √2),
then for each body its Cartesian shift and its turn about its own axes.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.kernels.jit import inline, routine
from closepack.kernels.vectors import (
    IDENTITY,
    Matrix,
    Vector,
    add,
    compose,
    cross,
    determinant,
    distance_between,
    dot,
    inverse,
    load,
    load_matrix,
    norm,
    project,
    scale,
    subtract,
    transform,
    transpose,
)

IMAGE = np.dtype(
    [
        ("body", np.int32),
        ("other", np.int32),
        ("operation", np.int32),
        ("stop", np.int32),  # where this image's entries end in a list of atom pairs
        ("weight", np.float64),
        ("shift", np.float64, (3,)),  # fractional, with the operation's own translation
        ("score", np.float64),  # scratch for the caller
    ],
    align=True,
)
Image = Any  # one IMAGE record
Images = Any  # an array of them
TOO_MANY = -1
HALF_ROOT = math.sqrt(0.5)
_GENERIC_DIRECTION = (0.7236067977, 0.5257311121, 0.4472135955)


class Symmetry(NamedTuple):
    """A space group as kernels need it: one operation for each rotation, on the primitive lattice."""

    turns: Floats  # (3·operations, 3) Cartesian rotations
    shifts: Floats  # (operations, 3) fractional translations
    inverses: Ints  # (operations,) the operation whose rotation undoes each
    primitive: Floats  # (3, 3) the primitive lattice in fractional coordinates
    free_strain: Floats  # (6, 6) the projector onto strains that keep the group
    dimensions: int  # with 2, the bodies lie in z = 0, and the third lattice vector is long and upright


@inline
def body_count(pose: Floats) -> int:
    return (len(pose) - 3) // 4


@inline
def centre_of(pose: Floats, body: int) -> Vector:
    return transform(load(pose, 3 + 4 * body), load_matrix(pose, 0))


@inline
def rotation_of(pose: Floats, body: int) -> Matrix:
    return load_matrix(pose, 4 + 4 * body)


@inline
def primitive_lattice(symmetry: Symmetry, pose: Floats) -> Matrix:
    return compose(load_matrix(symmetry.primitive, 0), load_matrix(pose, 0))


@inline
def unit_volume(symmetry: Symmetry, pose: Floats) -> float:
    """Return the volume per asymmetric unit, or in a plane group the area."""
    volume = abs(determinant(primitive_lattice(symmetry, pose))) / len(symmetry.shifts)
    return volume if symmetry.dimensions == 3 else volume / pose[2, 2]


@inline
def _shortened(v: Vector, by: Vector) -> Vector:
    return subtract(v, scale(round(dot(v, by) / dot(by, by)), by))


@routine
def reduced(lattice: Matrix) -> Matrix:
    """Return a short, nearly orthogonal basis of the same lattice, shortest vector first."""
    a, b, c = lattice
    for _ in range(100):
        if dot(b, b) > dot(c, c):
            b, c = c, b
        if dot(a, a) > dot(b, b):
            a, b = b, a
        before = dot(b, b) + dot(c, c)
        b = _shortened(b, a)
        c = _shortened(_shortened(c, b), a)
        if not dot(b, b) + dot(c, c) < 0.999 * before:
            break
    return a, b, c


@inline
def _span(middle: float, room: float, height: float) -> range:
    """Return the integers n with (middle + n·height)² ≤ room."""
    half = math.sqrt(max(room, 0.0))
    # On a GPU, ceil and floor return floats.
    return range(int(math.ceil((-half - middle) / height)), int(math.floor((half - middle) / height)) + 1)


@inline
def _own_image_weight(offset: Vector, turn: Matrix) -> float:
    """Count one of an operation g and g⁻¹ where both have this rotation: they make the same contact.

    Their translations along the rotation's axis or plane are opposite, and zero where g = g⁻¹.
    """
    advance = dot(add(offset, transform(offset, turn)), _GENERIC_DIRECTION)
    return 0.5 if abs(advance) < 1e-7 else 1.0 if advance > 0 else 0.0


@routine
def find_images(symmetry: Symmetry, pose: Floats, radii: Floats, gap: float, images: Images) -> int:
    """List each distinct pair of bodies whose bounding spheres come within `gap`, and count them.

    Summed with their weights, the pairs give the interaction per asymmetric unit. The lattice points in
    a ball are enumerated layer by layer (Fincke and Pohst), which misses none however skewed the cell.
    Return TOO_MANY where `images` cannot hold them.
    """
    cell = load_matrix(pose, 0)
    to_fractional = inverse(cell)
    a, b, c = reduced(primitive_lattice(symmetry, pose))
    along = scale(1.0 / norm(a), a)
    up = scale(1.0 / norm(cross(a, b)), cross(a, b))
    up = up if dot(up, c) > 0 else scale(-1.0, up)
    across = subtract(b, scale(dot(b, along), along))
    across = scale(1.0 / norm(across), across)
    heights = dot(a, along), dot(b, across), dot(c, up)
    if not min(heights) * len(images) > radii[0] + gap:
        return TOO_MANY

    count = 0
    for body in range(body_count(pose)):
        for other in range(body, body_count(pose)):
            room = (radii[body] + radii[other] + gap) ** 2
            for operation in range(len(symmetry.shifts)):
                if body == other and symmetry.inverses[operation] < operation:
                    continue
                paired = body == other and symmetry.inverses[operation] == operation
                turn = load_matrix(symmetry.turns, 3 * operation)
                turned = subtract(transform(centre_of(pose, other), turn), centre_of(pose, body))
                start = add(turned, transform(load(symmetry.shifts, operation), cell))
                for k in _span(dot(start, up), room, heights[2]):
                    layer = add(start, scale(k, c))
                    in_layer = room - dot(layer, up) ** 2
                    for j in _span(dot(layer, across), in_layer, heights[1]):
                        row = add(layer, scale(j, b))
                        for i in _span(dot(row, along), in_layer - dot(row, across) ** 2, heights[0]):
                            offset = add(row, scale(i, a))
                            weight = _own_image_weight(offset, turn) if paired else 1.0
                            if weight == 0.0 or (paired and operation == 0 and i == j == k == 0):
                                continue
                            if count == len(images):
                                return TOO_MANY
                            image = images[count]
                            image.body, image.other, image.operation = body, other, operation
                            image.weight = weight
                            shift = transform(subtract(offset, turned), to_fractional)
                            image.shift[0], image.shift[1], image.shift[2] = shift
                            count += 1
    return count


@inline
def place(symmetry: Symmetry, pose: Floats, image: Image) -> tuple[Vector, Matrix]:
    """Return the image's offset d and rotation M in the frame of its body: its point p lies at p·M + d."""
    turn = load_matrix(symmetry.turns, 3 * image.operation)
    shift = transform((image.shift[0], image.shift[1], image.shift[2]), load_matrix(pose, 0))
    offset = subtract(add(transform(centre_of(pose, image.other), turn), shift), centre_of(pose, image.body))
    to_body = transpose(rotation_of(pose, image.body))
    return transform(offset, to_body), compose(compose(rotation_of(pose, image.other), turn), to_body)


@inline
def add_to(gradient: Floats, first: int, v: Vector) -> None:
    gradient[first] += v[0]
    gradient[first + 1] += v[1]
    gradient[first + 2] += v[2]


@inline
def add_stress(gradient: Floats, u: Vector, v: Vector) -> None:
    """Add the symmetric part of u ⊗ v to the strain gradient."""
    add_to(gradient, 0, (u[0] * v[0], u[1] * v[1], u[2] * v[2]))
    shear = u[1] * v[2] + u[2] * v[1], u[0] * v[2] + u[2] * v[0], u[0] * v[1] + u[1] * v[0]
    add_to(gradient, 3, scale(HALF_ROOT, shear))


@inline
def gather(
    symmetry: Symmetry,
    pose: Floats,
    image: Image,
    placed: tuple[Vector, Matrix],
    by_offset: Vector,
    by_turn: Vector,
    gradient: Floats,
) -> None:
    """Add one pair's share to the gradient, from ∂E/∂d and ∂E/∂(the body's turn) in the body's frame.

    The image's torque needs no sum of its own, since turning both bodies together changes nothing.
    """
    offset, relative = placed
    by_offset, by_turn = scale(image.weight, by_offset), scale(image.weight, by_turn)
    to_crystal = rotation_of(pose, image.body)
    pull = transform(by_offset, to_crystal)
    add_stress(gradient, transform(offset, to_crystal), pull)
    add_to(gradient, 6 + 6 * image.body, scale(-1.0, pull))
    add_to(gradient, 9 + 6 * image.body, by_turn)
    add_to(gradient, 6 + 6 * image.other, project(pull, load_matrix(symmetry.turns, 3 * image.operation)))
    reaction = project(add(by_turn, cross(offset, by_offset)), relative)
    add_to(gradient, 9 + 6 * image.other, scale(-determinant(relative), reaction))


@inline
def copy_image(source: Image, target: Image) -> None:
    """Copy what `find_images` set. Assigning the whole record would copy it byte by byte."""
    target.body, target.other, target.operation = source.body, source.other, source.operation
    target.weight = source.weight
    for axis in range(3):
        target.shift[axis] = source.shift[axis]


@inline
def copy_pose(source: Floats, target: Floats) -> None:
    for row in range(len(source)):
        for axis in range(3):
            target[row, axis] = source[row, axis]


@inline
def drift(before: Floats, now: Floats, radii: Floats, gap: float) -> float:
    """Bound how much any gap between bodies has changed, among bodies that were or are within `gap`."""
    cell = load_matrix(now, 0)
    strain = distance_between(compose(inverse(load_matrix(before, 0)), cell), IDENTITY)
    moved, widest = 0.0, 0.0
    for body in range(body_count(now)):
        shift = norm(transform(subtract(load(now, 3 + 4 * body), load(before, 3 + 4 * body)), cell))
        turn = HALF_ROOT * distance_between(rotation_of(before, body), rotation_of(now, body))
        moved = max(moved, shift + turn * radii[body])
        widest = max(widest, radii[body])
    return 2.0 * moved + strain * (2.0 * widest + gap)
