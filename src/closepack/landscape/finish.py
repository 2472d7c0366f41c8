"""From candidates to crystals, each with its true symmetry, its ID, its density and its description."""

from dataclasses import asdict, replace

import numpy as np

from closepack.crystal.candidates import Candidates, Refined
from closepack.crystal.compound import Compound
from closepack.crystal.minimum import Energy, Minimum
from closepack.crystal.symmetry import SymmetricCrystal, symmetrise
from closepack.density.settings import DensitySettings
from closepack.describe.description import describe
from closepack.energy.settings import EnergySettings
from closepack.formats.cif import named_by_content
from closepack.landscape.landscape import Landscape
from closepack.landscape.measure import Measured, measured
from closepack.molecule.radii import RadiiSettings
from closepack.search.finish import exact_packing_fraction, finish
from closepack.units import KJ_MOL_PER_GPA_A3


def _named(symmetric: SymmetricCrystal, energy: Energy | None) -> tuple[Minimum, str]:
    name, text = named_by_content(symmetric)
    return Minimum(name, symmetric, energy), text


def _sampled(
    minimum: Minimum, cif: str, radii: RadiiSettings, density: DensitySettings, seed: int
) -> Measured:
    return measured(minimum, cif, radii, density, np.random.SeedSequence([seed, int(minimum.name[1:], 16)]))


def _described(crystal: Measured, radii: RadiiSettings) -> Measured:
    description = describe(crystal.minimum.symmetric.crystal, radii, conformations=False)
    return replace(crystal, description=asdict(description))


def finished_minima(
    minima: Refined,
    compound: Compound,
    energy: EnergySettings,
    radii: RadiiSettings,
    density: DensitySettings,
    seed: int,
) -> Landscape:
    crystals = []
    for row in range(len(minima)):
        crystal = minima.crystal(row, compound)
        formula_units = len(crystal.members) / len(compound.formula_unit)
        terms = {
            "conformer": float(minima.conformer_energies_kj_mol[row]),
            "pv": KJ_MOL_PER_GPA_A3 * energy.pressure_gpa * crystal.volume / formula_units,
        }
        terms["intermolecular"] = float(minima.energies_kj_mol[row]) - sum(terms.values())
        named = _named(symmetrise(crystal), Energy(terms, energy.force_field.name, "lone molecules"))
        crystals.append(_sampled(*named, radii, density, seed))
    return Landscape(minima, [_described(crystal, radii) for crystal in crystals])


def finished_jams(
    jams: Candidates,
    compound: Compound,
    hydrogen_bonds: bool,
    radii: RadiiSettings,
    density: DensitySettings,
    seed: int,
) -> Landscape:
    """Only `hydrogen_bonds` may overlap. Where none can, the packing fraction needs no sampling."""
    crystals = []
    for row in range(len(jams)):
        conformations = jams.conformations(row)
        unit = compound.unit(conformations)
        bodies, hard = (compound.bodies(conformations, radii, soft) for soft in (hydrogen_bonds, False))
        minimum, cif = _named(finish(unit, bodies, jams.group(row), jams.pose(row)), None)
        if np.array_equal(bodies.contact, hard.contact):
            fraction = exact_packing_fraction(minimum.symmetric.crystal, unit, bodies)
            crystals.append(Measured(minimum, cif, fraction, 0.0))
        else:
            crystals.append(_sampled(minimum, cif, radii, density, seed))
    return Landscape(jams, [_described(crystal, radii) for crystal in crystals])
