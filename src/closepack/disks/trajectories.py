"""Configurations as extended XYZ, with the radius in the column that OVITO draws.

ASE's reader and writer go atom by atom, and are ten times slower.
"""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pyarrow.csv

from closepack.arrays import Floats
from closepack.disks.configuration import Configuration
from closepack.formats.atomic import atomic_path

Frame = tuple[Configuration, Mapping[str, object], Mapping[str, Floats]]  # with labels and extra columns

_ROWS = pyarrow.csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")


def _header(particles: Configuration, labels: Mapping[str, object], extras: Iterable[str]) -> str:
    (n, dimensions), box = particles.positions.shape, float(particles.box)
    height, periodic = (box, "T") if dimensions == 3 else (1.0, "F")
    properties = "species:S:1:pos:R:3" + "".join(f":{name}:R:1" for name in ("radius", *extras))
    fields = [f'Lattice="{box} 0 0 0 {box} 0 0 0 {height}"', f"Properties={properties}"]
    fields += [f'pbc="T T {periodic}"', *(f"{name}={value}" for name, value in labels.items())]
    return f"{n}\n{' '.join(fields)}\n"


def write_trajectory(path: Path, frames: Iterable[Frame]) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        for particles, labels, extras in frames:
            n, dimensions = particles.positions.shape
            x, y, z = np.pad(particles.wrapped_positions, ((0, 0), (0, 3 - dimensions))).T
            columns = {"species": pyarrow.repeat("X", n), "x": x, "y": y, "z": z, "radius": particles.radii}
            columns |= {name: values.round(4) for name, values in extras.items()}
            file.write(_header(particles, labels, extras).encode())
            pyarrow.csv.write_csv(pyarrow.table(columns), file, _ROWS)


def read_trajectory(path: Path) -> list[Configuration]:
    """Read back a two-dimensional trajectory."""
    frames = []
    with path.open(encoding="utf-8") as file:
        for count in file:
            box = float(next(file).removeprefix('Lattice="').split()[0])
            values = np.loadtxt(itertools.islice(file, int(count)), usecols=(1, 2, 4))
            frames.append(Configuration(values[:, :2], values[:, 2], box))
    return frames
