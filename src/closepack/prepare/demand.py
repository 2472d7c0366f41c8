"""The time and memory that DFT takes, and how many calculations of a compound to run at once."""

from typing import NamedTuple

from closepack.crystal.compound import Compound
from closepack.molecule.molecule import Molecule
from closepack.prepare.pieces import cost_s, largest_piece, pieces
from closepack.prepare.settings import PrepareSettings

ANCHORS_AT_ONCE = 2  # of each flexible component
_BUDGET_S, _FEWEST_ANCHORS, _MOST_ANCHORS = 120.0, 6, 60
_MOST_WORKERS = 4
_LAPTOP_MB = 6000  # what the workers may take together, unless one alone needs more
_BASE_MB, _MB_PER_SQUARED_HEAVY_ATOM = 500, 1.2


class Demand(NamedTuple):
    workers: int
    mem_mb: int


def dft_cost_s(molecule: Molecule) -> float:
    """Roughly the CPU seconds of one calculation at the default level, whatever the conformation."""
    return sum(cost_s(piece.molecule.numbers) for piece in pieces(molecule))


def most_anchors(molecule: Molecule, settings: PrepareSettings) -> int:
    """How many conformations of its crystals may get DFT."""
    if settings.dft_conformations is not None:
        return settings.dft_conformations
    return round(min(max(_BUDGET_S / dft_cost_s(molecule), _FEWEST_ANCHORS), _MOST_ANCHORS))


def dft_demand(compound: Compound, settings: PrepareSettings) -> Demand:
    jobs = (
        one
        for space in compound.spaces
        for one in ([space.lone] * ANCHORS_AT_ONCE if space.surfaces else space.conformers)
    )
    by_dft = [one for one in jobs if settings.suited_to(one).electrostatics == "multipoles"]
    each = int(
        _BASE_MB
        + _MB_PER_SQUARED_HEAVY_ATOM * max((largest_piece(one).heavy_atoms for one in by_dft), default=0) ** 2
    )
    workers = max(min(len(by_dft), _MOST_WORKERS, _LAPTOP_MB // each), 1)
    return Demand(workers, workers * each)
