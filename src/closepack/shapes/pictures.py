"""Pictures of packings. Each body in the cell has its own colour, and one cell is outlined."""

import itertools
from pathlib import Path

import matplotlib
import numpy as np

from closepack.arrays import Floats, Ints
from closepack.formats.atomic import atomic_path
from closepack.formats.figures import picture
from closepack.shapes.geometry import Cluster, Shape
from closepack.shapes.packing import ShapePacking

_COLOURS = np.array(matplotlib.colormaps["Set3"].colors)[[4, 5, 6, 3, 2, 0, 11, 9, 7, 10]]
_INK = (0.15, 0.15, 0.2)
_BODIES_IN_VIEW = 60
_PIXELS = 720
_TOWARDS_VIEWER, _LIGHT = np.array([0.48, -0.76, 0.44]), np.array([-0.36, 0.48, 0.8])


def draw_plane(packing: ShapePacking, path: Path) -> None:
    """Write a 2D packing in the format that the suffix names."""
    from matplotlib.collections import PolyCollection
    from matplotlib.patches import Polygon

    shape, middle = packing.shape, packing.cell.sum(axis=0) / 2
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) @ packing.cell
    half = max(np.sqrt(_BODIES_IN_VIEW * shape.volume) / 2, 1.15 * abs(corners - middle).max())
    if isinstance(shape, Cluster):
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        outlines = shape.centres[:, None] + shape.radii[:, None, None] * circle
    else:
        outlines = shape.vertices[shape.hull.vertices][None]
    kinds, centres, orientations = packing.around(middle, np.sqrt(2) * half + shape.reach)
    placed = np.concatenate((outlines - shape.centre) @ orientations[:, None] + centres[:, None, None])
    colours = _COLOURS[kinds.repeat(len(outlines)) % len(_COLOURS)]

    with picture((4.8, 5.1), path) as page:
        axes = page.add_axes((0, 0, 1, 4.8 / 5.1))
        # A cluster is filled over its outlines, so that only those of the whole body show.
        axes.add_collection(PolyCollection(placed, facecolors=colours, edgecolors=[_INK], linewidths=0.8))
        if len(outlines) > 1:
            axes.add_collection(PolyCollection(placed, facecolors=colours, linewidths=0))
        axes.add_patch(Polygon(corners, fill=False, edgecolor="black", linewidth=1.8))
        axes.set(xlim=(middle[0] - half, middle[0] + half), ylim=(middle[1] - half, middle[1] + half))
        axes.set_axis_off()
        axes.set_title(f"{packing.group}, density {packing.packing_fraction:.6f}")


def _surface(shape: Shape, part: int, rotation: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats, Ints]:
    """Look down z at one convex part: the height of its surface or −∞, the light on it, and its face."""
    if isinstance(shape, Cluster):
        radius = shape.radii[part]
        z = np.sqrt((radius**2 - x**2 - y**2).clip(0))
        light = (x * _LIGHT[0] + y * _LIGHT[1] + z * _LIGHT[2]) / radius
        return np.where(z > 0, z, -np.inf), light, np.zeros(z.shape, int)
    front, back = np.full((2, len(y), len(x)), np.inf) * [[[1]], [[-1]]]
    planes, seen = np.unique(shape.hull.equations, axis=0), np.zeros(front.shape, int)
    normals, distances = planes[:, :3] @ rotation, -planes @ [*shape.centre, 1]
    for face, (normal, distance) in enumerate(zip(normals, distances, strict=True)):
        z = (distance - normal[0] * x - normal[1] * y) / (normal[2] or 1e-12)
        if normal[2] < 0:
            back = np.maximum(back, z)
        else:
            seen[z < front], front = face, np.minimum(front, z)
    return np.where(front > back, front, -np.inf), (normals @ _LIGHT)[seen], seen


def draw_solid(packing: ShapePacking, path: Path) -> None:
    """Write a ball of bodies as PNG. Each pixel keeps the nearest surface, which sorting faces cannot do."""
    from matplotlib.image import imsave

    towards = _TOWARDS_VIEWER / np.linalg.norm(_TOWARDS_VIEWER)
    right = np.cross([0, 0, 1], towards) / np.hypot(*towards[:2])
    view = np.column_stack([right, np.cross(towards, right), towards])
    shape, (kinds, centres, orientations) = packing.shape, packing.sample()
    centres, orientations = centres @ view, orientations @ view
    corners = np.array(list(itertools.product((0, 1), repeat=3)))
    outline = np.vstack([centres - shape.reach, centres + shape.reach, corners @ packing.cell @ view])[:, :2]
    pixel = 1.02 * np.ptp(outline, axis=0).max() / _PIXELS
    origin = (outline.min(axis=0) + outline.max(axis=0) - _PIXELS * pixel) / 2
    xs, ys = origin[:, None] + pixel * np.arange(_PIXELS)

    heights, light = np.full((_PIXELS, _PIXELS), -np.inf), np.zeros((_PIXELS, _PIXELS))
    bodies, faces = np.full((2, _PIXELS, _PIXELS), -1)
    parts = (shape.centres, shape.radii) if isinstance(shape, Cluster) else ([shape.centre], [shape.reach])
    for body, (centre, orientation) in enumerate(zip(centres, orientations, strict=True)):
        for part, (point, radius) in enumerate(zip(*parts, strict=True)):
            x, y, z = centre + (point - shape.centre) @ orientation
            box = (
                slice(*ys.searchsorted([y - radius, y + radius])),
                slice(*xs.searchsorted([x - radius, x + radius])),
            )
            above, lit, face = _surface(shape, part, orientation, xs[box[1]] - x, ys[box[0], None] - y)
            nearer = above + z > heights[box]
            for buffer, value in (heights, above + z), (light, lit), (bodies, body), (faces, face):
                np.copyto(buffer[box], value, where=nearer)

    image = _COLOURS[kinds % len(_COLOURS)][bodies] * (0.62 + 0.38 * light[..., None]).clip(0, 1)
    image[bodies < 0] = 1
    for labels, axis in itertools.product((bodies, faces), (0, 1)):
        image[labels != np.roll(labels, 1, axis)] = _INK
    for first, second in itertools.combinations(corners, 2):
        if abs(first - second).sum() == 1:
            line = np.linspace(first, second, 2 * _PIXELS) @ packing.cell @ view
            column, row = ((line[:, :2] - origin) / pixel).astype(int).T
            in_front, on_dash = line[:, 2] > heights[row, column], (row + column) // 6 % 2 == 0
            shown = in_front | on_dash
            image[row[shown], column[shown]] = 0
    with atomic_path(path) as partial:
        imsave(partial, image, origin="lower", format="png", pil_kwargs={"compress_level": 3})
