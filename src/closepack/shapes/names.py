"""What names a shape rather than a molecule. Every `closepack pack` reads this, so it imports little."""

import difflib
import re
from pathlib import PurePath

POLYGONS = {
    "triangle": 3,
    "square": 4,
    "pentagon": 5,
    "hexagon": 6,
    "heptagon": 7,
    "octagon": 8,
    "nonagon": 9,
    "enneagon": 9,
    "decagon": 10,
    "hendecagon": 11,
    "undecagon": 11,
    "dodecagon": 12,
}
# The arguments of `solids.uniform_solid`.
SOLIDS = {
    "tetrahedron": (3, "xoo"),
    "cube": (4, "xoo"),
    "octahedron": (4, "oox"),
    "dodecahedron": (5, "xoo"),
    "icosahedron": (5, "oox"),
    "truncated-tetrahedron": (3, "xxo"),
    "cuboctahedron": (4, "oxo"),
    "truncated-cube": (4, "xxo"),
    "truncated-octahedron": (4, "oxx"),
    "rhombicuboctahedron": (4, "xox"),
    "truncated-cuboctahedron": (4, "xxx"),
    "snub-cube": (4, "sss"),
    "icosidodecahedron": (5, "oxo"),
    "truncated-dodecahedron": (5, "xxo"),
    "truncated-icosahedron": (5, "oxx"),
    "rhombicosidodecahedron": (5, "xox"),
    "truncated-icosidodecahedron": (5, "xxx"),
    "snub-dodecahedron": (5, "sss"),
}
BALLS = {"sphere": 3, "disc": 2, "disk": 2, "circle": 2}  # with their dimensions
DIMERS = {"sphere-dimer": 3, "disc-dimer": 2}
LISTS = {"polygon": "x y", "polyhedron": "x y z", "discs": "x y r", "spheres": "x y z r"}  # and their columns
NAMES = (*BALLS, *POLYGONS, *SOLIDS, *DIMERS, *LISTS)
SUFFIXES = (".off", ".obj", ".stl", ".json", ".txt", ".csv", ".tsv", ".dat")
SAVED_AS = {2: (".json", ".svg"), 3: (".json", ".png", ".obj")}  # by a sweep, for each dimension


def is_shape_file(source: str) -> bool:
    path = PurePath(source.lower())
    # An editor may have saved a molecule as NAME.xyz.txt.
    return path.suffix in SUFFIXES and not re.search(r"\.[a-z][a-z2]{2,5}\.txt$", path.name)


def split_name(source: str) -> tuple[str, str]:
    """Return the name in its listed spelling, and what follows its colon."""
    name, _, argument = source.partition(":")
    return re.sub(r"[\s_]+", "-", name.strip().lower()), argument.strip()


def nearest_name(name: str) -> str | None:
    """Return the name that was probably meant."""
    return next(iter(difflib.get_close_matches(name[:80], NAMES, 1, cutoff=0.75)), None)


def is_shape(source: str) -> bool:
    """Whether a body is meant as a shape, even if misspelt. Any other file holds a molecule."""
    name = split_name(source)[0]
    # Outside brackets, no SMILES has these letters.
    is_word = re.fullmatch(r"[a-z-]+", name) and re.search(r"[adeghmqtuxy]", name)
    return is_shape_file(source) or name in NAMES or bool(is_word and nearest_name(name))
