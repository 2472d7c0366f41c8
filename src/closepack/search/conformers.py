"""Random conformers and shapes for the search, the cheaper ones more often."""

from collections.abc import Iterator

import numpy as np

from closepack.arrays import Floats
from closepack.crystal.bodies import in_principal_frames
from closepack.crystal.compound import Compound, Conformations
from closepack.molecule.library import FAMILY_TEMPERATURE_KJ_MOL


def _weights(compound: Compound, options: list[int]) -> np.ndarray:
    return np.exp(-np.take(compound.energies_kj_mol, options) / FAMILY_TEMPERATURE_KJ_MOL)


def starting_conformations(
    compound: Compound, z_prime: int, count: int, rng: np.random.Generator
) -> Iterator[Conformations]:
    """Pick conformers for `count` restarts, each about as often as its weight says."""
    columns = []
    for options in list(compound.formula_unit) * z_prime:
        weights = _weights(compound, list(options)).cumsum()
        comb = (np.arange(count) + rng.random()) / count * weights[-1]
        columns.append(rng.permutation(np.take(options, np.searchsorted(weights, comb))).tolist())
    return zip(*columns, strict=True)


def varied(compound: Compound, conformer: int, rng: np.random.Generator) -> int:
    """Return another conformer of the same component, if there is one."""
    component = next(options for options in compound.formula_unit if conformer in options)
    if not (others := [one for one in component if one != conformer]):
        return conformer
    weights = _weights(compound, others)
    return others[rng.choice(len(others), p=weights / weights.sum())]


def drawn_shapes(compound: Compound, conformer: int, count: int, rng: np.random.Generator) -> Floats:
    """Return shapes of a conformer's family. In a rigid compound they have no rows."""
    if not compound.flexible:
        return np.empty((count, 0, 3))
    library = compound.library_of(conformer)
    rows = rng.choice(np.flatnonzero(library.conformers == compound.component_of(conformer)[1]), count)
    return in_principal_frames(library.shapes[rows].astype(float))[0]
