"""Merging the copies among candidates, by single linkage of their descriptors. It needs no overlay."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.compare.descriptor import describe
from closepack.compare.linkage import best_of_each, clusters_within
from closepack.crystal.candidates import Candidates, Relaxed
from closepack.crystal.compound import Compound
from closepack.molecule.radii import RadiiSettings

AnyCandidates = TypeVar("AnyCandidates", bound=Candidates)

_ANGSTROM_PER_KJ_MOL = 0.1


def descriptors(candidates: Candidates, compound: Compound) -> Floats:
    positions, parts = [], []
    for rows, conformations, packings in candidates.batches():
        bodies = compound.bodies(conformations, RadiiSettings(set="alvarez"), hydrogen_bonds=False)
        positions.append(rows)
        parts.append(describe(bodies, compound.unit(conformations).numbers, packings))
    return np.vstack(parts)[np.argsort(np.concatenate(positions))]


def merged(candidates: AnyCandidates, labels: Ints, points: Floats) -> AnyCandidates:
    """Keep the best of each label, best first, and credit it with every start that found one."""
    kept = best_of_each(labels, candidates.scores, np.column_stack([points, candidates.searched_groups]))
    densities = np.zeros(labels.max() + 1)
    np.maximum.at(densities, labels, candidates.densities)
    finds, hop_finds = (
        np.bincount(labels, counts).astype(int)[labels[kept]]
        for counts in (candidates.finds, candidates.hop_finds)
    )
    return replace(candidates[kept], finds=finds, hop_finds=hop_finds, densities=densities[labels[kept]])


def distinct(candidates: AnyCandidates, compound: Compound, distance: float) -> AnyCandidates:
    """Merge those that a chain of steps of this distance connects. Minima must agree in energy too."""
    if not len(candidates):
        return candidates
    points = descriptors(candidates, compound)
    if isinstance(candidates, Relaxed):
        points = np.column_stack([points, _ANGSTROM_PER_KJ_MOL * candidates.energies_kj_mol])
    return merged(candidates, clusters_within(points, distance), points)


def distinct_in_each_search(candidates: AnyCandidates, compound: Compound, distance: float) -> AnyCandidates:
    """The same, but each group and Z′ keeps its own copy, and so its own count of finds."""
    searches = candidates.searches
    parts = [distinct(candidates[searches == search], compound, distance) for search in np.unique(searches)]
    return candidates.joined(parts).best_first() if parts else candidates
