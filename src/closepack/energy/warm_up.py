"""Compile the energy kernels once, so that the many jobs that follow only load them."""

import numpy as np

from closepack.crystal.groups import space_group
from closepack.energy.flexible import FlexibleRelaxer, flexible_sites
from closepack.energy.forcefield import Exp6Sites
from closepack.energy.lattice import FULL, SCREENING, Relaxer
from closepack.energy.sites import Sites
from closepack.kernels.bonded_moments import ARMS
from closepack.molecule.bonded_multipoles import BondedMultipoles
from closepack.molecule.modes import Flexing, kernel_flexure
from closepack.molecule.molecule import Molecule


def compile_energy() -> None:
    atom = Sites(np.zeros((1, 3)), np.array([[600.0, 1.8, 50.0]]), np.zeros((1, 13)), np.zeros(1))
    pose = np.vstack([4 * np.eye(3), np.zeros(3), np.eye(3)])
    for model in SCREENING, FULL:
        relaxer = Relaxer([atom], space_group(1), model)
        relaxer.measure(relaxer.displaced(pose, np.zeros((1, 12))))


def compile_flexible_energy() -> None:
    atom = Molecule(np.array([18]), np.zeros((1, 3)), np.zeros((0, 2), int))
    neutral = BondedMultipoles(np.zeros(1), np.zeros((1, ARMS)), np.zeros((1, ARMS, ARMS)), np.zeros(1))
    exp6 = Exp6Sites(np.array([3e5]), np.array([3.6]), np.array([2500.0]), atom.positions)
    bodies, flexure = [flexible_sites(atom, exp6, [neutral])], kernel_flexure([Flexing.of_rigid(1)])
    pose = np.vstack([4 * np.eye(3), np.zeros(3), np.eye(3), np.zeros(3)])
    for accuracy in SCREENING, FULL:
        relaxer = FlexibleRelaxer(bodies, flexure, space_group(1), accuracy)
        relaxer.measure(relaxer.displaced(pose, np.zeros((1, 12))))
