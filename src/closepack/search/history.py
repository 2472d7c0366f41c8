"""A compact record of ETRPA's generations, for the report. It only watches, and draws no random numbers."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from closepack.arrays import Floats
from closepack.crystal.packings import Packings

QUANTILES = {"low": 0.1, "median": 0.5, "high": 0.9, "best": 1.0}
_BINS = 10
_PICTURED = 4  # generations of the first run


class History:
    """The densities of every generation, and histograms of the angles in the first run."""

    def __init__(self) -> None:
        self._generations: list[dict[str, Any]] = []
        self._angles: list[list[list[int]]] = []
        self._densities: list[Floats] = []

    @property
    def densities(self) -> Floats:
        """Of every jam, in the order in which they were made."""
        return np.concatenate(self._densities)

    def watch(self, run: Iterable[tuple[Floats, Packings]]) -> Iterator[tuple[Floats, Packings]]:
        """Pass on the generations of one run."""
        is_first = not self._generations
        for generation, (angles, jams) in enumerate(run, start=1):
            densities = np.quantile(jams.densities, list(QUANTILES.values())).round(5).tolist()
            self._generations.append(
                {
                    "generation": generation,
                    "starts": len(jams),
                    **dict(zip(QUANTILES, densities, strict=True)),
                }
            )
            self._densities.append(jams.densities[jams.densities > 0])
            if is_first:
                bins = np.floor(angles / (2 * np.pi) * _BINS).astype(int) % _BINS
                self._angles.append([np.bincount(column, minlength=_BINS).tolist() for column in bins.T])
            yield angles, jams

    def as_json(self) -> str:
        pictured = np.unique(np.geomspace(1, len(self._angles), _PICTURED).round().astype(int))
        if len(self._angles) <= _PICTURED:
            pictured = np.arange(len(self._angles)) + 1
        angles = {int(generation): self._angles[generation - 1] for generation in pictured}
        return json.dumps({"generations": self._generations, "angles": angles})


def history_of(text: str) -> tuple[list[dict[str, float]], dict[int, Floats]]:
    """Return a row for each generation of a shard, and counts (parameters, bins) for a few of them."""
    record = json.loads(text)
    angles = {int(generation): np.array(counts, float) for generation, counts in record["angles"].items()}
    return record["generations"], angles
