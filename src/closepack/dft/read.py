"""Finding and reading DFT output. The content tells which program wrote a file, whatever its name."""

import gzip
import math
import re
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

from closepack.dft.calculation import NOT_A_MINIMUM, Calculation
from closepack.dft.read_espresso import read_pw_output
from closepack.dft.read_vasp import read_outcar, read_vasprun
from closepack.errors import InputError

MOST_CHARACTERS = 2_000_000_000
_HEAD = 20_000  # a job script may print before pw.x does
_USUAL_NAMES = [name + end for name in ("OUTCAR", "vasprun.xml", "pw.out") for end in ("", ".gz")]
_SIGNATURES = {
    "vasprun": re.compile(r"<modeling>"),
    "outcar": re.compile(r"vasp\.\d.*\n\s*executed on"),
    "espresso": re.compile(r"Program PWSCF"),
}


def _text(path: Path, most: int) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            # In pieces, since one long read holds three copies of the file.
            return "".join(str(piece) for piece in islice(iter(lambda: file.read(_HEAD), ""), most // _HEAD))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{path} is damaged, or is not a gzip file: copy it again") from None


def _kind(head: str) -> str | None:
    return next((kind for kind, signature in _SIGNATURES.items() if signature.search(head)), None)


def _is_output(path: Path) -> bool:
    try:
        return path.is_file() and not path.name.startswith(".") and _kind(_text(path, _HEAD)) is not None
    except (InputError, PermissionError):
        return False


def outputs_in(folder: Path) -> list[Path]:
    """Return one file for each calculation that lies directly in the folder."""
    usual = [folder / name for name in _USUAL_NAMES if (folder / name).is_file()]
    # OUTCAR sorts first, and says more than its vasprun.xml about dispersion and about why a run stopped.
    found: dict[str, Path] = {}
    for path in sorted(filter(_is_output, folder.iterdir()), key=lambda path: path.name):
        found.setdefault(path.name.removesuffix(".gz").replace("vasprun.xml", "OUTCAR"), path)
    return list(found.values()) or usual[:1]


def read_calculation(path: Path) -> Calculation:
    """Read an OUTCAR, a vasprun.xml or the output of pw.x."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    head = _text(path, _HEAD)
    kind = _kind(head)
    if kind is None and (not head.strip() or path.name in _USUAL_NAMES and len(head) < 200):
        return Calculation("unknown", "incomplete", "the program has written nothing yet")
    if kind is None:
        raise InputError(f"{path} is not an OUTCAR, a vasprun.xml or the output of pw.x, as UTF-8 text")
    text = _text(path, MOST_CHARACTERS)
    if len(text) == MOST_CHARACTERS:
        raise InputError(f"{path} is larger than the limit of {MOST_CHARACTERS // 10**9} GB")
    program = "espresso" if kind == "espresso" else "vasp"
    try:
        if kind == "espresso":
            given = path.with_name("pw.in")
            run = read_pw_output(text, _text(given, _HEAD) if given.is_file() else "")
        else:
            run = read_vasprun(text) if kind == "vasprun" else read_outcar(text)
    except (ValueError, IndexError, KeyError):  # a block breaks off, or Fortran has printed ***** in it
        return Calculation(program, "incomplete", "the file is cut short or garbled")
    if any(each and len(each.positions) != len(each.numbers) for each in (run.initial, run.final)):
        return Calculation(program, "incomplete", "the list of atoms is cut short or garbled")
    if not math.isfinite((run.energy_ev or 0) + (run.free_energy_ev or 0)):
        return Calculation(program, "unconverged", "the energy is not a number", run.task)
    return replace(run, cause=run.cause or NOT_A_MINIMUM.get(run.task, ""))


def read_listed(path: Path) -> Calculation:
    """Read one file of many: a fault in it becomes its cause."""
    try:
        return read_calculation(path)
    except InputError as error:
        return Calculation("unknown", "incomplete", str(error).replace(str(path), path.name))
