"""The energy surface of one molecule, and the way down it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from tblite.exceptions import TBLiteRuntimeError
from tblite.interface import Calculator

from closepack.arrays import Floats
from closepack.errors import InputError
from closepack.molecule.chemistry import adjacency, formula
from closepack.molecule.molecule import Molecule
from closepack.units import BOHR, KJ_MOL_PER_HARTREE

Surface = Callable[[Floats], tuple[float, Floats]]
"""Positions in Å to the energy in kJ/mol and its gradient."""


def in_kj_mol(atomic_units: Surface) -> Surface:
    def surface(positions: Floats) -> tuple[float, Floats]:
        energy, gradient = atomic_units(positions / BOHR)
        return float(energy) * KJ_MOL_PER_HARTREE, gradient * KJ_MOL_PER_HARTREE / BOHR

    return surface


def _calculator(molecule: Molecule, accuracy: float) -> Calculator:
    """GFN2-xTB: Bannwarth, Ehlert and Grimme, J. Chem. Theory Comput. 15, 1652 (2019)."""
    if molecule.numbers.max() > 86:
        raise InputError("GFN2-xTB covers no element past radon: give a 3D file, or use `geometry: none`")
    calculator = Calculator("GFN2-xTB", molecule.numbers, molecule.positions / BOHR, charge=molecule.charge)
    calculator.set("verbosity", 0)
    calculator.set("accuracy", accuracy)
    return calculator


def xtb_surface(molecule: Molecule, in_water: bool) -> Surface:
    """In atomic units."""
    calculator = _calculator(molecule, accuracy=0.1)
    if in_water:
        calculator.add("alpb-solvation", "water")
    result = None

    def evaluate(bohr: Floats) -> tuple[float, Floats]:
        nonlocal result
        try:
            calculator.update(bohr)
            result = calculator.singlepoint(result)
        except TBLiteRuntimeError as error:
            raise InputError(
                f"GFN2-xTB failed on {formula(molecule)} ({error}): try `geometry: none`"
            ) from None
        return result.get("energy"), result.get("gradient")

    return evaluate


def minimise(
    molecule: Molecule, start: Floats, surface: Surface, tolerance: float, springs: Floats | float = 0.0
) -> Floats:
    """The nearest minimum, where no force exceeds `tolerance` in kJ/mol/Å.

    `springs` is the Hessian of any stiff restraints that the surface holds.
    """

    def flat(coordinates: Floats) -> tuple[float, Floats]:
        energy, gradient = surface(coordinates.reshape(-1, 3))
        return energy, gradient.ravel()

    compliance = np.linalg.inv(_model_hessian(molecule, start) + springs)
    options = {"gtol": tolerance, "hess_inv0": (compliance + compliance.T) / 2, "maxiter": 1000}
    result = minimize(flat, start.ravel(), jac=True, method="BFGS", options=options)
    if np.abs(result.jac).max() > 20 * tolerance:  # the line search may meet numerical noise a little early
        raise InputError(f"the geometry of {formula(molecule)} did not converge: try `geometry: none`")
    return result.x.reshape(-1, 3)


def _model_hessian(molecule: Molecule, positions: Floats) -> Floats:
    """Springs along bonds and across angles, in kJ/mol/Å². Starting from it saves most of the steps."""
    bonded = adjacency(molecule).astype(float)
    springs = np.where(bonded, 3000.0, np.where(bonded @ bonded, 400.0, 0.0))
    offsets = positions[:, None] - positions
    directions = offsets / (np.linalg.norm(offsets, axis=2) + np.eye(len(positions)))[:, :, None]
    blocks = -np.einsum("ab,abi,abj->abij", springs, directions, directions)
    blocks -= 60 * bonded[:, :, None, None] * np.eye(3)
    blocks[np.diag_indices(len(positions))] = 15 * np.eye(3) - blocks.sum(axis=1)
    return blocks.transpose(0, 2, 1, 3).reshape(positions.size, -1)


@dataclass(frozen=True, eq=False)
class TightBinding:
    """GFN2-xTB's results for several shapes, in kJ/mol and Å. They are NaN where it failed or was not run."""

    energies: Floats
    gradients: Floats
    charges: Floats
    solvation: Floats
    solvation_gradients: Floats


def tight_binding(
    molecule: Molecule, shapes: Floats, solvated_every: int = 0, solvent: str = ""
) -> TightBinding:
    """Each shape is solved from scratch, so that its result does not depend on the others."""
    energies, gradients = np.full((2, len(shapes)), np.nan), np.full((2, *shapes.shape), np.nan)
    charges = np.full(shapes.shape[:2], np.nan)
    for index, shape in enumerate(shapes):
        calculator, result = _calculator(replace(molecule, positions=shape), accuracy=20.0), None
        with suppress(TBLiteRuntimeError):
            for solvated in range(1 + bool(solvated_every and index % solvated_every == 0)):
                if solvated:
                    calculator.add("alpb-solvation", solvent)
                result = calculator.singlepoint(result)
                energies[solvated, index], gradients[solvated, index] = (
                    result.get("energy"),
                    result.get("gradient"),
                )
                charges[index] = charges[index] if solvated else result.get("charges")
    energies, gradients = energies * KJ_MOL_PER_HARTREE, gradients * KJ_MOL_PER_HARTREE / BOHR
    return TightBinding(
        energies[0], gradients[0], charges, energies[1] - energies[0], gradients[1] - gradients[0]
    )
