"""The config sections of the search and its filter."""

from typing import Annotated

from pydantic import Field, field_validator

from closepack.crystal.groups import space_group
from closepack.settings import Section


class SearchSettings(Section):
    """How hard to look for packings."""

    starts: int = Field(
        10_000,
        ge=10,
        le=200_000,
        description="Packings to jam in each round in the commonest group. Rarer groups get fewer, "
        "by the square root of their frequency.",
    )
    group_starts: dict[str, Annotated[int, Field(ge=10, le=200_000)]] = Field(
        {}, description="Starts for named groups, in place of their share, such as {R-3: 5000}."
    )
    hops: int = Field(
        6000,
        ge=0,
        le=100_000_000,
        description="The budget for basin hopping, in each round and for each molecule of the "
        "asymmetric unit. A flexible one gets several times this. It is spent only while new low-energy "
        "crystals turn up, and never on one rigid molecule.",
    )
    rounds: int = Field(
        1,
        ge=1,
        le=10_000,
        description="Shards per group. Raise this for more search: finished rounds are kept.",
    )
    generations: int = Field(
        4,
        ge=1,
        le=1000,
        description="Generations of ETRPA before each restart. With 1, every start is uniform.",
    )
    hydrogen_bonds: bool = Field(True, description="Let donors and acceptors come closer than their radii.")

    @field_validator("group_starts")
    @classmethod
    def _by_symbol(cls, starts: dict[str, int]) -> dict[str, int]:
        return {space_group(name).symbol: count for name, count in starts.items()}


class ContactFreeSettings(Section):
    """Packings in which no molecules touch, drawn from the distribution that a long ETRPA run has learned."""

    count: int = Field(
        0, ge=0, le=100_000, description="How many to draw in each group, and add to the harvest."
    )
    density: float = Field(0.7, gt=0.1, lt=1, description="The packing fraction that they must pass.")
    generations: int = Field(2000, ge=20, le=100_000, description="The length of the run that learns.")


class FilterSettings(Section):
    """Which packings are dense enough to go on. A packing must pass both cuts."""

    absolute: float = Field(0.0, ge=0, lt=1, description="The least packing fraction.")
    relative: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The least packing fraction, as a share of the densest found. "
        "If left out, 0.9 when ranking by density and 0.75 when ranking by energy.",
    )

    def cut(self, densest: float) -> float:
        return max(self.absolute, (self.relative or 0.0) * densest)


class ClusterSettings(Section):
    """Which packings are one crystal."""

    distance: float = Field(
        0.02,
        ge=0,
        le=5,
        description="Packings whose descriptors a chain of such steps (Å) connects are merged.",
    )
