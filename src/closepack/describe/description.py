"""All that is said of one crystal."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from closepack.crystal.crystal import MolecularCrystal
from closepack.describe.cell import Cell
from closepack.describe.conformation import conformation_name
from closepack.describe.contacts import Bond, halogen_bonds, hydrogen_bonds
from closepack.describe.graph_sets import hydrogen_bond_patterns
from closepack.describe.stacking import Stack, pi_stacks
from closepack.describe.voids import void_fraction
from closepack.molecule.chemistry import formula
from closepack.molecule.radii import RadiiSettings, vdw_radii
from closepack.molecule.torsions import dihedrals


@dataclass(frozen=True)
class Conformation:
    """Of one independent molecule. `torsions` are in degrees, by their atoms."""

    formula: str
    name: str
    torsions: dict[str, float]

    def __str__(self) -> str:
        angles = " ".join(f"{atoms}={angle:z.0f}" for atoms, angle in self.torsions.items())
        return f"{self.formula}: " + (", ".join(filter(None, [self.name, angles])) or "no rotatable bond")


@dataclass(frozen=True)
class Description:
    """No list holds symmetry copies.

    Attributes
    ----------
    network
        What the hydrogen bonds build: none, dimers, clusters, chains, sheets or network.
    motif
        The few of the `graph_sets` by which crystals are best told apart.
    void_fraction
        The share of the cell that a probe of radius 1.2 Å can sweep.
    """

    hydrogen_bonds: list[Bond]
    graph_sets: list[str]
    motif: list[str]
    network: str
    halogen_bonds: list[Bond]
    pi_stacking: list[Stack]
    void_fraction: float
    conformations: list[Conformation]

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Description":
        """The inverse of `dataclasses.asdict`."""
        kinds = {
            "hydrogen_bonds": Bond,
            "halogen_bonds": Bond,
            "pi_stacking": Stack,
            "conformations": Conformation,
        }
        lists: dict[str, Any] = {key: [kind(**one) for one in values[key]] for key, kind in kinds.items()}
        return cls(**values | lists)

    def in_words(self) -> dict[str, list[str]]:
        """Each list as text."""
        return {
            "hydrogen_bonds": list(map(str, self.hydrogen_bonds)),
            "graph_sets": self.graph_sets,
            "motif": self.motif,
            "halogen_bonds": list(map(str, self.halogen_bonds)),
            "pi_stacking": list(map(str, self.pi_stacking)),
            "conformations": list(map(str, self.conformations)),
        }


def _conformation(cell: Cell, index: int) -> Conformation:
    molecule, topology = cell.molecules[index], cell.topologies[index]
    atoms = np.array([rotor.atoms for rotor in topology.rotors], int).reshape(-1, 4)
    angles = np.degrees(dihedrals(molecule.positions, atoms)).round(1).tolist()
    torsions = {rotor.label(molecule): angle for rotor, angle in zip(topology.rotors, angles, strict=True)}
    return Conformation(formula(molecule), conformation_name(topology, molecule.positions), torsions)


def describe(crystal: MolecularCrystal, radii: RadiiSettings, conformations: bool = True) -> Description:
    """The `radii` serve the voids alone. A run knows its molecules, and needs no `conformations` read."""
    cell = Cell(crystal)
    bonds, links = hydrogen_bonds(cell)
    patterns = hydrogen_bond_patterns(cell, links)
    voids = void_fraction(cell.lattice, cell.crystal.positions, vdw_radii(crystal.numbers, radii))
    return Description(
        bonds,
        patterns.graph_sets,
        patterns.motif,
        patterns.network,
        halogen_bonds(cell),
        pi_stacks(cell),
        round(voids, 4),
        [_conformation(cell, index) for index in cell.independent] if conformations else [],
    )
