"""Each molecule drawn flat with its atoms numbered, and the torsions at which it was searched."""

from typing import Any

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor

from closepack.crystal.compound import Compound
from closepack.describe.conformation import named_torsions
from closepack.describe.topology import topology_of
from closepack.formats.figures import COLOURS
from closepack.landscape.names import conformer_name
from closepack.molecule.chemistry import CARBON, HYDROGEN, count_neighbours, formula
from closepack.molecule.component import ConformationalSpace
from closepack.molecule.elements import SYMBOLS
from closepack.molecule.lewis import to_rdkit
from closepack.molecule.molecule import Molecule
from closepack.molecule.torsions import dihedrals, find_rotors
from closepack.report.labels import formula_label

_PIXELS, _MARGIN = 34, 24  # to an Å, and around the drawing
_BIN = 10  # degrees


def _flat(molecule: Molecule) -> dict[int, list[float]]:
    """Lay out all but the hydrogens on carbon, in pixels. RDKit's own drawing would need X11's libraries."""
    hidden = (molecule.numbers == HYDROGEN) & (count_neighbours(molecule, molecule.numbers == CARBON) > 0)
    mol = Chem.RWMol(to_rdkit(molecule))
    for atom in np.flatnonzero(hidden)[::-1].tolist():
        mol.RemoveAtom(atom)
    Chem.GetSymmSSSR(mol)
    rdDepictor.Compute2DCoords(mol)
    places = _PIXELS * mol.GetConformer().GetPositions()[:, :2] * [1, -1]
    places += _MARGIN - places.min(axis=0)
    return dict(zip(np.flatnonzero(~hidden).tolist(), places.round(1).tolist(), strict=True))


def _drawing(molecule: Molecule) -> dict[str, Any]:
    places, lines = _flat(molecule), []
    orders = np.ones(len(molecule.bonds), int) if molecule.bond_orders is None else molecule.bond_orders
    for (first, second), order in zip(molecule.bonds.tolist(), orders.tolist(), strict=True):
        if first in places and second in places:
            ends = np.array([places[first], places[second]])
            aside = (ends[1] - ends[0])[::-1] * [0.08, -0.08]
            lines += [(ends + (n - (order - 1) / 2) * aside).round(1).tolist() for n in range(order)]
    signs = np.zeros(len(molecule.numbers)) if molecule.formal_charges is None else molecule.formal_charges
    atoms = [
        (f"{SYMBOLS[molecule.numbers[atom]]}{atom + 1}" + ("", "⁺", "⁻")[int(np.sign(signs[atom]))], place)
        for atom, place in places.items()
    ]
    size = (np.max(list(places.values()), axis=0) + _MARGIN).round().tolist()
    return {"size": size, "lines": lines, "atoms": atoms, "places": places}


def _torsions(space: ConformationalSpace, letter: str, signed: bool) -> list[dict[str, Any]]:
    """Where mirror images are the same compound, so are an angle and its negative."""
    molecule, torsions = space.conformers[0], []
    shapes = space.library.shapes if space.library else np.array([one.positions for one in space.conformers])
    edges = np.arange(-180 * signed, 181, _BIN)
    for index, rotor in enumerate(find_rotors(molecule)):
        angles = np.degrees(dihedrals(shapes.astype(float), rotor.atoms))
        torsions.append(
            {
                "component": letter,
                "atoms": rotor.label(molecule),
                "bond": rotor.atoms[1:3].tolist(),
                "colour": COLOURS[index % len(COLOURS)],
                "range": edges[[0, -1]].tolist(),
                "searched": np.histogram(angles if signed else abs(angles), edges)[0].tolist(),
            }
        )
    return torsions


def drawn_molecules(compound: Compound) -> list[dict[str, Any]]:
    """One for each component."""
    drawn = []
    for space in compound.spaces:
        molecule = space.conformers[0]
        letter = conformer_name(compound, compound.conformers.index(molecule)).rstrip("1")
        names = {
            "letter": letter,
            "formula": formula_label(formula(molecule)),
            "named": named_torsions(topology_of(molecule)),
        }
        drawn.append(names | _drawing(molecule) | {"torsions": _torsions(space, letter, molecule.chiral)})
    return drawn
