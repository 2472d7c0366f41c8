"""Molecules as trees of joints, so that a step turns and bends them and keeps their bonds' lengths.

A *shape* is the (atoms, 3) positions of all bodies, each in its own frame. Every atom but a root hangs on
a joint with four motions: the bond to its parent turns about itself and about two axes across it, and
stretches. All that lies beyond moves along. The gradient of a turn is thus the torque on a subtree
(Abe, Braun, Noguti and Gō, Comput. Chem. 8, 239, 1984). A ring is closed by the force field alone.

The variables are *modes*, which mix the motions of a body's joints. A mode neither shifts nor turns its body.
"""

from typing import NamedTuple

from closepack.arrays import Floats, Ints
from closepack.kernels.jit import Scratch, inline, kernel, routine
from closepack.kernels.lanes import WIDTH, filled, get, put, total
from closepack.kernels.vectors import (
    IDENTITY,
    ZERO,
    Matrix,
    Vector,
    add,
    add_row,
    compose,
    cross,
    dot,
    inverse,
    load,
    load_matrix,
    norm,
    project,
    rotation,
    scale,
    store,
    store_matrix,
    subtract,
    transform,
)

MOTIONS = 4


class Joints(NamedTuple):
    links: (
        Ints  # (atoms, 3) an atom, its parent, and one off their line. A body's root is first, parents early
    )
    first: Ints  # (bodies + 1,) where each body's atoms and links start
    modes: Floats  # (modes, MOTIONS·most atoms of a body) the motions of each link, in radians and Å
    first_mode: Ints  # (bodies + 1,)
    motions: Scratch[Floats]  # like one row of `modes`
    carried: Scratch[Floats]  # (3·atoms, 3) each atom's rotation, or the force and torque on its subtree


@inline
def _axes(joints: Joints, shape: Floats, link: int) -> Matrix:
    pivot = load(shape, joints.links[link, 1])
    along = subtract(load(shape, joints.links[link, 0]), pivot)
    along = scale(1.0 / norm(along), along)
    normal = cross(along, subtract(load(shape, joints.links[link, 2]), pivot))
    normal = scale(1.0 / (norm(normal) + 1e-9), normal)
    return along, normal, cross(along, normal)


@inline
def _per_inertia(shape: Floats, start: int, end: int) -> Matrix:
    x, y, z = ZERO, ZERO, ZERO
    for atom in range(start, end):
        r = load(shape, atom)
        x, y, z = add(x, scale(r[0], r)), add(y, scale(r[1], r)), add(z, scale(r[2], r))
    trace = x[0] + y[1] + z[2] + 1e-9
    return inverse(
        (subtract((trace, 0.0, 0.0), x), subtract((0.0, trace, 0.0), y), subtract((0.0, 0.0, trace), z))
    )


@inline
def force_and_torque(shape: Floats, gradient: Floats, start: int, end: int) -> tuple[Vector, Vector]:
    force, torque = ZERO, ZERO
    for atom in range(start, end):
        force = add(force, load(gradient, atom))
        torque = add(torque, cross(load(shape, atom), load(gradient, atom)))
    return force, torque


@inline
def _lay_on(shape: Floats, moved: Floats, start: int, end: int) -> None:
    """Undo the shift and, to first order, the turn of a body (Eckart's conditions)."""
    summed, swept = force_and_torque(shape, moved, start, end)
    back = rotation(scale(-1.0, transform(swept, _per_inertia(shape, start, end))))
    for atom in range(start, end):
        store(moved, atom, transform(subtract(load(moved, atom), scale(1.0 / (end - start), summed)), back))


@routine
def flex(joints: Joints, shape: Floats, step: Floats, moved: Floats) -> None:
    """Move along the modes."""
    motions = joints.motions
    for body in range(len(joints.first) - 1):
        start, end = joints.first[body], joints.first[body + 1]
        for atom in range(start, end):
            store(moved, atom, load(shape, atom))
        if joints.first_mode[body] == joints.first_mode[body + 1]:
            continue
        for first in range(0, MOTIONS * (end - start), WIDTH):
            mixed = filled(get(motions, 0, first), 0.0)
            for mode in range(joints.first_mode[body], joints.first_mode[body + 1]):
                mixed += step[mode] * get(joints.modes, mode, first)
            put(motions, 0, first, mixed)
        store_matrix(joints.carried, 3 * joints.links[start, 0], IDENTITY)
        for link in range(start + 1, end):
            atom, parent, at = joints.links[link, 0], joints.links[link, 1], MOTIONS * (link - start)
            axes = _axes(joints, shape, link)
            own = rotation(transform((motions[0, at], motions[0, at + 1], motions[0, at + 2]), axes))
            turned = compose(own, load_matrix(joints.carried, 3 * parent))
            store_matrix(joints.carried, 3 * atom, turned)
            bond = add(subtract(load(shape, atom), load(shape, parent)), scale(motions[0, at + 3], axes[0]))
            store(moved, atom, add(load(moved, parent), transform(bond, turned)))
        _lay_on(shape, moved, start, end)


@routine
def along_modes(joints: Joints, shape: Floats, by_atom: Floats, by_mode: Floats) -> None:
    """Add the gradient along the modes, from that on the atoms."""
    motions, carried = joints.motions, joints.carried
    for body in range(len(joints.first) - 1):
        start, end = joints.first[body], joints.first[body + 1]
        if joints.first_mode[body] == joints.first_mode[body + 1]:
            continue
        net_force, net_torque = force_and_torque(shape, by_atom, start, end)
        spin = transform(net_torque, _per_inertia(shape, start, end))
        for atom in range(start, end):
            rigid = add(scale(1.0 / (end - start), net_force), cross(spin, load(shape, atom)))
            force = subtract(load(by_atom, atom), rigid)
            store(carried, 3 * atom, force)
            store(carried, 3 * atom + 1, cross(load(shape, atom), force))
        for link in range(end - 1, start, -1):
            atom, parent, at = joints.links[link, 0], joints.links[link, 1], MOTIONS * (link - start)
            axes, force, torque = (
                _axes(joints, shape, link),
                load(carried, 3 * atom),
                load(carried, 3 * atom + 1),
            )
            add_row(carried, 3 * parent, force)
            add_row(carried, 3 * parent + 1, torque)
            about_pivot = project(subtract(torque, cross(load(shape, parent), force)), axes)
            motions[0, at], motions[0, at + 1], motions[0, at + 2] = about_pivot
            motions[0, at + 3] = dot(force, axes[0])
        for mode in range(joints.first_mode[body], joints.first_mode[body + 1]):
            summed = filled(get(motions, 0, 0), 0.0)
            for first in range(0, MOTIONS * (end - start), WIDTH):
                summed += get(motions, 0, first) * get(joints.modes, mode, first)
            by_mode[mode] += total(summed)


@kernel
def flex_batch(joints: Joints, shapes: Floats, steps: Floats, moved: Floats) -> None:
    for index in range(len(shapes)):
        flex(joints, shapes[index], steps[index], moved[index])
