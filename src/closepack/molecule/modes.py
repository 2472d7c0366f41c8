"""The ways in which a conformer can flex, scaled so that each is about equally stiff in a crystal.

With those variables, a minimiser needs hardly more steps for all the atoms than for the torsions alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh, null_space
from scipy.sparse.csgraph import breadth_first_order

from closepack.arrays import Floats, Ints
from closepack.kernels.flexing import Flexure, relax_lone_batch
from closepack.kernels.images import Symmetry
from closepack.kernels.joints import MOTIONS, Joints, flex_batch
from closepack.kernels.lanes import WIDTH
from closepack.kernels.minimise import Limits, new_descent
from closepack.molecule.chemistry import adjacency, hydrogen_bond_sites
from closepack.molecule.molecule import Molecule
from closepack.molecule.point_group import rigid_motions
from closepack.molecule.torsions import dihedrals
from closepack.molecule.valence_coordinates import bonds_apart
from closepack.molecule.valence_field import ValenceField, kernel_valence

STIFFNESS = 40.0  # kJ/mol/Å², of every mode, and of a small molecule's motions as a whole
TIGHTLY = Limits(decrease=1e-6, force=1e-2, step=0.5, evaluations=500, noise=1e-9)
LOOSELY = Limits(decrease=2e-2, force=np.inf, step=0.5, evaluations=80, noise=0.0)
_HELD_BY_CRYSTAL, _HELD_BY_HYDROGEN_BOND = 3.0, 20.0  # kJ/mol/Å², on one atom
_PROBE = 1e-4
_READINESS = np.array([10.0, 1.0, 1.0, 1.0])  # where the motions of joints are redundant, torsions lead
_NO_SYMMETRY = Symmetry(np.eye(3), np.zeros((1, 3)), np.zeros(1, int), np.eye(3), np.eye(6), 3)


@dataclass(frozen=True, eq=False)
class Flexing:
    """One body's part of a `kernels.flexing.Flexure`.

    Attributes
    ----------
    softness : (modes,)
        The share of each mode's stiffness that is the crystal's and not the molecule's.
    """

    field: ValenceField
    links: Ints
    modes: Floats
    softness: Floats

    @classmethod
    def of_rigid(cls, atoms: int) -> "Flexing":
        return cls(ValenceField.of_rigid(atoms), np.zeros((atoms, 3), int), np.zeros((0, 0)), np.zeros(0))

    @cached_property
    def _alone(self) -> Flexure:
        return kernel_flexure([self])

    def moved(self, shapes: Floats, steps: Floats) -> Floats:
        """Return (count, atoms, 3) positions after (count, modes) steps, about the origin."""
        moved = np.empty(shapes.shape)
        flex_batch(self._alone.joints, centred(shapes), np.ascontiguousarray(steps), moved)
        return moved

    def relaxed(self, shapes: Floats, limits: Limits = TIGHTLY) -> tuple[Floats, Floats]:
        """Return the nearest minima of the lone molecule, about the origin, and their energies."""
        pose = np.vstack([np.eye(3), np.zeros(3), np.eye(3)])
        states = np.concatenate([np.tile(pose, (len(shapes), 1, 1)), centred(shapes)], axis=1)
        descent = new_descent(1.0, np.ones((1, 3)), len(self.modes), len(self.links))
        energies, converged = np.empty(len(shapes)), np.empty(len(shapes), bool)
        relax_lone_batch(self._alone, _NO_SYMMETRY, states, descent, limits, STIFFNESS, energies, converged)
        return states[:, len(pose) :], energies


def centred(shapes: Floats) -> Floats:
    return np.ascontiguousarray(shapes - shapes.mean(axis=-2, keepdims=True))


def _links(molecule: Molecule) -> Ints:
    """The tree grows from the middle of the molecule, where its levers are shortest."""
    apart, positions = bonds_apart(molecule), molecule.positions
    atoms, parents = breadth_first_order(adjacency(molecule), apart.sum(axis=1).argmin())
    rows = [(atoms[0],) * 3]
    for atom, parent in zip(atoms[1:], parents[atoms[1:]], strict=True):
        offsets = positions - positions[parent]
        in_line = np.linalg.norm(np.cross(offsets, offsets[atom]), axis=1) < 0.5
        rows.append((atom, parent, np.lexsort((apart[atoms[0]], apart[parent], in_line))[0]))
    return np.array(rows)


def flexing(molecule: Molecule, field: ValenceField, held: Ints | None = None) -> Flexing:
    """Find the modes at the molecule's geometry. They keep the `held` dihedrals, to first order."""
    shape, links = centred(molecule.positions), _links(molecule)
    size, readiness = shape.size, np.tile(_READINESS, len(shape))
    steps = _PROBE * np.eye(size).reshape(size, -1, 3)
    curvature = (field.evaluate(shape + steps)[1] - field.evaluate(shape - steps)[1]).reshape(size, size)
    each_joint = Flexing(field, links, np.diag(readiness), np.zeros(0))
    probes = np.tile(shape, (len(readiness), 1, 1)), _PROBE * np.eye(len(readiness))
    jacobian = (each_joint.moved(*probes) - each_joint.moved(probes[0], -probes[1])) / (2 * _PROBE)

    barred = rigid_motions(shape)
    if held is not None:
        barred += list(np.sin(dihedrals(shape + steps, held) - dihedrals(shape - steps, held)).T / _PROBE)
    free = null_space(np.array(barred), rcond=1e-3)
    springs = np.where(hydrogen_bond_sites(molecule)[0], _HELD_BY_HYDROGEN_BOND, _HELD_BY_CRYSTAL).repeat(3)
    ratios, vectors = eigh(free.T @ (curvature + curvature.T) @ free / (4 * _PROBE), free.T * springs @ free)
    softness = 1 / (1 + abs(ratios))
    cartesian = (free @ vectors * np.sqrt(STIFFNESS * softness)).T
    modes = cartesian @ np.linalg.pinv(jacobian.reshape(-1, size), rcond=1e-6) * readiness
    return Flexing(field, links, modes, softness)


def kernel_flexure(bodies: Sequence[Flexing]) -> Flexure:
    valence = kernel_valence([body.field for body in bodies])
    atoms, widest = valence.first[-1], -(-MOTIONS * np.diff(valence.first).max() // WIDTH) * WIDTH
    joints = Joints(
        links=np.vstack([body.links + start for body, start in zip(bodies, valence.first, strict=False)]),
        first=valence.first,
        modes=np.vstack([np.pad(body.modes, ((0, 0), (0, widest - body.modes.shape[1]))) for body in bodies]),
        first_mode=np.cumsum([0, *(len(body.modes) for body in bodies)]),
        motions=np.zeros((1, widest)),
        carried=np.zeros((3 * atoms, 3)),
    )
    return Flexure(valence, joints, np.zeros((atoms, 3)))
