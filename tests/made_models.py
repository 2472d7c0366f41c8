"""Energy models of small compounds, and minima of them, made without the workflow."""

from functools import cache

from closepack.crystal.candidates import Relaxed
from closepack.crystal.groups import space_group
from closepack.energy.lattice import QUICK
from closepack.energy.model import energy_model
from closepack.energy.settings import EnergySettings
from closepack.molecule.radii import RadiiSettings
from closepack.prepare.component import prepare_components
from closepack.prepare.compound import prepare_compound
from closepack.prepare.settings import PrepareSettings
from closepack.relax.stages import relax_promising, relaxed, screen
from closepack.search.history import History
from closepack.search.plan import Shard
from closepack.search.settings import SearchSettings
from closepack.search.shard import search_shard

CHEAP, SMALL_DFT = PrepareSettings(electrostatics="mmff", conformers=2), PrepareSettings(basis="sto-3g")
PINNED, RADII = CHEAP.model_copy(update={"torsions": False}), RadiiSettings()


@cache
def model_of(smiles, prepare=CHEAP, **settings):
    compound = prepare_compound([smiles], prepare)
    return energy_model(compound, prepare_components(compound.spaces, prepare), EnergySettings(**settings))


def starts(compound, group, z_prime, count, racemic=False):
    shard = Shard(space_group(group).number, z_prime, 0, count)
    return search_shard(compound, shard, SearchSettings(), RADII, racemic, 0, History())


def screened(jams, energy):
    rough, promising = screen(jams, energy)
    return Relaxed.joined([relaxed(rough, energy, QUICK), relax_promising(promising, energy)])


def minima_of(energy, group, z_prime=1, count=20):
    found = screened(starts(energy.compound, group, z_prime, count), energy)
    return found[found.converged].best_first()
