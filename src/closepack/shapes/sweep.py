"""How a sweep of shapes by groups is cut into jobs, and where each packing is saved."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from closepack.crystal.groups import SpaceGroup
from closepack.crystal.plane_groups import group_for
from closepack.search.plan import TWELVE_COMMONEST
from closepack.shapes.geometry import Cluster, Shape
from closepack.shapes.names import SAVED_AS, is_shape_file
from closepack.shapes.packing import shape_data
from closepack.shapes.read import read_shape
from closepack.shapes.settings import ShapeSettings


@dataclass(frozen=True)
class Batch:
    """One job: a shape in several groups.

    Attributes
    ----------
    digest
        Of the shape's geometry, so that editing its file reruns the job.
    files
        For each group's symbol, where its packing is saved, the data first.
    """

    source: str
    digest: str
    z_prime: int
    files: dict[str, list[str]]

    @property
    def name(self) -> str:
        return _digest(self.outputs[0])

    @property
    def outputs(self) -> list[str]:
        return [path for paths in self.files.values() for path in paths]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _labels(sources: Sequence[str]) -> list[str]:
    """Name a folder for each shape, with characters that are safe anywhere."""
    plain = [
        re.sub(r"[^\w.]+", "-", Path(source).stem if is_shape_file(source) else source).strip("-.")
        for source in sources
    ]
    folded = [label.casefold() for label in plain]
    return [
        label
        if 0 < len(label) <= 40 and folded.count(label.casefold()) == 1
        else f"{label[:20]}_{_digest(source)}"
        for label, source in zip(plain, sources, strict=True)
    ]


def _files(label: str, group: SpaceGroup, z_prime: int) -> list[str]:
    stem = f"shapes/{label}/{group.number:03}-{group.symbol.replace('/', '_')}-z{z_prime}"
    return [stem + suffix for suffix in SAVED_AS[group.dimensions]]


def _groups_per_job(shape: Shape) -> int:
    """At the default effort: enough that a job's start-up hardly counts."""
    is_ball = isinstance(shape, Cluster) and len(shape.radii) == 1
    return 40 if is_ball or shape.dimensions == 2 else 4


def plan_batches(
    settings: ShapeSettings, space_groups: Sequence[str], z_primes: Sequence[int]
) -> list[Batch]:
    """Read every shape, so that a bad one stops the run before it starts, and list the jobs."""
    sources, batches = list(map(str, settings.bodies)), []
    for source, label in zip(sources, _labels(sources), strict=True):
        shape = read_shape(source)
        digest = _digest(json.dumps(shape_data(shape)))
        names = settings.plane_groups if shape.dimensions == 2 else space_groups or map(str, TWELVE_COMMONEST)
        groups = [group_for(shape.dimensions, name) for name in names]
        for z_prime in z_primes:
            files = [(group.symbol, _files(label, group, z_prime)) for group in groups]
            step = max(1, int(_groups_per_job(shape) / settings.effort / z_prime**3))
            batches += [
                Batch(source, digest, z_prime, dict(files[first : first + step]))
                for first in range(0, len(files), step)
            ]
    return batches
