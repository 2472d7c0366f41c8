"""The config sections that turn packings into a landscape."""

from pydantic import Field

from closepack.settings import Section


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
