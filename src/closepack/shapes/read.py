"""A shape from its name, from a list typed after a name, or from a file."""

import math
import re
from pathlib import Path

import numpy as np

from closepack.errors import InputError, blamed_on
from closepack.formats.text import read_text, require_file, user_path
from closepack.shapes.checks import MOST_VERTICES, checked_cluster, checked_polytope
from closepack.shapes.geometry import Cluster, Shape
from closepack.shapes.lists import Listed, parse_json, parse_table
from closepack.shapes.meshes import parse_binary_stl, parse_obj, parse_off, parse_text_stl
from closepack.shapes.names import (
    BALLS,
    DIMERS,
    LISTS,
    NAMES,
    POLYGONS,
    SOLIDS,
    is_shape_file,
    nearest_name,
    split_name,
)
from closepack.shapes.solids import regular_polygon, uniform_solid

MOST_FILE_BYTES = 5_000_000
_MESH_PARSERS = {".off": parse_off, ".obj": parse_obj, ".stl": parse_text_stl}


def read_shape(source: str | Path) -> Shape:
    """Return the shape that a name or a file gives, or raise an error that says why it is not one."""
    with blamed_on(str(source)[:300]):
        if is_shape_file(str(source)):
            return _from_file(user_path(source))
        return _from_name(*split_name(str(source)))


def _from_list(listed: Listed) -> Shape:
    points, radii = listed
    return checked_polytope(points) if radii is None else checked_cluster(points, radii)


def _from_file(path: Path) -> Shape:
    suffix = path.suffix.lower()
    if suffix == ".stl":
        require_file(path, MOST_FILE_BYTES)
        content = path.read_bytes()
        if mesh := parse_binary_stl(content):
            return checked_polytope(*mesh)
        if b"\0" in content:
            raise InputError("the file is not UTF-8 text, nor a complete binary STL")
    text = read_text(path, MOST_FILE_BYTES)
    if suffix in _MESH_PARSERS:
        return checked_polytope(*_MESH_PARSERS[suffix](text))
    return _from_list((parse_json if suffix == ".json" else parse_table)(text))


def _dimer(name: str, argument: str) -> Cluster:
    try:
        bond = float(argument)
    except ValueError:
        bond = math.nan
    if not bond >= 0:
        raise InputError(f"give the distance between the centres, in diameters, as in {name}:0.5")
    return checked_cluster(np.eye(2, DIMERS[name], -1) * min(bond, 1e9), np.full(2, 0.5))


def _from_name(name: str, argument: str) -> Shape:
    if name not in NAMES:
        nearest = nearest_name(name)
        hint = f"did you mean {nearest}?" if nearest else f"the names are {', '.join(NAMES)}"
        raise InputError(f"this is not a shape's name, nor a file or a SMILES; {hint}")
    if name in DIMERS:
        return _dimer(name, argument)
    if name == "polygon" and "," not in argument and ";" not in argument:
        if not (re.fullmatch(r"[0-9]{1,9}", argument) and 3 <= int(argument) <= MOST_VERTICES):
            raise InputError(f"give the number of sides, from 3 to {MOST_VERTICES}, as in polygon:9")
        return regular_polygon(int(argument))
    if name in LISTS:
        rows = [LISTS[name], *argument.replace(",", " ").split(";")]
        try:
            listed = parse_table("\n".join(rows))
        except InputError:
            raise InputError(f"list the points as {name}:{LISTS[name].replace(' ', ',')};…") from None
        return _from_list(listed)
    if argument:
        raise InputError(f"{name} takes nothing after it")
    if name in BALLS:
        return Cluster(np.zeros((1, BALLS[name])), np.ones(1))
    return regular_polygon(POLYGONS[name]) if name in POLYGONS else uniform_solid(*SOLIDS[name])
