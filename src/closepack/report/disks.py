"""The disk part of the report. Most of its pictures come from the sweeps themselves."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from closepack.disks.settings import DiskSettings
from closepack.formats.figures import COLOURS, legend_beside, plain_log_ticks, plot
from closepack.report import answer
from closepack.report.embedding import Columns, table_data
from closepack.report.work import Work

_SAMPLES: Columns = {
    "n": ("N", 0),
    "phi": ("φ", None),
    "seed": ("Seed", 0),
    "pressure": ("βPd²", 4),
    "pressure_error": ("± error", 4),
    "energy": ("Energy", 4),
    "acceptance": ("Acceptance", 3),
    "psi6": ("Global |ψ₆|", 3),
    "local_psi6": ("Local |ψ₆|", 3),
    "settled": ("Settled", None),
}
_JAMS: Columns = {
    "n": ("N", 0),
    "seed": ("Seed", 0),
    "packing_fraction": ("φ at jamming", 5),
    "contacts": ("Contacts", 0),
    "rattlers": ("Rattlers", 0),
    "isostatic": ("Isostatic", None),
    "converged": ("Converged", None),
}


def _draw_displacements(folder: Path) -> None:
    table = pd.read_csv(folder / "disks" / "msd.csv")
    states = list(table[table["n"] == table["n"].max()].groupby("phi"))
    with plot(folder / "figures/displacement", left=0.95, right=1.15) as axes:
        for phi, rows in states[:: math.ceil(len(states) / len(COLOURS))]:
            axes.loglog(rows.groupby("sweeps")["msd"].mean(), lw=1.3, label=f"φ = {phi:g}")
        for axis in axes.xaxis, axes.yaxis:
            plain_log_ticks(axis)
        axes.set(xlabel="sweeps", ylabel="mean squared displacement (d²)")
        legend_beside(axes, handlelength=1.2)


def _draw_compression(folder: Path) -> None:
    stages = pd.read_csv(folder / "disks" / "compression" / "compression.csv")
    with plot(folder / "figures/compression") as axes:
        axes.plot(
            stages["number_density"], stages["hexagonal_fraction"], label="share in hexagonal surroundings"
        )
        axes.plot(stages["number_density"], stages["psi6"], label="global |ψ₆|")
        axes.set(xlabel="number density", ylabel="order", ylim=(0, 1.15))
        axes.legend(loc="upper left")


def disk_part(folder: Path, settings: DiskSettings, work: Work) -> dict[str, Any]:
    part: dict[str, Any] = {}
    if settings.sample:
        _draw_displacements(folder)
        samples = pd.read_csv(folder / "disks" / "samples.csv")
        if settings.sample.potential == "hard":
            samples = samples.drop(columns="energy")
        part |= {"sampling": answer.disk_sampling(folder), "samples": table_data(samples, _SAMPLES)}
    if settings.jam:
        part |= {
            "jamming": answer.disk_jamming(folder),
            "jams": table_data(pd.read_csv(folder / "disks" / "jamming.csv"), _JAMS),
            "contacts": work.jammed_disks[-1].with_name("contacts.png").absolute(),
        }
    if settings.compress:
        _draw_compression(folder)
        part["compression"] = answer.disk_compression(folder)
    return part
