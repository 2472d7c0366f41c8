"""The cells in which crystals and lone molecules go on to DFT or to a calculator."""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np

from closepack.crystal.compound import Compound
from closepack.crystal.crystal import Crystal, MolecularCrystal
from closepack.crystal.input_cell import InputCell
from closepack.crystal.minimum import Minimum
from closepack.crystal.symmetry import primitive_cell
from closepack.formats.poscar import poscar_text
from closepack.molecule.elements import hill_formula, hill_order
from closepack.progress import note


def _grouped(crystal: Crystal) -> Crystal:
    order = hill_order(crystal.numbers)
    return Crystal(crystal.cell, crystal.numbers[order], crystal.positions[order])


def smallest_cell(crystal: MolecularCrystal) -> Crystal:
    return _grouped(primitive_cell(crystal))


def content_hash(crystal: Crystal) -> str:
    return hashlib.sha256(poscar_text(crystal, "unnamed").encode()).hexdigest()[:11]


def crystals_of(minima: Iterable[Minimum]) -> Iterator[InputCell]:
    return (InputCell(one.name, "crystal", smallest_cell(one.symmetric.crystal)) for one in minima)


def isolated_molecules(compound: Compound, vacuum: float) -> Iterator[InputCell]:
    """Box the lowest conformer of each component: the zero of the lattice energy."""
    molecules = [space.lone for space in compound.spaces]
    if any(molecule.charge for molecule in molecules):
        note(
            "An ion cannot be isolated in a periodic box, so DFT gives this compound relative energies only."
        )
        return
    for molecule in molecules:
        corner = molecule.positions.min(axis=0) - vacuum / 2
        sides = np.ceil(np.ptp(molecule.positions, axis=0) + vacuum)
        boxed = _grouped(Crystal(np.diag(sides), molecule.numbers, (molecule.positions - corner).round(6)))
        yield InputCell(f"{hill_formula(boxed.numbers)}-{content_hash(boxed)[:6]}", "molecule", boxed)
