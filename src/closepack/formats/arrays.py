"""Named arrays that jobs pass on, in NumPy's format with a version."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from closepack.crystal.candidates import Candidates
from closepack.formats.atomic import atomic_path
from closepack.formats.version import FORMAT_VERSION, require_known_format

AnyCandidates = TypeVar("AnyCandidates", bound=Candidates)


def write_arrays(path: Path | str, arrays: Mapping[str, Any]) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, **arrays)


def read_arrays(path: Path | str, names: Iterable[str] | None = None) -> dict[str, Any]:
    """Read the named arrays, or all. A number or a text comes back as one."""
    with np.load(path) as file:
        require_known_format(path, file["format_version"].item())
        arrays = {name: file[name] for name in names or file.files}
    return {name: array if array.ndim else array.item() for name, array in arrays.items()}


def write_candidates(path: Path | str, candidates: Candidates, **notes: str | np.ndarray) -> None:
    write_arrays(path, vars(candidates) | notes)


def read_candidates(kind: type[AnyCandidates], paths: Iterable[Path | str]) -> AnyCandidates:
    return kind.joined([kind(**read_arrays(path, [field.name for field in fields(kind)])) for path in paths])
