"""The rates of the inner loops on one core, for anthracene in P21/c, against their targets."""

import resource

import numpy as np
from threadpoolctl import threadpool_limits
from timing import ANTHRACENE, timed

from closepack.compare.copies import distinct
from closepack.crystal.candidates import candidates_of
from closepack.crystal.compound import Compound
from closepack.crystal.groups import space_group
from closepack.energy.lattice import FULL, SCREENING
from closepack.energy.model import energy_model
from closepack.energy.settings import EnergySettings
from closepack.formats.molecules import read_molecules
from closepack.molecule.radii import RadiiSettings
from closepack.prepare.component import prepare_components
from closepack.prepare.settings import PrepareSettings
from closepack.search.packer import Packer
from closepack.search.torus import Torus


def timed_warm(work, inputs):
    work(inputs[:2])  # loads the kernel
    return timed(work, inputs)


def rate(name, work, inputs, target):
    result, seconds = timed_warm(work, inputs)
    print(f"{name:28}{len(inputs) / seconds:10,.0f} /s   target {target:,}", flush=True)
    return result


with threadpool_limits(1):
    compound, group = Compound.of_rigid(read_molecules(ANTHRACENE)), space_group("P21/c")
    packer = Packer(compound.unit((0,)).bodies(RadiiSettings(), hydrogen_bonds=False), group)
    torus = Torus(packer.bodies, group)
    poses = torus.poses(np.random.default_rng(0).uniform(-np.pi, np.pi, (400_000, torus.dimensions)))
    repaired = rate("repairs", packer.repair, poses, 100_000)
    jams = rate("jams, from uniform starts", packer.jam, poses[:5000], 2000)

    # Repaired packings are all different, which is the slow case: jams repeat, and copies merge first.
    table = candidates_of((0,), repaired.densest(100_000))
    _, seconds = timed_warm(lambda rows: distinct(rows, compound, 0.02), table)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{'clustering 100,000':28}{seconds:10.1f} s    target 60; peak {peak:.2f} GB, target 2", flush=True
    )

    energy = energy_model(compound, prepare_components(compound.spaces, PrepareSettings()), EnergySettings())
    rate("screening minima, from jams", energy.relaxer((0,), group, SCREENING).relax, jams.poses[:2000], 1000)
    rate("full minima, from jams", energy.relaxer((0,), group, FULL).relax, jams.poses[:100], 30)
