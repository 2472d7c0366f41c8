"""What a molecule's bonds alone say of it. It is worked out once for all crystals of a compound."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from closepack.arrays import Bools, Ints
from closepack.molecule.chemistry import adjacency, hydrogen_bond_sites
from closepack.molecule.elements import SYMBOLS
from closepack.molecule.lewis import to_rdkit
from closepack.molecule.molecule import Molecule
from closepack.molecule.perception import with_charges
from closepack.molecule.torsions import Rotor, find_rotors
from closepack.molecule.valence_coordinates import bonds_apart, symmetry_classes

_MOST_KNOWN = 256


@dataclass(frozen=True, eq=False)
class Topology:
    """The molecule's positions serve only to tell its single bonds from the others."""

    molecule: Molecule

    @cached_property
    def labels(self) -> list[str]:
        return [f"{SYMBOLS[number]}{atom + 1}" for atom, number in enumerate(self.molecule.numbers)]

    @cached_property
    def neighbours(self) -> list[Ints]:
        return list(map(np.flatnonzero, adjacency(self.molecule)))

    @cached_property
    def carriers(self) -> Ints:
        """The one neighbour of each atom that has just one, and otherwise −1."""
        return np.array([own[0] if len(own) == 1 else -1 for own in self.neighbours])

    @cached_property
    def sites(self) -> tuple[Bools, Bools, Bools]:
        return hydrogen_bond_sites(self.molecule)

    @cached_property
    def bonds_apart(self) -> list[list[int]]:
        return bonds_apart(self.molecule).tolist()

    @cached_property
    def classes(self) -> Ints:
        return symmetry_classes(self.molecule)

    @cached_property
    def has_stereocentre(self) -> bool:
        return any(len(set(self.classes[own])) == 4 for own in self.neighbours)

    @cached_property
    def unsaturated_rings(self) -> list[list[int]]:
        """Those of five or six atoms, none of which has four neighbours."""
        rings = to_rdkit(self.molecule).GetRingInfo().AtomRings()
        small = (ring for ring in rings if len(ring) in (5, 6))
        return [list(ring) for ring in small if all(len(self.neighbours[atom]) < 4 for atom in ring)]

    @cached_property
    def rotors(self) -> list[Rotor]:
        known = self.molecule.bond_orders is not None
        return find_rotors(self.molecule if known else with_charges([self.molecule])[0])


_known: dict[tuple[bytes, bytes, bool], Topology] = {}


def topology_of(molecule: Molecule) -> Topology:
    bonds = np.sort(molecule.bonds @ [len(molecule.numbers), 1])
    key = molecule.numbers.tobytes(), bonds.tobytes(), molecule.bond_orders is None
    if key not in _known:
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        _known[key] = Topology(molecule)
    return _known[key]
