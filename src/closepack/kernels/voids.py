"""Which points of a periodic grid a spherical probe can cover. Spheres are rows (x, y, z, radius)."""

import math

from closepack.arrays import Floats, Ints
from closepack.kernels.jit import kernel, routine

_NEAR_SURFACE = 0.35  # Å: half the diagonal of the usual grid's box
_FREE, _SHALLOW, _DEEP = 0, 1, 2
_TOUCHING = 0.002  # Å
_MOST_SWEEPS = 40
_OVERSHOOT = 1.5  # plain pushes would creep out of a narrow wedge


@routine
def _stamp(steps: Floats, inverse: Floats, x: float, y: float, z: float, radius: float, marks: Ints) -> None:
    """Mark the points within a sphere as shallow or deep. `steps` are the grid's vectors."""
    outer, inner = radius**2, (radius - _NEAR_SURFACE) ** 2
    u = x * inverse[0, 0] + y * inverse[1, 0] + z * inverse[2, 0]
    v = x * inverse[0, 1] + y * inverse[1, 1] + z * inverse[2, 1]
    du = radius * math.sqrt(inverse[0, 0] ** 2 + inverse[1, 0] ** 2 + inverse[2, 0] ** 2)
    dv = radius * math.sqrt(inverse[0, 1] ** 2 + inverse[1, 1] ** 2 + inverse[2, 1] ** 2)
    stride = steps[2, 0] ** 2 + steps[2, 1] ** 2 + steps[2, 2] ** 2
    for i in range(math.ceil(u - du), math.floor(u + du) + 1):
        for j in range(math.ceil(v - dv), math.floor(v + dv) + 1):
            dx = x - i * steps[0, 0] - j * steps[1, 0]
            dy = y - i * steps[0, 1] - j * steps[1, 1]
            dz = z - i * steps[0, 2] - j * steps[1, 2]
            middle = (dx * steps[2, 0] + dy * steps[2, 1] + dz * steps[2, 2]) / stride
            aside = dx**2 + dy**2 + dz**2 - stride * middle**2
            if aside >= outer:
                continue
            half = math.sqrt((outer - aside) / stride)
            row, column = i % marks.shape[0], j % marks.shape[1]
            layer = math.ceil(middle - half) % marks.shape[2]
            for k in range(math.ceil(middle - half), math.floor(middle + half) + 1):
                depth = _DEEP if aside + stride * (k - middle) ** 2 < inner else _SHALLOW
                marks[row, column, layer] = max(marks[row, column, layer], depth)
                layer = layer + 1 if layer + 1 < marks.shape[2] else 0


@routine
def _pushed_clear(
    x0: float, y0: float, z0: float, images: Floats, reach: float, near: Floats
) -> tuple[bool, float, float, float]:
    """Move a point out of every sphere, if that can be done within `reach`."""
    count, x, y, z = 0, x0, y0, z0
    for image in range(len(images)):
        squared = (images[image, 0] - x) ** 2 + (images[image, 1] - y) ** 2 + (images[image, 2] - z) ** 2
        if squared < (images[image, 3] + reach) ** 2:
            for column in range(4):
                near[count, column] = images[image, column]
            count += 1
    for sweep in range(_MOST_SWEEPS):
        clear = True
        for sphere in range(count):
            dx, dy, dz = x - near[sphere, 0], y - near[sphere, 1], z - near[sphere, 2]
            apart = dx**2 + dy**2 + dz**2
            if apart < (near[sphere, 3] - _TOUCHING) ** 2:
                push = (near[sphere, 3] / math.sqrt(apart) - 1) * (_OVERSHOOT if sweep > 3 else 1.0)
                x, y, z, clear = x + push * dx, y + push * dy, z + push * dz, False
        if (x - x0) ** 2 + (y - y0) ** 2 + (z - z0) ** 2 > reach**2:
            break
        if clear:
            return True, x, y, z
    return False, x, y, z


@kernel
def count_swept(
    steps: Floats,
    inverse: Floats,
    spheres: Floats,
    images: Floats,
    probe: float,
    reach: float,
    marks: Ints,
    near: Floats,
) -> int:
    """Count the points within `probe` of a place that is outside the `spheres`, which it has enlarged.

    The places in a tight pocket lie between the grid's points, so those just inside a sphere are pushed out.
    `images` holds all spheres within `reach` of the cell. `marks` is two grids of zeros, `near` workspace.
    """
    blocked, swept = marks[0], marks[1]
    for at in range(len(spheres)):
        _stamp(steps, inverse, spheres[at, 0], spheres[at, 1], spheres[at, 2], spheres[at, 3], blocked)
    rows, columns, layers = blocked.shape
    for i in range(rows):
        for j in range(columns):
            for k in range(layers):
                if blocked[i, j, k] == _SHALLOW:
                    x = i * steps[0, 0] + j * steps[1, 0] + k * steps[2, 0]
                    y = i * steps[0, 1] + j * steps[1, 1] + k * steps[2, 1]
                    z = i * steps[0, 2] + j * steps[1, 2] + k * steps[2, 2]
                    fits, x, y, z = _pushed_clear(x, y, z, images, reach, near)
                    if fits:
                        _stamp(steps, inverse, x, y, z, probe, swept)
    count = 0
    for i in range(rows):
        for j in range(columns):
            for k in range(layers):
                count += blocked[i, j, k] == _FREE or swept[i, j, k] != _FREE
    return count
