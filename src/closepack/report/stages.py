"""How many structures each stage passed on, and why the others were dropped."""

from dataclasses import dataclass

import pandas as pd

from closepack.config import Config
from closepack.formats.tables import read_tables
from closepack.report.work import Work


@dataclass(frozen=True)
class Stage:
    """`starts` counts those behind the structures, so merging copies leaves it as it was."""

    name: str
    structures: int
    starts: int
    why: str = ""


def _stage(name: str, table: pd.DataFrame, why: str) -> Stage:
    return Stage(name, len(table), int(table["found"].sum()), why)


def stage_counts(
    config: Config, work: Work, packings: pd.DataFrame, failed_starts: int, landscape: pd.DataFrame
) -> list[Stage]:
    dense, starts = read_tables(work.dense, ["found"]), len(packings) + failed_starts
    passed, cut = int(dense["found"].sum()), config.filter.cut(packings["density"].max())
    stages = [
        Stage("Starts", starts, starts),
        _stage("Packed", packings, "could not be freed of overlap"),
        Stage("Dense enough", passed, passed, f"had a search density below {cut:.3f}"),
        _stage("Distinct packings", dense, "were copies of another, and were merged with it"),
    ]
    if config.ranking == "energy":
        screened = read_tables(work.screened, ["found", "origin"])
        relaxed = read_tables(work.relaxed, ["found", "converged"])
        hops, complexes = (screened["origin"] == origin for origin in ("hop", "complex"))
        jams = screened[~hops & ~complexes]
        quick = "relaxed onto another with the quick model, collapsed, or lay too high in energy"
        # The most promising packings are relaxed in two ways, which can give more minima than packings.
        second = "were added by relaxing the most promising packings a second way"
        stages.append(_stage("Screened", jams, second if len(jams) > len(dense) else quick))
        if complexes.any():
            stages.append(_stage("With complexes", screened[~hops], "were added by packing bound complexes"))
        if hops.any():
            stages.append(_stage("With hops", screened, "were added by basin hopping"))
        window = f"{config.energy.window_kj_mol:g} kJ/mol"
        passed_over = f"were copies, lay over {window} above the lowest, or were past the budget"
        stages.append(_stage("Fully relaxed", relaxed, passed_over))
        stages.append(_stage("Converged", relaxed[relaxed["converged"]], "reached no minimum"))
    return [*stages, _stage("Distinct crystals", landscape, "were the same crystal in another group or cell")]
