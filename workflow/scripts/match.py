from closepack.energy.files import read_energy_model
from closepack.formats.tables import write_csv
from closepack.landscape.landscape import read_landscape
from closepack.landscape.references import match_references
from closepack.running.jobs import job

with job(snakemake) as settings:
    minima, model = read_landscape([snakemake.input.landscape]).minima, None
    if settings.ranking == "energy":
        energy = read_energy_model(snakemake.input.compound, snakemake.input.multipoles, settings.energy)
        model = energy, settings.prepare
    write_csv(snakemake.output[0], match_references(settings.reference, minima, model))
