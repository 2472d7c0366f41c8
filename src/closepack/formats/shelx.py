"""Reading SHELX res and ins files, from a refinement or from a structure search."""

import re
from collections.abc import Iterator
from functools import partial

import gemmi

from closepack.errors import InputError
from closepack.formats.sites import (
    Entry,
    Records,
    Site,
    atomic_number,
    cell_from,
    fill_cell,
    parse_operations,
)

_INSTRUCTIONS = (
    "ABIN ACTA AFIX ANIS ANSC ANSR BASF BEDE BIND BLOC BOND BUMP CGLS CHIV CONF CONN DAMP DANG DEFS DELU "
    "DFIX DISP EADP EQIV EXTI EXYZ FEND FLAT FMAP FREE GRID HFIX HOPE HTAB ISOR L.S. LAUE LIST LONE MERG "
    "MOLE MORE MOVE MPLA NCSY NEUT OMIT PLAN PRIG REM RESI RIGU RTAB SADI SAME SHEL SIMU SIZE SPEC STIR "
    "SUMP SWAT TEMP TIME TITL TWIN TWST UNIT WGHT WIGL WPDB XNPD ZERR"
)
_IGNORED = frozenset(_INSTRUCTIONS.split())
_CENTRINGS = dict(enumerate("PIRFABC", start=1))
_NUMBER = r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?"


def parse_res(text: str) -> Records:
    """Yield the name of each structure in the file, and the call that reads it."""
    for record in re.split(r"(?im)^[ \t]*END[ \t]*$|^(?=TITL)", text):
        if re.search(r"(?im)^\s*CELL\s", record):
            title = re.search(r"(?im)^\s*TITL(.*)", record)
            words = title[1].split() if title else []
            yield "".join(words[:1]), partial(_read_record, record, words)


def _statements(record: str) -> Iterator[list[str]]:
    """Yield the words of each instruction and atom, without comments and with continued lines joined."""
    record = re.sub(r"(?im)^\s*(REM|TITL).*|!.*", "", record)
    record = re.sub(r"(?ims)^FRAG.*?^FEND|^\s*HKLF.*", "", record)
    for line in re.sub(r"=[ \t]*\n", " ", record).splitlines():
        if words := line.split():
            yield words


def _decoded(word: str, free_variables: list[float]) -> float:
    """Return the value of 10m + p, which is p where m is 0 or ±1, and otherwise follows free variable m."""
    code = float(word)
    if not 5 <= abs(code) < 10_000:
        return code
    m = round(code / 10)
    p = code - 10 * m
    return p if abs(m) == 1 else p * (free_variables[abs(m) - 1] - (m < 0))


def _read_record(record: str, title: list[str]) -> Entry:
    parameters: list[float] = []
    free_variables: list[float] = []
    elements: dict[int, int] = {}
    sites: list[Site] = []
    triplets, lattice, part, part_occupancy = ["x,y,z"], 1, 0, ""
    for name, *words in _statements(record):
        command = name.upper().split("_")[0]
        try:
            if command == "CELL":
                parameters = [float(words[index]) for index in range(1, 7)]
            elif command == "LATT":
                lattice = int(words[0])
            elif command == "SYMM":
                triplets.append("".join(words))
            elif command == "SFAC":
                for symbol in (word for word in words if word[0].isalpha()):
                    elements[len(elements) + 1] = atomic_number(symbol)
            elif command == "FVAR":
                free_variables += map(float, words)
            elif command == "PART":
                part, part_occupancy = int(words[0]), "".join(words[1:2])
            elif command in _IGNORED or re.fullmatch(r"Q\d+", command):
                continue
            elif words and words[0].isdecimal():
                fractional = tuple(_decoded(words[index], free_variables) for index in (1, 2, 3))
                occupancy = _decoded(part_occupancy or "".join(words[4:5]) or "11", free_variables)
                sites.append(Site(name, elements.get(int(words[0]), 0), fractional, occupancy, part))
        except (ValueError, IndexError):
            raise InputError(f"cannot read the line {' '.join([name, *words])[:80]!r}") from None
    if abs(lattice) not in _CENTRINGS or not parameters:
        raise InputError("a res file needs a CELL line, and a LATT between -7 and 7 that is not 0")
    # A positive LATT adds the inversion.
    implied = gemmi.symops_from_hall(f"{'-' if lattice > 0 else ''}{_CENTRINGS[abs(lattice)]} 1")
    operations = [(extra * listed).wrap() for extra in implied for listed in parse_operations(triplets)]
    crystal, minor_sites = fill_cell(cell_from(parameters), operations, sites, shared_occupancy=True)
    return Entry("".join(title[:1]), crystal, _energies(record, title), minor_sites=minor_sites)


def _energies(record: str, title: list[str]) -> dict[str, float]:
    named = re.findall(rf"(?im)^(?:TITL|REM)\b.*?\b(\w*energy\w*)\s*[=:]\s*({_NUMBER})", record)
    energies = {key: float(value) for key, value in named}
    # AIRSS writes: name, pressure, volume, enthalpy of the cell in eV, spins, atoms, (group).
    if re.match(rf"\S+( {_NUMBER}){{5,6}} \(", " ".join(title)):
        energies["enthalpy"] = float(title[3])
    return energies
