"""What all work on flexible molecules shares, and the minimisation of lone ones.

A *state* is a pose with its shape appended. Its gradient is that of the pose, and then that along the modes.
"""

from typing import Any, NamedTuple

from closepack.arrays import Bools, Floats
from closepack.kernels.images import Symmetry
from closepack.kernels.jit import PerPose, Scratch, inline, kernel, routine
from closepack.kernels.joints import Joints, along_modes, flex
from closepack.kernels.minimise import Descent, Limits, forget_curvature, minimiser, move
from closepack.kernels.valence import Valence, valence_energy
from closepack.kernels.vectors import ZERO, load, scale, store


class Flexure(NamedTuple):
    """How the bodies of an asymmetric unit bend, and what that costs."""

    valence: Valence
    joints: Joints
    by_atom: Scratch[Floats]  # (atoms, 3) a gradient, in each body's frame


@inline
def split(flexure: Flexure, state: Floats) -> tuple[Floats, Floats]:
    """Return the pose and the shape."""
    rows = len(state) - len(flexure.by_atom)
    return state[:rows], state[rows:]


@inline
def _rigid_variables(flexure: Flexure) -> int:
    return 6 * len(flexure.joints.first)


@inline
def move_and_flex(model: Any, state: Floats, step: Floats, moved: Floats) -> None:
    """Apply a step, for any model whose first part is its flexure."""
    pose, shape = split(model[0], state)
    moved_pose, moved_shape = split(model[0], moved)
    move(pose, step, moved_pose)
    flex(model[0].joints, shape, step[_rigid_variables(model[0]) :], moved_shape)


@inline
def clear_atoms(flexure: Flexure) -> None:
    for atom in range(len(flexure.by_atom)):
        store(flexure.by_atom, atom, ZERO)


@routine
def add_strain(flexure: Flexure, shape: Floats, weight: float, gradient: Floats) -> float:
    """Return the molecules' own energy times a weight. Add its gradient, and what `by_atom` holds already."""
    for atom in range(len(shape)):
        store(flexure.by_atom, atom, scale(1.0 / weight, load(flexure.by_atom, atom)))
    energy = valence_energy(flexure.valence, shape, flexure.by_atom)
    for atom in range(len(shape)):
        store(flexure.by_atom, atom, scale(weight, load(flexure.by_atom, atom)))
    along_modes(flexure.joints, shape, flexure.by_atom, gradient[_rigid_variables(flexure) :])
    return weight * energy


@inline
def _lone_energy(model: tuple[Flexure], weight: float, _: Symmetry, state: Floats, gradient: Floats) -> float:
    clear_atoms(model[0])
    return add_strain(model[0], split(model[0], state)[1], weight, gradient)


_minimise = minimiser(_lone_energy, move_and_flex)


@kernel
def relax_lone_batch(
    flexure: Flexure,
    symmetry: Symmetry,
    states: PerPose[Floats],
    descent: Descent,
    limits: Limits,
    stiffness: float,
    energies: PerPose[Floats],
    converged: PerPose[Bools],
) -> None:
    """Minimise each shape in place. Its pose plays no part."""
    for index in range(len(states)):
        forget_curvature(descent, stiffness)
        energies[index], converged[index] = _minimise(
            (flexure,), 1.0, symmetry, states[index], descent, limits
        )
