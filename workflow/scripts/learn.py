from closepack.crystal.candidates import candidates_of
from closepack.formats.arrays import write_arrays, write_candidates
from closepack.formats.compounds import read_compound
from closepack.running.jobs import job
from closepack.search.contact_free import learn
from closepack.search.shard import lowest_conformers

with job(snakemake) as settings:
    compound = read_compound(snakemake.input.compound)
    conformations, packer, rng = lowest_conformers(
        compound,
        int(snakemake.wildcards.group),
        settings.radii,
        settings.search.hydrogen_bonds,
        settings.seed,
    )
    harvest, state = learn(packer, settings.contact_free.generations, rng)
    write_arrays(snakemake.output.state, vars(state))
    jams = compound.with_shapes(conformations, packer.compress(harvest.poses[::10]))
    write_candidates(snakemake.output.packings, candidates_of(conformations, jams))
