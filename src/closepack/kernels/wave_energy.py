"""The reciprocal-space half of the Ewald sums, for electrostatics and for dispersion.

    E = (1/V) Σₖ [2π·exp(−b²)/k² · |S(k)|² − ½π^1.5·α³·f(b) · |D(k)|²],   b = k/2α,
    f = ⅓[(1 − 2b²)·exp(−b²) + 2√π·b³·erfc(b)],

where S = Σ (q + iμ·k − kQk)·exp(ik·r) and D = Σ √C·exp(ik·r) run over the cell. Electrostatics has no
k = 0 term, so a polar crystal is taken to have its surface charge screened.

A group with a centre of inversion has one at its origin. The two halves of its cell then give conjugate
sums, so one half is enough.

P. P. Ewald, Ann. Phys. 369, 253 (1921); for dispersion, D. E. Williams, Acta Crystallogr. A 27, 452 (1971);
for multipoles, A. Aguado and P. A. Madden, J. Chem. Phys. 119, 7471 (2003).
"""

import math
from typing import NamedTuple

from closepack.arrays import Floats, Ints
from closepack.kernels.bundles import (
    BY_MOMENTS,
    Bundles,
    LaneVector,
    X,
    add_lanes,
    add_moment_lanes,
    column,
    get_vector,
)
from closepack.kernels.images import (
    TOO_MANY,
    Images,
    Symmetry,
    add_stress,
    add_to,
    body_count,
    centre_of,
    find_images,
    primitive_lattice,
    rotation_of,
)
from closepack.kernels.jit import Scratch, inline, routine
from closepack.kernels.lanes import WIDTH, Lanes, filled, get, if_less, put, sqrt, total
from closepack.kernels.pair_energy import CHARGE, DIPOLE, DISPERSION, Splitting, quadrupole_at, totals
from closepack.kernels.special import decay, scaled_erfc, wave
from closepack.kernels.vectors import (
    IDENTITY,
    Matrix,
    add,
    compose,
    cross,
    determinant,
    distance_between,
    dot,
    inverse,
    load,
    load_matrix,
    project,
    scale,
    scale_matrix,
    store_matrix,
    subtract,
    symmetric_product,
    transform,
    transpose,
)

SLACK = 0.04  # the strain that a list of waves outlasts
MULTIPLICITY = 3  # the row of `WaveVectors.indices` after h, k and l


class WaveVectors(NamedTuple):
    """The wave vectors that symmetry does not relate, and the workspace of the sum."""

    indices: Scratch[Floats]  # (4, capacity)
    listed: Scratch[Ints]  # (1,) their count, or TOO_MANY before there is a list
    lattice: Symmetry  # P1, to walk the reciprocal lattice as if it were a packing
    pose: Scratch[Floats]  # that packing, when the list was made
    images: Scratch[Images]
    radii: Floats  # (1,) zero
    phases: Scratch[Floats]  # (operations·sites, 2·WIDTH) cosines and sines
    atoms: Ints  # (bodies,) sites without the padding
    total_dispersion: float  # Σ √C over the asymmetric unit
    operations: Ints  # those to sum over: with a centre of inversion, only the proper ones
    by_site: Scratch[Floats]  # (sites, 3·PARTS·WIDTH), or no rows for rigid bodies: see `add_lanes`


@routine
def _list_waves(waves: WaveVectors, symmetry: Symmetry, reciprocal: Matrix, cutoff: float) -> int:
    """Of each set of equivalent waves, keep the one that leans most along a generic direction."""
    store_matrix(waves.pose, 0, reciprocal)
    found = find_images(waves.lattice, waves.pose, waves.radii, cutoff * (1.0 + SLACK), waves.images)
    if found == TOO_MANY:
        return TOO_MANY
    direction, count = (0.8191725134, 0.4710342171, 0.3272430865), 0
    for image in waves.images[:found]:
        k = transform((image.shift[0], image.shift[1], image.shift[2]), reciprocal)
        ties = 0
        for operation in range(len(symmetry.shifts)):
            lead = abs(dot(transform(k, load_matrix(symmetry.turns, 3 * operation)), direction)) - abs(
                dot(k, direction)
            )
            if lead > 1e-9:
                ties = 0
                break
            ties += lead > -1e-9
        if ties:
            for axis in range(3):
                waves.indices[axis, count] = round(image.shift[axis])
            waves.indices[MULTIPLICITY, count] = 2.0 * image.weight * len(symmetry.shifts) / ties
            count += 1
    for padding in range(count, count + WIDTH):
        waves.indices[0, padding], waves.indices[MULTIPLICITY, padding] = 1.0, 0.0
    return count


@inline
def _add_stresses(gradient: Floats, u: LaneVector, v: LaneVector) -> None:
    add_stress(gradient, IDENTITY[0], totals(scale(u[0], v)))
    add_stress(gradient, IDENTITY[1], totals(scale(u[1], v)))
    add_stress(gradient, IDENTITY[2], totals(scale(u[2], v)))


@inline
def _amplitude(bundles: Bundles, splitting: Splitting, site: int, k: LaneVector) -> tuple[Lanes, Lanes]:
    """Return q + iμ·k − kQk."""
    real, imaginary = filled(k[0], bundles.sites[CHARGE, site]), filled(k[0], 0.0)
    if splitting.multipoles:
        real -= dot(k, transform(k, quadrupole_at(bundles.sites, site)))
        imaginary = dot(k, column(bundles.sites, DIPOLE, site))
    return real, imaginary


@routine
def wave_energy(
    bundles: Bundles,
    splitting: Splitting,
    waves: WaveVectors,
    symmetry: Symmetry,
    pose: Floats,
    gradient: Floats,
) -> float:
    """Return the energy per asymmetric unit, and add its gradient."""
    lattice = primitive_lattice(symmetry, pose)
    reciprocal = scale_matrix(2.0 * math.pi, transpose(inverse(lattice)))
    strain = distance_between(compose(inverse(reciprocal), load_matrix(waves.pose, 0)), IDENTITY)
    if waves.listed[0] == TOO_MANY or not strain < SLACK:
        waves.listed[0] = _list_waves(waves, symmetry, reciprocal, splitting.wave_cutoff)
        if waves.listed[0] == TOO_MANY:
            return math.inf

    alpha, operations, sites = splitting.alpha, len(symmetry.shifts), bundles.sites
    per_volume = 1.0 / (abs(determinant(lattice)) * operations)
    attraction = -0.5 * math.pi**1.5 * alpha**3 * per_volume
    energy = attraction * (operations * waves.total_dispersion) ** 2 / 3.0
    halves = operations / len(waves.operations)
    for first in range(0, waves.listed[0], WIDTH):
        k = transform(get_vector(waves.indices, 0, first), reciprocal)
        zero = filled(k[0], 0.0)
        s_real, s_imaginary, d_real, d_imaginary = zero, zero, zero, zero
        for operation in waves.operations:
            turned = project(k, load_matrix(symmetry.turns, 3 * operation))
            shift = dot(k, transform(load(symmetry.shifts, operation), load_matrix(pose, 0)))
            for body in range(body_count(pose)):
                local, start = (
                    project(turned, rotation_of(pose, body)),
                    shift + dot(turned, centre_of(pose, body)),
                )
                for site in range(bundles.first[body], bundles.first[body] + waves.atoms[body]):
                    cosine, sine = wave(start + dot(local, column(sites, X, site)))
                    put(waves.phases, operation * sites.shape[1] + site, 0, cosine)
                    put(waves.phases, operation * sites.shape[1] + site, WIDTH, sine)
                    real, imaginary = _amplitude(bundles, splitting, site, local)
                    s_real += real * cosine - imaginary * sine
                    s_imaginary += real * sine + imaginary * cosine
                    d_real += sites[DISPERSION, site] * cosine
                    d_imaginary += sites[DISPERSION, site] * sine

        if halves == 2.0:
            s_real, s_imaginary, d_real, d_imaginary = 2.0 * s_real, zero, 2.0 * d_real, zero
        squared = dot(k, k)
        count = if_less(squared, splitting.wave_cutoff**2, get(waves.indices, MULTIPLICITY, first), 0.0)
        b_squared = squared * (0.25 / alpha**2)
        gaussian, tail = decay(b_squared), math.sqrt(math.pi) * sqrt(b_squared) * scaled_erfc(sqrt(b_squared))
        coulomb = 2.0 * math.pi * per_volume * count
        s_weight = coulomb * (gaussian / squared - splitting.last_wave_coulomb)
        shape = gaussian * (1.0 + 2.0 * b_squared * (tail - 1.0)) * (1.0 / 3.0)
        d_weight = attraction * count * (shape - splitting.last_wave_dispersion)
        s_power, d_power = (
            s_real * s_real + s_imaginary * s_imaginary,
            d_real * d_real + d_imaginary * d_imaginary,
        )
        energy += total(s_weight * s_power + d_weight * d_power)
        by_square = attraction * count * gaussian * (tail - 1.0) * (0.25 / alpha**2) * d_power
        by_square -= coulomb * gaussian * (1.0 + b_squared) / (squared * squared) * s_power
        _add_stresses(gradient, k, scale(-2.0 * by_square, k))

        s_weight, d_weight = 2.0 * halves * s_weight, 2.0 * halves * d_weight
        s_real, s_imaginary = s_weight * s_real, s_weight * s_imaginary
        d_real, d_imaginary = d_weight * d_real, d_weight * d_imaginary
        for operation in waves.operations:
            turned = project(k, load_matrix(symmetry.turns, 3 * operation))
            for body in range(body_count(pose)):
                local = project(turned, rotation_of(pose, body))
                by_start, by_local = zero, (zero, zero, zero)
                for site in range(bundles.first[body], bundles.first[body] + waves.atoms[body]):
                    cosine = get(waves.phases, operation * sites.shape[1] + site, 0)
                    sine = get(waves.phases, operation * sites.shape[1] + site, WIDTH)
                    in_phase, lagging = (
                        s_real * cosine + s_imaginary * sine,
                        s_imaginary * cosine - s_real * sine,
                    )
                    real, imaginary = _amplitude(bundles, splitting, site, local)
                    by_phase = real * lagging - imaginary * in_phase
                    by_phase += sites[DISPERSION, site] * (d_imaginary * cosine - d_real * sine)
                    by_start += by_phase
                    by_local = add(by_local, scale(by_phase, column(sites, X, site)))
                    if len(waves.by_site):
                        add_lanes(waves.by_site, site, 0, scale(by_phase, local))
                        if splitting.multipoles:
                            diagonal, off = symmetric_product(local, scale(0.0 - in_phase, local))
                            add_moment_lanes(
                                waves.by_site, site, BY_MOMENTS, (scale(lagging, local), diagonal, off)
                            )
                    if splitting.multipoles:
                        by_local = add(by_local, scale(lagging, column(sites, DIPOLE, site)))
                        by_local = subtract(
                            by_local, scale(2.0 * in_phase, transform(local, quadrupole_at(sites, site)))
                        )
                add_to(gradient, 6 + 6 * body, totals(scale(by_start, turned)))
                add_to(gradient, 9 + 6 * body, totals(cross(by_local, local)))
                _add_stresses(gradient, scale(-1.0, turned), transform(by_local, rotation_of(pose, body)))
    add_to(gradient, 0, (-energy, -energy, -energy))
    return energy
