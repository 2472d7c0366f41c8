"""The rigid bodies of an asymmetric unit, and what the search asks of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from closepack.arrays import Floats
from closepack.kernels import pack_spheres
from closepack.kernels.bounds import Bounds
from closepack.kernels.spheres import Spheres, new_spheres

SKIN = 0.06  # of a body's thickness: pairs of spheres are listed out to this gap


class Bodies(Protocol):
    """An asymmetric unit of any kind of body. Each body has its own frame, around its centre."""

    @property
    def volume(self) -> float:
        """The bodies' total volume, or in a plane their area."""

    @property
    def bounds(self) -> Bounds: ...

    @property
    def isotropic(self) -> bool:
        """Whether every body is one sphere, so that orientations need no search."""

    @property
    def turn_levers(self) -> Floats:
        """How far a radian about each of its axes moves each body's surface: (bodies, 3)."""

    def kernels(self) -> tuple[Any, Callable[..., None], Callable[..., None]]:
        """Return the bodies as kernels take them, with those for repair and compression of a batch."""


def principal_frame(points: Floats) -> tuple[Floats, Floats]:
    """Return the centroid, and a right-handed frame whose rows run from the shortest axis to the longest."""
    centre = points.mean(axis=0)
    axes = np.linalg.eigh((points - centre).T @ (points - centre))[1].T
    return centre, axes * np.sign(np.linalg.det(axes))


def in_principal_frames(shapes: Floats) -> tuple[Floats, Floats]:
    """Return (count, points, 3) shapes, each in its `principal_frame`, and the axes of those."""
    shapes = shapes - shapes.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(shapes.swapaxes(1, 2) @ shapes)[1]
    axes *= np.sign(np.linalg.det(axes))[:, None, None]
    return shapes @ axes, axes.swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class SphereUnions:
    """Bodies that are unions of spheres, such as molecules.

    Attributes
    ----------
    centres, radii
        For each body: (spheres, 3) in its own frame, and (spheres,).
    contact : (all spheres, all spheres)
        How close two spheres of different bodies may come. At most the sum of their radii.
    """

    centres: Sequence[Floats]
    radii: Sequence[Floats]
    contact: Floats
    volume: float

    def grown(self, clearance: float) -> "SphereUnions":
        """Return bodies that keep this much further apart."""
        radii = [radii + clearance / 2 for radii in self.radii]
        return replace(self, radii=radii, contact=self.contact + clearance)

    @cached_property
    def bounds(self) -> Bounds:
        bodies = list(zip(self.centres, self.radii, strict=True))
        shrink = (self.contact / np.add.outer(*[np.concatenate(self.radii)] * 2)).min()
        return Bounds(
            radii=np.array([(np.linalg.norm(centres, axis=1) + radii).max() for centres, radii in bodies]),
            boxes=np.array([(abs(centres) + radii[:, None]).max(axis=0) for centres, radii in bodies]),
            thickness=float(self.contact.diagonal().max()),
            volume=float(self.volume * shrink),
        )

    def own_bounds(self) -> Bounds:
        """A copy, which a kernel may fit to another shape."""
        return self.bounds._replace(radii=self.bounds.radii.copy(), boxes=self.bounds.boxes.copy())

    @property
    def isotropic(self) -> bool:
        return all(len(centres) == 1 and not centres.any() for centres in self.centres)

    @property
    def turn_levers(self) -> Floats:
        spread = np.array([(centres**2).mean(axis=0) for centres in self.centres])
        return np.sqrt(spread.sum(axis=1, keepdims=True) - spread + (0.2 * self.bounds.thickness) ** 2)

    def kernels(self) -> tuple[Spheres, Callable[..., None], Callable[..., None]]:
        spheres, _ = new_spheres(self.centres, self.contact, SKIN * self.bounds.thickness)
        return spheres, pack_spheres.repair_batch, pack_spheres.compress_batch
