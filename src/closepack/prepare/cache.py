"""The cache of prepared molecules, which runs, `closepack energy` and the API share.

An entry holds the result of one dear step, and is named by a hash of all that the result depends on. The
cache only ever saves time: where an entry cannot be read, written or locked, the step is simply computed.
"""

import hashlib
import os
import platform
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from threadpoolctl import threadpool_limits

from closepack import progress
from closepack.fingerprint import source_hash
from closepack.formats.atomic import write_text
from closepack.formats.locks import locked
from closepack.formats.prepared import from_json, to_json
from closepack.formats.version import FORMAT_VERSION
from closepack.molecule.molecule import Molecule
from closepack.prepare.settings import PrepareSettings

Result = TypeVar("Result")

VARIABLE = "CLOSEPACK_MOLECULE_CACHE"
LIBRARIES = (
    "numpy",
    "scipy",
    "rdkit",
    "gemmi",
    "ase",
    "pyscf",
    "tblite",
    "dftd3",
)  # those that compute what is cached
MOST_BYTES = 250_000_000
_BLOCK_BYTES = 4096  # what even an empty file is charged
# An entry, or what a killed process left of one. The folder may hold other files, which are the user's.
_OWN_FILE = re.compile(r"(\.partial-.*-)?closepack-[0-9a-f]{64}\.(entry|lock)")
_WAITING = "Waiting for another process, which is preparing the same molecule."


def cached(step: Callable[..., Result], subject: Any, settings: PrepareSettings, **unkeyed: Any) -> Result:
    """Return `step(subject, settings, **unkeyed)`, computed on one thread or recalled, and show its notes.

    The subject and the result are anything that `formats.prepared` writes. The step gets the one, and the
    caller the other, as read back from text, so that not even the layout of an array can differ between runs.
    """
    subject_text = to_json(_however_written(subject))
    code = step.__module__, step.__qualname__, source_hash(step.__module__)
    key = _digest(to_json([_platform(), code, settings.model_dump_json(), subject_text]))
    path = _folder() / f"closepack-{key}.entry"
    if (text := _read(path)) is None:
        with _writing(path.with_suffix(".lock")):
            if (text := _read(path)) is None:
                with _recorded_notes() as notes, threadpool_limits(1):
                    text = to_json([step(from_json(subject_text), settings, **unkeyed), notes])
                _write(path, text)
                return from_json(text)[0]
    result, notes = from_json(text)
    for message in notes:
        progress.note(message)
    return result


def _however_written(subject: Any) -> Any:
    """Every spelling of a molecule shares its entries."""
    if isinstance(subject, list):
        return list(map(_however_written, subject))
    return replace(subject, written_order=None, racemic=False) if isinstance(subject, Molecule) else subject


def chosen_folder() -> dict[str, str]:
    """The user's choice of folder, if any, as a variable that holds for a job in any working directory."""
    return {VARIABLE: str(_folder())} if os.environ.get(VARIABLE) else {}


def _folder() -> Path:
    chosen = os.environ.get(VARIABLE) or platformdirs.user_cache_path("closepack") / "molecules"
    return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 (pathlib raises on an unknown user)


@cache
def _platform() -> list[object]:
    """What else decides a result's last bits. BLAS chooses its code by the CPU."""
    from llvmlite.binding import get_host_cpu_name

    machine = platform.system(), platform.machine(), platform.libc_ver(), get_host_cpu_name()
    return [FORMAT_VERSION, machine, platform.python_version(), *map(metadata.version, LIBRARIES)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def _writing(lock: Path) -> Iterator[None]:
    """Have others wait for an entry, and make room afterwards.

    The entry is written atomically, so a lock that is lost or cannot be had only repeats the work.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(locked(lock, waiting=_WAITING))
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()
            with suppress(OSError):
                _trim(lock.parent)


@contextmanager
def _recorded_notes() -> Iterator[list[str]]:
    notes: list[str] = []
    progress.listeners.append(listener := notes.append)
    try:
        yield notes
    finally:
        progress.listeners.remove(listener)


def _read(path: Path) -> str | None:
    """Return a sound entry's text, and mark it as used."""
    try:
        checksum, _, text = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    except OSError:
        return None
    if checksum != _digest(path.name + text):
        return None
    with suppress(OSError):
        os.utime(path)
    return text


def _write(path: Path, text: str) -> None:
    with suppress(OSError):
        write_text(path, f"{_digest(path.name + text)}\n{text}")


def _trim(folder: Path) -> None:
    """Keep the most recently used files, as far as they fit."""
    files = []
    for path in folder.iterdir():
        with suppress(OSError):  # another process may be trimming too
            if _OWN_FILE.fullmatch(path.name):
                status = path.lstat()
                files.append((status.st_mtime_ns, max(status.st_size, _BLOCK_BYTES), path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        if (total := total + size) > MOST_BYTES:
            with suppress(OSError):
                path.unlink()
