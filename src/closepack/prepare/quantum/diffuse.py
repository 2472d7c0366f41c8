"""What diffuse functions would lower the energy by, from one diagonalisation at a fixed potential.

Without them, an atom borrows its neighbours' functions. That favours flat conjugated groups, hydrogen bonds
and folded shapes, and is most of 6-31G**'s error between conformers. This is a dual-basis correction, after
W. Liang and M. Head-Gordon, J. Phys. Chem. A 108, 3206 (2004), but with an LDA potential in both basis sets.
"""

from dataclasses import replace

import numpy as np
from pyscf import gto
from scipy.linalg import eigh

from closepack.arrays import Floats
from closepack.prepare.quantum.functionals import potential
from closepack.prepare.quantum.grids import COARSE, becke_grid
from closepack.prepare.quantum.kohn_sham import LOCAL_FUNCTIONAL, KohnSham, kinetic_and_core_potentials
from closepack.prepare.quantum.three_centre import three_centre_blocks

_RATIO = 3.0  # of an atom's least exponent to the new one
_GAP = 0.1  # hartree, added: an LDA's own gap can close in an anion or a zwitterion
_PENALTY = 1e-5  # hartree, on each new coefficient: it damps combinations that are nearly dependent
_NEGLIGIBLE = 1e-8


def diffuse_lowering(equations: KohnSham, orbitals: Floats) -> float:
    """In hartree, for an s and a p shell on each atom but hydrogen."""
    mol, integrals = equations.mol, equations.integrals
    if set(mol.elements) == {"H"}:
        return 0.0
    larger, own = mol + _diffuse_functions(mol), slice(mol.nao)
    orbitals, fitted = (
        np.pad(orbitals, ((0, larger.nao - mol.nao), (0, 0))),
        equations.screened_density(orbitals),
    )

    electrostatic = np.zeros((larger.nao,) * 2)
    electrostatic[own, own] = integrals.attraction + integrals.coulomb(fitted)
    sources = integrals.auxiliary + gto.fakemol_for_charges(mol.atom_coords())
    charges = np.append(integrals.whitening @ fitted, -mol.atom_charges())
    for i, j, block in three_centre_blocks(larger, sources, _NEGLIGIBLE, first_atom=mol.natm):
        electrostatic[i, j] = electrostatic[j, i] = block @ charges

    grid, overlap = replace(becke_grid(mol, COARSE), mol=larger), larger.intor_symmetric("int1e_ovlp")
    local = potential(LOCAL_FUNCTIONAL, grid, grid.blocks(100 * _NEGLIGIBLE, gradients=False), orbitals)
    dual, penalty = overlap @ orbitals, np.diag(_PENALTY * (np.arange(larger.nao) >= mol.nao))
    fock = kinetic_and_core_potentials(larger) + electrostatic + local - _GAP / 2 * (dual @ dual.T) + penalty

    def occupied_levels(functions: slice) -> float:
        levels = eigh(fock[functions, functions], overlap[functions, functions], eigvals_only=True)
        return float(levels[: mol.nelectron // 2].sum())

    return 2 * (occupied_levels(slice(None)) - occupied_levels(own))


def _diffuse_functions(mol: gto.Mole) -> gto.Mole:
    atoms, basis = [], {}
    for atom, name in enumerate(mol.elements):
        if name != "H":
            least = min(mol.bas_exp(shell).min() for shell in mol.atom_shell_ids(atom))
            atoms.append((f"ghost-{name}", mol.atom_coord(atom)))
            basis[f"ghost-{name}"] = [[rank, [least / _RATIO, 1.0]] for rank in (0, 1)]
    return gto.M(atom=atoms, basis=basis, unit="Bohr", verbose=0)
