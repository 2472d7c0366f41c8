"""Lists of radii."""

import re
from pathlib import Path

import numpy as np

from closepack.arrays import Floats
from closepack.errors import InputError, blamed_on
from closepack.formats.text import read_text

_MOST_BYTES = 120_000_000
_HEADING = re.compile(r"r\b|radi|diam", re.IGNORECASE)


def read_radii(path: Path) -> Floats:
    """Read one number per line. Blank lines, comments and a heading such as `radius` are skipped."""
    with blamed_on(path):
        return _parse(read_text(path, _MOST_BYTES))


def _parse(text: str) -> Floats:
    radii: list[float] = []
    for number, line in enumerate(text.splitlines(), start=1):
        # A comment needs its space, since #DIV/0! is a spreadsheet's error.
        field = f"{line} ".partition("# ")[0].strip().rstrip(",;").strip('"')
        if not field or (not radii and _HEADING.match(field)):
            continue
        try:
            radii.append(float(field))
        except ValueError:
            raise InputError(
                f"line {number}, {field[:40]!r}, is not a radius: "
                "give one number per line, with a decimal point"
            ) from None
    return np.array(radii)
