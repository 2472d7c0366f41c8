"""Making, packing and relaxing anthracene crystals, beside PyXtal, `cma` and GFN-FF. Run by peers.py."""

import time
import warnings
from functools import partial

import numpy as np
from crystals import packer_for, random_poses, unit_of
from peers_row import Row
from timing import ANTHRACENE, timed, timed_each

from closepack.crystal.compound import Compound
from closepack.crystal.connectivity import find_molecules
from closepack.crystal.crystal import Crystal
from closepack.crystal.species import deepest_overlap
from closepack.energy.lattice import FULL
from closepack.energy.model import energy_model
from closepack.energy.settings import EnergySettings
from closepack.errors import InputError
from closepack.formats.objects import as_atoms
from closepack.molecule.component import Component
from closepack.molecule.radii import vdw_radii
from closepack.prepare.settings import PrepareSettings
from closepack.prepare.single_point import dft_multipoles
from closepack.search.torus import Torus

NEAR_RECORDS = {"P21/c": 0.7995, "Pbca": 0.7578}  # 0.001 under the best known
RELAXED, MAX_FORCE, MOST_STEPS = 3, 0.02, 500  # eV/Å


def overlaps(crystal):
    try:
        return deepest_overlap(find_molecules(crystal), vdw_radii(crystal.numbers)) > 0.01
    except InputError:  # the molecules run into each other too far to be told apart
        return True


def pyxtal_rows():
    from pymatgen.core import Molecule
    from pyxtal import pyxtal
    from pyxtal.molecule import pyxtal_molecule
    from pyxtal.symmetry import Group

    molecule, group = pyxtal_molecule(Molecule.from_file(ANTHRACENE)), Group(14)

    def theirs(seed):
        made = pyxtal(molecular=True)
        made.from_random(3, group, [molecule], [4], sites=[["4e"]], random_state=seed)
        return made

    made, their_seconds = timed_each(theirs, range(101))
    unit, packer = unit_of(ANTHRACENE), packer_for(ANTHRACENE, "P21/c")
    cells = [each.to_ase() for each in made]
    cells = [Crystal(each.cell.array, each.numbers, each.positions) for each in cells]
    density = np.mean([4 * packer.bodies.volume / cell.volume for cell in cells])
    overlapping = np.mean(list(map(overlaps, cells)))

    def ours(seed):
        jams = packer.jam(random_poses(packer, 2000, np.random.default_rng(seed)))
        return jams.densities.mean(), [unit.crystal(packer.group, pose) for pose in jams.poses]

    [(own_density, crystals)], seconds = timed_each(ours, range(2))
    difference = (
        f"The peer's packing fraction averages {density:.2f}, and spheres overlap in {overlapping:.0%}. "
        f"closepack's are jammed, at {own_density:.2f}, with no overlap."
    )
    yield Row("a random crystal in P21/c", seconds / len(crystals), their_seconds, difference)


def cma_restart(score, population, packer, torus, rng):
    import cma

    options = {"seed": int(rng.integers(1, 2**31)), "tolfun": 1e-4, "verbose": -9}
    options |= {"popsize": population} if population else {"maxiter": 60}
    search = cma.CMAEvolutionStrategy(rng.uniform(-np.pi, np.pi, torus.dimensions), 1.0, options)
    while not search.stop():
        angles = search.ask()
        packings = score(torus.poses(np.array(angles)))
        search.tell(angles, (-packings.densities).tolist())
        yield packings


def seconds_to_reach(density, restart, packer, budget):
    """Search afresh after each success. Return the CPU seconds a success, and the number of them."""
    rng, torus, spent, successes = np.random.default_rng(0), Torus(packer.bodies, packer.group), 0.0, 0
    next(restart(packer, torus, rng))
    while spent < budget:
        started = time.process_time()
        for packings in restart(packer, torus, rng):
            seconds, reached = time.process_time() - started, packings.densities > density
            # A generation is charged up to its first success, so that its size makes no difference.
            spent += seconds * ((reached.argmax() + 1) / len(reached) if reached.any() else 1)
            successes += reached.any()
            if reached.any() or spent > budget:
                break
            started = time.process_time()
    return spent / max(successes, 1), successes


def cma_rows():
    from search import etrpa_on_jams

    for symbol, density in NEAR_RECORDS.items():
        packer = packer_for(ANTHRACENE, symbol)
        ours, own = seconds_to_reach(density, etrpa_on_jams(4), packer, 1.5)
        assert own
        theirs, found = seconds_to_reach(density, partial(cma_restart, packer.repair, 200), packer, 4)
        difference = f"It gets closepack's repair, but no compression. {found} and {own} successes."
        yield Row(f"within 0.001 of the densest packing in {symbol}", ours, theirs, difference, not found)
        theirs, found = seconds_to_reach(density, partial(cma_restart, packer.jam, None), packer, 3)
        difference = f"Only the choice of starts differs. {found} and {own} successes."
        yield Row("the same, with closepack's compression for both", ours, theirs, difference, not found)


def gfnff_rows():
    from ase.filters import FrechetCellFilter
    from ase.optimize import BFGS
    from gfnff import GFNFF

    unit, packer = unit_of(ANTHRACENE), packer_for(ANTHRACENE, "P21")
    starts = packer.jam(random_poses(packer, 100, np.random.default_rng(0))).densest(RELAXED).poses
    moments, once = timed(dft_multipoles, unit.molecules[0], PrepareSettings())
    compound = Compound.of_rigid(unit.molecules)
    model = energy_model(compound, [Component(compound.spaces[0], [moments])], EnergySettings())
    [minima], ours = timed_each(model.relaxer((0,), packer.group, FULL).relax, [starts, starts])
    assert minima.converged.all()

    def theirs(pose):
        atoms = as_atoms(unit.crystal(packer.group, pose))
        atoms.calc = GFNFF(version="mcgfnff2023")
        return BFGS(FrechetCellFilter(atoms), logfile=None).run(MAX_FORCE, MOST_STEPS)

    with warnings.catch_warnings(action="ignore"):  # SciPy's, on the last digits of a matrix logarithm
        converged, seconds = timed(list, map(theirs, starts))
    difference = (
        f"mcGFN-FF moves all 48 atoms by BFGS, to {MAX_FORCE} eV/Å; {sum(converged)} of {RELAXED} converged. "
        f"closepack moves one rigid molecule under symmetry, and first needs {once:.0f} s for its multipoles."
    )
    yield Row("relaxing a jam in P21", ours / RELAXED, seconds / RELAXED, difference, not all(converged))
