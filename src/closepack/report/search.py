"""How the search went: ETRPA's progress, its distribution, and how deep in density the best crystals lie."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from closepack.arrays import Floats
from closepack.crystal.groups import space_group
from closepack.formats.arrays import read_arrays
from closepack.formats.figures import COLOURS, GREY, legend_beside, legend_width, plain_log_ticks, plot
from closepack.report.labels import group_label
from closepack.search.history import history_of


@dataclass(frozen=True, eq=False)
class Searched:
    """The harvest of a run.

    Attributes
    ----------
    packings, generations
        In the order in which they were made, with the label of their `search`: its group and Z′.
    main, angles
        The search with the most starts, and the histograms of its first run.
    """

    packings: pd.DataFrame
    generations: pd.DataFrame
    failed_starts: int
    main: str
    angles: dict[int, Floats]


def read_search(paths: Sequence[Path]) -> Searched:
    packings, generations, angles, failed = [], [], dict[str, dict[int, Floats]](), 0
    for path in paths:
        shard = re.match(r"group(\d+)-z(\d+)", path.name)
        (densities,) = read_arrays(path, ["all_densities" if shard else "densities"]).values()
        table = pd.DataFrame({"density": densities})
        if shard:
            label = group_label(space_group(int(shard[1])).symbol) + f", Z′ = {shard[2]}" * (shard[2] != "1")
            rows, histograms = history_of(read_arrays(path, ["history"])["history"])
            generations.append(pd.DataFrame(rows).assign(search=label))
            angles.setdefault(label, histograms)
            table = table.assign(search=label)
            failed += int(generations[-1]["starts"].sum()) - len(table)
        packings.append(table)
    history = pd.concat(generations, ignore_index=True)
    main = history.groupby("search", sort=False)["starts"].sum().idxmax()
    return Searched(pd.concat(packings, ignore_index=True), history, failed, main, angles[main])


def draw_progress(folder: Path, searched: Searched) -> None:
    searches = sorted(searched.packings.groupby("search")["density"], key=lambda item: -item[1].max())
    margin = legend_width(label for label, _ in searches[: len(COLOURS)])
    with plot(folder / "figures/progress", right=margin) as axes:
        for index, (label, densities) in enumerate(searches):
            style = {"label": label} if index < len(COLOURS) else {"c": GREY, "zorder": 1}
            best = densities.cummax().to_numpy()
            steps = np.append(np.flatnonzero(np.diff(best, prepend=0)), len(best) - 1)
            axes.step(steps + 1, best[steps], "o-", where="post", lw=1.2, ms=3.5, markevery=[-1], **style)
        axes.set(xlabel="starts", ylabel="best search density so far", xscale="log")
        plain_log_ticks(axes.xaxis)
        legend_beside(axes, handlelength=1.2)


def draw_generations(folder: Path, searched: Searched) -> None:
    runs = searched.generations[searched.generations["search"] == searched.main]
    mean = runs.drop(columns="search").groupby("generation").mean()
    with plot(folder / "figures/generations") as axes:
        dots = "o-" if len(mean) < 30 else "-"
        axes.plot(mean["best"], dots, ms=4, c=COLOURS[5], label="best")
        axes.plot(mean["median"], dots, ms=4, label="median")
        axes.fill_between(
            mean.index, mean["low"], mean["high"], alpha=0.18, lw=0, label="10th to 90th centile"
        )
        axes.locator_params("x", integer=True, min_n_ticks=1)
        axes.set(xlabel="generation", ylabel="search density")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=3, columnspacing=1.2)


def draw_distribution(folder: Path, searched: Searched) -> None:
    """Draw the generations side by side in one image, since every further pair of axes is slow."""
    panels = [counts / counts.mean() for counts in searched.angles.values()]
    parameters, bins = panels[0].shape
    gap = np.full((parameters, 1), np.nan)
    image = np.hstack([part for panel in panels for part in (panel, gap)][:-1])
    with plot(folder / "figures/distribution", left=0.55, right=0.6) as axes:
        extent = (0, image.shape[1], parameters + 0.5, 0.5)
        shown = axes.imshow(image, "Blues", aspect="auto", interpolation="none", vmin=0, extent=extent)
        axes.set_xticks(np.arange(len(panels)) * (bins + 1) + bins / 2, list(searched.angles))
        axes.locator_params("y", integer=True)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set(xlabel="generation (each panel spans 0 to 2π)", ylabel="parameter")
        bar = axes.figure.colorbar(shown, label="samples, relative to uniform", fraction=0.08)
        bar.outline.set_visible(False)


def draw_depth(folder: Path, cut: float) -> None:
    """`cut` is the density filter's, as a share of the densest packing."""
    depth = pd.read_csv(folder / "density_depth.csv")
    depth = depth[depth["relative_density"] >= cut - 0.01]
    below = 100 * (1 - depth["relative_density"])
    with plot(folder / "figures/density_depth") as axes:
        for column, label, width in (
            ("lowest_energy_from_packings_kj_mol", "packings, before relaxation", 2.4),
            ("lowest_energy_among_crystals_kj_mol", "crystals, after relaxation", 1.4),
        ):
            axes.step(below, depth[column], where="post", lw=width, label=label)
        axes.axvline(100 * (1 - cut), c=GREY, ls="--", lw=1, label="the density filter")
        axes.set(xlabel="depth below the densest (%)", ylabel="lowest ΔE within that depth (kJ/mol)")
        axes.legend(loc="upper right", bbox_to_anchor=(0.9, 1))
