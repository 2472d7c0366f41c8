"""Candidates from crystal files and from the folders of runs."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from closepack.errors import InputError, blamed_on
from closepack.formats.crystals import read_crystals
from closepack.formats.provenance import read_provenance
from closepack.formats.rows import rows_of
from closepack.powder.phase import Candidate


def read_candidates(paths: Iterable[Path], skip: Callable[[InputError], None]) -> list[Candidate]:
    """Name each by its file, or by its block in a file of several. A faulty one goes to `skip`."""
    found: dict[str, Candidate] = {}
    for path in dict.fromkeys(file for given in paths for file in _files(given)):
        try:
            entries = read_crystals(path, need_hydrogens=False, skip=skip)
        except InputError as error:
            skip(error)
            continue
        for index, entry in enumerate(entries, start=1):
            origin = f"{path}:{index}" if entries[1:] else str(path)
            name = (entry.name or f"{path.stem}:{index}") if entries[1:] else path.stem
            try:
                with blamed_on(origin):
                    found[origin] = Candidate.of(name, entry.crystal)
            except InputError as error:
                skip(error)
    uses = Counter(candidate.id for candidate in found.values())
    return [each if uses[each.id] == 1 else replace(each, id=origin) for origin, each in found.items()]


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    rows = rows_of(path / "landscape.csv")
    if not rows or "id" not in rows[0]:
        raise InputError(f"{path} is not the folder of a finished prediction: name one, or the crystal files")
    read_provenance(path)  # refuses a newer format
    yield from (path / "structures" / f"{row['id']}.cif" for row in rows)
