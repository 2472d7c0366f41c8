"""Which peak is which line? A beam search over assignments, each with a Kalman filter on the strain.

Positions are 1/d in Å⁻¹. A line at s₀ moves to s with (s²/s₀² − 1)/2 = design · state, which is linear in
the strain of the reciprocal metric and, near enough, in the zero shift. So each assignment narrows where
the next line can lie, and after a few lines the wrong ones find no peaks.
"""

import math
from typing import NamedTuple

from closepack.arrays import Floats, Ints
from closepack.kernels.jit import inline, kernel, routine

_GATE = 3.5  # standard deviations
_HIDDEN, _ABSENT = math.log(0.25), math.log(0.02)  # the odds of no peak, where there is intensity or none
# The spread of ln(peak / line). A peak is more often too high, since it may hold other lines too.
_TOO_LOW, _TOO_HIGH = 0.7, 1.1
_RIGHT_HEIGHT = 0.5  # ln odds


class Peaks(NamedTuple):
    """Measured peaks in rising order, with `density` of them per Å⁻¹ nearby, and the profile on its grid."""

    position: Floats
    height: Floats
    density: Floats
    uncertainty: float
    start: float
    step: float
    profile: Floats


class Beam(NamedTuple):
    """Two generations of hypotheses, shape (2, width, ...), and a heap of the next one's best steps."""

    odds: Floats
    state: Floats
    covariance: Floats
    gain: Floats
    heap_odds: Floats
    heap_steps: Ints


@routine
def _offer(beam: Beam, odds: float, parent: int, peak: int) -> None:
    """Put a step in place of the worst one kept, if it is better."""
    heap, steps, at = beam.heap_odds, beam.heap_steps, 0
    if odds <= heap[0]:
        return
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= odds:
            break
        heap[at], steps[at, 0], steps[at, 1] = heap[child], steps[child, 0], steps[child, 1]
        at = child
    heap[at], steps[at, 0], steps[at, 1] = odds, parent, peak


@inline
def _predict(beam: Beam, side: int, parent: int, row: Floats) -> tuple[float, float]:
    """Return the mean and variance of a line's relative shift, and leave covariance · row in `gain`."""
    mean = variance = 0.0
    for i in range(len(row)):
        total = 0.0
        for j in range(len(row)):
            total += beam.covariance[side, parent, i, j] * row[j]
        beam.gain[i] = total
        mean += row[i] * beam.state[side, parent, i]
        variance += row[i] * total
    return mean, variance


@routine
def _branch(
    beam: Beam, side: int, parent: int, row: Floats, line: float, height: float, peaks: Peaks
) -> None:
    """Offer each peak that the line could be, by its odds against a peak that lies there by chance."""
    mean, variance = _predict(beam, side, parent, row)
    spread = math.sqrt(variance + (peaks.uncertainty / line) ** 2) * line
    expected = line * math.sqrt(max(1 + 2 * mean, 0.0))
    odds, point = beam.odds[side, parent], round((expected - peaks.start) / peaks.step)
    if 0 <= point < len(peaks.profile):
        _offer(beam, odds + (_HIDDEN if peaks.profile[point] > 0.4 * height else _ABSENT), parent, -1)
    else:
        _offer(beam, odds, parent, -1)
    for peak in range(len(peaks.position)):
        offset = (peaks.position[peak] - expected) / spread
        if offset > _GATE:
            break
        if offset > -_GATE:
            ratio = math.log(peaks.height[peak] / height)
            chance = math.sqrt(2 * math.pi) * spread * peaks.density[peak]
            misfit = offset**2 + (ratio / (_TOO_HIGH if ratio > 0 else _TOO_LOW)) ** 2
            _offer(beam, odds + _RIGHT_HEIGHT - math.log(chance) - misfit / 2, parent, peak)


@kernel
def assign_lines(position: Floats, height: Floats, design: Floats, peaks: Peaks, beam: Beam) -> int:
    """Take the lines in turn, from the prior in generation 0. Return the generation that holds the result."""
    side, size = 0, design.shape[1]
    for line in range(len(position)):
        row = design[line]
        for slot in range(len(beam.heap_odds)):
            beam.heap_odds[slot] = -math.inf
        for parent in range(len(beam.heap_odds)):
            if beam.odds[side, parent] > -math.inf:
                _branch(beam, side, parent, row, position[line], height[line], peaks)
        for slot in range(len(beam.heap_odds)):
            beam.odds[1 - side, slot] = beam.heap_odds[slot]
            if beam.heap_odds[slot] == -math.inf:
                continue
            parent, peak = beam.heap_steps[slot, 0], beam.heap_steps[slot, 1]
            mean, variance = _predict(beam, side, parent, row)
            weight = surprise = 0.0
            if peak >= 0:
                weight = 1 / (variance + (peaks.uncertainty / position[line]) ** 2)
                surprise = ((peaks.position[peak] / position[line]) ** 2 - 1) / 2 - mean
            for i in range(size):
                gain = weight * beam.gain[i]
                beam.state[1 - side, slot, i] = beam.state[side, parent, i] + gain * surprise
                for j in range(size):
                    before = beam.covariance[side, parent, i, j]
                    beam.covariance[1 - side, slot, i, j] = before - gain * beam.gain[j]
        side = 1 - side
    return side
