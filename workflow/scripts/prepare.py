from closepack.formats.atomic import write_text
from closepack.formats.compounds import write_compound
from closepack.landscape.names import conformers_xyz
from closepack.prepare.compound import prepare_compound
from closepack.running.jobs import job

with job(snakemake) as settings:
    prepare = settings.prepare
    if settings.ranking == "density":
        prepare = prepare.model_copy(update={"geometry": "none"})
    compound = prepare_compound(settings.molecule, prepare, snakemake.threads)
    write_compound(snakemake.output[0], compound)
    write_text(snakemake.output[1], conformers_xyz(compound))
