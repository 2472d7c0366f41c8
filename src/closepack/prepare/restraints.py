"""Restraints that keep a molecule's conformation while its bond lengths and angles relax."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.molecule.chemistry import CARBON, HYDROGEN, adjacency, count_neighbours
from closepack.molecule.molecule import Molecule
from closepack.molecule.surfaces import Surface
from closepack.molecule.torsions import dihedrals

_STIFFNESS_KJ_MOL = 5000.0  # per square radian: a stiff conjugated bond slips by about half a degree
_SLACK = np.radians(10.0)  # as far as the ring of a rigid molecule differs from one method to the next
_STRAIGHT_COSINE = -0.97


def _slopes(positions: Floats, atoms: Ints) -> Floats:
    """Return the gradient of each dihedral on its four atoms: (rows, 4, 3).

    A. Blondel and M. Karplus, J. Comput. Chem. 17, 1132 (1996).
    """
    first, axis, last = np.diff(positions[atoms], axis=1).swapaxes(0, 1)
    near, far, length = np.cross(first, axis), np.cross(axis, last), np.linalg.norm(axis, axis=1)
    on_first = -near * (length / np.vecdot(near, near))[:, None]
    on_last = far * (length / np.vecdot(far, far))[:, None]
    levers = np.vecdot([first, last], axis)[..., None] / length[:, None] ** 2
    shared = levers[1] * on_last - levers[0] * on_first
    return np.stack([on_first, shared - on_first, -shared - on_last, on_last], axis=1)


@dataclass(frozen=True, eq=False)
class HeldTorsion:
    """The mean of all the dihedral angles about one bond, so that its ends stay free to flatten or pucker.

    Attributes
    ----------
    atoms : (dihedrals, 4)
    angles : (dihedrals,)
        Where they are held, in radians.
    slack
        How far their mean may move for free.
    """

    atoms: Ints
    angles: Floats
    slack: float

    def excess(self, positions: Floats) -> tuple[float, Floats]:
        """Return how far the bond has turned beyond the slack, and the gradient of its turn."""
        angles, slopes = dihedrals(positions, self.atoms), _slopes(positions, self.atoms)
        turn = ((angles - self.angles + np.pi) % (2 * np.pi) - np.pi).mean()
        gradient = np.zeros_like(positions)
        np.add.at(gradient, self.atoms, slopes / len(angles))
        return float(turn - np.clip(turn, -self.slack, self.slack)), gradient


def held_torsions(molecule: Molecule, tight: Ints) -> list[HeldTorsion]:
    """Hold the `tight` bonds, which are rows of two atoms, and any other with slack. Methyls are free."""
    bonded = adjacency(molecule)
    methyl = (molecule.numbers == CARBON) & (count_neighbours(molecule, molecule.numbers == HYDROGEN) == 3)

    def ends(centre: int, across: int) -> list[int]:
        others = np.setdiff1d(np.flatnonzero(bonded[centre]), across)
        bonds = molecule.positions[[across, *others]] - molecule.positions[centre]
        bonds /= np.linalg.norm(bonds, axis=1, keepdims=True)
        return others[bonds[1:] @ bonds[0] > _STRAIGHT_COSINE].tolist()

    held, tight_bonds = [], set(map(frozenset, tight.tolist()))
    for one, other in molecule.bonds[~methyl[molecule.bonds].any(axis=1)].tolist():
        rows = [
            row for row in product(ends(one, other), [one], [other], ends(other, one)) if row[0] != row[3]
        ]
        if rows:
            slack = 0.0 if frozenset((one, other)) in tight_bonds else _SLACK
            held.append(HeldTorsion(np.array(rows), dihedrals(molecule.positions, np.array(rows)), slack))
    return held


def restrained(surface: Surface, held: Sequence[HeldTorsion]) -> Surface:
    """Add a harmonic penalty on each torsion's excess."""

    def with_penalty(positions: Floats) -> tuple[float, Floats]:
        energy, gradient = surface(positions)
        for excess, slope in (torsion.excess(positions) for torsion in held):
            energy += _STIFFNESS_KJ_MOL * excess**2 / 2
            gradient += _STIFFNESS_KJ_MOL * excess * slope
        return energy, gradient

    return with_penalty


def springs(held: Sequence[HeldTorsion], positions: Floats) -> Floats | float:
    """The Hessian of that penalty, where the torsions are as they should be."""
    slopes = [torsion.excess(positions)[1].ravel() for torsion in held if not torsion.slack]
    return sum(_STIFFNESS_KJ_MOL * np.outer(slope, slope) for slope in slopes)
