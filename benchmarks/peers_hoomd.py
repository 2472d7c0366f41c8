"""Hard disks and hard shapes, beside HOOMD-blue, which has a Python of its own. Run by peers.py."""

import json
import subprocess
import tempfile
from math import sqrt
from pathlib import Path

import numpy as np
from disks import PHI
from peers_row import Row
from shapes import REACHED, measure
from timing import timed

from closepack.disks.configuration import two_sizes
from closepack.disks.sample import sample
from closepack.disks.settings import Sampling
from closepack.shapes.read import read_shape

DISKS = (400, 1.0), (4096, 1.0), (65_536, 1.0), (4096, 1.4)  # the count, and the ratio of sizes
MOVES = 100_000_000
SHAPES = (
    ("the densest lattice of tetrahedra", "tetrahedron", "P1"),
    ("the densest pentagons", "pentagon", "p2"),
)
FLOPPY_BOXES = {
    "tetrahedron": {"optimum": 18 / 49, "bodies": 1, "sweeps": 30_000, "runs": 4},
    "pentagon": {"optimum": (5 - sqrt(5)) / 3, "bodies": 2, "sweeps": 12_000, "runs": 12},
}


def printed_by(python, script, argument):
    command = [python, Path(__file__).with_name(script), argument]
    return map(float, subprocess.check_output(command, stderr=subprocess.DEVNULL).split())


def disks_row(python, n, size_ratio):
    radii = two_sizes(n, size_ratio)
    sample(two_sizes(400, size_ratio), PHI, Sampling(sweeps=100))
    run, seconds = timed(sample, radii, PHI, Sampling(sweeps=MOVES // n))
    with tempfile.TemporaryDirectory() as folder:
        state, disks = Path(folder) / "state.npz", run.final
        np.savez(
            state, positions=disks.wrapped_positions, diameters=2 * disks.radii, box=disks.box, step=run.step
        )
        rate, nselect = printed_by(python, "disks_hoomd.py", state)
    job = f"a trial move among {n:,} disks" + " of two sizes" * (size_ratio != 1)
    difference = f"Its moves alone, at its best `nselect` ({nselect:.0f}); closepack's with observables."
    return Row(job, seconds / run.moves, 1 / rate, difference)


def shapes_row(python, job, name, symbol):
    shape, box = read_shape(name), FLOPPY_BOXES[name]
    measure(name, symbol, 1, 1)
    densities, seconds, _ = measure(name, symbol, 1, 5)
    reached = sum(densities > box["optimum"] - REACHED)
    case = {"vertices": shape.vertices.tolist(), "volume": shape.volume, **box}
    successes, theirs = printed_by(python, "shapes_hoomd.py", json.dumps(case))
    difference = (
        f"Its floppy box has no symmetry and stops within 1e-3, in {successes:.0f} of {box['runs']} runs. "
        f"closepack comes within 1e-6, in {reached} of {len(densities)}."
    )
    return Row(job, seconds.sum() / reached, theirs / max(successes, 1), difference, gave_up=not successes)


def rows(python):
    for n, size_ratio in DISKS:
        yield disks_row(python, n, size_ratio)
    for case in SHAPES:
        yield shapes_row(python, *case)
