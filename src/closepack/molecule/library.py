"""The conformations from which a search starts, laid out so that angles choose among them."""

from dataclasses import dataclass, replace

import numpy as np

from closepack.arrays import Floats, Ints

FAMILY_TEMPERATURE_KJ_MOL = 8.0  # a conformer this much higher is tried 1/e as often


@dataclass(frozen=True, eq=False)
class Library:
    """A sample of the conformations that a crystal could afford, each about as often as it is likely.

    It is a grid. Its first axis runs through the families, and each later one through the quantiles of one
    torsion, given those before it. That is Rosenblatt's transform (Ann. Math. Stat. 23, 470, 1952), so
    uniform angles give the sample's own distribution, and near angles give like conformations.

    Attributes
    ----------
    conformers : (bins, ...)
        The conformer of the space whose family each belongs to.
    shapes : (conformers.size, atoms, 3)
    """

    conformers: Ints
    shapes: Floats

    @classmethod
    def of(cls, conformers: Ints, shapes: Floats, torsions: Floats) -> "Library":
        """Lay out a sample whose size is a power of two. Its (count, rotors) torsions lead by importance."""
        keys = [conformers] * bool(np.ptp(conformers)) + list(torsions.T) or [conformers]
        halvings = np.bincount(np.arange(len(shapes).bit_length() - 1) % len(keys))
        order: Ints = np.arange(len(shapes))
        for key, cells in zip(keys, 2 ** (halvings.cumsum() - halvings), strict=False):
            order = order.reshape(cells, -1)
            order = np.take_along_axis(order, np.argsort(key[order], axis=1, kind="stable"), axis=1)
        return cls(conformers[order].reshape(2**halvings), shapes[order.ravel()].astype(np.float32))

    def rows_at(self, angles: Floats) -> Ints:
        """From (count, axes) angles, in radians."""
        cells = np.floor(angles / (2 * np.pi) * self.conformers.shape).astype(int)
        return np.ravel_multi_index(tuple(cells.T), self.conformers.shape, mode="wrap")

    def inverted(self) -> "Library":
        return replace(self, shapes=-self.shapes)
