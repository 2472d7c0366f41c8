"""Repair and compression of whole batches, for unions of spheres."""

import math

from closepack.arrays import Floats
from closepack.kernels import spheres
from closepack.kernels.bounds import Bounds
from closepack.kernels.compress import compressor
from closepack.kernels.images import Images, Symmetry, unit_volume
from closepack.kernels.jit import PerPose, Scratch, kernel
from closepack.kernels.minimise import Descent
from closepack.kernels.repair import batch_repairer
from closepack.kernels.spheres import Spheres, forget_pairs, overlap_energy, repair

_compress = compressor(overlap_energy)
repair_batch = batch_repairer(spheres)


@kernel
def compress_batch(
    bodies: Spheres,
    bounds: Bounds,
    symmetry: Symmetry,
    poses: PerPose[Floats],
    images: Scratch[Images],
    descent: Descent,
    schedule: Floats,
    volumes: PerPose[Floats],
) -> None:
    for index in range(len(poses)):
        pose = poses[index]
        forget_pairs(bodies)
        free = _compress(bodies, bounds, symmetry, pose, images, descent, schedule)
        free = free or repair(bodies, bounds, symmetry, pose, images) < math.inf
        volumes[index] = unit_volume(symmetry, pose) if free else math.inf
