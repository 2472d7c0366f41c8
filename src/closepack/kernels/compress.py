"""Compression: minimise ½Σ overlap² + p·ln V at falling pressure, down to a jam with no overlap."""

import math
from collections.abc import Callable
from typing import Any

from closepack.arrays import Floats
from closepack.kernels.bounds import Bounds
from closepack.kernels.images import Images, Symmetry, add_to, body_count, unit_volume
from closepack.kernels.jit import inline, routine
from closepack.kernels.minimise import WORK, Descent, Limits, forget_curvature, minimiser

PRESSURE, TOLERANCE, EVALUATIONS = range(3)  # the columns of a schedule


def compressor(overlap_energy: Callable[..., tuple[float, float]]) -> Callable[..., bool]:
    """Compile compression for `overlap_energy(bodies, bounds, symmetry, pose, images, margin, gradient)`.

    That returns the energy and the deepest overlap of the bodies, grown so that they touch at `margin`.
    """

    @inline
    def enthalpy(
        model: Any, setting: tuple[float, float], symmetry: Symmetry, pose: Floats, gradient: Floats
    ) -> float:
        bodies, bounds, images = model
        pressure, margin = setting
        energy, _ = overlap_energy(bodies, bounds, symmetry, pose, images, margin, gradient)
        add_to(gradient, 0, (pressure, pressure, pressure))
        return energy + pressure * math.log(unit_volume(symmetry, pose) / bounds.volume)

    minimise = minimiser(enthalpy)

    @routine
    def compress(
        bodies: Any,
        bounds: Bounds,
        symmetry: Symmetry,
        pose: Floats,
        images: Images,
        descent: Descent,
        schedule: Floats,
    ) -> bool:
        """Run the schedule, and return whether the jam is free of overlap.

        The last stage grows the bodies by a margin deeper than their overlaps. Dilating the cell
        instead would not do: it drives hooked bodies further into each other.
        """
        size = bounds.thickness
        unit_pressure = body_count(pose) * size * size
        forget_curvature(descent, 2.0)
        margin, deepest, pressure = 0.0, 0.0, 1.0
        last = len(schedule) - 1
        for attempt in range(last + 6):
            stage = min(attempt, last)
            previous, pressure = pressure, unit_pressure * schedule[stage, PRESSURE]
            if stage == last:
                margin = 1.25 * deepest * pressure / previous
            decrease = pressure * schedule[stage, TOLERANCE]
            limits = Limits(
                decrease, math.inf, 0.25 * size, int(schedule[stage, EVALUATIONS]) * body_count(pose), 0.0
            )
            minimise((bodies, bounds, images), (pressure, margin), symmetry, pose, descent, limits)
            _, deepest = overlap_energy(bodies, bounds, symmetry, pose, images, margin, descent.vectors[WORK])
            if deepest == math.inf or (stage == last and deepest <= margin):
                break
        return deepest <= margin

    return compress
