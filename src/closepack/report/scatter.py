"""A scatter plot that is described once, and drawn both in the browser and as a figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from closepack.formats.figures import COLOURS, GREY, INK, legend_beside, legend_width, plot
from closepack.report.embedding import Columns, table_data

_MOST_NAMED_TICKS = 20


@dataclass(frozen=True)
class Axis:
    """A column to plot. With `names`, its values are places among them, counted from 0."""

    key: str
    title: str
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Colouring:
    """A column that colours the points, and those of its values that get a colour of their own."""

    key: str
    title: str
    named: Sequence[str]

    @property
    def colours(self) -> dict[str, str]:
        return dict(zip(self.named, COLOURS, strict=False))


@dataclass(frozen=True, eq=False)
class Scatter:
    """Rows with an `id`, the best first.

    Attributes
    ----------
    x, colourings
        Those to choose from. The figure uses the first of each.
    ringed
        The names of the known forms, by the IDs that match them.
    """

    table: pd.DataFrame
    x: Sequence[Axis]
    y: Axis
    colourings: Sequence[Colouring]
    ringed: Mapping[str, str] = field(default_factory=dict)

    def _legend(self) -> tuple[dict[str, str], pd.Series]:
        """Return the colour of each label, and the label of each row."""
        colours, values = self.colourings[0].colours, self.table[self.colourings[0].key]
        own = values.isin(list(colours))
        return colours | ({} if own.all() else {"others": GREY}), values.where(own, "others")

    def as_data(self, columns: Columns, hidden: Sequence[str] = ()) -> dict[str, Any]:
        plotted = [axis.key for axis in (self.y, *self.x)] + [one.key for one in self.colourings]
        return table_data(self.table, columns, ["id", *plotted, *hidden]) | {
            "x": list(map(asdict, self.x)),
            "y": asdict(self.y),
            "colourings": [
                {"key": one.key, "title": one.title, "colours": list(one.colours.items())}
                for one in self.colourings
            ],
            "grey": GREY,
            "ringed": dict(self.ringed),
        }

    def save(self, folder: Path, name: str) -> None:
        (colours, labels), x, y = self._legend(), self.x[0], self.y
        margin = legend_width([*colours, "experiment"])
        with plot(folder / "figures" / name, (6.8, 4.2), right=margin) as axes:
            dots = {"marker": "o", "ls": "", "ms": 4.5 if len(self.table) < 2000 else 2.5, "mew": 0}
            for label, colour in colours.items():
                rows = self.table[labels == label]
                # The space keeps matplotlib from hiding a label that starts with an underscore.
                options = {"c": colour, "label": f" {label}", "zorder": 2 + (colour != GREY), "alpha": 0.85}
                axes.plot(rows[x.key], rows[y.key], **dots, **options)
            if len(rows := self.table[self.table["id"].isin(list(self.ringed))]):
                ring = {"ms": 11, "mfc": "none", "mec": INK, "mew": 1.4, "zorder": 4}
                axes.plot(rows[x.key], rows[y.key], "o", label=" experiment", **ring)
                for name, *place in zip(rows["id"], rows[x.key], rows[y.key], strict=True):
                    axes.annotate(
                        self.ringed[name], place, (7, 5), textcoords="offset points", size=8, zorder=5
                    )
            if x.names:
                step = math.ceil(len(x.names) / _MOST_NAMED_TICKS)
                slant = {"rotation": 45, "ha": "right", "size": 7.5} if len(x.names) > 8 else {}
                axes.set_xticks(range(0, len(x.names), step), x.names[::step], **slant)
            axes.set(xlabel="" if len(x.names) > 8 else x.title, ylabel=y.title)
            legend_beside(axes)
