"""How the search's effort follows the size of the asymmetric unit and the number of conformers."""

import math

from closepack.crystal.compound import Compound
from closepack.molecule.component import ConformationalSpace
from closepack.molecule.families import Skeleton

_FEWEST_STARTS = 10
_HOPS_OF_A_FLEXIBLE_MOLECULE, _HOPS_OF_A_FREEDOM = 4.0, 2.0


def scaled_starts(starts: int, compound: Compound, z_prime: int, hops_follow: bool) -> int:
    """Give more starts to more conformers and bodies, unless hops follow: those use the time better."""
    bodies = z_prime * len(compound.formula_unit)
    if hops_follow and bodies > 1:
        return max(starts // 8, _FEWEST_STARTS)
    if compound.flexible:
        return starts
    conformers = max(map(len, compound.formula_unit))
    return round(starts * bodies * math.sqrt(max(conformers / 2, 1)))


def hop_factor(rotors: int, families: int = 1) -> float:
    """How many times the hops of a rigid molecule a flexible one may have."""
    return _HOPS_OF_A_FLEXIBLE_MOLECULE + _HOPS_OF_A_FREEDOM * (rotors + math.log(families))


def _hop_factor(space: ConformationalSpace) -> float:
    return hop_factor(len(Skeleton(space.lone).rotors), len(space.conformers)) if space.surfaces else 1.0


def scaled_hops(hops: float, compound: Compound, z_prime: int) -> int:
    """Each molecule of the asymmetric unit brings its own, and a flexible one more for each way to flex."""
    return int(hops * z_prime * sum(_hop_factor(compound.space_of(own[0])) for own in compound.formula_unit))
