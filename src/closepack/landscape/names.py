"""Conformers as a chemist reads them: a name such as B2, and the dihedral angles."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from string import ascii_uppercase

from closepack.arrays import Floats
from closepack.crystal.compound import Compound, Conformations
from closepack.describe.conformation import conformation_name
from closepack.describe.topology import topology_of
from closepack.molecule.chemistry import formula
from closepack.molecule.elements import SYMBOLS
from closepack.molecule.molecule import Molecule
from closepack.molecule.torsions import find_rotors

_rotors = cache(find_rotors)


def conformer_name(compound: Compound, conformer: int) -> str:
    """A letter for the component, in the formula unit's order, and a number for its prepared conformer."""
    component, index = compound.component_of(conformer)
    return ascii_uppercase[component % 26] * (1 + component // 26) + str(1 + index)


def dihedrals(molecule: Molecule, shape: Floats) -> str:
    """Such as "O3-C2-C4-C5=178 C2-C4-C5-C6=-65", in degrees."""
    shaped = replace(molecule, positions=shape)
    angles = {rotor.label(molecule): round(rotor.dihedral(shaped)) for rotor in _rotors(molecule)}
    return " ".join(f"{label}={180 if angle == -180 else angle}" for label, angle in angles.items())


def conformer_names(compound: Compound, conformations: Conformations) -> str:
    return " ".join(conformer_name(compound, one) for one in conformations)


def torsions(compound: Compound, conformations: Conformations, shapes: Sequence[Floats]) -> str:
    """The dihedrals of each molecule that has any, after its name."""
    angles = [
        (conformer_name(compound, one), dihedrals(compound.conformers[one], shape))
        for one, shape in zip(conformations, shapes, strict=False)
    ]
    return "; ".join(f"{name}: {text}" for name, text in angles if text)


def conformation(compound: Compound, conformations: Conformations, shapes: Sequence[Floats]) -> str:
    """Such as "syn gauche+" for each molecule, after its conformer's name if its component has several."""
    names = []
    for one, shape in zip(conformations, shapes, strict=False):
        words = conformation_name(topology_of(compound.conformers[one]), shape)
        family = conformer_name(compound, one) * (len(compound.space_of(one).conformers) > 1)
        names.append((compound.component_of(one)[0], f"{family} {words}".strip()))
    return "; ".join(name for _, name in sorted(names) if name)


def conformers_xyz(compound: Compound) -> str:
    """Every prepared conformer as a frame, with its atoms in the order that the dihedrals number them."""
    lines = []
    for index, molecule in enumerate(compound.conformers):
        title = f"{conformer_name(compound, index)} {formula(molecule)} charge={molecule.charge}"
        lines += [str(len(molecule.numbers)), f"{title} {dihedrals(molecule, molecule.positions)}".rstrip()]
        for number, (x, y, z) in zip(molecule.numbers, molecule.positions, strict=True):
            lines.append(f"{SYMBOLS[number]:2} {x:12.6f} {y:12.6f} {z:12.6f}")
    return "\n".join(lines) + "\n"
