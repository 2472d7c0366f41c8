"""One DFT calculation of a molecule. This module and its imports key the cache, so they are few."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from closepack.molecule.molecule import Molecule
from closepack.molecule.multipoles import Multipoles
from closepack.prepare.settings import PrepareSettings


def dft_multipoles(molecule: Molecule, settings: PrepareSettings) -> Multipoles:
    """It runs on one thread, so it is reproducible."""
    from closepack.prepare.fitting import fit_multipoles
    from closepack.prepare.partition import distribute
    from closepack.prepare.scf import converge

    with threadpool_limits(1):
        solution = converge(molecule, settings)
        fitted = fit_multipoles(molecule.numbers, distribute(solution.grid, solution.density))
    return replace(fitted, energy_kj_mol=solution.energy_kj_mol)


def dft_energy(molecule: Molecule, settings: PrepareSettings) -> float:
    """The energy that `dft_multipoles` would give, in kJ/mol."""
    from closepack.prepare.scf import converge

    with threadpool_limits(1):
        return converge(molecule, settings).energy_kj_mol
