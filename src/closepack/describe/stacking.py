"""π-stacking: flat rings of two molecules that lie face to face."""

from dataclasses import dataclass

import numpy as np

from closepack.crystal.neighbours import close_pairs
from closepack.describe.cell import Cell, symmetry_kinds

FARTHEST, MOST_SLIP, MOST_TILT = 4.2, 2.5, 20.0  # Å between the centres, Å sideways, and degrees
_FLAT = 0.1  # Å, RMS from the ring's plane


@dataclass(frozen=True)
class Stack:
    """Two rings. `distance` joins their centres; `spacing` and `slip` are its parts across and along them."""

    rings: list[str]
    distance: float
    spacing: float
    slip: float
    angle: float

    def __str__(self) -> str:
        return f"{self.distance:.2f} Å, slipped {self.slip:.1f} Å"


def pi_stacks(cell: Cell) -> list[Stack]:
    """Return one of each kind, closest first."""
    crystal, rings, centres, normals = cell.crystal, [], [], []
    for atoms, topology in zip(crystal.members, cell.topologies, strict=True):
        for ring in topology.unsaturated_rings:
            centre = (points := crystal.positions[atoms[ring]]).mean(axis=0)
            squares, axes = np.linalg.eigh((points - centre).T @ (points - centre))
            if squares[0] < len(ring) * _FLAT**2:
                rings.append(np.sort(atoms[ring]))
                centres.append(centre)
                normals.append(axes[:, 0])
    if not rings:
        return []
    pairs, axes = close_pairs(cell.lattice, np.array(centres), FARTHEST), np.array(normals)
    owners = crystal.molecule[[ring[0] for ring in rings]]
    apart = (owners[pairs.first] != owners[pairs.second]) | cell.shifts(pairs, np.array(centres)).any(axis=1)
    angles = np.degrees(np.arccos(abs(np.vecdot(axes[pairs.first], axes[pairs.second])).clip(max=1)))
    spacings = sum(abs(np.vecdot(pairs.vectors, axes[ends])) for ends in (pairs.first, pairs.second)) / 2
    slips = np.sqrt((pairs.distances**2 - spacings**2).clip(0))
    stacked = np.flatnonzero(apart & (angles <= MOST_TILT) & (slips <= MOST_SLIP))
    ends = np.column_stack([pairs.first, pairs.second])[stacked]
    orbits = [sorted(tuple(np.sort(cell.orbits[rings[end]]).tolist()) for end in both) for both in ends]
    lengths = np.column_stack([pairs.distances, spacings, slips])[stacked]
    stacks = [
        Stack(
            [cell.label(*rings[end]) for end in ends[kind]],
            *lengths[kind].round(3).tolist(),
            *angles[stacked[[kind]]].round(1).tolist(),
        )
        for kind in dict.fromkeys(symmetry_kinds([a + b for a, b in orbits], lengths[:, :2]))
    ]
    return sorted(stacks, key=lambda stack: stack.distance)
