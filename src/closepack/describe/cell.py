"""A crystal made ready for describing: its molecules' topologies, and which atoms symmetry makes alike."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import spglib

from closepack.arrays import Floats, Ints
from closepack.crystal.connectivity import normalise_hydrogens, split_molecules
from closepack.crystal.crystal import MolecularCrystal, niggli_cell
from closepack.crystal.neighbours import Pairs, close_pairs
from closepack.describe.topology import Topology, topology_of

spglib.error.OLD_ERROR_HANDLING = False

_SYMMETRY_TOLERANCE = 0.02  # Å


class Cell:
    """X-ray bonds to hydrogen have their neutron lengths here.

    Attributes
    ----------
    lattice
        The reduced basis.
    place : (atoms,)
        Each atom's index within its molecule.
    carriers : (atoms,)
        The one neighbour of each atom that has just one, and otherwise −1.
    """

    def __init__(self, crystal: MolecularCrystal) -> None:
        self.crystal = crystal = normalise_hydrogens(crystal)
        self.lattice = niggli_cell(crystal.cell)
        self.molecules = split_molecules(crystal)
        self.topologies = list(map(topology_of, self.molecules))
        self._order = np.argsort(np.concatenate(crystal.members))
        self.place = self.by_atom(lambda topology: np.arange(len(topology.labels)))
        carriers = self.by_atom(lambda topology: topology.carriers)
        firsts = self._order - self.place
        self.carriers = np.where(carriers < 0, -1, np.concatenate(crystal.members)[firsts + carriers])

    def by_atom(self, values: Callable[[Topology], np.ndarray]) -> np.ndarray:
        return np.concatenate(list(map(values, self.topologies)))[self._order]

    @cached_property
    def orbits(self) -> Ints:
        """A number that atoms share if symmetry relates them. Hydrogens on carbon follow their carbon."""
        crystal = self.crystal
        follows = (crystal.numbers == 1) & (self.carriers >= 0) & (crystal.numbers[self.carriers] == 6)
        atoms = np.flatnonzero(~follows)
        sites = crystal.positions[atoms] @ np.linalg.inv(self.lattice)
        orbits = np.arange(len(follows))
        try:
            listed = self.lattice.tolist(), sites.tolist(), crystal.numbers[atoms].tolist()
            found = spglib.get_symmetry_dataset(listed, _SYMMETRY_TOLERANCE)
        except spglib.SpglibError:
            found = None
        if found:
            orbits[atoms] = atoms[found.crystallographic_orbits]
        return np.where(follows, orbits[self.carriers], orbits)

    @cached_property
    def _molecule_orbits(self) -> list[int]:
        return [int(self.orbits[atoms].min()) for atoms in self.crystal.members]

    @cached_property
    def independent(self) -> list[int]:
        """The first of each set of molecules that symmetry relates."""
        return [self._molecule_orbits.index(orbit) for orbit in dict.fromkeys(self._molecule_orbits)]

    def label(self, *atoms: int) -> str:
        """Such as `O3`, or `O3(2)` in the second of several independent molecules."""
        molecule = self.crystal.molecule[atoms[0]]
        text = "-".join(self.topologies[molecule].labels[self.place[atom]] for atom in atoms)
        which = 1 + self.independent.index(self._molecule_orbits.index(self._molecule_orbits[molecule]))
        return f"{text}({which})" if self.independent[1:] else text

    def pairs(self, firsts: Ints, seconds: Ints, reach: float) -> Pairs:
        """Return the close pairs from some atoms to others, within molecules too."""
        if not (len(firsts) and len(seconds)):
            return Pairs(firsts[:0], seconds[:0], np.zeros((0, 3)))
        atoms = np.union1d(firsts, seconds)
        first, second, vectors = close_pairs(self.lattice, self.crystal.positions[atoms], reach)
        wanted = np.isin(atoms, firsts)[first] & np.isin(atoms, seconds)[second]
        return Pairs(atoms[first], atoms[second], vectors).where(wanted)

    def shifts(self, pairs: Pairs, positions: Floats) -> Ints:
        """The lattice translation of each pair's second point."""
        offsets = positions[pairs.first] + pairs.vectors - positions[pairs.second]
        return np.rint(offsets @ np.linalg.inv(self.lattice)).astype(int)


def symmetry_kinds(orbits: Sequence[tuple[int, ...]], lengths: Floats) -> list[int]:
    """For each contact, the first that joins the same orbits and has the same (contacts, n) lengths in Å."""
    firsts: dict[tuple[int, ...], list[int]] = {}
    kinds, rows = [], lengths.tolist()
    for index, (key, own) in enumerate(zip(orbits, rows, strict=True)):
        known = firsts.setdefault(key, [])
        gaps = ((max(abs(a - b) for a, b in zip(own, rows[other], strict=True)), other) for other in known)
        gap, kind = min(gaps, default=(np.inf, index))
        if gap > 2 * _SYMMETRY_TOLERANCE:
            known.append(kind := index)
        kinds.append(kind)
    return kinds
