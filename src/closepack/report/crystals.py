"""The crystal part of the report."""

from pathlib import Path
from typing import Any

import gemmi
import numpy as np
import pandas as pd

from closepack.config import Config
from closepack.crystal.compound import Compound
from closepack.formats.compounds import read_compound
from closepack.formats.tables import read_csv
from closepack.landscape.landscape import read_landscape
from closepack.molecule.elements import hill_formula
from closepack.report.answer import density_search, energy_search
from closepack.report.dendrogram import draw_dendrogram
from closepack.report.embedding import TEXTS_PER_CHUNK, Columns, packed_cifs, table_data
from closepack.report.labels import formula_label, group_label
from closepack.report.scatter import Axis, Scatter
from closepack.report.search import (
    draw_depth,
    draw_distribution,
    draw_generations,
    draw_progress,
    read_search,
)
from closepack.report.stages import stage_counts
from closepack.report.work import Work

_MOST_ROWS, _LEAVES, _NAMED_GROUPS = 20_000, 24, 7
_COLUMNS: Columns = {
    "rank": ("Rank", 0),
    "id": ("ID", None),
    "space_group": ("Group", None),
    "z_prime": ("Z′", None),
    "relative_energy_kj_mol": ("ΔE (kJ/mol)", 2),
    "energy_kj_mol": ("E (kJ/mol)", 2),
    "density_g_cm3": ("Density (g/cm³)", 3),
    "packing_fraction": ("Packing", 4),
    "times_found": ("Found", 0),
    "hand": ("Hand", None),
    "conformers": ("Conformers", None),
    "conformer_energy_kj_mol": ("Conformer cost (kJ/mol)", 2),
    "torsions": ("Torsions (°)", None),
}
_COMPLETENESS: Columns = {
    "space_group": ("Searched group", None),
    "z_prime": ("Z′", None),
    "crystals": ("Low crystals", 0),
    "found_once": ("Found once", 0),
    "percent": ("Complete (%)", 0),
}


def landscape_scatter(table: pd.DataFrame, matched: list[str]) -> Scatter:
    """Plot energy against density or, where there are no energies, packing fraction by group."""
    table = table.assign(space_group=table["space_group"].map(group_label), z_prime=table["z_prime"].round(3))
    named = list(table["space_group"].head(200).value_counts().index[:_NAMED_GROUPS])
    density, packing = Axis("density_g_cm3", "density (g/cm³)"), Axis("packing_fraction", "packing fraction")
    if "energy_kj_mol" in table:
        energy = Axis("relative_energy_kj_mol", "energy above the lowest (kJ/mol)")
        return Scatter(table, [density, packing], energy, "space_group", named, matched)
    slots = table["space_group"].map({name: slot for slot, name in enumerate(named)}).fillna(len(named))
    spread = 0.6 * ((0.5 + np.arange(len(table)) * 0.618034) % 1 - 0.5)  # the golden ratio spreads evenly
    groups = Axis("slot", "space group", [*named, "others"][: int(slots.max()) + 1])
    table = table.assign(slot=(slots + spread).round(3))
    return Scatter(table, [groups, density], packing, "space_group", named, matched)


def explorer_data(
    table: pd.DataFrame, cifs: list[str], matched: list[str], compound: Compound
) -> dict[str, Any]:
    """Return what the browser needs for the plot, the table and the viewer, for as many rows as fit."""
    chunks = packed_cifs(cifs[:_MOST_ROWS])
    constant = [] if compound.chiral else ["hand"]
    if all(len(options) == 1 for options in compound.formula_unit):
        constant.append("conformers")
    shown = table.head(TEXTS_PER_CHUNK * len(chunks)).drop(columns=constant, errors="ignore")
    elements = (gemmi.Element(int(number)) for each in compound.conformers for number in each.numbers)
    return landscape_scatter(shown, matched).as_data(_COLUMNS) | {
        "cifs": chunks,
        "cifsPerChunk": TEXTS_PER_CHUNK,
        "covalentRadii": {element.name: round(element.covalent_r, 2) for element in elements},
    }


def _completeness(folder: Path) -> dict[str, Any]:
    table = read_csv(folder / "completeness.csv").iloc[1:]
    labels = table["space_group"].map(group_label)
    return table_data(table.assign(space_group=labels, percent=100 * table["completeness"]), _COMPLETENESS)


def crystal_part(folder: Path, config: Config, work: Work) -> dict[str, Any]:
    """Draw the figures, and return what the templates show."""
    compound, landscape = read_compound(work.compound[0]), read_landscape(work.landscape)
    table, searched = read_csv(folder / "landscape.csv", "conformers"), read_search(work.packings)
    references = []
    if config.reference:
        from closepack.report.references import compared

        references = list(compared(folder, config.reference))
    matched = [row["id"] for row in references if row["finding"].fine]
    landscape_scatter(table, matched).save(folder, "landscape")
    draw_dendrogram(folder, table.head(_LEAVES), landscape.candidates[:_LEAVES], compound)
    for draw in draw_progress, draw_generations, draw_distribution:
        draw(folder, searched)

    densest = searched.packings["density"].max()
    formulas = (hill_formula(compound.conformers[options[0]].numbers) for options in compound.formula_unit)
    part = {
        "formula": formula_label(".".join(formulas)),
        "compound": compound,
        "count": len(table),
        "best": table.head(5).to_dict("records"),
        "explorer": explorer_data(table, [crystal.cif for crystal in landscape.crystals], matched, compound),
        "references": references,
        "stages": stage_counts(
            config, work, searched.packings, searched.failed_starts, landscape.candidates, compound.flexible
        ),
        "main_search": searched.main,
        "leaves": min(_LEAVES, len(table)),
        "densest": densest,
        "prepared": [config.prepare.suited_to(one) for one in compound.conformers],
        "cut": config.filter.cut(densest),
    }
    if config.ranking == "density":
        return part | {"search": density_search(int(table["times_found"].iloc[0]))}
    draw_depth(folder, part["cut"] / densest)
    return part | {
        "search": energy_search(folder),
        "completeness": _completeness(folder),
        "within": {gap: int((table["relative_energy_kj_mol"] <= gap).sum()) for gap in (2, 5)},
        "start_of_lowest": landscape.candidates.densities[0],
    }
