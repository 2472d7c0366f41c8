"""Packings of any conformers in any groups, as arrays with one row for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, Self

import numpy as np

from closepack.arrays import Bools, Floats, Ints
from closepack.crystal.compound import Compound, Conformations
from closepack.crystal.crystal import MolecularCrystal
from closepack.crystal.groups import SpaceGroup, space_group
from closepack.crystal.packings import Packings

_PADDING = {"poses": np.nan, "conformers": -1}
_NO_ROWS = {"poses": (0, 3, 3), "conformers": (0, 0)}
_DTYPES: dict[Any, type] = {Floats: float, Ints: int, Bools: bool}


class Origin(IntEnum):
    """The part of the search that made a candidate."""

    JAMMED, CONTACT_FREE, COMPLEX, HOP = range(4)

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


def _stacked(name: str, arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Join the rows of one field, padded to the most bodies and atoms."""
    if len({array.shape[1:] for array in arrays}) == 1:
        return np.concatenate(arrays)
    widest = np.max([array.shape[1:] for array in arrays], axis=0)
    stacked, start = np.full((sum(map(len, arrays)), *widest), _PADDING[name]), 0
    for array in arrays:
        stacked[start : start + len(array), *map(slice, array.shape[1:])] = array
        start += len(array)
    return stacked


def _geometry(conformations: Conformations, group: SpaceGroup, poses: Floats) -> dict[str, Any]:
    return {
        "groups": np.full(len(poses), group.number),
        "poses": poses,
        "conformers": np.full((len(poses), len(conformations)), conformations, int),
    }


@dataclass(frozen=True, eq=False)
class Candidates:
    """Rows with fewer bodies or atoms than others are padded.

    Attributes
    ----------
    groups : (rows,)
        The number of the group that each pose is in.
    poses : (rows, ..., 3)
        As in `Packings`, and then NaN.
    conformers : (rows, bodies)
        The prepared conformer of each body, or −1 for no body.
    densities : (rows,)
        The molecules' volume over the cell's, in the densest packing that led here.
    origins : (rows,)
        An `Origin`.
    finds : (rows,)
        How many independent starts led here.
    hop_finds : (rows,)
        How many independent pools of minima hopped here, without a start that had found it.
    searched_groups, searched_z_primes : (rows,)
        What the search used. A saddle that is followed downhill leaves its group.
    """

    groups: Ints
    poses: Floats
    conformers: Ints
    densities: Floats
    origins: Ints
    finds: Ints
    hop_finds: Ints
    searched_groups: Ints
    searched_z_primes: Ints

    @classmethod
    def of(cls, other: "Candidates", **changes: Any) -> Self:
        """Take each field from `changes`, or else from `other`. A scalar there stands for every row."""
        given = vars(other) | changes
        values = {field.name: given[field.name] for field in fields(cls)}
        return cls(**{name: v if np.ndim(v) else np.full(len(other), v) for name, v in values.items()})

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> Self:
        if not parts:
            return cls(**{f.name: np.zeros(_NO_ROWS.get(f.name, 0), _DTYPES[f.type]) for f in fields(cls)})
        parts = [part for part in parts if len(part)] or parts[:1]
        return cls(
            **{f.name: _stacked(f.name, [getattr(part, f.name) for part in parts]) for f in fields(cls)}
        )

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, rows: Ints | Bools | list[int] | slice) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    @property
    def scores(self) -> Floats:
        """Lower is better."""
        return -self.densities

    @property
    def searches(self) -> Ints:
        """A key for each pair of searched group and Z′, in order of group."""
        return 1000 * self.searched_groups + self.searched_z_primes

    def best_first(self) -> Self:
        return self[np.argsort(self.scores, kind="stable")]

    def by_z_prime(self) -> Iterator[tuple[int, Self]]:
        for z_prime in np.unique(self.searched_z_primes).tolist():
            yield z_prime, self[self.searched_z_primes == z_prime]

    def conformations(self, row: int) -> Conformations:
        return tuple(one for one in self.conformers[row].tolist() if one >= 0)

    def group(self, row: int) -> SpaceGroup:
        return space_group(int(self.groups[row]))

    def pose(self, row: int) -> Floats:
        return self.poses[row, : np.count_nonzero(~np.isnan(self.poses[row, :, 0]))]

    def crystal(self, row: int, compound: Compound) -> MolecularCrystal:
        return compound.unit(self.conformations(row)).crystal(self.group(row), self.pose(row))

    def moved(self, row: int, conformations: Conformations, group: SpaceGroup, poses: Floats) -> "Candidates":
        """Return new poses that have this row's history."""
        return Candidates.of(self[[row] * len(poses)], **_geometry(conformations, group, poses))

    def batches(self) -> Iterator[tuple[Ints, Conformations, Packings]]:
        """Yield the rows that share their conformers and group, which a kernel takes at once."""
        if not len(self):
            return
        keys = np.column_stack([self.groups, self.conformers])
        order = np.lexsort(keys.T[::-1])
        for rows in np.split(order, 1 + np.flatnonzero((keys[order[1:]] != keys[order[:-1]]).any(axis=1))):
            poses = self.poses[rows, : len(self.pose(rows[0]))]
            yield (
                rows,
                self.conformations(rows[0]),
                Packings(self.group(rows[0]), poses, self.densities[rows]),
            )

    def share(self, index: int, shares: int, whole_batches: bool = False) -> Self:
        """Deal the rows out like cards, so that jobs have much the same work. A GPU needs whole batches."""
        if whole_batches and len(self):
            order = np.concatenate([rows for rows, _, _ in self.batches()])
            return self[np.array_split(order, shares)[index]]
        return self[index::shares]


@dataclass(frozen=True, eq=False)
class Relaxed(Candidates):
    """Candidates whose energy has been minimised.

    Attributes
    ----------
    energies_kj_mol : (rows,)
        Per formula unit, with the conformers' cost and PV. It is infinite where atoms collide.
    """

    energies_kj_mol: Floats
    converged: Bools

    @property
    def scores(self) -> Floats:
        return self.energies_kj_mol


@dataclass(frozen=True, eq=False)
class Refined(Relaxed):
    """Minima of the full model, with the part of each energy that the conformers cost, and its error."""

    conformer_energies_kj_mol: Floats
    conformer_errors_kj_mol: Floats


def candidates_of(
    conformations: Conformations, packings: Packings, z_prime: int = 1, origin: Origin = Origin.JAMMED
) -> Candidates:
    """Each packing is one independent start."""
    ones = np.ones(len(packings), int)
    return Candidates(
        **_geometry(conformations, packings.group, packings.poses),
        densities=packings.densities,
        origins=int(origin) * ones,
        finds=ones,
        hop_finds=0 * ones,
        searched_groups=packings.group.number * ones,
        searched_z_primes=z_prime * ones,
    )
