"""A conformation in words: syn, gauche, skew or anti for each torsion that moves more than hydrogens."""

from functools import lru_cache
from itertools import product

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.describe.topology import Topology
from closepack.molecule.chemistry import HYDROGEN
from closepack.molecule.torsions import dihedrals

# Klyne and Prelog's ranges: synperiplanar, synclinal, anticlinal and antiperiplanar.
_WORDS = "syn", "gauche+", "gauche-", "skew+", "skew-", "anti"


def _ends(topology: Topology, atom: int, inner: int) -> list[int]:
    """The neighbours on which a dihedral ends: the heaviest, and of those the like ones with fewest bonds."""
    numbers, neighbours = topology.molecule.numbers, topology.neighbours
    outer = [
        one
        for one in neighbours[atom]
        if topology.bonds_apart[one][inner] > topology.bonds_apart[atom][inner]
    ]
    best = min(outer, key=lambda one: (-numbers[one], len(neighbours[one]), topology.classes[one]))
    return [one for one in outer if topology.classes[one] == topology.classes[best]]


@lru_cache(maxsize=256)
def _heavy_torsions(topology: Topology) -> list[tuple[frozenset[int], Ints]]:
    """For each, the classes of its bond's atoms, and every way to measure it from like atoms."""
    found = []
    for first, near, far, last in (rotor.atoms for rotor in topology.rotors):
        if HYDROGEN not in topology.molecule.numbers[[first, last]]:
            ways = product(_ends(topology, near, far), [near], [far], _ends(topology, far, near))
            found.append((frozenset(topology.classes[[near, far]]), np.array(list(ways))))
    return found


def named_torsions(topology: Topology) -> list[str]:
    """The atoms of the torsion behind each word."""
    return ["-".join(topology.labels[atom] for atom in ways[0]) for _, ways in _heavy_torsions(topology)]


def _word(degrees: float) -> int:
    sector = int((abs(degrees) + 30) // 60)
    return (0, 1 + (degrees < 0), 3 + (degrees < 0), 5)[sector]


def conformation_name(topology: Topology, shape: Floats) -> str:
    """Such as `syn gauche+ syn`. Like torsions may change places, and without a stereocentre so may hands."""
    torsions = _heavy_torsions(topology)
    angles = [min(np.degrees(dihedrals(shape, ways)).tolist(), key=abs) for _, ways in torsions]
    spellings = []
    for hand in (1,) if topology.has_stereocentre else (1, -1):
        words: dict[frozenset[int], list[int]] = {}
        for (kind, _), angle in zip(torsions, angles, strict=True):
            words.setdefault(kind, []).append(_word(hand * angle))
        in_order = {kind: iter(sorted(own)) for kind, own in words.items()}
        spellings.append([next(in_order[kind]) for kind, _ in torsions])
    return " ".join(_WORDS[word] for word in min(spellings))
