"""The electrostatics of a flexible molecule. `kernels.bonded_moments` has its form."""

from dataclasses import dataclass

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.kernels.bonded_moments import ARMS
from closepack.molecule.chemistry import adjacency
from closepack.molecule.molecule import Molecule


@dataclass(frozen=True, eq=False)
class BondedMultipoles:
    """Moments on the nuclei, in e and Å, as weights on the `arms` of each atom. They suit any shape.

    Attributes
    ----------
    charges, screening_charges : (atoms,)
        As in `Multipoles`.
    dipoles : (atoms, ARMS)
    quadrupoles : (atoms, ARMS, ARMS)
        They give a third of Buckingham's Θ.
    """

    charges: Floats
    dipoles: Floats
    quadrupoles: Floats
    screening_charges: Floats


def arms(molecule: Molecule) -> Ints:
    """Return where each atom's arms start and end: (atoms, ARMS, 2). Those that it lacks have no length.

    They are its bonds. An end atom has its own bond first, pointing at it, and then its neighbour's others.
    """
    neighbours = [np.flatnonzero(row).tolist() for row in adjacency(molecule)]
    rows = []
    for atom, own in enumerate(neighbours):
        hub = own[0] if len(own) == 1 else atom
        ends = sorted(neighbours[hub], key=lambda end: end != atom)
        ends = ends if len(ends) <= ARMS else ends[: hub != atom]  # any four of more would break its symmetry
        rows.append([(hub, end) for end in ends] + [(atom, atom)] * (ARMS - len(ends)))
    return np.array(rows)


def on_arms(own_arms: Ints, positions: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return each atom's vector and traceless tensor, from its (atoms, ARMS + ARMS²) weights."""
    bonds = positions[own_arms[..., 1]] - positions[own_arms[..., 0]]
    tensors = bonds.swapaxes(1, 2) @ weights[:, ARMS:].reshape(-1, ARMS, ARMS) @ bonds
    traces = np.einsum("aii,jk->ajk", tensors, np.eye(3) / 3)
    return np.einsum("ab,abi->ai", weights[:, :ARMS], bonds), tensors - traces
