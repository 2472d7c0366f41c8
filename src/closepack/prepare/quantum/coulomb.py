"""Coulomb and exchange matrices by density fitting, from integrals kept in single precision."""

from collections.abc import Iterator

import numpy as np
from pyscf import df, gto, lib
from scipy.linalg import cholesky
from scipy.linalg.blas import dtrmm, strmm
from scipy.linalg.lapack import dtrtri

from closepack.arrays import Floats
from closepack.prepare.quantum.three_centre import three_centre_blocks

_AUXILIARIES_AT_ONCE, _PAIRS_AT_ONCE = 256, 128
_SMALL_INTEGRAL = 0.1  # pairs with no larger one can be whitened in single precision


def auxiliary_functions(mol: gto.Mole) -> gto.Mole:
    """F. Weigend's sets: Phys. Chem. Chem. Phys. 8, 1057 (2006), and J. Comput. Chem. 29, 167 (2008).

    The smaller is made for Coulomb terms, but serves exchange too unless an atom has p electrons in its core.
    With it, one sulfur would put errors of 30 kJ/mol into the exchange energies of conformers.
    """
    sets = {name: "jkfit" if gto.charge(name) > 10 else "jfit" for name in mol.elements}
    return df.make_auxmol(mol, {name: f"def2-universal-{kind}" for name, kind in sets.items()})


class FittedIntegrals:
    """B, with (ij|kl) ≈ B[ij]·B[kl], over Coulomb-orthonormal auxiliary functions.

    `attraction` is the nuclei's. It leaves out the same products as B, so what is lost is nearly neutral.
    """

    def __init__(self, mol: gto.Mole, auxiliary: gto.Mole, negligible: float) -> None:
        self.auxiliary = auxiliary
        self.whitening = dtrtri(cholesky(self.auxiliary.intor("int2c2e")))[0]
        count, width, single = 0, self.auxiliary.nao, self.whitening.astype(np.float32)
        rows = np.empty((mol.nao * (mol.nao + 1) // 2, width), np.float32)  # unused rows never get memory
        self._row_of, self.attraction = np.full((mol.nao, mol.nao), -1), np.zeros((mol.nao, mol.nao))
        with_nuclei = self.auxiliary + gto.fakemol_for_charges(mol.atom_coords())
        for i, j, block in three_centre_blocks(mol, with_nuclei, negligible):
            self.attraction[i, j] = self.attraction[j, i] = -block[:, width:] @ mol.atom_charges()
            self._row_of[i, j] = self._row_of[j, i] = count + np.arange(len(block))
            new, large = rows[count : count + len(block)], np.abs(block).max(axis=1) > _SMALL_INTEGRAL
            new[large] = dtrmm(1.0, self.whitening, block[large, :width].T, trans_a=True).T
            new[~large] = strmm(1.0, single, block[~large, :width].T, trans_a=True).T
            count += len(block)
        self._rows = rows[:count]

    def fitted(self, density: Floats, precisely: bool = False) -> Floats:
        """A density matrix's auxiliary coefficients. Summed in single precision, energies err by 1 kJ/mol."""
        kept = self._row_of >= 0
        pairs = np.bincount(self._row_of[kept], density[kept])
        if not precisely:
            return (pairs.astype(np.float32) @ self._rows).astype(float)
        spans = lib.prange(0, len(pairs), _PAIRS_AT_ONCE)
        return np.sum(
            [pairs[start:end] @ self._rows[start:end].astype(float) for start, end in spans], axis=0
        )

    def coulomb(self, fitted: Floats) -> Floats:
        return np.append(self._rows @ fitted.astype(np.float32), 0.0)[self._row_of]

    def exchange(self, orbitals: Floats) -> Floats:
        total = np.zeros(self._row_of.shape)
        for half in self.half_transformed(orbitals):
            rows = half.reshape(len(half), -1)
            total += rows @ rows.T
        return total

    def exchange_energy(self, orbitals: Floats) -> float:
        """The orbitals' squares sum to the density."""
        single, total = orbitals.T.astype(np.float32), 0.0
        for half in self.half_transformed(orbitals):
            total += np.square(single @ half.reshape(len(half), -1)).sum(dtype=float)
        return -total / 4

    def half_transformed(self, orbitals: Floats) -> Iterator[Floats]:
        """B as (functions, orbitals, some auxiliaries). Each block overwrites the last."""
        single = orbitals.astype(np.float32)
        partners = [(single[rows >= 0].T, rows[rows >= 0]) for rows in self._row_of]
        memory = np.empty(orbitals.size * _AUXILIARIES_AT_ONCE, np.float32)
        for start, end in lib.prange(0, self._rows.shape[1], _AUXILIARIES_AT_ONCE):
            half = memory[: orbitals.size * (end - start)].reshape(*orbitals.shape, -1)
            for function, (coefficients, rows) in enumerate(partners):
                np.matmul(coefficients, self._rows[rows, start:end], out=half[function])
            yield half
