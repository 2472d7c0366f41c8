"""From the multipoles of one conformation to multipoles that follow the bonds into any other."""

from collections.abc import Hashable

import numpy as np
from scipy.linalg import solve

from closepack.arrays import Floats, Ints
from closepack.kernels.bonded_moments import ARMS
from closepack.molecule.bonded_multipoles import BondedMultipoles, arms
from closepack.molecule.chemistry import hydrogen_bond_sites
from closepack.molecule.molecule import Molecule
from closepack.molecule.multipoles import Multipoles

_SHELLS = (0.6, 1.5)  # Å beyond the van der Waals surface
_RESTRAINT = 3e-3  # changing a moment by 1 (in e and Å) costs as much as this RMS error in e/Å
# The same for a weight of 1. Weights that cancel in one shape make large moments in the next, and with less
# than half of this a zwitterion's field pulls it apart to get them.
_RIDGE = 4e-3
_CHARGE_RESTRAINT = 1e-3  # and for a screening charge
_PER_ATOM = 1 + ARMS + ARMS**2


def _parameters(own_arms: Ints, classes: Ints) -> Ints:
    """Number the weights of each atom, (atoms, 1 + ARMS + ARMS²). Like ones get one number."""
    numbers: dict[Hashable, int] = {}
    rows = []
    for atom, own in enumerate(own_arms.tolist()):
        kinds = [(-1, False) if start == end else (classes[end], end == atom) for start, end in own]
        keys: list[Hashable] = [None, *kinds]
        keys += [(*sorted((kinds[b], kinds[c])), b == c) for b in range(ARMS) for c in range(ARMS)]
        rows.append([numbers.setdefault((classes[atom], key), len(numbers)) for key in keys])
    return np.array(rows)


def _moments_of_weights(own_arms: Ints, positions: Floats) -> Floats:
    """Return each weight's charge, dipole and quadrupole: (atoms, weights, 13)."""
    bonds = positions[own_arms[..., 1]] - positions[own_arms[..., 0]]
    outer = np.einsum("abi,acj->abcij", bonds, bonds)
    outer = (outer + outer.swapaxes(3, 4)) / 2 - np.einsum("abcii,jk->abcjk", outer, np.eye(3) / 3)
    moments = np.zeros((len(positions), _PER_ATOM, 13))
    moments[:, 0, 0], moments[:, 1 : 1 + ARMS, 1:4] = 1, bonds
    moments[:, 1 + ARMS :, 4:] = 3 * outer.reshape(len(positions), -1, 9)
    return moments


def _potentials(numbers: Ints, positions: Floats) -> Floats:
    """Return that of each unit moment on points around the molecule: (points, atoms, 13)."""
    from closepack.prepare.fitting import surface_points

    offsets = surface_points(numbers, positions, _SHELLS)[::2, None] - positions
    per_distance = 1 / np.linalg.norm(offsets, axis=2, keepdims=True)
    outer = (offsets[..., None] * offsets[..., None, :]).reshape(*offsets.shape[:2], 9)
    return np.concatenate([per_distance, offsets * per_distance**3, outer * per_distance**5], axis=2)


def _least_squares(normal: Floats, pull: Floats, counts: Floats, charge: float) -> Floats:
    system = np.block([[normal, counts[:, None]], [counts, 0.0]])
    return solve(system, np.append(pull, charge), assume_a="sym")[:-1]


def bonded_multipoles(molecule: Molecule, multipoles: Multipoles, classes: Ints) -> BondedMultipoles:
    """Fit the multipoles' potential. Atoms of one class share their weights, so that no labelling matters."""
    own_arms, atoms = arms(molecule), len(classes)
    parameters, moments = _parameters(own_arms, classes), _moments_of_weights(own_arms, molecule.positions)
    # Moments across an ammonium's bonds would pay a crystal's field to prise those bonds apart.
    axial = hydrogen_bond_sites(molecule)[0] & (own_arms[:, -1, 0] != own_arms[:, -1, 1])
    moments[np.ix_(axial, np.setdiff1d(np.arange(_PER_ATOM), [0, 1, 1 + ARMS]))] = 0
    spread = np.zeros((atoms, parameters.max() + 1, 13))
    np.add.at(spread, (np.arange(atoms)[:, None], parameters), moments)
    spread = spread.swapaxes(1, 2).reshape(13 * atoms, -1)
    given = np.column_stack([multipoles.charges, multipoles.dipoles, multipoles.quadrupoles.reshape(-1, 9)])
    potentials = _potentials(molecule.numbers, molecule.positions).reshape(-1, given.size)
    metric = potentials.T @ potentials / len(potentials)

    counts = np.bincount(parameters[:, 0], minlength=spread.shape[1]).astype(float)
    restrained = spread.T @ (metric + _RESTRAINT**2 * np.eye(given.size))
    normal = restrained @ spread + np.diag(_RIDGE**2 * (counts == 0))
    weights = _least_squares(normal, restrained @ given.ravel(), counts, molecule.charge)[parameters]
    if not given[:, 1:].any():  # mere charges stay what they were, but for their symmetry
        weights = np.zeros_like(weights)
        weights[:, 0] = _class_means(multipoles.charges, classes)

    of_class = (classes[:, None] == np.unique(classes)).astype(float)
    shared, start = of_class.T @ metric[::13], _class_means(multipoles.screening_charges, classes)
    normal = shared[:, ::13] @ of_class + _CHARGE_RESTRAINT**2 * of_class.T @ of_class
    pull = shared @ given.ravel() + _CHARGE_RESTRAINT**2 * of_class.T @ start
    screening = of_class @ _least_squares(normal, pull, of_class.sum(axis=0), molecule.charge)
    quadrupoles = weights[:, 1 + ARMS :].reshape(-1, ARMS, ARMS)
    return BondedMultipoles(
        weights[:, 0], weights[:, 1 : 1 + ARMS], quadrupoles, screening if given[:, 1:].any() else start
    )


def _class_means(values: Floats, classes: Ints) -> Floats:
    return (np.bincount(classes, values) / np.bincount(classes))[classes]
