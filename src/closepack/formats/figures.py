"""The style of all figures, and how they are saved. matplotlib is imported when the first is drawn."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from closepack.formats.atomic import atomic_path

# The first six are Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#5b3f9e", "#8a9a1b", "#7a4a1e", "#c2185b", "#00798c", "#22303c"),
)
GREY, INK = "#a9b1ba", "#1d2733"
_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.edgecolor": "#77828e",
    "axes.formatter.useoffset": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # fitting a title, even an empty one, lays out every tick again
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "closepack",  # with no date either, the same run gives the same bytes
    "text.parse_math": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}
_OPTIONS: dict[str, dict[str, Any]] = {
    ".svg": {"metadata": {"Date": None}},
    ".png": {"pil_kwargs": {"compress_level": 3}},
}


@contextmanager
def picture(size: tuple[float, float], *paths: Path) -> Iterator[Any]:
    """Yield an empty matplotlib figure, of a size in inches, then save it as each path's suffix says."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        page = Figure(size)
        yield page
        for path in paths:
            with atomic_path(path) as partial:
                page.savefig(partial, dpi=150, **_OPTIONS[path.suffix.lower()])


@contextmanager
def plot(
    stem: Path, size: tuple[float, float] = (5.2, 3.6), left: float = 0.8, right: float = 0.15
) -> Iterator[Any]:
    """Yield axes, then save them as STEM.svg and STEM.png.

    The margins are given, in inches, and the axes' labels stand at the edges, since fitting them is slow.
    """
    with picture(size, *map(stem.with_suffix, _OPTIONS)) as page:
        width, height = size
        page.subplots_adjust(left / width, 0.55 / height, 1 - right / width, 1 - 0.25 / height)
        axes = page.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        yield axes
        middle = axes.get_position().get_points().mean(axis=0)
        axes.xaxis.set_label_coords(middle[0], 0.24 / height, page.transFigure)
        axes.yaxis.set_label_coords(0.22 / width, middle[1], page.transFigure)


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic axis without mathtext, which the style turns off to keep names as text."""
    low, high = axis.get_view_interval()
    axis.get_major_locator().set_params(subs=[1] if high > 300 * low else [1, 2, 5])
    axis.set_major_formatter("{x:g}")
    axis.minorticks_off()


def legend_width(labels: Iterable[str]) -> float:
    """Return the margin, in inches, that `legend_beside` needs."""
    return 0.55 + 0.075 * max(map(len, labels))


def legend_beside(axes: Any, **options: Any) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1.03), **options)
