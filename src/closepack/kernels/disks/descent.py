"""Forces over a list of pairs, and the search direction of the minimiser."""

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.kernels.disks.potentials import Potential, pair_energy
from closepack.kernels.inner import inner
from closepack.kernels.jit import inline, kernel


@inline
def _difference(positions: Floats, i: int, j: int, axis: int, box: float) -> float:
    difference = positions[i, axis] - positions[j, axis]
    return difference - box * np.rint(difference * (1.0 / box))


@kernel
def pair_gradient(
    positions: Floats,
    box: float,
    pairs: Ints,
    contacts: Floats,
    scale: float,
    kind: int,
    cutoff: float,
    gradient: Floats,
) -> tuple[float, float]:
    """Add ∂E/∂x to `gradient`, and return E and the virial −Σr·du/dr. Pair k has σ = scale · contacts[k]."""
    potential, solid = Potential(kind, cutoff), positions.shape[1] == 3
    energy = virial = 0.0
    for k in range(len(pairs)):
        i, j = pairs[k, 0], pairs[k, 1]
        dx, dy = _difference(positions, i, j, 0, box), _difference(positions, i, j, 1, box)
        dz = _difference(positions, i, j, 2, box) if solid else 0.0
        inverse_area = 1.0 / (scale * contacts[k]) ** 2
        s = (dx * dx + dy * dy + dz * dz) * inverse_area
        if s >= cutoff * cutoff:
            continue
        pair, slope = pair_energy(potential, s)
        energy += pair
        virial -= 2.0 * s * slope
        pull = 2.0 * slope * inverse_area
        gradient[i, 0] += pull * dx
        gradient[j, 0] -= pull * dx
        gradient[i, 1] += pull * dy
        gradient[j, 1] -= pull * dy
        if solid:
            gradient[i, 2] += pull * dz
            gradient[j, 2] -= pull * dz
    return energy, virial


@kernel
def largest_shift(positions: Floats, origins: Floats) -> float:
    largest = 0.0
    for i in range(len(positions)):
        squared = 0.0
        for axis in range(positions.shape[1]):
            squared += (positions[i, axis] - origins[i, axis]) ** 2
        largest = max(largest, squared)
    return largest**0.5


@inline
def _add(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@kernel
def apply_inverse_hessian(
    steps: Floats, changes: Floats, curvatures: Floats, stored: int, weights: Floats, vector: Floats
) -> None:
    """Multiply the vector in place by the L-BFGS inverse Hessian (the two-loop recursion).

    The rows of `steps` and `changes` are a ring of the latest moves and changes of gradient, of which
    `stored` have been written. `curvatures` holds their dot products.
    """
    memory = len(steps)
    oldest = max(stored - memory, 0)
    for age in range(stored - 1, oldest - 1, -1):
        k = age % memory
        weights[k] = inner(steps[k], vector) / curvatures[k]
        _add(vector, -weights[k], changes[k])
    newest = (stored - 1) % memory
    scale = curvatures[newest] / inner(changes[newest], changes[newest])
    for i in range(len(vector)):
        vector[i] *= scale
    for age in range(oldest, stored):
        k = age % memory
        _add(vector, weights[k] - inner(changes[k], vector) / curvatures[k], steps[k])
