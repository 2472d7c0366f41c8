"""Overlapping, hydrogen-capped pieces of a large molecule, whose properties sum to its own.

Overlaps count negatively, by inclusion and exclusion, as in molecular tailoring: V. Ganesh, R. K. Dongare,
P. Balanarayan and S. R. Gadre, J. Chem. Phys. 125, 104109 (2006). The pieces depend on the bonds alone.
"""

from collections import Counter
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from scipy.sparse.csgraph import connected_components, shortest_path

from closepack.arrays import Bools, Ints
from closepack.molecule.chemistry import HYDROGEN, adjacency
from closepack.molecule.lewis import to_rdkit
from closepack.molecule.molecule import Molecule

WHOLE_HEAVY_ATOMS = 40  # up to here, pieces would save little
_REACH = 2  # bonds: some piece holds all that lies this near to any one atom
_MERGED_HEAVY_ATOMS = 32
_LEAST_RING_TO_CUT = 9
_CAP_ANGSTROM = {6: 1.09, 7: 1.01, 8: 0.96, 14: 1.48, 15: 1.42, 16: 1.34}
# From carbon, between two groups, and not within an amide, an ester or the like.
_CUTTABLE = "[#6;!$(C=[!#6])]-[{0}]", "[#6]-[#6]"

Atoms = frozenset[int]


class Piece(NamedTuple):
    """`sites` are the whole molecule's atoms that the piece's stand for. Over all pieces, the caps cancel."""

    molecule: Molecule
    weight: int
    sites: Ints


def cost_s(numbers: Ints) -> float:
    """Roughly the CPU seconds of one DFT calculation of these atoms, at the default level."""
    size = np.where(numbers == HYDROGEN, 0.25, np.where(numbers > 10, 1.3, 1.0)).sum() / 10
    return float(0.1 + 0.5 * size**2 + 0.18 * size**3)


def pieces(molecule: Molecule) -> list[Piece]:
    """The molecule itself, unless it is large and pieces are quicker."""
    everything = np.arange(len(molecule.numbers))
    whole = [Piece(molecule, 1, everything)]
    if molecule.heavy_atoms <= WHOLE_HEAVY_ATOMS or molecule.bond_orders is None:
        return whole
    bonded = adjacency(molecule)
    weights: Counter[Atoms] = Counter()
    for atoms, weight in _inclusion_and_exclusion(_cover(molecule, bonded)).items():
        members = np.array(sorted(atoms))  # two arcs of a large ring overlap at both ends
        count, labels = connected_components(bonded[np.ix_(members, members)])
        for label in range(count):
            weights[frozenset(members[labels == label].tolist())] += weight
    found = [_capped(molecule, bonded, atoms, weight) for atoms, weight in weights.items() if weight]
    return found if sum(cost_s(one.molecule.numbers) for one in found) < cost_s(molecule.numbers) else whole


def largest_piece(molecule: Molecule) -> Molecule:
    return max((piece.molecule for piece in pieces(molecule)), key=lambda one: one.heavy_atoms)


def _groups(molecule: Molecule, bonded: Bools) -> Ints:
    """Label the atoms by the groups that stay whole."""
    mol, binding = to_rdkit(molecule), bonded.copy()
    conjugated = np.zeros_like(bonded)
    for bond in mol.GetBonds():
        conjugated[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()] = bond.GetIsConjugated()
    systems = connected_components(conjugated)[1]
    charged = np.bincount(systems, molecule.formal_charges) != 0  # such a charge has no one place
    branches = bonded[:, molecule.numbers != HYDROGEN].sum(axis=1)
    for smarts in _CUTTABLE:
        pattern = Chem.MolFromSmarts(smarts.format(",".join(f"#{number}" for number in _CAP_ANGSTROM)))
        for i, j in mol.GetSubstructMatches(pattern, maxMatches=2 * mol.GetNumBonds()):
            ring = mol.GetRingInfo().MinBondRingSize(mol.GetBondBetweenAtoms(i, j).GetIdx())
            shared_charge = systems[i] == systems[j] and charged[systems[i]]
            if min(branches[[i, j]]) > 1 and not 0 < ring < _LEAST_RING_TO_CUT and not shared_charge:
                binding[i, j] = binding[j, i] = False
    return connected_components(binding)[1]


def _cover(molecule: Molecule, bonded: Bools) -> list[Atoms]:
    """Each atom's surroundings, merged for as long as that saves time."""
    groups, heavy = _groups(molecule, bonded), molecule.numbers != HYDROGEN

    def completed(atoms: Atoms) -> Atoms:
        kept = np.isin(groups, groups[list(atoms)])
        while (between := ~kept & (bonded[kept].sum(axis=0) > 1)).any():  # its two caps would collide
            kept |= np.isin(groups, groups[between])
        return frozenset(np.flatnonzero(kept).tolist())

    @cache
    def cost(atoms: Atoms) -> float:
        return cost_s(molecule.numbers[list(atoms)])

    @cache
    def saving(pair: tuple[Atoms, Atoms]) -> float:
        one, two = pair
        if not one & two or heavy[list(one | two)].sum() > _MERGED_HEAVY_ATOMS:
            return 0.0
        return (cost(one) + cost(two) + cost(one & two)) / cost(one | two)

    near = shortest_path(bonded, unweighted=True)[heavy] <= _REACH
    cover = _largest([completed(frozenset(np.flatnonzero(row).tolist())) for row in near])
    while len(cover) > 1 and saving(best := max(combinations(cover, 2), key=saving)) > 1:
        cover = _largest([*cover, completed(best[0] | best[1])])
    return cover


def _largest(sets: list[Atoms]) -> list[Atoms]:
    return [one for one in dict.fromkeys(sets) if not any(one < other for other in sets)]


def _inclusion_and_exclusion(cover: list[Atoms]) -> Counter[Atoms]:
    """Weights for the sets and their intersections, by which everything in any of them counts once."""
    weights: Counter[Atoms] = Counter()
    for new in cover:
        for old, weight in list(weights.items()):
            if weight and old & new:
                weights[old & new] -= weight
        weights[new] += 1
    return weights


def _capped(molecule: Molecule, bonded: Bools, atoms: Atoms, weight: int) -> Piece:
    kept = np.isin(np.arange(len(bonded)), list(atoms))
    hosts, lost = np.nonzero(bonded & kept[:, None] & ~kept)
    bonds = molecule.positions[lost] - molecule.positions[hosts]
    lengths = np.array([_CAP_ANGSTROM[number] for number in molecule.numbers[hosts]])
    caps = molecule.positions[hosts] + bonds * (lengths / np.linalg.norm(bonds, axis=1))[:, None]
    sites, places = np.append(np.flatnonzero(kept), lost), np.full(len(kept), -1)
    places[sites] = np.arange(len(sites))
    assert molecule.formal_charges is not None  # it has bond orders
    piece = Molecule(
        np.append(molecule.numbers[kept], np.full(len(caps), HYDROGEN)),
        np.vstack([molecule.positions[kept], caps]),
        places[molecule.bonds[kept[molecule.bonds].any(axis=1)]],
        int(molecule.formal_charges[kept].sum()),
    )
    return Piece(piece, weight, sites)
