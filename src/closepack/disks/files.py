"""Lists of radii, and the tables and trajectories that runs leave."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from closepack.arrays import Floats
from closepack.disks.compress import Stage
from closepack.disks.configuration import Configuration
from closepack.disks.jam import JammedPacking
from closepack.disks.observables import displacements_by_origin, local_psi6, pair_correlation
from closepack.disks.sample import Run
from closepack.disks.statistics import estimate
from closepack.errors import InputError
from closepack.formats.atomic import atomic_path

_MOST_BYTES = 120_000_000
_HEADING = re.compile(r"r\b|radi|diam", re.IGNORECASE)

Frame = tuple[Configuration, Mapping[str, object], Mapping[str, Floats]]  # with labels and extra columns


def read_radii(path: Path) -> Floats:
    """Read one number per line. Blank lines, comments and a heading such as `radius` are skipped."""
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is too large for a list of radii")
    radii: list[float] = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1):
        text = f"{line} ".partition("# ")[0].strip().rstrip(",;").strip('"')
        if not text or (not radii and _HEADING.match(text)):
            continue
        try:
            radii.append(float(text))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: {text[:40]!r} is not a radius; give one number per line, "
                "with a decimal point, in UTF-8"
            ) from None
    return np.array(radii)


def write_rows(path: Path, table: pd.DataFrame) -> None:
    """Write significant digits, since the errors of a dilute gas vanish in a fixed number of decimals."""
    with atomic_path(path) as partial:
        table.to_csv(partial, index=False, lineterminator="\n", float_format="%.10g")


def write_trajectory(path: Path, frames: Iterable[Frame]) -> None:
    """Write extended XYZ, with the radius in the column that OVITO draws."""
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for particles, labels, columns in frames:
            n, dimensions = particles.positions.shape
            box = float(particles.box)
            height, periodic = (box, "T") if dimensions == 3 else (1.0, "F")
            properties = "species:S:1:pos:R:3" + "".join(f":{name}:R:1" for name in ("radius", *columns))
            header = [f'Lattice="{box} 0 0 0 {box} 0 0 0 {height}"', f"Properties={properties}"]
            header += [f'pbc="T T {periodic}"', *(f"{name}={value}" for name, value in labels.items())]
            print(n, " ".join(header), sep="\n", file=file)
            positions = np.pad(particles.wrapped_positions, ((0, 0), (0, 3 - dimensions)))
            values = np.column_stack([positions, particles.radii, *columns.values()])
            np.savetxt(file, values, "X" + " %.15g" * 4 + " %.4g" * len(columns))


def read_trajectory(path: Path) -> list[Configuration]:
    """Read back a two-dimensional trajectory of `write_trajectory`. ASE's reader is ten times slower."""
    frames = []
    with path.open(encoding="utf-8") as file:
        for count in file:
            box = float(next(file).removeprefix('Lattice="').split()[0])
            values = np.loadtxt(itertools.islice(file, int(count)), usecols=(1, 2, 4))
            frames.append(Configuration(values[:, :2], values[:, 2], box))
    return frames


def write_run(folder: Path, run: Run, labels: Mapping[str, object]) -> None:
    """Write a recorded run. Every row carries N, φ and the labels, so that tables of runs can be joined."""
    summary = run.summary()
    keys = {"n": summary["n"], "phi": summary["phi"], **labels}
    write_rows(folder / "samples.csv", pd.DataFrame([keys | summary]))
    distances, bins = pair_correlation(run.final)[0], map(estimate, np.transpose(run.correlations))
    rows = [keys | {"r": r, "g": g.mean, "g_error": g.error} for r, g in zip(distances, bins, strict=True)]
    write_rows(folder / "pair_correlation.csv", pd.DataFrame(rows))
    rows = []
    for lag in range(1, len(run.frames) // 2 + 1):
        msd = estimate(displacements_by_origin(run.frames, lag))
        sweeps = lag * np.diff(run.frame_sweeps).mean()
        rows.append(keys | {"sweeps": sweeps, "msd": msd.mean, "msd_error": msd.error or None})
    write_rows(folder / "msd.csv", pd.DataFrame(rows))
    frames = zip(run.frames, run.frame_sweeps, strict=True)
    write_trajectory(
        folder / "trajectory.xyz",
        ((disks, {"sweep": sweep}, {"psi6": np.abs(local_psi6(disks))}) for disks, sweep in frames),
    )


def write_packings(folder: Path, packings: Mapping[int, JammedPacking]) -> None:
    """Write jammed packings, given by seed."""
    rows = [{"seed": seed} | packing.summary() for seed, packing in packings.items()]
    write_rows(folder / "jamming.csv", pd.DataFrame(rows))
    contacts = [
        pd.DataFrame({"seed": seed, "i": each.contacts[:, 0], "j": each.contacts[:, 1], "force": each.forces})
        for seed, each in packings.items()
    ]
    write_rows(folder / "contacts.csv", pd.concat(contacts).sort_values(["seed", "i", "j"]))
    write_trajectory(
        folder / "packings.xyz",
        (
            (each.particles, {"seed": seed}, {"rattler": 1.0 * each.rattlers})
            for seed, each in packings.items()
        ),
    )


def write_stages(folder: Path, stages: Sequence[Stage]) -> None:
    rows = [{"stage": number} | stage.summary() for number, stage in enumerate(stages)]
    write_rows(folder / "compression.csv", pd.DataFrame(rows))
    frames = (
        (stage.atoms, {"stage": number}, {"psi6": np.abs(local_psi6(stage.molecules)).repeat(stage.corners)})
        for number, stage in enumerate(stages)
    )
    write_trajectory(folder / "trajectory.xyz", frames)
