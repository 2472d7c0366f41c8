"""Anchors: the conformations of a flexible molecule that get their own DFT calculation."""

from dataclasses import replace

import numpy as np

from closepack.arrays import Floats
from closepack.molecule.component import Anchor, ConformationalSpace
from closepack.molecule.families import Skeleton
from closepack.molecule.modes import flexing
from closepack.molecule.molecule import Molecule
from closepack.molecule.multipoles import Multipoles
from closepack.molecule.valence_coordinates import symmetry_classes
from closepack.prepare.bonded_fit import bonded_multipoles
from closepack.prepare.electrostatics import multipoles
from closepack.prepare.settings import PrepareSettings


def with_torsions_held(space: ConformationalSpace, shape: Floats) -> Floats:
    """Relax all else, so that DFT's excess depends on the conformation alone."""
    assert space.surfaces
    molecule = replace(space.conformers[0], positions=shape)
    motions = flexing(molecule, space.surfaces.gas, Skeleton(space.conformers[0]).torsions)
    return motions.relaxed(shape[None])[0][0]


def as_anchor(molecule: Molecule, moments: Multipoles, flexible: bool) -> Anchor:
    """Like atoms of a flexible molecule may change places, so they share their moments."""
    classes = symmetry_classes(molecule) if flexible else np.arange(len(molecule.numbers))
    return Anchor(molecule.positions, bonded_multipoles(molecule, moments, classes), moments.energy_kj_mol)


def anchor_at(space: ConformationalSpace, shape: Floats, settings: PrepareSettings) -> Anchor:
    molecule = replace(space.conformers[0], positions=with_torsions_held(space, shape))
    return as_anchor(molecule, multipoles(molecule, settings), flexible=True)
