"""Laying one geometry of a molecule on another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from closepack.arrays import Floats, Ints
from closepack.molecule.chemistry import HYDROGEN, adjacency, count_neighbours
from closepack.molecule.identity import canonical_order
from closepack.molecule.lewis import to_rdkit
from closepack.molecule.mirror import in_standard_hand
from closepack.molecule.molecule import Molecule
from closepack.molecule.point_group import best_fit
from closepack.molecule.stereo import skeleton

_MOST_MAPPINGS = 5000
_OFF_THE_LINE = 0.3  # Å
_HOPELESS = 0.5  # Å


@dataclass(frozen=True, eq=False)
class Superposition:
    """A conformer, turned or mirrored, that lies on a molecule.

    Attributes
    ----------
    turn : (3, 3)
        What happened to the conformer's row vectors.
    atoms : (atoms,)
        The conformer's atom that lies on each of the molecule's.
    misses : (atoms,)
        How far from each of the molecule's atoms, in Å.
    """

    turn: Floats
    atoms: Ints
    misses: Floats


def superpositions(conformer: Molecule, molecule: Molecule) -> Iterator[Superposition]:
    """Yield each way that the conformer can lie near the molecule, whose atoms may be in any order."""
    anchors, everything = _anchors(conformer), range(len(molecule.numbers))
    mappings = skeleton(to_rdkit(molecule), everything).GetSubstructMatches(
        skeleton(to_rdkit(conformer), anchors.tolist()), uniquify=False, maxMatches=_MOST_MAPPINGS
    )
    other_element = np.where(molecule.numbers[:, None] == conformer.numbers, 0.0, np.inf)
    for mapping, hand in product(mappings, (1, -1)):
        targets = molecule.positions[list(mapping)]
        placed, _ = laid_on(conformer.positions, targets, hand, anchors)
        if np.linalg.norm(placed[anchors] - targets, axis=1).max() < _HOPELESS:
            atoms = linear_sum_assignment(cdist(molecule.positions, placed) + other_element)[1]
            placed, turn = laid_on(conformer.positions[atoms], molecule.positions, hand)
            yield Superposition(turn, atoms, np.linalg.norm(placed - molecule.positions, axis=1))


def atom_order(molecule: Molecule, like: Molecule) -> Ints:
    """Return the molecule's atom for each atom of another of the same compound, or of its enantiomer."""
    own, wanted = (canonical_order(in_standard_hand(one))[1] for one in (molecule, like))
    return own[np.argsort(wanted)]


def relabelled(molecule: Molecule, like: Molecule) -> Molecule:
    return replace(like, positions=molecule.positions[atom_order(molecule, like)], origin=molecule.origin)


def laid_on(
    points: Floats, targets: Floats, hand: int | None, anchors: Ints | slice = slice(None)
) -> tuple[Floats, Floats]:
    """Move the points rigidly, to bring their anchors nearest the targets. Also return the matrix."""
    centred, centre = points - points[anchors].mean(axis=0), targets.mean(axis=0)
    matrix = best_fit(centred[anchors], targets - centre, hand)
    return centred @ matrix + centre, matrix


def _anchors(molecule: Molecule) -> Ints:
    """Atoms that fix the orientation. Matching every end atom would take too many ways."""
    chosen = count_neighbours(molecule, molecule.numbers != HYDROGEN) > 1
    chosen[molecule.numbers.argmax()] |= not chosen.any()
    while not chosen.all() and _in_line(molecule.positions[chosen]):
        chosen[((adjacency(molecule)[chosen].any(axis=0) & ~chosen) * molecule.numbers).argmax()] = True
    return np.flatnonzero(chosen)


def _in_line(points: Floats) -> bool:
    return np.linalg.matrix_rank(points - points.mean(axis=0), tol=_OFF_THE_LINE) < 2
