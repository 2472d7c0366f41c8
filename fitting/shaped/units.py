"""A crystal's asymmetric unit, in the largest subgroup that keeps its molecules on general positions."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import spglib

from closepack.arrays import Floats, Ints
from closepack.crystal.connectivity import find_molecules, normalise_hydrogens
from closepack.crystal.crystal import Crystal, MolecularCrystal
from closepack.crystal.groups import SpaceGroup

_TOLERANCE = 0.03  # Å


@dataclass(frozen=True, eq=False)
class FoundGroup(SpaceGroup):
    """Operations on the primitive cell of one crystal, in whatever setting that has."""

    operations: tuple[Floats, Floats]
    cell: Floats

    @property
    def rotations(self) -> Floats:  # type: ignore[override]
        return self.operations[0]

    @property
    def translations(self) -> Floats:  # type: ignore[override]
        return self.operations[1]

    @property
    def primitive(self) -> Floats:  # type: ignore[override]
        return np.eye(3)

    @property
    def base_cell(self) -> Floats:
        return self.cell


@dataclass(frozen=True, eq=False)
class Unit:
    """The atomic numbers and the positions of each independent molecule, and the whole crystal."""

    group: FoundGroup
    molecules: list[tuple[Ints, Floats]]
    crystal: MolecularCrystal


def _largest_free_subgroup(rotations: Floats, images: Ints) -> list[int]:
    """`images` says where each operation takes each molecule. The identity is first."""
    free = [at for at, row in enumerate(images) if at == 0 or (row != np.arange(len(row))).all()]
    if len(free) == len(images):
        return free
    products = abs((rotations[:, None] @ rotations)[:, :, None] - rotations).sum(axis=(3, 4)).argmin(axis=2)
    best = [0]
    for generators in combinations([0, *free], 2):
        members = np.unique([0, *generators])
        while len(grown := np.unique(products[np.ix_(members, members)])) > len(members):
            members = grown
        if len(members) > len(best) and np.isin(members, free).all():
            best = members.tolist()
    return best


def asymmetric_unit(given: Crystal) -> Unit:
    given = normalise_hydrogens(given)
    cell, fractional, numbers = spglib.standardize_cell(
        (given.cell, given.fractional, given.numbers), to_primitive=True, symprec=_TOLERANCE
    )
    found = spglib.get_symmetry((cell, fractional, numbers), symprec=1e-3)
    rotations, translations = found["rotations"].swapaxes(1, 2).astype(float), found["translations"]
    crystal = find_molecules(Crystal(cell, numbers.astype(int), fractional @ cell))
    centres = np.array([crystal.fractional[atoms].mean(axis=0) for atoms in crystal.members])
    gaps = (centres @ rotations + translations[:, None])[:, :, None] - centres
    images = np.linalg.norm(gaps - gaps.round(), axis=3).argmin(axis=2)
    kept = _largest_free_subgroup(rotations, images)
    rotations, translations = rotations[kept], translations[kept]
    # The kernels want a centre of inversion at the origin.
    origin = translations[np.trace(rotations, axis1=1, axis2=2) < -2.5].sum(axis=0) / 2
    group = FoundGroup(1, "", (rotations, translations + origin @ rotations - origin), cell)
    members = [crystal.members[index] for index in np.unique(images[kept].min(axis=0))]
    return Unit(
        group, [(crystal.numbers[one], crystal.positions[one] - origin @ cell) for one in members], crystal
    )
