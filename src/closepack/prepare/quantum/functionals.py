"""The density on a grid, and the exchange-correlation potential of an LDA or GGA."""

from collections.abc import Iterable

import numpy as np
from pyscf.dft.numint import NumInt

from closepack.arrays import Floats
from closepack.prepare.quantum.grids import Block, Grid


def density_on(block: Block, orbitals: Floats) -> Floats:
    """ρ, and its gradient if the block has gradients: (1 or 4, points). The orbitals' squares sum to ρ."""
    amplitudes = orbitals[block.functions].T.astype(np.float32) @ block.values
    density = np.einsum("og,xog->xg", amplitudes[0], amplitudes).astype(float)
    density[1:] *= 2
    return density


def density_everywhere(grid: Grid, orbitals: Floats, negligible: float) -> Floats:
    """ρ and its gradient, (4, points)."""
    return np.hstack([density_on(block, orbitals) for block in grid.blocks(negligible, gradients=True)])


def potential(functional: str, grid: Grid, blocks: Iterable[Block], orbitals: Floats) -> Floats:
    matrix, evaluate = np.zeros((len(orbitals),) * 2), NumInt().eval_xc_eff
    for block in blocks:
        derivative = (
            evaluate(functional, density_on(block, orbitals), deriv=1)[1] * grid.weights[block.points]
        )
        derivative[0] /= 2
        weighted = np.einsum("xfg,xg->fg", block.values, derivative.astype(np.float32))
        matrix[np.ix_(block.functions, block.functions)] += block.values[0] @ weighted.T
    return matrix + matrix.T


def functional_energy(functional: str, grid: Grid, density: Floats) -> float:
    """From the density and its gradient at all points."""
    return float((NumInt().eval_xc_eff(functional, density, deriv=0)[0] * density[0]) @ grid.weights)
