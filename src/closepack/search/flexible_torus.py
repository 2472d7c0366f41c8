"""The search space of flexible molecules: a torus with further angles for their torsions."""

import numpy as np

from closepack.arrays import Bools, Floats, Ints
from closepack.crystal.bodies import Bodies, in_principal_frames
from closepack.crystal.compound import Compound, Conformations
from closepack.crystal.groups import SpaceGroup
from closepack.molecule.library import Library
from closepack.search.torus import Torus


class FlexibleTorus(Torus):
    """The last angles choose each body's conformation from its library. `lowest` names their components."""

    def __init__(
        self,
        compound: Compound,
        lowest: Conformations,
        bodies: Bodies,
        group: SpaceGroup,
        hands: np.random.Generator | None,
        may_invert: Bools,
    ) -> None:
        super().__init__(bodies, group, hands=hands, may_invert=may_invert)
        self.lowest, self._libraries = lowest, list(map(compound.library_of, lowest))
        self._ends = np.cumsum([self.dimensions, *(one.conformers.ndim for one in self._libraries)])
        self.dimensions = int(self._ends[-1])

    def _chosen(self, angles: Floats) -> list[tuple[Library, Ints]]:
        own = np.split(angles, self._ends[:-1], axis=1)[1:]
        return [(library, library.rows_at(part)) for library, part in zip(self._libraries, own, strict=True)]

    def poses(self, angles: Floats) -> Floats:
        shapes = [
            in_principal_frames(one.shapes[rows].astype(float))[0] for one, rows in self._chosen(angles)
        ]
        return np.hstack([super().poses(angles[:, : self._ends[0]]), *shapes])

    def conformers(self, angles: Floats) -> Ints:
        """Return the (count, bodies) families that they belong to."""
        return np.transpose([one.conformers.flat[rows] for one, rows in self._chosen(angles)]) + self.lowest
