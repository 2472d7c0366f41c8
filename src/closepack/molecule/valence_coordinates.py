"""The bonds, angles, pyramids and dihedrals of a molecule, and which of them are alike or soft."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from rdkit import Chem
from scipy.sparse.csgraph import shortest_path

from closepack.arrays import Bools, Floats, Ints
from closepack.molecule.chemistry import adjacency
from closepack.molecule.lewis import to_rdkit
from closepack.molecule.molecule import Molecule
from closepack.molecule.stereo import fixed_double_bonds

STRAIGHT_COSINE = -0.9


def symmetry_classes(molecule: Molecule) -> Ints:
    """Number the atoms, alike where the elements and bonds cannot tell them apart (Morgan's refinement)."""
    bonded, classes = adjacency(molecule).astype(int), np.unique(molecule.numbers, return_inverse=True)[1]
    while True:
        around = np.column_stack([classes, bonded @ (classes[:, None] == np.arange(classes.max() + 1))])
        refined = np.unique(around, axis=0, return_inverse=True)[1].ravel()
        if refined.max() == classes.max():
            return classes
        classes = refined


def bonds_apart(molecule: Molecule) -> Ints:
    return shortest_path(adjacency(molecule), unweighted=True).astype(int)


@dataclass(frozen=True, eq=False)
class ValenceCoordinates:
    """Rows of atoms. An angle or a pyramid starts with its centre.

    Attributes
    ----------
    dihedrals
        Their middle atoms are bonded, or are the ends of a straight chain.
    lengths, cosines
        Of the bonds and angles, in the geometry that they were found in.
    soft : (dihedrals,)
        Whether it may turn far: its bond is neither aromatic nor a fixed double one.
    in_ring : (dihedrals,)
    """

    bonds: Ints
    angles: Ints
    pyramids: Ints
    dihedrals: Ints
    lengths: Floats
    cosines: Floats
    soft: Bools
    in_ring: Bools


def _rows(rows: Sequence[tuple[int, ...]], width: int) -> Ints:
    return np.array(rows, int).reshape(-1, width)


def _cosines(positions: Floats, angles: Ints) -> Floats:
    arms = positions[angles[:, 1:]] - positions[angles[:, :1]]
    arms /= np.linalg.norm(arms, axis=2, keepdims=True)
    return np.vecdot(arms[:, 0], arms[:, 1])


def _axes(neighbours: list[list[int]], straight: set[int]) -> list[list[int]]:
    """The bonds, each lengthened through straight atoms."""
    paths = []
    for start in sorted(set(range(len(neighbours))) - straight):
        for path in ([start, other] for other in neighbours[start]):
            while path[-1] in straight:
                path.append(sum(neighbours[path[-1]]) - path[-2])
            paths += [path] * (start < path[-1])
    return paths


def valence_coordinates(molecule: Molecule) -> ValenceCoordinates:
    neighbours, mol = [np.flatnonzero(row).tolist() for row in adjacency(molecule)], to_rdkit(molecule)
    angles = _rows([(at, *ends) for at, own in enumerate(neighbours) for ends in combinations(own, 2)], 3)
    cosines = _cosines(molecule.positions, angles)
    lines = {tuple(row) for row in angles[cosines < STRAIGHT_COSINE].tolist()}
    fixed = {frozenset(row[1:3]) for row in fixed_double_bonds(mol)}
    dihedrals, soft, in_ring = [], [], []
    for path in _axes(neighbours, {line[0] for line in lines if len(neighbours[line[0]]) == 2}):
        near, far = (
            [end for end in neighbours[centre] if end != on and (centre, *sorted((end, on))) not in lines]
            for centre, on in (path[:2], path[:-3:-1])
        )
        bond = mol.GetBondBetweenAtoms(*path[:2])
        double = bond.GetBondType() == Chem.BondType.DOUBLE
        stiff = bond.GetIsAromatic() or frozenset(path) in fixed or (double and len(path) > 2)
        rows = [(a, path[0], path[-1], d) for a, d in product(near, far) if a != d]
        dihedrals += rows
        soft += [not stiff and not (double and bond.IsInRing())] * len(rows)
        in_ring += [bond.IsInRing()] * len(rows)
    return ValenceCoordinates(
        bonds=molecule.bonds,
        angles=angles,
        pyramids=_rows([(at, *own) for at, own in enumerate(neighbours) if len(own) == 3], 4),
        dihedrals=_rows(dihedrals, 4),
        lengths=np.linalg.norm(np.subtract(*molecule.positions[molecule.bonds.T]), axis=1),
        cosines=np.where(cosines < STRAIGHT_COSINE, -1.0, cosines),
        soft=np.array(soft, bool),
        in_ring=np.array(in_ring, bool),
    )
