"""ETRPA with compression: every sample is repaired and jammed, and its jam's density is its fitness."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from closepack.arrays import Floats
from closepack.crystal.packings import Packings, joined
from closepack.devices import Device
from closepack.progress import track
from closepack.search.etrpa import Etrpa, Tuning
from closepack.search.packer import Packer
from closepack.search.squeezer import Squeezer
from closepack.search.torus import Torus
from closepack.search.von_mises import Distribution, around

# A jam's density says little about its start, so the elite is broad and the Fisher matrix well shrunk.
POPULATION = 400
_GENERATIONS_FOR_RECORDS = 12
_REFINEMENTS = ((0.5, 3), (0.25, 2))  # the width in radians around the best start, and the generations
_POLISHED = 20
_MOST_IN_STEP = 400  # restarts, whose samples then fill a large GPU several times


@dataclass(frozen=True)
class Restart:
    """One run of ETRPA, over about `count` samples."""

    torus: Torus
    count: int
    generations: int
    start: Distribution | None = None

    def begun(self, rng: np.random.Generator) -> Etrpa:
        population = max(self.count // self.generations, 2)
        tuning = Tuning(population, step=1.0, elite_shares=(0.1, 0.3), best_kept=5, ridge=0.1)
        return Etrpa(self.torus.dimensions, tuning, rng, self.start)


def jammed_in_step(
    packer: Packer | Squeezer, restarts: Sequence[Restart], rng: np.random.Generator
) -> Iterator[tuple[int, Floats, Packings]]:
    """Jam each generation of all the restarts as one batch. Yield each one's index, angles and jams."""
    searches = [restart.begun(rng) for restart in restarts]
    for generation in range(1, max(restart.generations for restart in restarts) + 1):
        asked = {
            i: searches[i].ask() for i, restart in enumerate(restarts) if generation <= restart.generations
        }
        rest = packer.jam(np.concatenate([restarts[i].torus.poses(angles) for i, angles in asked.items()]))
        for index, angles in asked.items():
            jams, rest = rest[: len(angles)], rest[len(angles) :]
            yield index, angles, jams
            if generation < restarts[index].generations:
                searches[index].tell(np.where(jams.densities > 0, jams.densities, -np.inf))


def steps_together(bodies: Sequence[Hashable], device: Device) -> list[list[int]]:
    """Group restarts, given a key for the bodies of each. A GPU needs large batches, and a CPU does not."""
    if device == "cpu":
        return [[index] for index in range(len(bodies))]
    alike: dict[Hashable, list[int]] = {}
    for index, key in enumerate(bodies):
        alike.setdefault(key, []).append(index)
    return [
        indices[first : first + _MOST_IN_STEP]
        for indices in alike.values()
        for first in range(0, len(indices), _MOST_IN_STEP)
    ]


def restart_sizes(starts: int, generations: int, at_least: int = 1) -> list[int]:
    """Share the starts among runs of about `generations` full generations."""
    restarts = min(max(round(starts / (generations * POPULATION)), at_least), starts)
    return [(starts + index) // restarts for index in range(restarts)]


def densest_packings(packer: Packer, starts: int, may_mirror: bool, rng: np.random.Generator) -> Packings:
    """Look for the record, by long restarts and then refinement around the best. Return the best few."""
    kept: list[Packings] = []
    record: tuple[float, Floats, Torus] | None = None

    def run(*restarts: Restart) -> None:
        nonlocal record
        for index, angles, jams in jammed_in_step(packer, restarts, rng):
            kept.append(jams.densest(_POLISHED))
            if record is None or jams.densities.max() > record[0]:
                record = jams.densities.max(), angles[jams.densities.argmax()], restarts[index].torus

    def restart(size: int) -> Restart:
        torus = Torus(packer.bodies, packer.group, hands=rng if may_mirror else None)
        return Restart(torus, size, min(1 + size // POPULATION, _GENERATIONS_FOR_RECORDS))

    share = max(starts // 30, 10)
    sizes = restart_sizes(max(starts - 5 * share, 10), _GENERATIONS_FOR_RECORDS, at_least=4)
    for together in track(steps_together([None] * len(sizes), packer.device), "Packing"):
        run(*(restart(sizes[index]) for index in together))
    for width, generations in _REFINEMENTS:
        assert record is not None
        run(Restart(record[2], share * generations, generations, around(record[1], width, share, rng)))
    best = joined(kept).densest(_POLISHED)
    return joined([packer.polish(best[best.densities > 0].poses), best]).densest(_POLISHED)
