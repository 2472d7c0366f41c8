"""The shape part of the report."""

from pathlib import Path
from typing import Any

import pandas as pd

from closepack.formats.tables import read_csv
from closepack.report.answer import densest_shapes
from closepack.report.embedding import MOST_EMBEDDED_BYTES, Columns, data_uri
from closepack.report.labels import group_label
from closepack.report.scatter import Axis, Colouring, Scatter

_COLUMNS: Columns = {
    "shape": ("Shape", None),
    "group_number": ("No.", 0),
    "group": ("Group", None),
    "z_prime": ("Z′", 0),
    "packing_fraction": ("Packing fraction", 7),
    "times_found": ("Found", 0),
    "starts": ("Starts", 0),
}


def _is_plane(symbol: str) -> bool:
    return symbol[0].islower()


def _label(symbol: str) -> str:
    return symbol if _is_plane(symbol) else group_label(symbol)


def _pictures(folder: Path, table: pd.DataFrame) -> dict[str, str]:
    """Embed as many pictures as fit, each shape's densest first."""
    pictures, size = {}, 0
    rank_within_shape = table.groupby("shape").cumcount()
    for row in table.iloc[rank_within_shape.argsort(kind="stable")].itertuples():
        uri = data_uri((folder / row.id).with_suffix(".svg" if _is_plane(row.group) else ".png"))
        if (size := size + len(uri)) > MOST_EMBEDDED_BYTES:
            break
        pictures[row.id] = uri
    return pictures


def shape_part(folder: Path) -> dict[str, Any]:
    table = read_csv(folder / "shapes.csv", "shape").rename(columns={"file": "id"})
    table = table.assign(group=table["group"].map(_label), solid=~table["group"].map(_is_plane))
    groups = list(table.sort_values(["solid", "group_number"])["group"].unique())
    shapes = table["shape"].unique()
    # Shapes that tie in a group stand side by side.
    aside = {shape: 0.7 * ((index + 0.5) / len(shapes) - 0.5) for index, shape in enumerate(shapes)}
    slots = table["group"].map({group: slot for slot, group in enumerate(groups)}) + table["shape"].map(aside)
    table = table.assign(slot=slots).sort_values("packing_fraction", ascending=False, kind="stable")
    x, y = Axis("slot", "group", groups), Axis("packing_fraction", "packing fraction")
    scatter = Scatter(table, [x], y, [Colouring("shape", "shape", list(shapes))])
    scatter.save(folder, "shapes")
    return {
        "best": [row | {"group": _label(row["group"])} for row in densest_shapes(folder)],
        "count": len(table),
        "found_once": int((table["times_found"] == 1).sum()),
        "overlap": table["overlap"].max(),
        "explorer": scatter.as_data(_COLUMNS) | {"pictures": _pictures(folder, table)},
    }
