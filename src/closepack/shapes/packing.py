"""A finished packing of a shape, in the shape's own units and dimensions. It needs nothing of the search."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.shapes.geometry import Cluster, Shape

_BODIES_IN_A_SAMPLE = 60


def shape_data(shape: Shape) -> dict[str, Any]:
    """Return plain lists, with the shape moved to have its centre at the origin."""
    if isinstance(shape, Cluster):
        return {"centres": shape.points.tolist(), "radii": shape.radii.tolist()}
    return {"vertices": shape.points.tolist()}


@dataclass(frozen=True, eq=False)
class ShapePacking:
    """Copies of a shape that a group repeats. Vectors are rows, with d coordinates.

    Attributes
    ----------
    cell : (d, d)
        The conventional cell.
    rotations, translations : (operations, d, d), (operations, d)
        Every operation in that cell, the identity first: a fractional x goes to x·W + t.
    centres, orientations : (Z′, d), (Z′, d, d)
        A point p of the shape, measured from its centre, lies at p·orientation + centre·cell.
    """

    shape: Shape
    group: str
    cell: Floats
    rotations: Floats
    translations: Floats
    centres: Floats
    orientations: Floats

    @property
    def packing_fraction(self) -> float:
        bodies = len(self.rotations) * len(self.centres)
        return float(bodies * self.shape.volume / abs(np.linalg.det(self.cell)))

    @cached_property
    def contents(self) -> tuple[Floats, Floats]:
        """The fractional centre and the orientation of every body in the cell, the asymmetric unit first."""
        centres = (self.centres @ self.rotations + self.translations[:, None]) % 1
        turns = np.linalg.inv(self.cell) @ self.rotations @ self.cell
        return np.concatenate(centres), np.concatenate(self.orientations @ turns[:, None])

    def around(self, point: Floats, radius: float) -> tuple[Ints, Floats, Floats]:
        """Return the bodies centred near a point: indices in `contents`, Cartesian centres, orientations."""
        fractional, orientations = self.contents
        to_fractional = np.linalg.inv(self.cell)
        middles, spans = point @ to_fractional, radius * np.linalg.norm(to_fractional, axis=0)
        firsts, lasts = np.floor([middles - spans, middles + spans]).astype(int)
        shifts = np.array(list(itertools.product(*map(range, firsts, lasts + 1))))
        centres = (fractional + shifts[:, None]) @ self.cell
        near = np.linalg.norm(centres - point, axis=2) <= radius
        kinds = near.nonzero()[1]
        return kinds, centres[near], orientations[kinds]

    def sample(self) -> tuple[Ints, Floats, Floats]:
        """Return the same for a ball around the middle of a 3D cell, large enough to show the pattern."""
        volume = abs(np.linalg.det(self.cell)) * max(1, _BODIES_IN_A_SAMPLE / len(self.contents[0]))
        return self.around(self.cell.sum(axis=0) / 2, np.cbrt(0.75 * volume / np.pi))

    def as_data(self) -> dict[str, Any]:
        return {
            "shape": shape_data(self.shape),
            "cell": self.cell.tolist(),
            "operations": [
                {"rotation": rotation.tolist(), "translation": translation.tolist()}
                for rotation, translation in zip(self.rotations, self.translations, strict=True)
            ],
            "poses": [
                {"centre": centre.tolist(), "orientation": orientation.tolist()}
                for centre, orientation in zip(self.centres, self.orientations, strict=True)
            ],
        }
