"""Patterns with the faults of real ones, made by other formulas than those that closepack fits."""

from dataclasses import replace

import numpy as np
from scipy.special import voigt_profile

from closepack.powder.pattern import TUBES, PowderPattern, two_theta_at
from closepack.powder.reflections import reflections_of
from closepack.powder.simulate import lorentz_polarisation, squared_structure_factors


def strained(crystal, largest, rng):
    """Strain the cell at random within its symmetry, and carry the molecules along as rigid bodies."""
    strain = np.tensordot(rng.normal(size=6), reflections_of(crystal).strains, 1)
    strain *= largest / np.abs(np.linalg.eigvalsh(strain)).max()
    moves = (crystal.centroids @ strain)[crystal.molecule]
    return replace(crystal, cell=crystal.cell + crystal.cell @ strain, positions=crystal.positions + moves)


def measured(crystals, shares, rng):
    """Return the counts of a mixture, on a laboratory instrument or, one time in four, at a synchrotron."""
    if rng.random() < 0.75:
        lines, width, step = [(TUBES["Cu"][0], 1), (TUBES["Cu"][1], 0.5)], rng.uniform(0.07, 0.25), 0.02
    else:
        lines, width, step = [(rng.uniform(0.6, 1.2), 1)], rng.uniform(0.02, 0.06), 0.005
    wavelength = lines[0][0]
    scale = wavelength / TUBES["Cu"][0]
    angles = np.arange(4 * scale, rng.uniform(35, 50) * scale, step)
    true_angles = angles - rng.uniform(-0.1, 0.1) * scale
    peaks = sum(
        share * _peaks(crystal, true_angles, lines, width, rng)
        for crystal, share in zip(crystals, shares, strict=True)
    )
    air, halo = np.exp(-angles / (6 * scale)), np.exp(-(((angles / scale - 22) / 7) ** 2))
    background = rng.uniform(0.01, 0.15) * (1 + rng.uniform(0, 4) * air + rng.uniform(0, 1) * halo)
    counts = rng.poisson(10 ** rng.uniform(3, 4.5) * (peaks / peaks.max() + background))
    return PowderPattern(angles, counts.astype(float), wavelength)


def _peaks(crystal, angles, lines, width, rng):
    """Voigt peaks of total area 1, with thermal motion and March–Dollase texture about a low-index normal."""
    crystal = crystal.reduced()
    hkl, squares = squared_structure_factors(crystal, 0.02, 0.56)
    reciprocal = np.linalg.inv(crystal.cell).T
    spacing = np.linalg.norm(hkl @ reciprocal, axis=1)
    axis = (
        np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]])[rng.integers(6)]
        @ reciprocal
    )
    cosine, ratio = hkl @ reciprocal @ axis / spacing / np.linalg.norm(axis), rng.uniform(0.7, 1.3)
    squares *= ((ratio * cosine) ** 2 + (1 - cosine**2) / ratio) ** -1.5
    squares *= np.exp(-rng.uniform(2, 7) * spacing**2 / 2)
    spacing, same = np.unique(spacing.round(7), return_inverse=True)
    squares, lorentzian = np.bincount(same, squares), rng.uniform(0.1, 0.7)
    offsets = np.linspace(-30, 30, 3001)
    shape = voigt_profile(offsets, (1 - lorentzian) ** 0.5 / 2.355, lorentzian / 2)
    total = np.zeros_like(angles)
    for wavelength, weight in lines:
        centres = two_theta_at(spacing, wavelength)
        areas = weight * squares * lorentz_polarisation(centres)
        widths = width * (0.8 + spacing)
        for centre, area, own in zip(centres, areas, widths, strict=True):
            near = slice(*np.searchsorted(angles, [centre - 30 * own, centre + 30 * own]))
            total[near] += area / own * np.interp((angles[near] - centre) / own, offsets, shape)
    return total / total.sum()
