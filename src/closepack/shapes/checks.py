"""From the points that a user gave to a shape, or to the reason why they are not one."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import ConvexHull

from closepack.arrays import Floats
from closepack.errors import InputError
from closepack.shapes.geometry import Cluster, Polytope, Shape

MOST_VERTICES, MOST_BALLS = 500, 200
MOST_POINTS = 30_000  # in a file, where corners repeat and faces may be subdivided
MOST_ELONGATION = 100  # the diameter of the ball around a shape, over that of the ball inside
_ROUNDING = 1e-4  # of a shape's reach: a dent this shallow is taken for digits that the file left out
_SMALLEST, _LARGEST = 1e-30, 1e30


def _check_points(points: Floats) -> None:
    if not points.size:
        raise InputError("the shape is empty: it has no points")
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise InputError("each point needs two or three coordinates")
    if len(points) > MOST_POINTS:
        raise InputError(f"there are {len(points):,} points, and the limit is {MOST_POINTS:,}")
    if not (abs(points) < _LARGEST).all():
        raise InputError(f"a coordinate is not a number below {_LARGEST:g}")


def _check_elongation(shape: Shape) -> None:
    if (elongation := 2 * shape.reach / shape.thickness) > MOST_ELONGATION:
        raise InputError(
            f"the shape is {elongation:.0f} times as long as thick: the limit is {MOST_ELONGATION}"
        )


def checked_cluster(centres: Floats, radii: Floats) -> Cluster:
    _check_points(centres)
    if len(centres) > MOST_BALLS:
        raise InputError(f"the cluster has {len(centres)} parts, and the limit is {MOST_BALLS}")
    if not ((radii > _SMALLEST) & (radii < _LARGEST)).all():
        raise InputError("every radius must be a positive number")
    cluster = Cluster(centres, radii)
    _check_elongation(cluster)
    return cluster


def _depths(hull: ConvexHull, points: Floats) -> Floats:
    """Return how far inside the hull each point lies."""
    normals, offsets = hull.equations[:, :-1], hull.equations[:, -1]
    parts = np.array_split(points, 1 + len(points) // 1000)
    return np.concatenate([-(part @ normals.T + offsets).max(axis=1) for part in parts])


def checked_polytope(points: Floats, faces: Sequence[Sequence[int]] = ()) -> Polytope:
    """Return the convex polytope that the points and any faces describe. Their hull is no substitute."""
    _check_points(points)
    triangles = np.array([(face[0], *face[at : at + 2]) for face in faces for at in range(1, len(face) - 1)])
    if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(points):
        raise InputError(f"a face uses a vertex that is not among the {len(points)} given")
    given = points[np.unique(triangles)] if len(triangles) else points
    middle, dimensions = given.mean(axis=0), points.shape[1]
    widths = np.linalg.svd(given - middle, compute_uv=False)
    if len(given) <= dimensions or not widths[-1] > max(_ROUNDING * widths[0], _SMALLEST):
        raise InputError(
            "the shape is flat: its points lie on one line"
            if dimensions == 2
            else "the shape is flat: its points lie in one plane. For a polygon, list x and y alone"
        )
    hull = ConvexHull(given - middle)
    if len(hull.vertices) > MOST_VERTICES:
        raise InputError(f"the shape has {len(hull.vertices):,} corners, and the limit is {MOST_VERTICES}")
    # In a fixed order, so that the packing does not depend on how the file lists them.
    polytope = Polytope(np.unique(given[hull.vertices], axis=0))

    # A face can cut through the hull even where all its corners lie on it.
    probes = {"the vertex at": given}
    if len(triangles):
        probes["the face at"] = points[triangles].mean(axis=1)
    for what, places in probes.items():
        depths = _depths(hull, places - middle)
        if depths.max() > _ROUNDING * polytope.reach:
            where = ", ".join(f"{value:zg}" for value in places[depths.argmax()])
            raise InputError(
                f"the shape is not convex: {what} ({where}) lies {depths.max():.3g} inside its hull"
            )
    if len(triangles):
        a, b, c = np.moveaxis(points[triangles], 1, 0)
        if (covered := np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 / hull.area) < 0.999:
            raise InputError(f"the surface is not closed: its faces cover {covered:.1%} of its hull")
    _check_elongation(polytope)
    return polytope
