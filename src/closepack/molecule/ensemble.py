"""Conformations drawn from Boltzmann's distribution over the torsions, with all else relaxed."""

from dataclasses import replace

import numpy as np

from closepack.arrays import Floats
from closepack.molecule.component import ConformationalSpace
from closepack.molecule.families import Skeleton, jostled
from closepack.molecule.library import FAMILY_TEMPERATURE_KJ_MOL, Library
from closepack.molecule.modes import LOOSELY, flexing
from closepack.molecule.torsions import dihedrals, turned
from closepack.molecule.valence_field import ValenceField

_TEMPERATURE_KJ_MOL = 6.0  # of the library's torsions
_BENDING_KJ_MOL = 2.0  # in each of its softest other modes
_SMALLEST_LIBRARY, _MOST_DOUBLINGS = 512, 3
_SHARE_OF_FRAMES = 0.3
_SWEEPS, _SNAPSHOTS = 8, 4  # the last sweeps each give one
_OF_HYDROGENS = 2.5  # times the temperature, for OH and the like: hydrogen bonds point them anywhere
_NUDGE = np.radians(30.0)
FEW_STEPS = LOOSELY._replace(decrease=0.2, evaluations=8)
_HOPELESS_KJ_MOL = 300.0  # a clash that no relaxation could ease


def torsion_ensemble(
    skeleton: Skeleton,
    field: ValenceField,
    start: Floats,
    count: int,
    kj_mol: float,
    rng: np.random.Generator,
) -> Floats:
    """Return `count` shapes of the start's family, by Metropolis's walks at a temperature of `kj_mol`."""
    rotors = skeleton.rotors
    if not rotors:
        return np.tile(start, (count, 1, 1))
    held = flexing(replace(skeleton.molecule, positions=start), field, skeleton.rotor_dihedrals)
    walkers = -(-count // _SNAPSHOTS)
    shapes, energies = np.tile(start, (walkers, 1, 1)), field.energies(start[None]).repeat(walkers)
    snapshots = []
    bolder = [
        _OF_HYDROGENS if (skeleton.molecule.numbers[one.moving] > 1).sum() == 1 else 1 for one in rotors
    ]
    for sweep in range(_SWEEPS):
        heat = kj_mol * (1 + max(_SWEEPS - _SNAPSHOTS - 1 - sweep, 0) / 2)  # to leave the first well
        for rotor in range(len(rotors)):
            anywhere, angles = rng.random(walkers) < 0.7, np.zeros((walkers, len(rotors)))
            wells = rng.choice([0.5, 0.5, 1 / 3, -1 / 3], walkers) * 2 * np.pi
            jumps = np.where(rng.random(walkers) < 0.5, rng.uniform(-np.pi, np.pi, walkers), wells)
            angles[:, rotor] = np.where(anywhere, jumps, rng.normal(size=walkers) * _NUDGE)
            partnered = np.flatnonzero(rng.random(walkers) < 0.25)  # crowded rotors turn only together
            angles[partnered, rng.integers(len(rotors), size=len(partnered))] += rng.uniform(
                -np.pi, np.pi, len(partnered)
            )
            trials = turned(shapes, rotors, angles)
            rows = np.flatnonzero(field.energies(trials) < energies + _HOPELESS_KJ_MOL)
            trials, heights = held.relaxed(trials[rows], FEW_STEPS)
            taken = heights < energies[rows] + heat * bolder[rotor] * rng.exponential(size=len(rows))
            shapes[rows[taken]], energies[rows[taken]] = trials[taken], heights[taken]
        snapshots.append(shapes.copy())
    drawn = np.concatenate(snapshots[-_SNAPSHOTS:])[-count:]
    drawn[~skeleton.is_intact(drawn)] = start
    return drawn


def shares_of(energies: Floats, count: int, kj_mol: float) -> list[int]:
    """Share out a count by Boltzmann's weights. Each gets one at least."""
    weights = np.exp(-(energies - energies.min()) / kj_mol).cumsum()
    return (
        1 + np.diff(np.rint((count - len(weights)) * weights / weights[-1]), prepend=0).astype(int)
    ).tolist()


def library_of(space: ConformationalSpace) -> Library:
    """Frames of the user's keep their shapes, and so do the conformers of a rigid molecule."""
    skeleton, rng = Skeleton(space.conformers[0]), np.random.default_rng(0)
    rotors = sorted(skeleton.rotors, key=lambda rotor: -len(rotor.moving)) if space.surfaces else []
    size = _SMALLEST_LIBRARY << min(len(rotors) // 2, _MOST_DOUBLINGS)
    energies = np.array(space.energies_kj_mol)
    frames = np.array([one.origin != "built" for one in space.conformers]) & bool(space.surfaces)
    counts, for_frames = (
        np.zeros(len(frames), int),
        max(int(size * _SHARE_OF_FRAMES) * frames.any(), frames.sum()),
    )
    for rows, count in (frames, for_frames), (~frames, size - for_frames):
        if count:
            counts[rows] = shares_of(energies[rows], count, FAMILY_TEMPERATURE_KJ_MOL)
    parts = [
        np.tile(one.positions, (count, 1, 1)) for one, count in zip(space.conformers, counts, strict=True)
    ]
    for index in np.flatnonzero(~frames).tolist() if space.surfaces else []:
        assert space.surfaces
        field, conformer = space.surfaces.solvated, space.conformers[index]
        drawn = torsion_ensemble(
            skeleton, field, conformer.positions, counts[index], _TEMPERATURE_KJ_MOL, rng
        )
        motions = flexing(conformer, field, skeleton.rotor_dihedrals)
        parts[index] = jostled(drawn, motions, _BENDING_KJ_MOL * motions.softness**2, rng)
    shapes = np.concatenate(parts)
    torsions = dihedrals(shapes, np.array([rotor.atoms for rotor in rotors], int).reshape(-1, 4))
    return Library.of(np.arange(len(counts)).repeat(counts), shapes, torsions)
