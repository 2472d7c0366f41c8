"""How soon does the default search reach the lowest crystal, against uniform random starts?

    python benchmarks/hopping.py results/recovery/pyrazole_dft --seeds 5 --seconds 20

Each argument is the folder of a finished run. It supplies the molecules, and the target: its lowest minimum,
in the group where that was found. The default search does what one share of a run does in that group, over
and over. The uniform one jams random starts, relaxes them with charges, and relaxes each new low one with
multipoles. Both stop at the target or when time is up, and the mean time to the target is the total time
over the number of successes.
"""

import argparse
import itertools
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from closepack.compare.matching import match_crystals
from closepack.config import Config
from closepack.crystal.candidates import Origin, Relaxed
from closepack.crystal.groups import space_group
from closepack.energy.files import read_energy_model
from closepack.energy.lattice import QUICK, SCREENING
from closepack.formats.arrays import read_candidates
from closepack.relax.stages import lowest_minima, relax_promising, relaxed, screen
from closepack.search.effort import scaled_starts
from closepack.search.history import History
from closepack.search.hopping import hops
from closepack.search.plan import plan_shards
from closepack.search.repacking import from_complexes, share_of_starts
from closepack.search.shard import search_shard

SAME_KJ_MOL, SAME_RMSD = 0.2, 0.5
BATCH = 200  # uniform starts between looks for the target
JOBS = 2  # that share each stage in a default run


def jams(energy, config, shard, seed):
    return search_shard(energy.compound, shard, config.search, config.radii, config.racemic, seed, History())


def uniform(energy, config, shard, budget, seed):
    config = config.model_copy(update={"search": config.search.model_copy(update={"generations": 1})})
    seen, lowest = set(), np.inf
    for index in itertools.count():
        rough = relaxed(
            jams(energy, config, replace(shard, round=index, starts=BATCH), seed), energy, SCREENING
        )
        rough = rough[rough.converged]
        energies, first = np.unique(rough.energies_kj_mol.round(2), return_index=True)
        lowest = energies.min(initial=lowest)
        new = first[~np.isin(energies, list(seen)) & (energies < lowest + energy.window_kj_mol)]
        seen.update(energies)
        yield relaxed(rough[new], energy, QUICK)


def default(energy, config, shard, budget, seed):
    starts = scaled_starts(shard.starts, energy.compound, shard.z_prime, hops_follow=True) // JOBS
    rng = np.random.default_rng(seed)
    moves, complexes = (config.radii, config.racemic, rng), share_of_starts([shard], 1 / JOBS)[shard.z_prime]
    for index in itertools.count():
        found = []
        for minima in from_complexes(energy, shard.z_prime, complexes, *moves):
            found.append(minima)
            yield minima
        rough, promising = screen(
            jams(energy, config, replace(shard, round=index, starts=starts), seed), energy
        )
        found.append(Relaxed.joined([relaxed(rough, energy, QUICK), relax_promising(promising, energy)]))
        yield found[-1]
        yield from hops(Relaxed.joined(found), energy, budget / JOBS, *moves)


def race(search, is_target, seconds):
    """Return the CPU time spent in the search itself, and whether it reached the target."""
    spent, reached = 0.0, False
    while spent < seconds and not reached:
        start = time.process_time()
        minima = next(search)
        spent += time.process_time() - start
        reached = any(is_target(minima, row) for row in np.flatnonzero(minima.converged))
    return spent, reached


def compare(folder, seeds, seconds):
    work = folder / "work"
    config = Config.model_validate_json((work / "config.json").read_text(encoding="utf-8"))
    energy = read_energy_model(work / "compound.json", work / "anchor.json", config.energy)
    stages = "pack_complexes", "relax_screened", "hop"
    minima = read_candidates(Relaxed, [path for stage in stages for path in sorted(work.glob(f"{stage}/*"))])
    best, compound = lowest_minima(minima, energy)[:1], energy.compound
    groups = list(map(space_group, config.space_groups))
    shards = plan_shards(groups, best.searched_z_primes.tolist(), config.search)
    shard = next(one for one in shards if one.group == best.searched_groups[0])
    hopped = minima.searched_groups[minima.origins == Origin.HOP]
    budget = round(config.search.hops * (hopped == shard.group).mean())
    ceiling = best.energies_kj_mol[0] + SAME_KJ_MOL

    def is_target(found, row):
        if found.energies_kj_mol[row] > ceiling:
            return False
        match = match_crystals(best.crystal(0, compound), found.crystal(row, compound))
        return match.matched == 15 and match.rmsd < SAME_RMSD

    row, mean_s = {"crystal": folder.name, "group": space_group(shard.group).symbol, "seeds": seeds}, []
    for search in default, uniform:
        next(search(energy, config, shard, budget, config.seed))  # loads the kernels
        searches = (search(energy, config, shard, budget, config.seed + 1 + seed) for seed in range(seeds))
        spent, reached = np.sum([race(one, is_target, seconds) for one in searches], axis=0).tolist()
        row |= {f"{search.__name__}_cpu_s": round(spent, 1), f"{search.__name__}_reached": int(reached)}
        mean_s.append(spent / max(reached, 1))  # with no success, a lower bound
    return row | {"ratio": round(mean_s[0] / mean_s[1], 2)}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=20, help="the most CPU time for each seed")
    options = parser.parse_args()
    with threadpool_limits(1):
        for folder in options.folders:
            print(compare(folder, options.seeds, options.seconds), flush=True)


if __name__ == "__main__":
    main()
