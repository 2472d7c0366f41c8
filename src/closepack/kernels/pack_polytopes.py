"""Repair and compression of whole batches, for convex polytopes."""

import math

from closepack.arrays import Floats
from closepack.kernels import polytopes
from closepack.kernels.bounds import Bounds
from closepack.kernels.compress import compressor
from closepack.kernels.images import Images, Symmetry, unit_volume
from closepack.kernels.jit import kernel
from closepack.kernels.minimise import Descent
from closepack.kernels.polytopes import Polytopes, overlap_energy, repair
from closepack.kernels.repair import batch_repairer

_compress = compressor(overlap_energy)
repair_batch = batch_repairer(polytopes)


@kernel
def compress_batch(
    bodies: Polytopes,
    bounds: Bounds,
    symmetry: Symmetry,
    poses: Floats,
    images: Images,
    descent: Descent,
    schedule: Floats,
    volumes: Floats,
) -> None:
    """Convex bodies cannot hook, so scaling the cell always ends their jam in exact contact."""
    for index in range(len(poses)):
        _compress(bodies, bounds, symmetry, poses[index], images, descent, schedule)
        touching = repair(bodies, bounds, symmetry, poses[index], images) < math.inf
        volumes[index] = unit_volume(symmetry, poses[index]) if touching else math.inf
