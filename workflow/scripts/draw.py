from closepack.crystal.candidates import Origin, candidates_of
from closepack.formats.arrays import read_arrays, write_candidates
from closepack.formats.compounds import read_compound
from closepack.running.jobs import job
from closepack.search.contact_free import draw
from closepack.search.shard import lowest_conformers
from closepack.search.von_mises import Distribution

with job(snakemake) as settings:
    compound = read_compound(snakemake.input.compound)
    conformations, packer, rng = lowest_conformers(
        compound,
        int(snakemake.wildcards.group),
        settings.radii,
        settings.search.hydrogen_bonds,
        settings.seed,
    )
    wanted = settings.contact_free
    state = Distribution(**read_arrays(snakemake.input.state, ["theta", "chains"]))
    drawn = draw(packer, state, wanted.count, wanted.density, rng)
    write_candidates(
        snakemake.output[0],
        candidates_of(conformations, compound.with_shapes(conformations, drawn), origin=Origin.CONTACT_FREE),
    )
