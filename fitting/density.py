"""The gas-phase density of a molecule, and of a free atom, at one level of theory."""

from dataclasses import dataclass

import numpy as np
from pyscf import dft, gto
from pyscf.data.elements import ELEMENTS

from closepack.arrays import Floats, Ints
from closepack.prepare.quantum.coulomb import auxiliary_functions
from closepack.prepare.quantum.functionals import density_everywhere
from closepack.prepare.quantum.grids import FINE, GridSize, becke_grid
from closepack.prepare.quantum.kohn_sham import KohnSham

_LEAST_OVERLAP = 2e-6  # below this, single precision is too coarse


@dataclass(frozen=True)
class Level:
    """A functional, and the basis sets of hydrogen, of carbon, and of every other element."""

    functional: str
    hydrogen: str
    carbon: str
    others: str

    def basis(self, number: int) -> str:
        name = {1: self.hydrogen, 6: self.carbon}.get(number, self.others)
        return name if name.startswith("def2") or number <= 18 else "def2-svp" + "d" * ("+" in name)


LEVEL = Level("pbe0", "def2-svp", "def2-svp", "def2-svpd")


def pyscf_molecule(numbers: Ints, positions: Floats, charge: int, level: Level, spin: int = 0) -> gto.Mole:
    numbers = [int(number) for number in numbers]
    return gto.M(
        atom=list(zip(numbers, positions, strict=True)),
        charge=int(charge),
        spin=spin,
        basis={ELEMENTS[number]: level.basis(number) for number in numbers},
        ecp={ELEMENTS[number]: "def2-svp" for number in numbers if number > 36},
        verbose=0,
    )


def converged(mol: gto.Mole, functional: str, size: GridSize = FINE) -> tuple[Floats, float]:
    """The orbitals of `occupied_orbitals`, and the energy in hartree."""
    if not mol.spin and mol.natm > 1 and np.linalg.eigvalsh(mol.intor("int1e_ovlp"))[0] > _LEAST_OVERLAP:
        equations, grid = KohnSham(mol, auxiliary_functions(mol), functional, 1), becke_grid(mol, size)
        if (orbitals := equations.solve()) is not None:
            density = density_everywhere(grid, orbitals, equations.negligible)
            return orbitals, equations.energy(orbitals, grid, density)
    method = dft.UKS(mol, functional) if mol.spin else dft.RKS(mol, functional).density_fit()
    method.grids.level = 3 if mol.spin else 2
    method.run(conv_tol=1e-2, conv_tol_grad=1e-3, conv_check=False, chkfile=None, max_cycle=60)
    if not method.converged:
        raise RuntimeError("the DFT calculation did not converge")
    coefficients = np.hstack(np.reshape(method.mo_coeff, (-1, *np.shape(method.mo_coeff)[-2:])))
    occupations = np.ravel(method.mo_occ)
    return (coefficients * np.sqrt(occupations))[:, occupations > 0], method.e_tot


def atom_grids(mol: gto.Mole, grid: GridSize) -> dict[str, tuple[int, int]]:
    return {name: grid[(name != "H") + (gto.charge(name) > 10)] for name in mol.elements}


def occupied_orbitals(mol: gto.Mole, level: Level) -> Floats:
    """Columns of coefficients, scaled so that the squares of the orbitals sum to the density."""
    return converged(mol, level.functional)[0]


def density_at(mol: gto.Mole, orbitals: Floats, points_bohr: Floats) -> Floats:
    blocks = np.array_split(points_bohr, 1 + len(points_bohr) // 4096)
    return np.concatenate([((mol.eval_gto("GTOval", block) @ orbitals) ** 2).sum(axis=1) for block in blocks])
