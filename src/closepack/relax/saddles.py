"""Finding out whether a minimum in a group is still one when every molecule of its cell moves freely."""

from functools import cache

import numpy as np

from closepack.arrays import Bools, Floats
from closepack.crystal.candidates import Relaxed
from closepack.crystal.groups import space_group
from closepack.crystal.packings import in_p1
from closepack.energy.lattice import FULL, QUICK, Minimised, Relaxer
from closepack.energy.model import EnergyModel
from closepack.relax.stages import with_outcome

_PROBE, _PUSH = 0.02, 0.3  # Å
_UNSTABLE = -0.15  # kJ/mol/Å², beyond the noise of the quick model
_MOST_DESCENTS = 3


def _downhill(pose: Floats, bodies: int, relaxer: Relaxer) -> Floats | None:
    """Return the direction of most negative curvature, from central differences of the gradient.

    Flexible molecules keep their shapes in that, since they have twenty times as many ways to move.
    """
    steps = _PROBE * np.eye(6 + 6 * bodies)
    probes = relaxer.measure(relaxer.displaced(pose, np.vstack([steps, -steps])))
    if not np.isfinite(probes.energies).all():
        return None
    forward, backward = np.split(probes.gradients[:, : len(steps)], 2)
    hessian = (forward - backward) / (2 * _PROBE)
    curvatures, modes = np.linalg.eigh((hessian + hessian.T) / 2)
    return modes[:, 0] if curvatures[0] < _UNSTABLE else None


def below_saddle(pose: Floats, bodies: int, quick: Relaxer, full: Relaxer) -> Minimised | None:
    """Follow unstable modes of a pose in P1 down to a minimum. Return None if it is one already."""
    lower = None
    for _ in range(_MOST_DESCENTS):
        direction = _downhill(pose, bodies, quick)
        if direction is None:
            break
        found = full.relax(quick.relax(quick.displaced(pose, _PUSH * direction[None])).poses)
        if not found.converged[0] or (lower is not None and found.energies[0] > lower.energies[0] - 1e-3):
            break
        lower, pose = found, found.poses[0]
    return lower


def past_saddles(minima: Relaxed, checked: Bools, energy: EnergyModel) -> Relaxed:
    """A checked minimum that is only a saddle without its symmetry goes on downhill in P1."""
    p1 = space_group(1)
    relaxer = cache(
        lambda conformations, accuracy: energy.relaxer(conformations, p1, accuracy, accuracy is FULL)
    )
    lower = {}
    for row in np.flatnonzero(checked & minima.converged).tolist():
        group = minima.group(row)
        unit = minima.conformations(row)
        conformations, pose = unit * len(group.rotations), in_p1(group, minima.pose(row), len(unit))
        outcome = below_saddle(
            pose, len(conformations), relaxer(conformations, QUICK), relaxer(conformations, FULL)
        )
        if outcome is not None:
            found = with_outcome(minima, row, conformations, p1, outcome, energy)
            if found.energies_kj_mol[0] < minima.energies_kj_mol[row] - 1e-3:
                lower[row] = found
    rows = np.arange(len(minima))
    rows[list(lower)] = len(minima) + np.arange(len(lower))
    return Relaxed.joined([minima, *lower.values()])[rows]
