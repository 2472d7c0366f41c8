"""Energy minimisation for jamming, compressed starts and rigid molecules."""

from collections.abc import Callable

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.disks.configuration import Configuration
from closepack.kernels.disks.descent import apply_inverse_hessian, largest_shift, pair_gradient
from closepack.kernels.disks.potentials import Potential

_MEMORY = 10
_LONGEST_MOVE = 0.1  # of any variable in one step, so that particles do not pass through each other
_SKIN = 0.5


class PairForces:
    """A pair potential on a neighbour list that renews itself. Sites of one body do not interact."""

    def __init__(self, radii: Floats, box: float, potential: Potential, sites_per_body: int = 1) -> None:
        self._radii, self._box, self._potential, self._sites_per_body = radii, box, potential, sites_per_body
        self._range = 2 * float(radii.max()) * potential.cutoff
        self._listed_scale = -np.inf
        self._origins: Floats = np.empty(0)
        self._pairs: Ints = np.empty((0, 2), np.uint32)
        self._contacts: Floats = np.empty(0)

    def __call__(self, positions: Floats, scale: float = 1.0) -> tuple[float, float, Floats]:
        """Return the energy, the virial and ∂E/∂x, with all radii multiplied by `scale`."""
        slack = _SKIN - max(scale - self._listed_scale, 0.0) * self._range
        if slack <= 0 or 2 * largest_shift(positions, self._origins) > slack:
            self._list_pairs(positions, scale)
        gradient = np.zeros(positions.shape)
        energy, virial = pair_gradient(
            positions, self._box, self._pairs, self._contacts, scale, *self._potential, gradient
        )
        return energy, virial, gradient

    def gradient(self, flat_positions: Floats) -> Floats:
        return self(flat_positions.reshape(len(self._radii), -1))[2].ravel()

    def _list_pairs(self, positions: Floats, scale: float) -> None:
        self._origins, self._listed_scale = positions.copy(), scale
        sites = Configuration(positions, self._radii, self._box)
        pairs = sites.pairs_within(scale * self._range + _SKIN).astype(np.uint32)
        contacts = self._radii[pairs[:, 0]] + self._radii[pairs[:, 1]]
        kept = pairs[:, 0] // self._sites_per_body != pairs[:, 1] // self._sites_per_body
        if self._radii.min() < self._radii.max():  # small particles do not reach as far as the largest
            gaps = np.linalg.norm(sites.bonds(pairs), axis=1) - scale * self._potential.cutoff * contacts
            kept &= gaps <= _SKIN
        self._pairs, self._contacts = pairs[kept], contacts[kept]


def _dot(first: Floats, second: Floats) -> float:
    return float(np.einsum("i,i", first, second))  # BLAS would round differently on another number of cores


def minimise(
    gradient_at: Callable[[Floats], Floats], start: Floats, tolerance: float, most_steps: int
) -> tuple[Floats, bool]:
    """Descend by L-BFGS until no gradient component exceeds the tolerance; also say whether that was reached.

    The line search reads slopes alone. Near jamming, differences of energy are lost in rounding long
    before the forces balance, which stops SciPy's minimisers early.
    """
    point, gradient = start, gradient_at(start)
    steps, changes = np.empty((2, _MEMORY, len(start)))
    curvatures, weights = np.empty((2, _MEMORY))
    stored = 0
    for _ in range(most_steps):
        if np.abs(gradient).max() <= tolerance:
            return point, True
        step = -gradient
        if stored:
            apply_inverse_hessian(steps, changes, curvatures, stored, weights, step)
        longest = np.abs(step).max()
        if longest > _LONGEST_MOVE:
            step *= _LONGEST_MOVE / longest
        slope = _dot(step, gradient)
        while True:
            new_point = point + step
            new_gradient = gradient_at(new_point)
            new_slope = _dot(step, new_gradient)
            if new_slope <= 0.9 * abs(slope):  # by the trapezium rule the energy fell
                break
            shrink = max(0.1, abs(slope) / (abs(slope) + new_slope))
            step *= shrink
            slope *= shrink
        if new_slope - slope > 1e-8 * abs(slope):
            slot = stored % _MEMORY
            steps[slot], changes[slot], curvatures[slot] = step, new_gradient - gradient, new_slope - slope
            stored += 1
        point, gradient = new_point, new_gradient
    return point, False
