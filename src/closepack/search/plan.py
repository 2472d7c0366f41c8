"""Which groups to search, and how the work is cut into shards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from closepack.crystal.groups import SpaceGroup
from closepack.search.settings import SearchSettings

# Rough percentages among organic crystals with molecules on general positions. They only share out effort.
_FREQUENCY = {14: 36, 2: 18, 19: 12, 4: 8, 15: 6, 61: 5, 33: 2, 9: 1, 1: 1, 29: 1, 5: 1, 60: 1, 18: 0.5}
_FREQUENCY |= dict.fromkeys((148, 7, 88, 43), 0.5) | dict.fromkeys((13, 56), 0.3)
_RARE = 0.1
TWELVE_COMMONEST = (14, 2, 19, 4, 15, 61, 33, 9, 1, 29, 5, 60)
# A molecule that is chiral, if only by a twist, may need either of two screw senses, which are two groups.
_RARE_OF_ONE_HAND = (18, 92, 96, 20, 76, 78, 144, 145, 152, 154, 169, 170, 146)
COMMON_GROUPS = (*TWELVE_COMMONEST, 148, 7, 88, 43, 13, 56, 86, 82, 114, 147, *_RARE_OF_ONE_HAND)
COMMON_GROUPS_OF_ONE_HAND = (19, 4, 1, 5, *_RARE_OF_ONE_HAND)


@dataclass(frozen=True)
class Shard:
    """One job of the search. Its seed is keyed on all but `starts`, so that no other shard affects it."""

    group: int
    z_prime: int
    round: int
    starts: int

    @property
    def name(self) -> str:
        return f"group{self.group}-z{self.z_prime}-round{self.round}"


def plan_shards(
    groups: Sequence[SpaceGroup], z_primes: Sequence[int], settings: SearchSettings
) -> list[Shard]:
    weights = {group: math.sqrt(_FREQUENCY.get(group.number, _RARE)) for group in groups}
    starts = {
        group.number: settings.group_starts.get(group.symbol)
        or max(10, round(settings.starts * weight / max(weights.values())))
        for group, weight in weights.items()
    }
    return [
        Shard(number, z_prime, index, count)
        for index in range(settings.rounds)
        for z_prime in z_primes
        for number, count in starts.items()
    ]
