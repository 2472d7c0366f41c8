"""Distributed multipoles of a DFT density, from Becke's fuzzy cells with Bragg radii, as in Stone's GDMA.

A. D. Becke, J. Chem. Phys. 88, 2547 (1988); A. J. Stone, J. Chem. Theory Comput. 1, 1128 (2005).
"""

from dataclasses import dataclass

import numpy as np
from pyscf.symm.sph import real_sph_vec

from closepack.arrays import Floats
from closepack.prepare.quantum.grids import Grid
from closepack.units import BOHR

RANK = 6


@dataclass(frozen=True, eq=False)
class DistributedMoments:
    """Each atom's moments up to `RANK`, in e and Å, over the real solid harmonics of `solid_harmonics`."""

    positions: Floats
    moments: Floats

    def potential(self, points: Floats) -> Floats:
        """In e/Å. Unlike the density's own, it has no penetration term, which the exp-6 terms absorb."""
        sites = zip(self.positions, self.moments, strict=True)
        return np.sum([irregular_harmonics(points - site, RANK) @ moments for site, moments in sites], axis=0)


def solid_harmonics(offsets: Floats, rank: int) -> Floats:
    """Racah's rˡ Cₗₘ up to a rank, shape (points, (rank + 1)²). Rank 1 is x, y, z."""
    radii = np.linalg.norm(offsets, axis=1)
    spherical = real_sph_vec(offsets / radii[:, None], rank, reorder_p=True)
    return np.vstack([np.sqrt(4 * np.pi / (2 * n + 1)) * radii**n * y for n, y in enumerate(spherical)]).T


def irregular_harmonics(offsets: Floats, rank: int) -> Floats:
    """The potential of each unit moment: Cₗₘ / rˡ⁺¹, which is the solid harmonic at the inverted point."""
    squared = (offsets**2).sum(axis=1, keepdims=True)
    return solid_harmonics(offsets / squared, rank) / np.sqrt(squared)


def distribute(grid: Grid, density: Floats) -> DistributedMoments:
    """Share out the nuclei and the electrons, by the cells of the grid."""
    mol, electrons = grid.mol, density * grid.weights
    moments = np.empty((mol.natm, (RANK + 1) ** 2))
    for atom in range(mol.natm):
        own = grid.owners == atom
        moments[atom] = -electrons[own] @ solid_harmonics(
            (grid.points[own] - mol.atom_coord(atom)) * BOHR, RANK
        )
    moments[:, 0] += mol.atom_charges()
    moments[:, 0] += (mol.charge - moments[:, 0].sum()) / mol.natm
    return DistributedMoments(mol.atom_coords() * BOHR, moments)
