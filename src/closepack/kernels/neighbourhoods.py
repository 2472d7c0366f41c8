"""The nearest atoms of other molecules, for every atom, and the nearest centres, for every molecule."""

import numpy as np

from closepack.arrays import Floats
from closepack.kernels.bounds import Bounds
from closepack.kernels.bundles import (
    BATCH,
    Bundles,
    X,
    blocks,
    column,
    get_vector,
    place_sites,
    placed_near,
)
from closepack.kernels.images import TOO_MANY, Images, Symmetry, find_images, place
from closepack.kernels.jit import kernel, routine
from closepack.kernels.lanes import WIDTH, get, if_less, put, take_lowest
from closepack.kernels.seats import Seats, reshape
from closepack.kernels.vectors import Matrix, Vector, dot, project, scale, subtract, transpose


@routine
def _meet(
    bundles: Bundles,
    body: int,
    other: int,
    offset: Vector,
    rotation: Matrix,
    atoms: Floats,
    centres: Floats,
) -> None:
    """Insert one neighbour's squared distances into the body's sorted columns."""
    farther = dot(offset, offset)
    for rank in range(len(centres)):
        centres[rank, body], farther = min(centres[rank, body], farther), max(centres[rank, body], farther)
    place_sites(bundles, other, offset, rotation)
    for bundle in blocks(bundles, body, WIDTH):
        own = get_vector(bundles.sites, X, bundle)
        for batch in blocks(bundles, other, BATCH):
            near = placed_near(bundles, bundle, other, batch, 0.0)
            while near:
                site, near = take_lowest(near)
                between = subtract(column(bundles.placed, X, np.uint64(batch) + site), own)
                squared = dot(between, between)
                for rank in range(len(atoms)):
                    held = get(atoms, rank, bundle)
                    put(atoms, rank, bundle, if_less(squared, held, squared, held))
                    squared = if_less(squared, held, held, squared)


@kernel
def nearest_batch(
    bundles: Bundles,
    bounds: Bounds,
    seats: Seats,
    reach: float,
    symmetry: Symmetry,
    poses: Floats,
    shapes: Floats,
    images: Images,
    atoms: Floats,
    centres: Floats,
) -> bool:
    """Lower `atoms` (poses, ranks, sites) and `centres` (poses, ranks, bodies) to least squared distances.

    They start at the greatest that is of interest, which for atoms is at most `reach`².
    Return whether every pose had room for its neighbours.
    """
    for index in range(len(poses)):
        if shapes.shape[1]:
            reshape(seats, shapes[index], bundles, bounds)
        count = find_images(symmetry, poses[index], bounds.radii, reach, images)
        if count == TOO_MANY:
            return False
        for image in images[:count]:
            offset, rotation = place(symmetry, poses[index], image)
            _meet(bundles, image.body, image.other, offset, rotation, atoms[index], centres[index])
            if image.weight == 1.0:  # the pair is listed once for both of its ends
                back = scale(-1.0, project(offset, rotation))
                _meet(
                    bundles, image.other, image.body, back, transpose(rotation), atoms[index], centres[index]
                )
    return True
