"""Saving a packing as data, as a picture or as a mesh."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from closepack.arrays import Floats
from closepack.errors import InputError
from closepack.formats.atomic import write_text
from closepack.formats.version import FORMAT_VERSION
from closepack.shapes.geometry import Cluster, Polytope, Shape
from closepack.shapes.names import SAVED_AS
from closepack.shapes.packing import ShapePacking

_POINTS_ON_A_SPHERE = 100


def check_format(path: Path, dimensions: int) -> None:
    if path.suffix.lower() not in (suffixes := sorted({*SAVED_AS[dimensions], ".png"})):
        formats = ", ".join(suffixes)
        raise InputError(f"cannot save a {dimensions}D packing as {path}: end its name in one of {formats}")


def _surface(shape: Shape) -> tuple[Floats, list[list[int]]]:
    """Return points around the shape's centre, and faces. A sphere's mesh lies just inside it."""
    if not isinstance(shape, Cluster):
        return shape.points, [face.tolist() for face in shape.faces]
    count = _POINTS_ON_A_SPHERE
    z, spiral = np.linspace(-1, 1, 2 * count + 1)[1::2], np.pi * (3 - np.sqrt(5)) * np.arange(count)
    ball = Polytope(np.column_stack([*np.sqrt(1 - z * z) * [np.cos(spiral), np.sin(spiral)], z]))
    points = shape.points[:, None] + shape.radii[:, None, None] * ball.vertices
    return np.concatenate(points), [
        (face + part * count).tolist() for part in range(len(points)) for face in ball.faces
    ]


def mesh_text(packing: ShapePacking) -> str:
    """Return a ball of bodies as OBJ, with one object for each body."""
    points, faces = _surface(packing.shape)
    # Negative indices count back from the last vertex, so every body of one hand has the same faces.
    face_lines = {
        hand: "".join(
            f"f {' '.join(str(corner - len(points)) for corner in face[::hand])}\n" for face in faces
        )
        for hand in (1, -1)
    }
    _, centres, orientations = packing.sample()
    vertex_lines = "v %.9g %.9g %.9g\n" * len(points)
    return "".join(
        f"o body{body}\n"
        + vertex_lines % tuple((points @ orientation + centre).ravel().tolist())
        + face_lines[round(np.linalg.det(orientation))]
        for body, (centre, orientation) in enumerate(zip(centres, orientations, strict=True), start=1)
    )


def save(packing: ShapePacking, path: Path, summary: Mapping[str, object]) -> None:
    """Write the file that the suffix names. Data starts with the summary."""
    check_format(path, packing.shape.dimensions)
    if path.suffix.lower() == ".json":
        data = {"format_version": FORMAT_VERSION, **summary, **packing.as_data()}
        fields = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items())
        write_text(path, "{\n" + ",\n".join(fields) + "\n}\n")
    elif path.suffix.lower() == ".obj":
        write_text(path, mesh_text(packing))
    else:
        from closepack.shapes.pictures import draw_plane, draw_solid

        draw = draw_plane if packing.shape.dimensions == 2 else draw_solid
        draw(packing, path)
