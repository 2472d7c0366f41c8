"""Molecules as the bodies of an asymmetric unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.crystal.bodies import SphereUnions, principal_frame
from closepack.crystal.crystal import MolecularCrystal
from closepack.crystal.groups import SpaceGroup
from closepack.crystal.packings import placements, shapes_of
from closepack.molecule.chemistry import adjacency, hydrogen_bond_sites
from closepack.molecule.molecule import Molecule
from closepack.molecule.radii import RadiiSettings, vdw_radii
from closepack.molecule.volume import union_volume

# How much closer than their radii the atoms of a hydrogen bond D–H···A–X may come, in Å. With Bondi's
# radii these allow the 1.7 Å H···O and 2.6 Å O···O of a carboxylic acid dimer.
HYDROGEN_TO_ACCEPTOR, DONOR_TO_ACCEPTOR, HYDROGEN_TO_NEXT = 1.0, 0.45, 0.35


@dataclass(frozen=True, eq=False)
class MolecularUnit:
    """Each molecule's own frame lies at its centroid, along its principal axes."""

    molecules: Sequence[Molecule]

    @cached_property
    def numbers(self) -> Ints:
        return np.concatenate([molecule.numbers for molecule in self.molecules])

    @cached_property
    def frames(self) -> list[tuple[Floats, Floats]]:
        return [principal_frame(molecule.positions) for molecule in self.molecules]

    @cached_property
    def centres(self) -> list[Floats]:
        """The atoms of each molecule in its own frame."""
        pairs = zip(self.molecules, self.frames, strict=True)
        return [(molecule.positions - centre) @ axes.T for molecule, (centre, axes) in pairs]

    def bodies(self, settings: RadiiSettings, hydrogen_bonds: bool) -> SphereUnions:
        """Return the molecules as hard van der Waals spheres, softened along hydrogen bonds if asked."""
        radii = [vdw_radii(molecule.numbers, settings) for molecule in self.molecules]
        contact = np.add.outer(np.concatenate(radii), np.concatenate(radii))
        if hydrogen_bonds:
            contact = np.maximum(contact - self._hydrogen_bond_allowance(), contact / 2)
        volume = sum(
            _volume(molecule, own.tobytes()) for molecule, own in zip(self.molecules, radii, strict=True)
        )
        return SphereUnions(self.centres, radii, contact, volume)

    def _hydrogen_bond_allowance(self) -> Floats:
        sites = [hydrogen_bond_sites(molecule) for molecule in self.molecules]
        hydrogen, donor, acceptor = map(np.concatenate, zip(*sites, strict=True))
        pairs = zip(self.molecules, sites, strict=True)
        beside = np.concatenate([adjacency(molecule) @ acceptors for molecule, (_, _, acceptors) in pairs])
        allowance = np.maximum.reduce(
            [
                HYDROGEN_TO_ACCEPTOR * np.outer(hydrogen, acceptor),
                DONOR_TO_ACCEPTOR * np.outer(donor, acceptor),
                HYDROGEN_TO_NEXT * np.outer(hydrogen, beside),
            ]
        )
        return np.maximum(allowance, allowance.T)

    def shapes(self, poses: Floats) -> list[Floats]:
        """The atoms of each molecule in its own frame: views of the poses, if those hold them."""
        shapes = shapes_of(poses, len(self.molecules))
        ends = np.cumsum([len(molecule.numbers) for molecule in self.molecules])
        return np.split(shapes, ends[:-1], axis=-2) if shapes.shape[-2] else self.centres

    def crystal(self, group: SpaceGroup, pose: Floats) -> MolecularCrystal:
        """Build every atom of the primitive cell."""
        cell, centres, rotations = placements(group, pose, len(self.molecules))
        copies = [
            atoms @ rotations[:, body] + centres[:, body, None]
            for body, atoms in enumerate(self.shapes(pose))
        ]
        sizes = [len(atoms) for atoms in self.centres] * len(centres)
        return MolecularCrystal(
            cell,
            np.tile(self.numbers, len(centres)),
            np.concatenate(copies, axis=1).reshape(-1, 3),
            np.repeat(np.arange(len(sizes)), sizes),
        )


@cache
def _volume(molecule: Molecule, radii: bytes) -> float:
    return union_volume(molecule.positions, np.frombuffer(radii))
