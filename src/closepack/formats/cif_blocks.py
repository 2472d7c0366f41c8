"""Reading the structures in a CIF."""

import math
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from gemmi import cif

from closepack.arrays import Floats
from closepack.errors import InputError
from closepack.formats.atom_names import atomic_number, element_of_label
from closepack.formats.contents import NamedGroup, check_contents, fill_by_symmetry, named_group
from closepack.formats.operations import hall_operations, parse_operations
from closepack.formats.sites import Entry, Records, Site, cell_from, fill_cell

_OPERATION_TAGS = "_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"
_HALL_TAGS = "_space_group_name_Hall", "_symmetry_space_group_name_Hall"
_SYMBOL_TAGS = "_space_group_name_H-M_alt", "_symmetry_space_group_name_H-M", "_space_group_name_H-M_full"
_NUMBER_TAGS = "_space_group_IT_number", "_symmetry_Int_Tables_number"
_SITE_COLUMNS = (
    "fract_x fract_y fract_z ?label ?type_symbol ?occupancy ?disorder_group ?disorder_assembly ?calc_flag"
)
_STALE_VOLUME = 0.02


def cif_document(text: str) -> cif.Document:
    # The current dictionary spells _cell_length_a as _cell.length_a.
    text = re.sub(r"(?m)^([ \t]*_\w+)\.", r"\1_", text)
    try:
        return cif.read_string(text, check_level=0)
    except (RuntimeError, ValueError) as error:
        detail = re.sub(r"^string:(\d+)\S*", r"line \1:", str(error))
        raise InputError(f"the CIF is damaged or cut short: {detail}") from None


def parse_cif(text: str) -> Records:
    """Yield the name of each block that has atoms, and the call that reads it."""
    blocks = [block for block in cif_document(text) if block.find_values("_atom_site_fract_x")]
    if not blocks:
        raise InputError("the CIF has no atoms with fractional coordinates (_atom_site_fract_x)")
    for block in blocks:
        yield block.name, partial(_read_block, block)


def _values(block: cif.Block, *tags: str) -> list[str]:
    """Return the values of the first of these tags that has any."""
    for tag in tags:
        if values := [cif.as_string(raw).strip() for raw in block.find_values(tag) if not cif.is_null(raw)]:
            return [value for value in values if value not in ("", "?")]
    return []


def _number(block: cif.Block, *tags: str) -> float:
    values = _values(block, *tags)
    return cif.as_number(values[0]) if values else math.nan


def _read_block(block: cif.Block) -> Entry:
    pairs: list[Any] = [item.pair for item in block if item.pair]
    loops: list[Any] = [item.loop for item in block if item.loop]
    if sum(tag.lower() == "_atom_site_fract_x" for loop in loops for tag in loop.tags) > 1:
        raise InputError("the block lists atoms twice: start each structure with its own data_ line")
    parameters = []
    for name in ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"):
        parameters.append(_number(block, f"_cell_{name}"))
        if math.isnan(parameters[-1]):
            raise InputError(f"_cell_{name} is missing or is not a number")
        if len({cif.as_number(value) for tag, value in pairs if tag.lower() == f"_cell_{name}"}) > 1:
            raise InputError(f"_cell_{name} is given twice, with different values: remove one")
    cell = cell_from(parameters)
    formula = _formula(" ".join(_values(block, "_chemical_formula_sum")))
    sites = _sites(block, set(formula) or set(map(_element, _values(block, "_atom_type_symbol"))))
    listed = _values(block, *_OPERATION_TAGS)
    fill = partial(fill_cell, cell, sites=sites)
    entry = fill_by_symmetry(fill, parse_operations(listed), bool(listed), _named_groups(block, cell))

    density = _number(block, "_exptl_crystal_density_diffrn")
    check_contents(entry.crystal, _cell_contents(block, formula), "its formula with its Z", density)
    notes, volume = entry.notes, _number(block, "_cell_volume")
    if abs(volume / entry.crystal.volume - 1) > _STALE_VOLUME:
        notes += (f"states a volume of {volume:g} Å³: using its cell's, {entry.crystal.volume:.1f} Å³.",)
    energies = {tag: cif.as_number(cif.as_string(value)) for tag, value in pairs if "energy" in tag.lower()}
    energies = {tag: energy for tag, energy in energies.items() if math.isfinite(energy)}
    return replace(entry, name=block.name, energies=energies, formula=formula, notes=notes)


def _formula(text: str) -> Counter[int]:
    """Return the counts of a plain sum formula, and nothing for any other text."""
    term = r"([A-Z][a-z]?)(\d+\.?\d*)?"
    counts: Counter[int] = Counter()
    if re.fullmatch(rf"({term}\s*)+", text):
        for symbol, count in re.findall(term, text):
            counts[atomic_number(symbol)] += round(1000 * float(count or 1))  # solvent comes in fractions
    return +counts


def _cell_contents(block: cif.Block, formula: Counter[int]) -> dict[int, float]:
    z = _number(block, "_cell_formula_units_Z")
    if not z > 0:
        return {}
    # pymatgen gives the whole cell as the sum formula, and a Z that counts its structural formula.
    if _values(block, "_chemical_formula_structural") and not any(n % (1000 * z) for n in formula.values()):
        z = 1
    return {number: z * count / 1000 for number, count in formula.items()}


def _named_groups(block: cif.Block, cell: Floats) -> list[NamedGroup]:
    """Return what the Hall symbol, the Hermann–Mauguin symbol and the number name, the most exact first."""
    groups, symbols = [], _values(block, *_SYMBOL_TAGS)[:1]
    for hall in _values(block, *_HALL_TAGS)[:1]:
        try:
            groups.append(NamedGroup(hall, [hall_operations(hall)]))
        except (RuntimeError, ValueError):
            symbols.append(hall)  # some programs put the Hermann–Mauguin symbol here
    return groups + [named_group(name, cell) for name in symbols + _values(block, *_NUMBER_TAGS)[:1]]


def _sites(block: cif.Block, elements: set[int]) -> list[Site]:
    sites = []
    for index, row in enumerate(block.find("_atom_site_", _SITE_COLUMNS.split()), start=1):
        *place, label, kind, share, group, assembly, flag = (
            row.str(i) if row.has(i) else "" for i in range(9)
        )
        number = _element(kind) if kind else element_of_label(label, elements)
        if flag == "dum" or (not number and re.fullmatch(r"Q\d+", label)):
            continue
        occupancy = cif.as_number(share) if share else math.nan
        if share and not occupancy >= 0:
            raise InputError(f"site {label or index} has the occupancy {share!r}")
        fractional = tuple(map(cif.as_number, place))
        sites.append(Site(label or str(index), number, fractional, occupancy, group.lstrip("0"), assembly))
    return _with_occupancies(sites)


def _with_occupancies(sites: list[Site]) -> list[Site]:
    """Supply those that the file leaves out, as older files of the Cambridge database do."""
    marked = any(site.label.endswith("?") for site in sites)  # its mark for the minor component
    groups: dict[str, list[str]] = {}
    for assembly, group in dict.fromkeys((site.assembly, site.group) for site in sites if site.group):
        groups.setdefault(assembly, []).append(group)

    def implied(site: Site) -> float:
        if marked or not site.group:
            return float(not site.label.endswith("?"))
        rivals = groups[site.assembly]
        if site.group.startswith("-") or (len(rivals) > 3 and not site.assembly):
            return 0.5
        return 1 / len(rivals)

    return [site._replace(occupancy=implied(site)) if math.isnan(site.occupancy) else site for site in sites]


def _element(kind: str) -> int:
    """Return the atomic number of a type such as `Cl`, `CL` or `O2-`."""
    return atomic_number(re.split(r"[^A-Za-z]", kind)[0])
