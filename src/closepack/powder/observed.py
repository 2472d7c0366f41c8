"""A measured pattern made ready for fitting: one wavelength, no background, and an even grid of 1/d."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage, signal

from closepack.arrays import Bools, Floats, Ints
from closepack.errors import InputError
from closepack.kernels.powder_lines import Peaks
from closepack.kernels.powder_profile import Target
from closepack.powder.pattern import TUBES, PowderPattern, doublet_of, inverse_spacing_at, two_theta_at

DEGREE = np.radians(1) / TUBES["Cu"][0]  # in Å⁻¹: one degree of 2θ with copper, at low angle
# Beyond 2 Å, a predicted crystal's atoms are too far off for its intensities to tell anything.
RANGE = 1 / 40, 1 / 2.0  # Å⁻¹
_LEAST_SPAN, _COARSEST_STEP, _FINE_STEP = 8 * DEGREE, 0.25 * DEGREE, 0.01 * DEGREE
_WIDTH_PER_SIGMA = np.sqrt(8 * np.log(2))
_BLUR = 0.1 * DEGREE  # hides what differs between instruments: asymmetry, tails and anisotropic widths
SIGNIFICANT = 4.0  # times the noise
_FEWEST_PEAKS = 4
_FAINTEST = 0.003  # of the highest peak


@dataclass(frozen=True, eq=False)
class Observed:
    """`net` is the blurred intensity above the background, at most 1, on `grid` in Å⁻¹.

    `width` is that of its peaks at half height, and `measured` is false where the file has a gap.
    """

    wavelength: float
    grid: Floats
    net: Floats
    noise: Floats
    measured: Bools
    width: float
    doublet: bool

    @property
    def two_theta(self) -> Floats:
        return two_theta_at(self.grid, self.wavelength)

    @property
    def step(self) -> float:
        return float(self.grid[1] - self.grid[0])

    @cached_property
    def target(self) -> Target:
        """The misfit is on a square-root scale, so that weak peaks count. It is 1 for a background alone."""
        softening = 0.5 * np.abs(self.net).mean() + 5 * self.noise
        rooted = self.net / (np.sqrt(softening + np.abs(self.net)) + np.sqrt(softening))
        spacing = max(4 * DEGREE, 12 * self.width)
        knots = np.linspace(self.grid[0], self.grid[-1], round(np.ptp(self.grid) / spacing) + 2)
        background = np.array([np.interp(self.grid, knots, row) for row in np.eye(len(knots))])
        curves, values = background.T[self.measured], rooted[self.measured]
        weight = self.measured / np.linalg.norm(values - curves @ np.linalg.lstsq(curves, values)[0])
        rest = np.zeros_like(rooted)
        return Target(float(self.grid[0]), self.step, self.width, rooted, softening, weight, rest, background)

    @cached_property
    def peaks(self) -> Peaks:
        return self.peaks_of(self.net)

    def peaks_of(self, profile: Floats) -> Peaks:
        """Find peaks and shoulders, as the maxima of the downward curvature."""
        sigma = self.width / self.step / _WIDTH_PER_SIGMA
        # Scaled so that a lone peak's sharpness is about its height.
        sharpness = -1.4 * sigma**2 * ndimage.gaussian_filter1d(profile, sigma / 2, order=2, mode="nearest")
        floor = np.maximum(SIGNIFICANT * self.noise, _FAINTEST)
        found, _ = signal.find_peaks(sharpness, height=floor / 2)
        found = found[(profile[found] > floor[found]) & self.measured[found]]
        position = self.grid[found] + self.step * _summit(sharpness, found)
        reach = 2 * DEGREE
        density = np.exp(-0.5 * ((position[:, None] - position) / reach) ** 2).sum(axis=1) / (2.5 * reach)
        start = float(self.grid[0])
        return Peaks(position, profile[found], density, 0.2 * self.width, start, self.step, profile)


def observe(pattern: PowderPattern) -> Observed:
    wavelength = pattern.wavelength
    if wavelength is None:
        raise InputError("the wavelength is not stated: give it, as in --wavelength 0.7 or --wavelength Cu")
    tube = doublet_of(wavelength)
    wavelength = tube[0] if tube and abs(wavelength - tube[0]) > 2e-4 else wavelength
    places, counts = _usable(pattern, wavelength)
    fine = np.arange(places[0], places[-1], _FINE_STEP)
    raw, step = _rebinned(places, counts, fine), float(np.median(np.diff(places)))

    rough = _blurred(raw, _BLUR)
    own_width = _peak_width(rough - _background(rough, 4 * DEGREE))
    blur = max(_BLUR, own_width / 2, 1.5 * step)
    sharp: Floats = raw - _background(_blurred(raw, blur), max(2 * DEGREE, 10 * own_width))
    doublet = tube is not None and _shows_doublet(fine, sharp, tube[1] / tube[0])
    if tube and doublet:
        sharp = _without_second_line(fine, sharp, tube[1] / tube[0])
    averaged = 2 * np.sqrt(np.pi) * blur / _WIDTH_PER_SIGMA / step  # points, by the blur
    noise = _noise(places, counts, fine) / np.sqrt(averaged)
    net = _blurred(sharp, blur) - noise  # the background runs along the troughs of the noise
    if not (net > 2 * SIGNIFICANT * noise + 1e-9 * np.abs(counts).max()).any():
        raise InputError("no peak stands out from the noise: the sample may be amorphous")

    width = max(_peak_width(net), blur)
    kept = slice(None, None, int(width / 3 / _FINE_STEP))
    grid, after = fine[kept], np.searchsorted(places, fine[kept]).clip(1)
    measured = places[after] - places[after - 1] < max(3 * step, width)
    observed = Observed(
        wavelength, grid, net[kept] / net.max(), noise[kept] / net.max(), measured, width, doublet
    )
    if (count := len(observed.peaks.position)) < _FEWEST_PEAKS:
        raise InputError(f"too few peaks stand out to fit a cell ({count}): the sample may be amorphous")
    return observed


def _usable(pattern: PowderPattern, wavelength: float) -> tuple[Floats, Floats]:
    """Return 1/d and the counts within range, without the zeros that stand for points not measured."""
    places, counts = inverse_spacing_at(pattern.two_theta, wavelength), pattern.intensity
    kept = (places > RANGE[0]) & (places < RANGE[1]) & (np.diff(places, prepend=-np.inf) > 0)
    if counts.any() and counts[counts != 0].min() > np.abs(np.diff(counts)).mean():
        kept &= counts != 0
    places, counts = places[kept], counts[kept]
    first, last = two_theta_at(np.array(RANGE), wavelength)
    if len(places) < 2 or np.ptp(places) < _LEAST_SPAN:
        raise InputError(
            f"too little of the pattern lies between {first:.1f}° and {last:.1f}°, which is what is fitted "
            f"at {wavelength:g} Å: check the wavelength, and that the angles are 2θ"
        )
    if np.median(np.diff(places)) > _COARSEST_STEP:
        raise InputError(
            "the steps are too coarse to show peaks: give the whole profile, not a list of peaks"
        )
    return places, counts


def _rebinned(places: Floats, counts: Floats, grid: Floats) -> Floats:
    """Average the measured curve over each step of the grid, so that no narrow peak falls between."""
    area = np.concatenate([[0], np.cumsum(np.diff(places) * (counts[1:] + counts[:-1]) / 2)])
    edges = (np.append(grid, grid[-1] + _FINE_STEP) - _FINE_STEP / 2).clip(places[0], places[-1])
    return np.diff(np.interp(edges, places, area)) / np.diff(edges)


def _blurred(curve: Floats, width: float) -> Floats:
    return ndimage.gaussian_filter1d(curve, width / _WIDTH_PER_SIGMA / _FINE_STEP, mode="reflect")


def _background(curve: Floats, window: float) -> Floats:
    """Return the smoothed morphological opening: what is left without everything narrower than the window."""
    size = round(window / _FINE_STEP)
    # At the low end a rise is background. At the high end it is a peak that was cut.
    padded = np.pad(np.pad(curve, (size, 0), "edge"), (0, size), "reflect")
    opened = ndimage.grey_opening(padded, size)[size:-size]
    return _blurred(np.pad(opened, size, "reflect", reflect_type="odd"), window / 3)[size:-size]


def _noise(places: Floats, counts: Floats, grid: Floats) -> Floats:
    """Estimate one point's standard deviation from second differences, as intensities need not be counts."""
    blocks = min(len(places) // 60 + 1, 25)
    spread = [np.median(block) for block in np.array_split(np.abs(np.diff(counts, 2)), blocks)]
    centres = [block.mean() for block in np.array_split(places, blocks)]
    return np.interp(grid, centres, spread) / (0.6745 * np.sqrt(6))


def _strongest(curve: Floats, count: int) -> Ints:
    found, shape = signal.find_peaks(curve, prominence=0.1 * max(curve.max(), 0))
    return found[np.argsort(-shape["prominences"])[:count]]


def _peak_width(curve: Floats) -> float:
    """Overlaps only widen peaks, so the narrower of the strong ones are the truest."""
    widths = signal.peak_widths(curve, _strongest(curve, 10))[0]
    return float(np.quantile(widths, 0.4)) * _FINE_STEP if len(widths) else _BLUR


def _shows_doublet(grid: Floats, net: Floats, ratio: float) -> bool:
    """Kα₂ keeps half a peak's height at its place. Peaks too broad to tell are taken to have it."""
    net = _blurred(net, 0.03 * DEGREE)
    found = _strongest(net * grid**4, 7)  # the two lines part at high angles
    return not len(found) or np.median(np.interp(grid[found] * ratio, grid, net) / net[found]) > 0.47


def _without_second_line(grid: Floats, net: Floats, ratio: float) -> Floats:
    """After W. A. Rachinger, J. Sci. Instrum. 25, 254 (1948), as a series."""
    return np.sum([(-0.5) ** k * np.interp(grid / ratio**k, grid, net) for k in range(10)], axis=0)


def _summit(curve: Floats, found: Ints) -> Floats:
    """Return how far from each maximum, in steps, the parabola through its neighbours peaks."""
    before, at, after = curve[found - 1], curve[found], curve[found + 1]
    return 0.5 * (after - before) / np.maximum(2 * at - before - after, 1e-30)
