"""Lists of vertices, spheres or discs: as a table, or as JSON."""

import json
import re

import numpy as np

from closepack.arrays import Floats
from closepack.errors import InputError

Listed = tuple[Floats, Floats | None]  # points, and their radii if they are centres
_HEADINGS = {"x": "x", "y": "y", "z": "z", "r": "r", "radius": "r", "radii": "r"}
_INDEX = re.compile(r"i|n|nr|no|num|number|id|idx|index|label|name|vertex|point|atom|sphere|dis[ck]|unnamed")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A).*")  # but not a spreadsheet's error, such as #DIV/0!


def _has_decimal_commas(line: str) -> bool:
    """Whether spaces part numbers such as 0,5, with no point or word to say otherwise."""
    tells_against = re.search(r",\s|\s,|\.|[a-df-z]", line)
    return bool(re.search(r"\d,\d", line)) and not tells_against and len(line.split()) > 1


def _fields(line: str) -> list[str]:
    line = _COMMENT.sub("", line).replace("−", "-").strip(" \t,;()[]{}")
    if re.search(r'[;\t]|"\s*,', line):  # something else parts the columns, so a comma is a decimal mark
        fields = re.split(r'[;\t]|(?<=")\s*,|,\s*(?=")', line)
    elif _has_decimal_commas(line):
        fields = line.split()
    else:
        fields = re.split("," if "," in line else r"\s+", line)
    return [field.strip().strip('"').strip().replace(",", ".") for field in fields if field.strip()]


def _word(heading: str) -> str:
    """Return a heading without its unit."""
    return re.split(r"[\s_/(\[.:]", heading.lower())[0]


def _header(fields: list[str]) -> dict[str, int]:
    names = [_HEADINGS.get(_word(field)) for field in fields]
    columns = {name: index for index, name in enumerate(names) if name}
    return columns if {"x", "y"} <= set(columns) else {}


def _refuse_unknown(headings: list[str], first_row: list[str]) -> None:
    """A column of numbers that is passed over may be the radii, without which a cluster is a polytope."""
    used = _header(headings).values()
    for index, (heading, value) in enumerate(zip(headings, first_row, strict=True)):
        if index not in used and re.match(r"[-+]?\.?\d", value) and not _INDEX.fullmatch(_word(heading)):
            raise InputError(
                f"the column {heading!r} is not x, y, z, r or index: give radii under `r`, or remove it"
            )


def parse_table(text: str) -> Listed:
    """Read columns x, y, z and r. With no header, two or three columns are the vertices of a polytope."""
    lines = text.splitlines()
    width = len(next(filter(None, map(_fields, reversed(lines))), []))
    parted = (_fields(line) or _header_comment(line, width) for line in lines)
    rows = [(number, fields) for number, fields in enumerate(parted, start=1) if fields]
    if not rows:
        return np.empty((0, 3)), None
    at = next((index for index, (_, fields) in enumerate(rows) if _header(fields)), None)
    if at is None:
        width = len(rows[0][1])
        if width not in (2, 3):
            raise InputError(
                f"line {rows[0][0]} should give two or three coordinates of a vertex. For other columns, "
                "add a header: `x y z r` for spheres, or `x y r` for discs"
            )
        columns = dict(zip("xyz", range(width), strict=False))
    else:
        headings, rows = rows[at][1], rows[at + 1 :]
        width, columns = len(headings), _header(headings)
        if rows and len(rows[0][1]) == width:
            _refuse_unknown(headings, rows[0][1])
    names = [name for name in "xyzr" if name in columns]
    values = []
    for number, fields in rows:
        try:
            if len(fields) != width:
                raise ValueError
            values.append([float(fields[columns[name]]) for name in names])
        except ValueError:
            shown = " ".join(fields)[:60]
            raise InputError(f"line {number} should have {width} columns, with numbers: {shown!r}") from None
    table = np.array(values).reshape(-1, len(names))
    return (table[:, :-1], table[:, -1]) if "r" in names else (table, None)


def _header_comment(line: str, width: int) -> list[str]:
    """Return the headings in a comment such as "# x y r", which is how NumPy writes them."""
    fields = _fields(line.lstrip("# \t"))
    fits = len(fields) == width or all(field.lower() in _HEADINGS for field in fields)
    return fields if line.lstrip().startswith("#") and fits and _header(fields) else []


def parse_json(text: str) -> Listed:
    """Read a list of vertices, {"vertices"}, {"centres", "radii"}, or a saved packing's shape."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON ({error})") from None
    try:
        data = {"vertices": data} if isinstance(data, list) else data.get("shape", data)
        if "radii" not in data:
            return np.array(data["vertices"], float), None
        centres = np.array(data["centers" if "centers" in data else "centres"], float)
        return centres, np.broadcast_to(np.array(data["radii"], float), len(centres))
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise InputError(
            'it should hold {"vertices": [[x, y, z], …]}, or {"centres": [[x, y, z], …], "radii": [r, …]}, '
            "with or without z"
        ) from None
