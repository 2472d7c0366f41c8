"""What every ranking shows of a crystal: its symmetry, its density and its file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from closepack.crystal.minimum import Minimum
from closepack.density.estimate import packing_fraction
from closepack.density.settings import DensitySettings
from closepack.molecule.radii import RadiiSettings, vdw_radii


@dataclass(frozen=True, eq=False)
class Measured:
    """The half-width is that of the packing fraction's interval, and 0 where it is exact.

    A run's own crystals have a `description`, which is a `Description` in the form that JSON holds.
    """

    minimum: Minimum
    cif: str
    packing_fraction: float
    half_width: float
    description: dict[str, Any] | None = None


def measured(
    minimum: Minimum,
    cif: str,
    radii: RadiiSettings,
    density: DensitySettings,
    seed: int | np.random.SeedSequence,
) -> Measured:
    crystal = minimum.symmetric.crystal
    estimate = packing_fraction(crystal, vdw_radii(crystal.numbers, radii), density, seed)
    return Measured(minimum, cif, estimate.packing_fraction, estimate.half_width)
