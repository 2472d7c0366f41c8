from dataclasses import replace

from closepack.formats.arrays import write_candidates
from closepack.formats.compounds import read_compound
from closepack.running.jobs import job
from closepack.search.effort import scaled_starts
from closepack.search.history import History
from closepack.search.plan import Shard
from closepack.search.shard import search_shard

with job(snakemake) as settings:
    compound, shard = read_compound(snakemake.input.compound), Shard(**snakemake.params.shard)
    shard = replace(
        shard, starts=scaled_starts(shard.starts, compound, shard.z_prime, settings.ranking == "energy")
    )
    history = History()
    found = search_shard(
        compound,
        shard,
        settings.search,
        settings.radii,
        settings.racemic,
        settings.seed,
        history,
        settings.device,
    )
    write_candidates(snakemake.output[0], found, history=history.as_json(), all_densities=history.densities)
