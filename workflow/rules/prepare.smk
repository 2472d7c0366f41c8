"""From the user's molecule to its conformers, which the search needs, and their DFT, which only energies do."""

from contextlib import suppress

from closepack.formats.compounds import read_compound
from closepack.prepare.demand import Demand, dft_demand


rule prepare:
    input:
        TRACKED,
    output:
        "work/compound.json",
        own_name("conformers.xyz"),
    log:
        "logs/prepare.log",
    benchmark:
        "logs/benchmarks/prepare.tsv"
    priority: 10
    threads: 4 if settings.ranking == "energy" else 1
    resources:
        **needs(2000, 60),
    params:
        **stage("prepare.py", "molecule", "prepare", "ranking"),
    script:
        "../scripts/prepare.py"


def demand(input):
    """Snakemake asks again once the compound is prepared."""
    with suppress(OSError, InputError):  # it is missing, or is to be prepared anew
        if Path(TRACKED).exists():
            return dft_demand(read_compound(input.compound), settings.prepare)
    return Demand(1, 1000)


def dft_threads(wildcards, input):
    return demand(input).workers


def dft_memory(wildcards, input, attempt):
    return (500 + demand(input).mem_mb) * 2 ** (attempt - 1)


rule multipoles:
    input:
        compound=rules.prepare.output[0],
    output:
        "work/components.json",
    log:
        "logs/multipoles.log",
    benchmark:
        "logs/benchmarks/multipoles.tsv"
    priority: 10
    threads: dft_threads
    resources:
        runtime=needs(0, 120)["runtime"],
        mem_mb=dft_memory,
    params:
        **stage("multipoles.py", "prepare"),
    script:
        "../scripts/multipoles.py"
