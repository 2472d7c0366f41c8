"""Coulomb integrals between pairs of basis functions and auxiliary functions.

By Hermite Gaussians: L. E. McMurchie and E. R. Davidson, J. Comput. Phys. 26, 218 (1978). The inner loops
run over all auxiliary primitives of one rank, and s and p shells share their primitives' work, which makes
this several times quicker than libcint.
"""

import math
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from pyscf import gto
from scipy.spatial.distance import cdist
from scipy.special import gamma, gammainc

from closepack.arrays import Bools, Floats, Ints
from closepack.kernels.jit import inline, kernel, routine
from closepack.prepare.quantum.gaussians import Gaussians, gaussians, harmonic_terms, monomials, radial_terms

_BOYS_STEP, _BOYS_END = 0.05, 40.0  # past the end, the asymptote serves


class _Auxiliary(NamedTuple):
    """Primitives, sorted by rank. A column is one harmonic of one primitive: rank, harmonic, primitive."""

    first_primitives: Ints  # (ranks + 1,)
    centres: Floats  # (3, primitives)
    exponents: Floats
    first_columns: Ints  # (ranks + 1,)
    functions: Ints  # (columns,)
    weights: Floats
    first_terms: Ints  # (ranks + 1,), of the harmonics
    terms: Ints  # (terms, 4): the harmonic, and the powers
    coefficients: Floats


class _Tables(NamedTuple):
    boys: Floats  # (steps, orders)
    powers: Ints  # (Hermite functions, 3), by ascending rank
    place: Ints  # the inverse of `powers`


class _Work(NamedTuple):
    geometry: Floats  # (6, primitives): P − C, the Boys argument, and two factors
    boys: Floats  # (orders, primitives)
    derivatives: Floats  # (Hermite functions, primitives): McMurchie and Davidson's R
    hermite: Floats  # (Hermite functions, columns)
    expansion: Floats  # (3, i, j, t): their E
    pairs: Floats  # (functions, functions, columns)


def three_centre_blocks(
    mol: gto.Mole, auxiliary: gto.Mole, negligible: float, first_atom: int = 0
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each atom: pairs of functions i ≥ j with i on it, and their integrals, (pairs, auxiliaries).

    Products of primitives whose energy is `negligible` are left out, and so are pairs that have no other.
    """
    basis, fit = gaussians(mol), _auxiliary(auxiliary)
    slices = mol.aoslice_by_atom()[:, 2:]
    rank, most, lanes = basis.ranks.max(), np.diff(slices).max(), np.diff(fit.first_primitives).max()
    tables = _tables(2 * rank + len(fit.first_primitives) - 2)
    work = _Work(
        np.empty((6, lanes)),
        np.empty((len(tables.place), lanes)),
        np.empty((len(tables.powers), lanes)),
        np.empty((math.comb(2 * rank + 3, 3), len(fit.weights))),
        np.empty((3, rank + 1, rank + 1, 2 * rank + 3)),
        np.zeros((most, most, len(fit.weights))),
    )
    matters = _energies(basis) > negligible
    owners = np.zeros((mol.nao, len(basis.atoms)), np.float32)
    owners[basis.functions, np.repeat(np.arange(len(basis.atoms)), np.diff(basis.first_terms))] = 1
    kept = np.tril(owners @ matters @ owners.T > 0)
    first_primitives = basis.atoms.searchsorted(np.arange(mol.natm + 1))
    for atom, (start, end) in enumerate(slices[first_atom:], first_atom):
        rows = np.where(kept[start:end], kept[start:end].cumsum().reshape(end - start, -1) - 1, -1)
        block = np.zeros((rows.max() + 1, auxiliary.nao))
        _atom_block(
            basis, fit, tables, work, atom, first_primitives, slices.astype(int), matters, rows, block
        )
        first, second = np.nonzero(kept[start:end])
        yield start + first, second, block


def _energies(basis: Gaussians) -> Floats:
    """About the most that the product of each two primitives adds to an energy. Tight ones count more."""
    centres, exponents = basis.centres[basis.atoms], basis.exponents
    distances, sums = cdist(centres, centres), exponents[:, None] + exponents
    factors = basis.sizes[:, None] * (distances * exponents / sums + sums**-0.5) ** basis.ranks[:, None]
    decay = np.exp(-np.outer(exponents, exponents) / sums * distances**2)
    return factors * factors.T * decay * (np.pi / sums) ** 1.5 * np.maximum(sums, 1)


def _auxiliary(mol: gto.Mole) -> _Auxiliary:
    by_rank = sorted(radial_terms(mol), key=lambda term: term[1])
    atoms, ranks, firsts, exponents, weights = map(np.array, zip(*by_rank, strict=True))
    every = range(ranks.max() + 1)
    # A solid harmonic Gaussian is that harmonic of the gradient, applied to an s function.
    weights = weights * 2 * np.pi**2.5 / exponents / (-2 * exponents) ** ranks
    columns = [(ranks == rank, m) for rank in every for m in range(2 * rank + 1)]
    harmonics = [harmonic_terms(rank) for rank in every]
    return _Auxiliary(
        ranks.searchsorted(np.arange(len(every) + 1)),
        np.ascontiguousarray(mol.atom_coords()[atoms].T),
        exponents,
        np.cumsum([0, *((2 * rank + 1) * (ranks == rank).sum() for rank in every)]),
        np.concatenate([firsts[chosen] + m for chosen, m in columns]).astype(np.uint32),
        np.concatenate([weights[chosen] for chosen, _ in columns]),
        np.cumsum([0, *map(len, harmonics)]),
        np.array([(m, *powers) for terms in harmonics for m, powers, _ in terms]),
        np.array([coefficient for terms in harmonics for *_, coefficient in terms]),
    )


@cache
def _tables(rank: int) -> _Tables:
    arguments = np.maximum(np.arange(0, _BOYS_END + 2 * _BOYS_STEP, _BOYS_STEP), 1e-13)[:, None]
    orders = np.arange(rank + 6) + 0.5
    powers = np.array([one for total in range(rank + 1) for one in monomials(total)])
    index = np.zeros((rank + 1,) * 3, int)
    index[*powers.T] = np.arange(len(powers))
    return _Tables(gamma(orders) * gammainc(orders, arguments) / (2 * arguments**orders), powers, index)


@inline
def _count(rank: int) -> int:
    """How many Hermite functions there are up to a rank."""
    return (rank + 1) * (rank + 2) * (rank + 3) // 6


@inline
def _add(target: Floats, factor: float, source: Floats, count: int) -> None:
    for k in range(count):
        target[k] += factor * source[k]


@kernel
def _atom_block(
    basis: Gaussians,
    fit: _Auxiliary,
    tables: _Tables,
    work: _Work,
    atom: int,
    first_primitives: Ints,
    slices: Ints,
    matters: Bools,
    rows: Ints,
    block: Floats,
) -> None:
    for other in range(atom + 1):
        for a in range(first_primitives[atom], first_primitives[atom + 1]):
            for b in range(first_primitives[other], first_primitives[other + 1]):
                if matters[a, b]:
                    _add_product(basis, fit, tables, work, a, b, slices[atom, 0], slices[other, 0])
        for i in range(len(rows)):
            for j in range(slices[other, 0], slices[other, 1]):
                if rows[i, j] >= 0:
                    columns, row = work.pairs[i, j - slices[other, 0]], block[rows[i, j]]
                    for k in range(len(columns)):
                        row[fit.functions[k]] += fit.weights[k] * columns[k]
                        columns[k] = 0


@routine
def _add_product(
    basis: Gaussians,
    fit: _Auxiliary,
    tables: _Tables,
    work: _Work,
    a: int,
    b: int,
    first_a: int,
    first_b: int,
) -> None:
    """Add what two primitives give to the integrals of their functions."""
    alpha, beta = basis.exponents[a], basis.exponents[b]
    at_a, at_b, exponent = basis.centres[basis.atoms[a]], basis.centres[basis.atoms[b]], alpha + beta
    for axis in range(3):
        _expand(alpha, beta, at_a[axis] - at_b[axis], basis.ranks[a], basis.ranks[b], work.expansion[axis])
    for rank in range(len(fit.first_primitives) - 1):
        start, end = fit.first_primitives[rank], fit.first_primitives[rank + 1]
        for axis in range(3):
            middle = (alpha * at_a[axis] + beta * at_b[axis]) / exponent
            offsets, centres = work.geometry[axis], fit.centres[axis, start:end]
            for k in range(end - start):
                offsets[k] = middle - centres[k]
        _boys(exponent, fit.exponents[start:end], basis.ranks[a] + basis.ranks[b] + rank, tables, work)
        _hermite_integrals(fit, tables, work, basis.ranks[a] + basis.ranks[b], rank)
    for one in range(basis.first_terms[a], basis.first_terms[a + 1]):
        for two in range(basis.first_terms[b], basis.first_terms[b + 1]):
            if basis.functions[two] > basis.functions[one]:
                continue
            i, j = basis.powers[one], basis.powers[two]
            x, y, z = (
                work.expansion[0, i[0], j[0]],
                work.expansion[1, i[1], j[1]],
                work.expansion[2, i[2], j[2]],
            )
            columns = work.pairs[basis.functions[one] - first_a, basis.functions[two] - first_b]
            weight = basis.coefficients[one] * basis.coefficients[two] / exponent
            for t in range(i[0] + j[0] + 1):
                for u in range(i[1] + j[1] + 1):
                    for v in range(i[2] + j[2] + 1):
                        factor = weight * x[t] * y[u] * z[v]
                        if factor != 0:
                            _add(columns, factor, work.hermite[tables.place[t, u, v]], len(columns))


@routine
def _expand(alpha: float, beta: float, offset: float, rank_a: int, rank_b: int, expansion: Floats) -> None:
    """Along one axis, the Hermite coefficients of the product of two Gaussians, which lie `offset` apart."""
    exponent = alpha + beta
    for i in range(rank_a + 1):
        for j in range(rank_b + 1):
            new = expansion[i, j]
            for t in range(len(new)):
                new[t] = 0
            if i == j == 0:
                new[0] = math.exp(-alpha * beta / exponent * offset**2)
                continue
            old, lever = (expansion[i, j - 1], alpha) if j else (expansion[i - 1, j], -beta)
            for t in range(i + j + 1):
                new[t] += lever * offset / exponent * old[t] + (t + 1) * old[t + 1]
                new[t + 1] = old[t] / (2 * exponent)


@routine
def _boys(exponent: float, exponents: Floats, last: int, tables: _Tables, work: _Work) -> None:
    """(−2ρ)ⁿ Fₙ(ρR²) / √(p + γ) up to order `last`, where ρ is the reduced exponent."""
    x, y, z, count = work.geometry[0], work.geometry[1], work.geometry[2], len(exponents)
    arguments, factors, ratios = work.geometry[3], work.geometry[4], work.geometry[5]
    lowest = work.boys[0]
    for k in range(count):
        factors[k] = 1 / math.sqrt(exponent + exponents[k])
        ratios[k] = -2 * exponent * exponents[k] * factors[k] ** 2
    for k in range(count):
        arguments[k] = -0.5 * ratios[k] * (x[k] ** 2 + y[k] ** 2 + z[k] ** 2) + 1e-14
    for k in range(count):
        lowest[k] = factors[k] * math.sqrt(np.pi / 4 / arguments[k])
    for order in range(last):
        lower, higher = work.boys[order], work.boys[order + 1]
        for k in range(count):
            higher[k] = lower[k] * ratios[k] * (order + 0.5) / arguments[k]
    for k in range(count):
        if arguments[k] < _BOYS_END:
            step = int(arguments[k] / _BOYS_STEP + 0.5)
            f, d, factor = tables.boys[step], step * _BOYS_STEP - arguments[k], factors[k]
            for n in range(last + 1):
                tail = f[n + 2] + d / 3 * (f[n + 3] + d / 4 * (f[n + 4] + d / 5 * f[n + 5]))
                work.boys[n, k] = factor * (f[n] + d * (f[n + 1] + d / 2 * tail))
                factor *= ratios[k]


@routine
def _hermite_integrals(fit: _Auxiliary, tables: _Tables, work: _Work, pair_rank: int, rank: int) -> None:
    """From the Boys functions, the integrals of the pair's Hermite functions with one rank's columns."""
    count, derivatives = fit.first_primitives[rank + 1] - fit.first_primitives[rank], work.derivatives
    for order in range(pair_rank + rank, -1, -1):
        # Downwards, so that each row is made from rows that still hold the order above.
        for h in range(_count(pair_rank + rank - order) - 1, 0, -1):
            t, u, v = tables.powers[h, 0], tables.powers[h, 1], tables.powers[h, 2]
            axis = 0 if t else 1 if u else 2
            dt, du, dv, times = int(axis == 0), int(axis == 1), int(axis == 2), tables.powers[h, axis] - 1
            new, offsets = derivatives[h], work.geometry[axis]
            one = derivatives[tables.place[t - dt, u - du, v - dv]]
            two = derivatives[tables.place[t - 2 * dt, u - 2 * du, v - 2 * dv]] if times else one
            for k in range(count):
                new[k] = offsets[k] * one[k] + times * two[k]
        new, boys = derivatives[0], work.boys[order]
        for k in range(count):
            new[k] = boys[k]
    for h in range(_count(pair_rank)):
        columns, own = (
            work.hermite[h, fit.first_columns[rank] : fit.first_columns[rank + 1]],
            tables.powers[h],
        )
        for k in range(len(columns)):
            columns[k] = 0
        for term in range(fit.first_terms[rank], fit.first_terms[rank + 1]):
            m, t, u, v = fit.terms[term, 0], fit.terms[term, 1], fit.terms[term, 2], fit.terms[term, 3]
            source = derivatives[tables.place[own[0] + t, own[1] + u, own[2] + v]]
            _add(columns[m * count :], fit.coefficients[term], source, count)
