"""From the user's SMILES or files to the compound that is searched."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from closepack.crystal.compound import Compound
from closepack.formats.molecules import read_components
from closepack.molecule.chemistry import formula, require_neutral
from closepack.molecule.component import ConformationalSpace
from closepack.molecule.ensemble import library_of
from closepack.molecule.families import Skeleton
from closepack.molecule.library import Library
from closepack.molecule.mirror import is_mirror_image
from closepack.molecule.molecule import Molecule
from closepack.prepare.settings import PrepareSettings
from closepack.prepare.space import conformational_space
from closepack.progress import note


def _same(first: Sequence[Molecule], second: Sequence[Molecule]) -> bool:
    return len(first) == len(second) and all(
        np.array_equal(one.numbers, other.numbers) and np.array_equal(one.positions, other.positions)
        for one, other in zip(first, second, strict=True)
    )


def distinct(molecules: Sequence[Molecule]) -> list[Molecule]:
    """The first of each set of molecules that share their conformers, and so their charges."""
    return [one for at, one in enumerate(molecules) if not any(_same([one], [m]) for m in molecules[:at])]


def prepare_compound(sources: Sequence[str], settings: PrepareSettings, workers: int = 1) -> Compound:
    """A component that comes twice, like the water of a dihydrate, shares its conformers."""
    given = read_components(sources)
    require_neutral([starts[0] for starts in given])
    spaces: list[ConformationalSpace] = []
    for starts in given:
        twins = (space for other, space in zip(given, spaces, strict=False) if _same(other, starts))
        spaces.append(next(twins, None) or conformational_space(starts, settings, workers))
    if any(space.surfaces for space in spaces):
        stocked = {space: replace(space, library=_library(space)) for space in dict.fromkeys(spaces)}
        spaces = [stocked[space] for space in spaces]
    compound = Compound.of(spaces)
    for space in compound.spaces:
        lowest, count = space.conformers[0], len(space.conformers)
        rotors = len(Skeleton(lowest).rotors) if space.surfaces else 0
        kind = (
            f"flexible; rotatable bonds: {rotors}; families of conformers"
            if space.surfaces
            else "rigid; conformers"
        )
        note(f"{formula(lowest)}: {kind}: {count}.")
    return compound


def _library(space: ConformationalSpace) -> Library:
    """Both enantiomers share one."""
    if is_mirror_image(space.conformers[0]):
        return library_of(space.inverted()).inverted()
    return library_of(space)
