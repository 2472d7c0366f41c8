from closepack.compare.copies import distinct, distinct_in_each_search
from closepack.crystal.candidates import Candidates
from closepack.formats.arrays import read_candidates, write_candidates
from closepack.formats.compounds import read_compound
from closepack.running.jobs import job
from closepack.search.filter import dense_enough

with job(snakemake) as settings:
    packings = read_candidates(Candidates, snakemake.input.packings)
    dense = dense_enough(packings, settings.filter, settings.space_groups)
    merge = distinct_in_each_search if settings.ranking == "energy" else distinct
    compound = read_compound(snakemake.input.compound)
    unlike = dense if compound.flexible else merge(dense, compound, settings.cluster.distance)
    write_candidates(snakemake.output[0], unlike)
