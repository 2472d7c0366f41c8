"""How often `closepack match` puts the right crystal first, calls a wrong one solved, and how long it takes.

    python benchmarks/powder.py FOLDER [--part simulated|models|mixtures|measured|speed] [--every N]

FOLDER holds `known_forms/` and `powder/`. The thresholds were chosen on every other chemical family, so
`simulated` and `mixtures` use the rest. The candidates are the molecule's own forms and rivals, and then
those of the molecules nearest in size.

Targets: with strains up to 5%, the right one first of 500 in 95% of cases; without it, at most 1% solved;
and 1,000 crystals in 60 CPU s.
"""

import argparse
import gzip
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from powder_patterns import measured, strained

from closepack.compare.matching import match_crystals
from closepack.crystal.crystal import cell_parameters
from closepack.formats.cif_blocks import parse_cif
from closepack.formats.crystals import read_molecular_crystal
from closepack.formats.rows import rows_of
from closepack.powder.match import judge, match_pattern, rank, screen
from closepack.powder.observed import observe
from closepack.powder.phase import Candidate
from closepack.powder.read import read_pattern
from closepack.powder.verdict import doubt

LARGEST_STRAIN = 0.05


class Library:
    def __init__(self, folder, every):
        self.folder, self.patterns = folder / "known_forms", folder / "powder"
        systems = rows_of(self.folder / "systems.csv")
        self.sizes = {row["system"]: int(row["heavy_atoms"]) for row in systems}
        unseen = sorted({row["family"] for row in systems})[1::2]
        self.unseen = [row["system"] for row in systems if row["family"] in unseen]
        self.every = every
        self.forms, self.rivals = cache(self.forms), cache(self.rivals)

    def forms(self, system):
        rows = [row for row in rows_of(self.folder / "forms.csv") if row["system"] == system]
        return {
            row["form"]: Candidate.of(row["file"], read_molecular_crystal(self.folder / row["file"], False))
            for row in rows
        }

    def blocks(self, system, name):
        path = self.folder / system / name
        return dict(parse_cif(gzip.decompress(path.read_bytes()).decode())) if path.is_file() else {}

    def rivals(self, system):
        blocks = self.blocks(system, "rivals.cif.gz")
        return [Candidate.of(f"{system}/{name}", read().crystal) for name, read in blocks.items()]

    def candidates(self, system, count, size=None):
        found = []
        size = size or self.sizes[system]
        for other in sorted(self.sizes, key=lambda other: (other != system, abs(self.sizes[other] - size))):
            if len(found) < count:
                found += [*self.forms(other).values(), *self.rivals(other)]
        return found[:count]


def cell_error(cell, true_cell):
    return np.abs(np.divide(cell_parameters(cell), cell_parameters(true_cell))[:3] - 1).max()


def tally(cases, same_axes):
    """Each case is a pattern's true crystal, the right candidate, all candidates, and a generator."""
    counts = Counter()
    for crystal, right, candidates, rng in cases:
        observed = observe(measured([crystal], [1], rng))
        screened = [screen(observed, candidate) for candidate in candidates]
        ranked = rank(observed, screened)
        first = ranked[0].candidate is right
        wrong = rank(observed, [phase for phase in screened if phase.candidate is not right])
        fooled = not doubt(observed, wrong)
        counts.update(
            {
                "patterns": 1,
                "right one first": int(first),
                "and solved": int(first and not doubt(observed, ranked)),
                "another solved": int(not first and not doubt(observed, ranked)),
                "solved without the right one": int(fooled),
            }
        )
        if first and same_axes:
            counts["and its cell lengths within 0.5%"] += int(
                cell_error(ranked[0].cell, crystal.cell) < 0.005
            )
        for phase in [ranked[0]] * (not first) + [wrong[0]] * fooled:
            overlay = match_crystals(crystal, phase.crystal)
            print(f"  {right.id}: {phase.candidate.id} scores {phase.fit.score:.3f}, with {overlay}")
    print(dict(counts))


def simulated(library):
    """Patterns of the known forms, strained."""
    forms = [(system, form) for system in library.unseen for form in library.forms(system).values()]

    def case(index):
        (system, form), rng = forms[index], np.random.default_rng(index)
        crystal = strained(form.molecules, rng.uniform(0.01, LARGEST_STRAIN), rng)
        return crystal, form, library.candidates(system, 500), rng

    tally(map(case, range(0, len(forms), library.every)), same_axes=True)


def models(library):
    """Patterns of the DFT geometries of known forms, against force-field minima, whose atoms differ too."""
    rows = rows_of(library.folder / "dft.csv")
    rows = [
        row for row in rows if row["observed_form"] and row["observed_form"] in library.forms(row["system"])
    ]

    def case(index):
        system, block, form = (rows[index][key] for key in ("system", "block", "observed_form"))
        crystal = Candidate.of("", library.blocks(system, "dft.cif.gz")[block]().crystal).molecules
        return (
            crystal,
            library.forms(system)[form],
            library.candidates(system, 100),
            np.random.default_rng(index),
        )

    tally(map(case, range(0, len(rows), library.every)), same_axes=False)


def mixtures(library):
    """A known form with 10–50% of the intensity from another form or a rival, among 100 candidates."""
    counts = Counter()
    for index, system in list(enumerate(library.unseen))[:: library.every]:
        rng, candidates = np.random.default_rng(index), library.candidates(system, 100)
        crystals = [
            strained(each.molecules, rng.uniform(0.01, LARGEST_STRAIN), rng) for each in candidates[:2]
        ]
        share = rng.uniform(0.1, 0.5)
        found = match_pattern(observe(measured(crystals, [1 - share, share], rng)), candidates)
        both = {phase.candidate for phase in found.phases[:2]} == set(candidates[:2])
        counts.update(
            {
                "patterns": 1,
                "peaks left over": int(bool(found.left_over_deg(0))),
                "both named": int(found.mixture and both),
                "a wrong pair named": int(found.mixture and not both),
                "solved": int(not found.doubt),
            }
        )
    print(dict(counts))


def measured_patterns(library):
    """Each measured pattern against its published structure, strained by 5%, among 499 other crystals."""
    for index, row in enumerate(rows_of(library.patterns / "index.csv")):
        observed = observe(read_pattern(library.patterns / row["file"], row["wavelength_a"]))
        screened = [screen(observed, each) for each in library.candidates(None, 499, size=16)]
        others = rank(observed, screened)
        line = f"{row['file']:28} {len(observed.peaks.position):3} peaks; others {others[0].fit.score:.3f}"
        if row["structure"]:
            crystal = read_molecular_crystal(library.patterns / row["structure"], False)
            right = Candidate.of("right", strained(crystal, LARGEST_STRAIN, np.random.default_rng(index)))
            best = judge(observed, rank(observed, [screen(observed, right), *screened])).row(0)
            error = np.abs(np.divide(best["cell"], np.array(row["cell_fitted"].split(), float))[:3] - 1).max()
            line += f"; {best['id']} {best['score']:.3f} {best['verdict']}, cell lengths off by {error:.2%}"
        print(line)


def speed(library):
    """The whole command at its slowest, when nothing fits and a second phase is sought too."""
    by_size = sorted(library.sizes, key=lambda system: abs(library.sizes[system] - 22))
    with tempfile.TemporaryDirectory() as folder:
        files, count = [], 0
        for system in by_size:
            if count < 1000 and (blocks := library.blocks(system, "rivals.cif.gz")):
                files.append(Path(folder) / f"{system}.cif")
                files[-1].write_bytes(
                    gzip.decompress((library.folder / system / "rivals.cif.gz").read_bytes())
                )
                count += len(blocks)
        command = [sys.executable, "-m", "closepack", "match", library.patterns / "famotidine_B.xye", *files]
        lines = subprocess.run([*command, "--json"], capture_output=True, check=False).stdout.splitlines()
    print(f"{len(lines)} crystals: {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]):.1f} CPU s")


PARTS = {
    "simulated": simulated,
    "models": models,
    "mixtures": mixtures,
    "measured": measured_patterns,
    "speed": speed,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=PARTS, action="append")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth simulated pattern")
    arguments = parser.parse_args()
    library = Library(arguments.folder, arguments.every)
    for part in arguments.part or PARTS:
        print(f"{part}: {PARTS[part].__doc__}", flush=True)
        PARTS[part](library)


if __name__ == "__main__":
    main()
