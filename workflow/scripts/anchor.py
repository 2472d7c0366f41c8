from pathlib import Path

from closepack.crystal.candidates import Relaxed
from closepack.energy.files import read_energy_model
from closepack.formats.arrays import read_candidates
from closepack.formats.prepared import write_prepared
from closepack.relax.anchoring import anchored
from closepack.relax.stages import lowest_minima
from closepack.running.jobs import job

with job(snakemake) as settings:
    energy = read_energy_model(snakemake.input.compound, snakemake.input.multipoles, settings.energy)
    if energy.compound.flexible:
        minima = lowest_minima(read_candidates(Relaxed, snakemake.input.minima), energy)
        energy = anchored(minima, energy, settings.prepare, snakemake.params.budget, snakemake.threads)
    write_prepared(Path(snakemake.output[0]), energy.components)
