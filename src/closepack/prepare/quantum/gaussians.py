"""A basis set as sums of Cartesian Gaussians, and its values at points."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pyscf import gto

from closepack.arrays import Floats, Ints
from closepack.kernels.jit import kernel

_LAST_EXPONENT = 25.0  # products of smaller Gaussians would be denormal, which is very slow


class Gaussians(NamedTuple):
    """Each function is a sum of terms, c xⁱ yʲ zᵏ exp(−αr²). Terms with one atom and α share a primitive."""

    centres: Floats  # (atoms, 3)
    atoms: Ints  # (primitives,), ascending
    exponents: Floats  # (primitives,)
    ranks: Ints  # (primitives,): the highest i + j + k
    first_terms: Ints  # (primitives + 1,)
    functions: Ints  # (terms,)
    powers: Ints  # (terms, 3)
    coefficients: Floats  # (terms,)

    @property
    def sizes(self) -> Floats:
        """Each primitive's largest coefficient."""
        return np.maximum.reduceat(np.abs(self.coefficients), self.first_terms[:-1])


def monomials(rank: int) -> list[tuple[int, int, int]]:
    """The powers of x, y and z, in PySCF's order."""
    return [(i, j, rank - i - j) for i in range(rank, -1, -1) for j in range(rank - i, -1, -1)]


def harmonic_terms(rank: int) -> list[tuple[int, tuple[int, int, int], float]]:
    """The terms of PySCF's real solid harmonics: which harmonic, its powers, and its coefficient."""
    matrix, powers = gto.cart2sph(rank), monomials(rank)
    return [(m, powers[row], matrix[row, m]) for row, m in np.argwhere(matrix).tolist()]


def radial_terms(mol: gto.Mole) -> Iterator[tuple[int, int, int, float, float]]:
    """Each term of a radial function: its atom, rank, first basis function, exponent and coefficient."""
    for shell, first in enumerate(mol.ao_loc[:-1]):
        rank, exponents, matrix = mol.bas_angular(shell), mol.bas_exp(shell), mol._libcint_ctr_coeff(shell)
        for row, column in np.argwhere(matrix):
            yield (
                mol.bas_atom(shell),
                rank,
                first + column * (2 * rank + 1),
                exponents[row],
                matrix[row, column],
            )


def gaussians(mol: gto.Mole) -> Gaussians:
    harmonics = [harmonic_terms(rank) for rank in range(max(map(mol.bas_angular, range(mol.nbas))) + 1)]
    terms: dict[tuple[int, float], list[tuple[int, tuple[int, ...], float]]] = defaultdict(list)
    for atom, rank, first, exponent, weight in radial_terms(mol):
        terms[atom, exponent] += [(first + m, powers, weight * c) for m, powers, c in harmonics[rank]]
    atoms, exponents = map(np.array, zip(*terms, strict=True))
    functions, powers, coefficients = map(np.array, zip(*sum(terms.values(), []), strict=True))
    first_terms = np.cumsum([0, *map(len, terms.values())])
    ranks = np.maximum.reduceat(powers.sum(axis=1), first_terms[:-1])
    return Gaussians(
        mol.atom_coords(), atoms.astype(int), exponents, ranks, first_terms, functions, powers, coefficients
    )


def values_at(basis: Gaussians, points: Floats, negligible: float, gradients: bool) -> tuple[Ints, Floats]:
    """The functions that reach the points, and in single precision (1 or 4, functions, points) of values."""
    offsets = (np.ascontiguousarray(points.T) - basis.centres[:, :, None]).astype(np.float32)
    squares = np.einsum("axp,axp->ap", offsets, offsets)
    peaks = np.maximum(squares.min(axis=1)[basis.atoms], basis.ranks / (2 * basis.exponents))
    bounds = basis.sizes * np.maximum(peaks, 1) ** (basis.ranks / 2) * np.exp(-basis.exponents * peaks)
    reaching = bounds > negligible
    functions = np.unique(basis.functions[np.repeat(reaching, np.diff(basis.first_terms))])
    decays = squares[basis.atoms[reaching]]
    decays *= -basis.exponents[reaching, None].astype(np.float32)
    np.exp(np.maximum(decays, -_LAST_EXPONENT, out=decays), out=decays)
    values = np.zeros((4 if gradients else 1, len(functions), len(points)), np.float32)
    raised = np.ones((3, basis.ranks.max() + 1, len(points)), np.float32)
    rows = functions.searchsorted(basis.functions)
    _add_terms(basis, np.flatnonzero(reaching), rows, offsets, decays, raised, values)
    return functions, values


@kernel
def _add_terms(
    basis: Gaussians,
    primitives: Ints,
    rows: Ints,
    offsets: Floats,
    decays: Floats,
    raised: Floats,
    values: Floats,
) -> None:
    count = values.shape[2]
    for place, primitive in enumerate(primitives):
        offset, decay = offsets[basis.atoms[primitive]], decays[place]
        slope = np.float32(-2 * basis.exponents[primitive])
        for axis in range(3):
            for power in range(basis.ranks[primitive]):
                lower, higher, along = raised[axis, power], raised[axis, power + 1], offset[axis]
                for p in range(count):
                    higher[p] = lower[p] * along[p]
        for term in range(basis.first_terms[primitive], basis.first_terms[primitive + 1]):
            powers, weight = basis.powers[term], np.float32(basis.coefficients[term])
            x, y, z = raised[0, powers[0]], raised[1, powers[1]], raised[2, powers[2]]
            value = values[0, rows[term]]
            for p in range(count):
                value[p] += weight * decay[p] * x[p] * y[p] * z[p]
            for axis in range(len(values) - 1):
                x = raised[axis, powers[axis]]
                y, z = raised[axis - 1, powers[axis - 1]], raised[axis - 2, powers[axis - 2]]
                lower, factor = raised[axis, max(powers[axis] - 1, 0)], np.float32(powers[axis])
                gradient, along = values[axis + 1, rows[term]], offset[axis]
                for p in range(count):
                    gradient[p] += (
                        weight * decay[p] * y[p] * z[p] * (factor * lower[p] + slope * along[p] * x[p])
                    )
