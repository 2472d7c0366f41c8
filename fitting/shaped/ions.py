"""Simple salts and the shells of ions in water, which are nearly all that the fit knows of the metals."""

import numpy as np
import pandas as pd
from ase import Atoms
from ase.build import bulk
from ase.data import atomic_numbers
from ase.spacegroup import crystal

from closepack.arrays import Floats
from closepack.crystal.bodies import principal_frame
from closepack.crystal.crystal import MolecularCrystal
from closepack.formats.molecules import read_molecules
from closepack.molecule.multipoles import Multipoles
from closepack.molecule.superposition import laid_on
from closepack.prepare.electrostatics import multipoles
from closepack.prepare.optimise import optimise
from closepack.prepare.settings import PrepareSettings
from fitting.conformers import Monomer
from fitting.library import DATA
from fitting.public import IONS
from fitting.shaped.monomers import Conformer, Placed
from fitting.shaped.systems import System
from fitting.shaped.units import FoundGroup

_RUTILE_X = 0.303
_OCTAHEDRON = np.array([sign * np.roll(np.eye(3), turn, axis=1) for turn in range(3) for sign in (1, -1)])
_DIAGONALS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1.0]])
_TETRAHEDRON = np.array([[1, 1, 1], [1, -1, 0], [1, 1, -2]]) / np.sqrt([[3], [2], [6]]) * _DIAGONALS[:, None]


def _table() -> pd.DataFrame:
    return pd.read_csv(DATA / "ions.csv", comment="#")


def ion(element: str) -> Conformer:
    monomer = Monomer(element, np.array([atomic_numbers[element]]), np.zeros((1, 3)), IONS[element])
    return Conformer(monomer, Multipoles.from_charges(np.array([float(IONS[element])])))


def _cell(structure: str, cation: str, anion: str, a: float, c: float) -> Atoms:
    if structure == "rutile":
        return crystal(
            [cation, anion],
            [(0, 0, 0), (_RUTILE_X, _RUTILE_X, 0)],
            spacegroup=136,
            cellpar=[a, a, c, 90, 90, 90],
        )
    return bulk(cation + anion + "2" * (structure == "fluorite"), structure, a=a)


def _ammonium() -> tuple[Conformer, Floats]:
    """With the turn from its own frame that points its hydrogens along the diagonals of a cube."""
    molecule = optimise(read_molecules("[NH4+]")[0], PrepareSettings())
    centre, axes = principal_frame(molecule.positions)
    hydrogens = (molecule.positions - centre)[molecule.numbers == 1] @ axes.T
    monomer = Monomer("NH4", molecule.numbers, molecule.positions, 1)
    return Conformer(monomer, multipoles(molecule, PrepareSettings())), laid_on(
        hydrogens, _DIAGONALS, hand=None
    )[1]


def salts(conformers: list[Conformer]) -> dict[System, list[Placed]]:
    """The ions are added to the conformers."""
    places = {element: len(conformers) + index for index, element in enumerate(IONS)}
    conformers += map(ion, IONS)
    places["N"], (ammonium, turn) = len(conformers), _ammonium()
    conformers.append(ammonium)
    found = {}
    for row in _table().query("structure != 'water'").itertuples():
        atoms, name = _cell(row.structure, row.cation.removesuffix("H4"), *row[3:6]), row.cation + row.anion
        cell, symbols = atoms.cell.array, atoms.get_chemical_symbols()
        pose = np.vstack([cell, *(np.vstack([place, np.eye(3)]) for place in atoms.get_scaled_positions())])
        pose[4:7] = turn  # which no lone ion minds
        group = FoundGroup(1, "", (np.eye(3)[None], np.zeros((1, 3))), cell)
        whole = MolecularCrystal(cell, atoms.numbers, atoms.positions, np.arange(len(atoms)))
        chosen, units = [places[symbol] for symbol in symbols], symbols.count(symbols[0])
        placed = Placed(name, row.energy, True, chosen, group, pose, units, 0.0, 0.0, whole)
        found[System("salt", name, name, "", [])] = [placed]
    return found


def shells(water: Monomer, stretch: float) -> dict[str, list[Floats]]:
    """For each ion at the origin, the positions of its waters, with their distance changed by `stretch` Å."""
    bonds = water.positions - water.positions[water.numbers.argmax()]
    first, second = bonds[water.numbers == 1]
    found = {}
    for row in _table().query("structure == 'water'").itertuples():
        cation = pd.notna(row.cation)
        axes = np.linalg.qr(
            np.column_stack([first + second if cation else -first, second, np.cross(first, second)])
        )[0]
        local = bonds @ axes
        local[:, 0] *= np.sign(local[:, 0].sum()) * (1 if cation else -1)
        frames = _TETRAHEDRON if row.c == 4 else _OCTAHEDRON
        found[row.cation if cation else row.anion] = list((local + [row.a + stretch, 0, 0]) @ frames)
    return found
