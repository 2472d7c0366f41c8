from closepack.energy.warm_up import compile_flexible_energy
from closepack.formats.compounds import read_compound
from closepack.running.jobs import job
from closepack.search.warm_up import compile_flexible_search

with job(snakemake):
    if read_compound(snakemake.input.compound).flexible:
        compile_flexible_search()
        compile_flexible_energy()
