"""The densest packing of given molecules in one group: what `closepack pack` computes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from closepack.crystal.compound import Compound
from closepack.crystal.groups import SpaceGroup
from closepack.crystal.symmetry import SymmetricCrystal
from closepack.devices import Device
from closepack.errors import InputError
from closepack.molecule.identity import largest_first
from closepack.molecule.molecule import Molecule
from closepack.molecule.radii import RadiiSettings
from closepack.search.finish import exact_packing_fraction, finish
from closepack.search.harvest import densest_packings
from closepack.search.packer import Packer

_STARTS_IN_A_LATTICE, _STARTS = 5000, 20_000
_GENERATIONS_OF_REPAIR = 2000


@dataclass(frozen=True)
class DensestCrystal:
    crystal: SymmetricCrystal
    packing_fraction: float
    hand: str


def pack_molecules(
    molecules: Sequence[Molecule],
    group: SpaceGroup,
    z_prime: int = 1,
    seed: int = 0,
    effort: float = 1.0,
    radii: RadiiSettings | None = None,
    compress: bool = True,
    device: Device = "cpu",
) -> DensestCrystal:
    """Pack hard van der Waals molecules. Without `compress`, ETRPA works with repair alone."""
    molecules = [molecules[index] for index in largest_first(molecules)]
    compound = Compound.of_rigid(molecules)
    conformations = tuple(range(len(molecules))) * z_prime
    unit = compound.unit(conformations)
    bodies = unit.bodies(radii or RadiiSettings(), hydrogen_bonds=False)
    packer, rng = Packer(bodies, group, device), np.random.default_rng([seed, group.number, z_prime])
    with threadpool_limits(1):
        if compress:
            starts = _STARTS if group.multiplicity * len(conformations) > 1 else _STARTS_IN_A_LATTICE
            best = densest_packings(packer, round(effort * starts), not compound.chiral, rng)
        else:
            from closepack.search.contact_free import learn

            best = learn(packer, max(round(effort * _GENERATIONS_OF_REPAIR), 20), rng)[0].densest(1)
    if not best.densities[0] > 0:
        raise InputError(f"no packing was found in {group.symbol}: try a greater effort")

    result = None
    for pose, density in zip(best.poses, best.densities, strict=True):
        if result is not None and density < result.packing_fraction + 1e-5:
            break
        crystal = finish(unit, bodies, group, pose, compress)
        fraction = exact_packing_fraction(crystal.crystal, unit, bodies)
        if result is None or fraction > result.packing_fraction:
            result = DensestCrystal(crystal, fraction, compound.hand(group, pose, conformations))
    assert result is not None
    return result
