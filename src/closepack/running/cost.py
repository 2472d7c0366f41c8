"""A rough forecast of a run's CPU time, from its molecules and settings alone."""

from closepack.config import Config
from closepack.crystal.groups import space_group
from closepack.molecule.molecule import Molecule
from closepack.molecule.softness import has_rotors
from closepack.molecule.torsions import find_rotors
from closepack.prepare.demand import dft_cost_s, most_anchors
from closepack.prepare.settings import PrepareSettings
from closepack.progress import note
from closepack.running.formula_unit import read_unit
from closepack.search.effort import hop_factor
from closepack.search.plan import plan_shards

# CPU seconds on one core of an AMD EPYC.
_OVERHEAD = 15.0
_XTB_OF_TEN_HEAVY_ATOMS = 0.8
_PER_START_AND_ATOM, _PER_HOP_AND_ATOM = 5e-5, 2e-4
_WORTH_TELLING = 120.0


def _preparing(molecule: Molecule, rotors: int, settings: PrepareSettings) -> float:
    size, settings = (molecule.heavy_atoms / 10) ** 2.5, settings.suited_to(molecule)
    by_xtb, by_dft = settings.geometry != "none", settings.electrostatics == "multipoles"
    calculations = 1 + bool(rotors) * (1 + most_anchors(molecule, settings))
    return by_xtb * (
        1 + 3 * bool(rotors)
    ) * size * _XTB_OF_TEN_HEAVY_ATOMS + by_dft * calculations * dft_cost_s(molecule)


def cpu_seconds(config: Config) -> float:
    molecules = read_unit(config.molecule).molecules
    rotors = [len(find_rotors(one)) * (config.prepare.torsions and has_rotors(one)) for one in molecules]
    by_energy, groups = config.ranking == "energy", list(map(space_group, config.space_groups))
    preparing = sum(_preparing(*one, config.prepare) for one in zip(molecules, rotors, strict=True))
    seconds = _OVERHEAD + by_energy * preparing
    for z_prime in config.z_prime:
        bodies, atoms = z_prime * len(molecules), z_prime * sum(len(one.numbers) for one in molecules)
        starts = sum(shard.starts for shard in plan_shards(groups, [z_prime], config.search))
        seconds += atoms * starts * (1 if by_energy else bodies / 2) * _PER_START_AND_ATOM
        if by_energy and (bodies > 1 or any(rotors)):
            hops = (
                config.search.hops
                * config.search.rounds
                * z_prime
                * sum(hop_factor(count) if count else 1 for count in rotors)
            )
            seconds += atoms * hops * _PER_HOP_AND_ATOM * max(bodies / 2, 1)
    return float(seconds)


def announce_cost(config: Config) -> None:
    if config.molecule and (seconds := cpu_seconds(config)) > _WORTH_TELLING:
        amount = f"{seconds / 60:.0f} CPU minutes" if seconds < 7200 else f"{seconds / 3600:.0f} CPU hours"
        note(f"From the start, this search takes roughly {amount}. search.starts, hops and rounds set that.")
