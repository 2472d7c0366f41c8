"""BFGS over bodies and their cell, for any energy with an analytic gradient.

Each step is taken from the current pose, as a strain, shifts and turns, so no angle is ever singular.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from closepack.arrays import Floats
from closepack.kernels.images import HALF_ROOT, Symmetry, body_count, centre_of, copy_pose, rotation_of
from closepack.kernels.jit import Scratch, inline, routine
from closepack.kernels.lanes import WIDTH, filled, get, put, total
from closepack.kernels.vectors import (
    Vector,
    add,
    compose,
    inverse,
    load_matrix,
    rotation,
    store,
    store_matrix,
    transform,
)


class Descent(NamedTuple):
    """The minimiser's workspace. Its variables are all in Å: strains and turns are scaled by levers."""

    inverse_hessian: Scratch[Floats]
    vectors: Scratch[Floats]
    trial: Scratch[Floats]


class Limits(NamedTuple):
    decrease: float  # converged when the predicted decrease is below this ...
    force: float  # ... and so is every component of the gradient, per Å
    step: float  # Å
    evaluations: int
    noise: float  # a rise in energy this small may be rounding, or a term crossing its cut-off


# The rows of `Descent.vectors`, which are padded to whole lanes.
PER_LEVER, GRADIENT, _TRIAL_GRADIENT, _STEP, _CHANGE, WORK = range(6)


def new_descent(cell_lever: float, turn_levers: Floats, modes: int = 0, atoms: int = 0) -> Descent:
    """Allocate a workspace. `turn_levers` (bodies, 3) is how far a radian moves each body's surface.

    Flexible bodies have `modes` too, which come scaled, and a shape of so many `atoms`.
    """
    of_bodies = np.hstack([np.ones_like(turn_levers), turn_levers]).ravel()
    levers = np.concatenate([np.full(6, cell_lever), of_bodies, np.ones(modes)])
    vectors = np.zeros((6, len(levers) + -len(levers) % WIDTH))
    vectors[PER_LEVER, : len(levers)] = 1 / levers
    trial = np.empty((3 + 4 * len(turn_levers) + atoms, 3))
    return Descent(np.eye(len(levers), vectors.shape[1]), vectors, trial)


@inline
def forget_curvature(descent: Descent, stiffness: float) -> None:
    for i in range(len(descent.inverse_hessian)):
        for j in range(descent.inverse_hessian.shape[1]):  # a NaN in the padding would stop all descents
            descent.inverse_hessian[i, j] = 1.0 / stiffness if i == j else 0.0


@inline
def _lanes(rows: Floats) -> range:
    return range(0, rows.shape[1], WIDTH)


@inline
def _inner(rows: Floats, u: int, v: int) -> float:
    products = filled(get(rows, u, 0), 0.0)
    for first in _lanes(rows):
        products += get(rows, u, first) * get(rows, v, first)
    return total(products)


@inline
def _combine(rows: Floats, result: int, a: float, u: int, b: float, v: int) -> None:
    """Set row `result` to a·u + b·v."""
    for first in _lanes(rows):
        put(rows, result, first, a * get(rows, u, first) + b * get(rows, v, first))


@inline
def _over_levers(rows: Floats, result: int, factor: float, u: int) -> None:
    for first in _lanes(rows):
        put(rows, result, first, factor * get(rows, u, first) * get(rows, PER_LEVER, first))


@inline
def _largest(v: Floats) -> float:
    largest = 0.0
    for i in range(len(v)):
        largest = max(largest, abs(v[i]))
    return largest


@inline
def _multiply(symmetric: Floats, rows: Floats, v: int, result: int) -> None:
    for first in _lanes(rows):
        product = get(symmetric, 0, first) * rows[v, 0]
        for i in range(1, len(symmetric)):
            product += get(symmetric, i, first) * rows[v, i]
        put(rows, result, first, product)


@inline
def _keep_symmetric(symmetry: Symmetry, v: Floats) -> None:
    strain = v[0], v[1], v[2], v[3], v[4], v[5]
    for i in range(6):
        allowed = 0.0
        for j in range(6):
            allowed += symmetry.free_strain[i, j] * strain[j]
        v[i] = allowed


@inline
def _triple(v: Floats, first: int) -> Vector:
    return v[first], v[first + 1], v[first + 2]


@inline
def move(pose: Floats, step: Floats, moved: Floats) -> None:
    """Apply a step, laid out like a gradient."""
    yz, xz, xy = HALF_ROOT * step[3], HALF_ROOT * step[4], HALF_ROOT * step[5]
    stretch = (1.0 + step[0], xy, xz), (xy, 1.0 + step[1], yz), (xz, yz, 1.0 + step[2])
    cell = load_matrix(pose, 0)
    to_fractional = inverse(cell)
    for body in range(body_count(pose)):
        centre = add(centre_of(pose, body), _triple(step, 6 + 6 * body))
        store(moved, 3 + 4 * body, transform(centre, to_fractional))
        store_matrix(
            moved, 4 + 4 * body, compose(rotation(_triple(step, 9 + 6 * body)), rotation_of(pose, body))
        )
    store_matrix(moved, 0, compose(cell, stretch))


@inline
def _learn(descent: Descent, length: float, slope: float) -> None:
    """Update the inverse Hessian after the step s = −length·H·g, where slope = g·H·g.

    Powell's damping keeps it positive, and lengthens the steps where there is no curvature to meet.
    """
    h, rows = descent.inverse_hessian, descent.vectors
    _combine(rows, _STEP, -length, _STEP, 0.0, _STEP)
    _combine(rows, _CHANGE, 1.0, _TRIAL_GRADIENT, -1.0, GRADIENT)
    expected, met = length * length * slope, _inner(rows, _STEP, _CHANGE)
    if met < 0.2 * expected:
        share = 0.8 * expected / (expected - met)
        _combine(rows, _CHANGE, share, _CHANGE, (share - 1.0) * length, GRADIENT)
        met = 0.2 * expected
    _multiply(h, rows, _CHANGE, WORK)
    _combine(rows, WORK, 0.5 * (1.0 + _inner(rows, _CHANGE, WORK) / met) / met, _STEP, -1.0 / met, WORK)
    for first in _lanes(rows):
        step, work = get(rows, _STEP, first), get(rows, WORK, first)
        for i in range(len(h)):
            put(h, i, first, get(h, i, first) + rows[_STEP, i] * work + rows[WORK, i] * step)


@inline
def _move_rigidly(_: Any, pose: Floats, step: Floats, moved: Floats) -> None:
    move(pose, step, moved)


def minimiser(
    evaluate: Callable[..., float], advance: Callable[..., None] = _move_rigidly
) -> Callable[..., tuple[float, bool]]:
    """Compile BFGS for `evaluate(model, setting, symmetry, pose, gradient)`, with steps by `advance`.

    `evaluate` adds to the gradient and returns the energy, or infinity for a pose that it cannot judge.
    The curvature in `descent` carries over from one call to the next, until it is forgotten.
    """

    @routine
    def minimise(
        model: Any, setting: Any, symmetry: Symmetry, pose: Floats, descent: Descent, limits: Limits
    ) -> tuple[float, bool]:
        rows = descent.vectors
        energy, slope, length = math.inf, 0.0, 0.0
        copy_pose(pose, descent.trial)
        for evaluation in range(limits.evaluations):
            for first in _lanes(rows):
                put(rows, WORK, first, filled(get(rows, WORK, first), 0.0))
            trial_energy = evaluate(model, setting, symmetry, descent.trial, rows[WORK])
            if trial_energy < energy - 1e-4 * length * slope + limits.noise:
                _keep_symmetric(symmetry, rows[WORK])
                _over_levers(rows, _TRIAL_GRADIENT, 1.0, WORK)
                if evaluation > 0:
                    _learn(descent, length, slope)
                energy = trial_energy
                copy_pose(descent.trial, pose)
                for first in _lanes(rows):
                    put(rows, GRADIENT, first, get(rows, _TRIAL_GRADIENT, first))
                _multiply(descent.inverse_hessian, rows, GRADIENT, _STEP)
                _keep_symmetric(symmetry, rows[_STEP])
                slope = _inner(rows, GRADIENT, _STEP)
                if 0.5 * slope < limits.decrease and _largest(rows[GRADIENT]) < limits.force:
                    return energy, True
                length = min(1.0, limits.step / _largest(rows[_STEP]))
            elif not length * slope > 1e-15 * abs(energy):
                break
            else:
                parabola = 0.5 * length * slope / (trial_energy - energy + length * slope)
                length *= min(parabola, 0.5) if parabola > 0.02 else 0.1
            _over_levers(rows, WORK, -length, _STEP)
            advance(model, pose, rows[WORK], descent.trial)
        return energy, False

    return minimise
