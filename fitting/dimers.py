"""The dimers as a fit sees them: contacts, reference energies, tolerances, classes and folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from closepack.molecule.chemistry import HALOGENS
from closepack.molecule.elements import SYMBOLS
from fitting.atoms import atoms_of, stacked
from fitting.conformers import Monomer
from fitting.contacts import Contacts, contacts_of, joined
from fitting.library import Library, Properties
from fitting.public import Curve, curves

FOLDS = 5
_FURTHEST = 1.5  # times the equilibrium separation
_CLASSES = {
    "D442x10": "dispersion",
    "D1200": "dispersion",
    "HB375x10": "H-bond",
    "HB300SPXx10": "H-bond",
    "SH250x10": "σ-hole",
    "Bauza": "σ-hole",
    "R739x5": "repulsive",
    "S66x8": "S66, X40",
    "X40x10": "S66, X40",
}


@dataclass(frozen=True, eq=False)
class Dimers:
    """`table` has a row for each system of `contacts`."""

    table: pd.DataFrame
    atoms: Properties
    contacts: Contacts


def family(monomer: Monomer) -> str:
    """The functional groups, on whatever carbon skeleton. A hydrocarbon goes by its hybridisations."""
    numbers, bonded = monomer.numbers, monomer.bonded
    hetero = ~np.isin(numbers, (1, 6))
    degrees = bonded.sum(axis=1)

    def group(atom: int) -> str:
        if numbers[atom] == 6:
            return f"C{degrees[atom]}"
        return f"{SYMBOLS[numbers[atom]]}({' '.join(sorted(SYMBOLS[n] for n in numbers[bonded[atom]]))})"

    chosen = np.flatnonzero(hetero if hetero.any() else numbers == numbers.max())
    return f"{numbers.max():02d} {monomer.charge:+d} {' '.join(sorted(set(map(group, chosen))))}"


def is_reactive(monomer: Monomer) -> bool:
    """Whether a halogen is bonded to anything but carbon, as in HF, Br₂ or PCl₃. Drugs have no such group."""
    return bool(monomer.bonded[np.ix_(np.isin(monomer.numbers, HALOGENS), monomer.numbers != 6)].any())


def class_of(curve: Curve) -> str:
    pair = curve.first, curve.second
    if any(map(is_reactive, pair)):
        return "HX, X₂, PX₃"
    return "ionic" if any(one.charge for one in pair) else _CLASSES[curve.rows[0]["set"]]


def distinct_curves() -> list[Curve]:
    """D442x10 repeats some dimers of D1200 at more separations."""
    ids = {curve.rows[0]["id"] for curve in curves()}
    return [curve for curve in curves() if "D442x10_" + curve.rows[0]["id"].removeprefix("D1200_") not in ids]


def read_dimers(mbis: Library, package: Library, chosen: list[Curve] | None = None) -> Dimers:
    rows, tables, parts, count = [], [], [], 0
    for curve in chosen or distinct_curves():
        pair = curve.first, curve.second
        tables.append(atoms := stacked([atoms_of(monomer, mbis, package) for monomer in pair]))
        molecules = np.repeat([0, 1], [len(monomer.numbers) for monomer in pair])
        common = {
            "class": class_of(curve),
            "reactive": any(map(is_reactive, pair)),
            "family_a": family(curve.first),
            "family_b": family(curve.second),
            "covered": not np.isnan(atoms["w99"]).any(),
        }
        for positions, row in zip(curve.positions, curve.rows, strict=True):
            if row["scaling"] <= _FURTHEST:
                _require_translation(curve, positions)
                parts.append(contacts_of(atoms, positions, molecules, first_atom=count))
                rows.append(row | common | {"touching": _touching(atoms, parts[-1])})
        count += len(molecules)
    return Dimers(_with_targets(pd.DataFrame(rows)), stacked(tables), joined(parts))


def _require_translation(curve: Curve, positions: np.ndarray) -> None:
    for moves in np.split(positions - curve.positions[0], [len(curve.first.numbers)]):
        if np.ptp(moves, axis=0).max() > 0.02:
            raise ValueError(f"a monomer turns or bends along {curve.rows[0]['id']}")


def _touching(atoms: Properties, contacts: Contacts) -> str:
    """The elements of the two atoms whose valence shells overlap most."""
    first, second, widths = contacts.first, contacts.second, atoms["widths"]
    sizes = np.log(atoms["populations"] / widths**1.5)
    pair = (
        sizes[first] + sizes[second] - contacts.distances / np.sqrt(widths[first] * widths[second])
    ).argmax()
    ends = first[pair], second[pair]
    return " ".join(
        atoms["elements"][end] + {"anion": "−", "cation": "+"}.get(atoms["kinds"][end], "") for end in ends
    )


def _with_targets(table: pd.DataFrame) -> pd.DataFrame:
    """Families are dealt to the folds in order of their heaviest element, so each fold has every element."""
    names = sorted({*table["family_a"], *table["family_b"]})
    folds = {name: index % FOLDS for index, name in enumerate(names)}
    return table.assign(
        fold_a=table["family_a"].map(folds),
        fold_b=table["family_b"].map(folds),
        elst=table["sapt_elst"],
        exch=table["sapt_exch"],
        ind=table["sapt_ind"] + table["sapt_dhf"],
        disp=table["sapt_disp"],
    )
