"""The intermediate files of one run. Its folder may also hold those of earlier settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Work:
    """What each stage wrote, or nothing if the run has no such stage."""

    compound: Sequence[Path] = ()
    packings: Sequence[Path] = ()
    dense: Sequence[Path] = ()
    screened: Sequence[Path] = ()
    relaxed: Sequence[Path] = ()
    landscape: Sequence[Path] = ()
    components: Sequence[Path] = ()
    shortlist: Sequence[Path] = ()
    jammed_disks: Sequence[Path] = ()
