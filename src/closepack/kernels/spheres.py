"""Unions of spheres as bodies: their contact distance, and their overlap energy with its gradient."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.kernels.bounds import Bounds, find_neighbours
from closepack.kernels.bundles import (
    BATCH,
    Bundles,
    X,
    blocks,
    bundled,
    column,
    get_vector,
    place_sites,
    placed_near,
)
from closepack.kernels.images import TOO_MANY, Images, Symmetry, copy_image, copy_pose, drift, gather, place
from closepack.kernels.jit import Scratch, inline, routine
from closepack.kernels.lanes import WIDTH, get, if_less, take_lowest, which_less
from closepack.kernels.repair import repairer
from closepack.kernels.vectors import (
    ZERO,
    Matrix,
    Vector,
    add,
    add_row,
    cross,
    dot,
    load,
    norm,
    project,
    scale,
    subtract,
    transform,
)


class Spheres(NamedTuple):
    """The spheres of every body in the asymmetric unit, with the workspace that their kernels need."""

    centres: Floats  # (spheres, 3), each in its body's frame
    contact: Floats  # (spheres, spheres) closest approach between bodies; minus infinity for padding
    bundles: Bundles  # the same spheres in single precision, which only ever proposes pairs
    listed_within: Floats  # (contact + skin)², in single precision
    skin: float
    pairs: Scratch[Ints]  # (capacity, 2)
    listed_pose: Scratch[Floats]  # the pose at which the pairs were listed
    listed_images: Scratch[Ints]  # (1,) how many images have pairs, or TOO_MANY before there is a list
    by_centre: Scratch[Floats]  # (spheres, 3) the gradient on each, or no rows for rigid bodies


def new_spheres(centres: Sequence[Floats], contact: Floats, skin: float) -> tuple[Spheres, Ints]:
    """Also return which of the given spheres each of the bundled ones is, or −1 for padding."""
    ranges = np.split(contact.max(axis=1), np.cumsum([len(body) for body in centres])[:-1])
    bundles, origin = bundled(
        [np.column_stack(body) for body in zip(centres, ranges, strict=True)], np.float32
    )
    contact = np.where(np.minimum.outer(origin, origin) < 0, -np.inf, contact[np.ix_(origin, origin)])
    spheres = Spheres(
        centres=np.concatenate(centres)[origin],
        contact=contact,
        bundles=bundles,
        listed_within=np.where(contact > 0, (contact + 1.001 * skin) ** 2, -np.inf).astype(np.float32),
        skin=skin,
        pairs=np.empty((1000 + 200 * len(origin), 2), np.uint16),
        listed_pose=np.empty((3 + 4 * len(centres), 3)),
        listed_images=np.empty(1, np.int64),
        by_centre=np.zeros((0, 3)),
    )
    return spheres, origin


@routine
def contact_distance(
    spheres: Spheres, body: int, other: int, direction: Vector, rotation: Matrix, floor: float
) -> float:
    """Return the largest root t of |t·u + e|² = σ² over all pairs of spheres, or `floor` if that is more.

    e is the pair's offset when the centres coincide, σ its contact distance, and u the direction.
    """
    for b in blocks(spheres.bundles, other, 1):
        turned = transform(load(spheres.centres, b), rotation)
        for bundle in blocks(spheres.bundles, body, WIDTH):
            offsets = subtract(turned, get_vector(spheres.bundles.sites, X, bundle))
            along = dot(offsets, direction)
            passed = if_less(along + floor, 0.0, 0.0, along + floor)
            nearest = dot(offsets, offsets) - along * along + passed * passed
            candidates = which_less(nearest, get(spheres.listed_within, b, bundle))
            while candidates:
                lane, candidates = take_lowest(candidates)
                a = np.uint64(bundle) + lane
                offset = subtract(turned, load(spheres.centres, a))
                chord = spheres.contact[b, a] ** 2 - dot(offset, offset) + dot(offset, direction) ** 2
                floor = max(floor, math.sqrt(chord) - dot(offset, direction) if chord > 0.0 else 0.0)
    return floor


repair = repairer(contact_distance)


@routine
def _list_pairs(spheres: Spheres, bounds: Bounds, symmetry: Symmetry, pose: Floats, images: Images) -> int:
    """List the pairs of spheres within the skin, keep the images that have any, and count those."""
    count = find_neighbours(symmetry, pose, bounds, spheres.skin, images)
    if count == TOO_MANY:
        return TOO_MANY
    bundles, kept, listed = spheres.bundles, 0, 0
    for index in range(count):
        image = images[index]
        offset, relative = place(symmetry, pose, image)
        before = listed
        place_sites(bundles, image.other, offset, relative)
        for bundle in blocks(bundles, image.body, WIDTH):
            own = get_vector(bundles.sites, X, bundle)
            for batch in blocks(bundles, image.other, BATCH):
                if listed + BATCH * WIDTH > len(spheres.pairs):
                    return TOO_MANY
                near = placed_near(bundles, bundle, image.other, batch, 1.001 * spheres.skin)
                while near:
                    site, near = take_lowest(near)
                    b = np.uint64(batch) + site
                    between = subtract(column(bundles.placed, X, b), own)
                    close = which_less(dot(between, between), get(spheres.listed_within, b, bundle))
                    while close:
                        lane, close = take_lowest(close)
                        spheres.pairs[np.uint64(listed), 0] = np.uint64(bundle) + lane
                        spheres.pairs[np.uint64(listed), 1] = b
                        listed += 1
        if listed > before:
            copy_image(image, images[kept])
            images[kept].stop = listed
            kept += 1
    return kept


@inline
def forget_pairs(spheres: Spheres) -> None:
    spheres.listed_images[0] = TOO_MANY


@routine
def overlap_energy(
    spheres: Spheres,
    bounds: Bounds,
    symmetry: Symmetry,
    pose: Floats,
    images: Images,
    margin: float,
    gradient: Floats,
) -> tuple[float, float]:
    """Return ½Σδ² per asymmetric unit and the largest δ, for δ = σ + margin − distance where positive."""
    if (
        spheres.listed_images[0] == TOO_MANY
        or drift(spheres.listed_pose, pose, bounds.radii, spheres.skin) + margin > spheres.skin
    ):
        spheres.listed_images[0] = _list_pairs(spheres, bounds, symmetry, pose, images)
        copy_pose(pose, spheres.listed_pose)
        if spheres.listed_images[0] == TOO_MANY:
            return math.inf, math.inf
    energy, deepest, start = 0.0, 0.0, 0
    for index in range(spheres.listed_images[0]):
        image = images[index]
        offset, relative = place(symmetry, pose, image)
        squares, by_offset, by_turn = 0.0, ZERO, ZERO
        for pair in range(np.uint64(start), np.uint64(image.stop)):
            a, b = spheres.pairs[pair, 0], spheres.pairs[pair, 1]
            own = load(spheres.centres, a)
            between = subtract(add(transform(load(spheres.centres, b), relative), offset), own)
            contact = spheres.contact[b, a] + margin
            if dot(between, between) < contact * contact:
                distance = norm(between)
                depth = contact - distance
                push = scale(depth / distance, between)
                squares += depth * depth
                deepest = max(deepest, depth)
                by_offset = subtract(by_offset, push)
                by_turn = add(by_turn, cross(own, push))
                if len(spheres.by_centre):
                    add_row(spheres.by_centre, a, scale(image.weight, push))
                    add_row(spheres.by_centre, b, scale(-image.weight, project(push, relative)))
        start = image.stop
        if squares > 0.0:
            energy += 0.5 * image.weight * squares
            gather(symmetry, pose, image, (offset, relative), by_offset, by_turn, gradient)
    return energy, deepest
