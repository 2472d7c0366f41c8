"""Reading the structures in a CIF."""

import math
import re
from collections import Counter
from functools import partial
from typing import Any

import gemmi
from gemmi import cif

from closepack.errors import InputError
from closepack.formats.sites import (
    Entry,
    Records,
    Site,
    atomic_number,
    cell_from,
    fill_cell,
    parse_operations,
)

_OPERATION_TAGS = "_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"
_HALL_TAGS = "_space_group_name_Hall", "_symmetry_space_group_name_Hall"
_SYMBOL_TAGS = "_space_group_name_H-M_alt", "_symmetry_space_group_name_H-M"
_NUMBER_TAGS = "_space_group_IT_number", "_symmetry_Int_Tables_number"
_SITE_COLUMNS = "fract_x fract_y fract_z ?label ?type_symbol ?occupancy ?disorder_group ?calc_flag"
_ROOMIEST_HEAVY_ATOM = 30.0  # Å³; organic crystals have about 18, and twice that if half is missing


def parse_cif(text: str) -> Records:
    """Yield the name of each block that has atoms, and the call that reads it."""
    # The current dictionary spells _cell_length_a as _cell.length_a.
    text = re.sub(r"(?m)^([ \t]*_\w+)\.", r"\1_", text)
    try:
        document = cif.read_string(text, check_level=0)
    except (RuntimeError, ValueError) as error:
        detail = re.sub(r"^string:(\d+)\S*", r"line \1:", str(error))
        raise InputError(f"the CIF is damaged or cut short: {detail}") from None
    blocks = [block for block in document if block.find_values("_atom_site_fract_x")]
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


def _read_block(block: cif.Block) -> Entry:
    parameters = []
    for name in ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"):
        values = _values(block, f"_cell_{name}")
        parameters.append(cif.as_number(values[0]) if values else math.nan)
        if math.isnan(parameters[-1]):
            raise InputError(f"_cell_{name} is missing or is not a number")
    cell = cell_from(parameters)
    formula = _formula(" ".join(_values(block, "_chemical_formula_sum")))
    operations = _operations(block, parameters)
    crystal, minor_sites = fill_cell(cell, operations, _sites(block, formula))
    if not operations and crystal.volume > _ROOMIEST_HEAVY_ATOM * crystal.heavy_atoms:
        raise InputError("the CIF gives no space group, and its atoms do not fill the cell: add the group")
    pairs: list[Any] = [item.pair for item in block if item.pair]
    energies = {tag: cif.as_number(cif.as_string(value)) for tag, value in pairs if "energy" in tag.lower()}
    energies = {tag: energy for tag, energy in energies.items() if math.isfinite(energy)}
    return Entry(block.name, crystal, energies, formula, minor_sites)


def _formula(text: str) -> Counter[int]:
    """Return the counts of a plain sum formula, and nothing for any other text."""
    term = r"([A-Z][a-z]?)(\d+\.?\d*)?"
    counts: Counter[int] = Counter()
    if re.fullmatch(rf"({term}\s*)+", text):
        for symbol, count in re.findall(term, text):
            counts[atomic_number(symbol)] += round(1000 * float(count or 1))  # solvent comes in fractions
    return +counts


def _operations(block: cif.Block, parameters: list[float]) -> list[gemmi.Op]:
    listed = parse_operations(_values(block, *_OPERATION_TAGS))
    if len(listed) > 1:
        return listed
    if halls := _values(block, *_HALL_TAGS):
        try:
            return list(gemmi.symops_from_hall(halls[0]))
        except (RuntimeError, ValueError):
            pass  # some programs put the Hermann–Mauguin symbol here
    if symbols := _values(block, *_SYMBOL_TAGS, *_HALL_TAGS):
        return list(_named_group(symbols[0], parameters).operations())
    if not listed and (numbers := _values(block, *_NUMBER_TAGS)):
        settings = [group for group in gemmi.spacegroup_table_itb() if str(group.number) == numbers[0]]
        if len(settings) != 1:
            raise InputError(
                f"the number {numbers[0]} does not fix the space group's setting: add its symbol"
            )
        return list(settings[0].operations())
    return listed


def _named_group(symbol: str, parameters: list[float]) -> gemmi.SpaceGroup:
    plain = re.sub(r"[_()~]", "", symbol)
    alpha, gamma = parameters[3], parameters[5]
    group = gemmi.find_spacegroup_by_name(plain, alpha, gamma) if plain.isascii() else None
    if group is None:
        raise InputError(f"the space group {symbol!r} is unknown, and the CIF lists no operations")
    if group.ext in ("1", "2") and ":" not in plain:
        raise InputError(f"{symbol} has two origins: write '{group.hm}:1' or ':2', or list the operations")
    return group


def _sites(block: cif.Block, formula: Counter[int]) -> list[Site]:
    sites = []
    parts = {"": 0, "0": 0}
    for index, row in enumerate(block.find("_atom_site_", _SITE_COLUMNS.split()), start=1):
        x, y, z, label, kind, occupancy, part, flag = (row.str(i) if row.has(i) else "" for i in range(8))
        number = _element(kind) if kind else _element_of_label(label, formula)
        if flag == "dum" or (not number and re.fullmatch(r"Q\d+", label)):
            continue
        # The Cambridge database gives no occupancies, and marks the minor component with a question mark.
        share = cif.as_number(occupancy) if occupancy else float(not label.endswith("?"))
        if not share >= 0:
            raise InputError(f"site {label or index} has the occupancy {occupancy!r}")
        parts.setdefault(part, -1 if part.startswith("-") else len(parts))
        sites.append(
            Site(label or str(index), number, tuple(map(cif.as_number, (x, y, z))), share, parts[part])
        )
    return sites


def _element(kind: str) -> int:
    """Return the atomic number of a type such as `Cl`, `CL` or `O2-`."""
    return atomic_number(re.split(r"[^A-Za-z]", kind)[0])


def _element_of_label(label: str, formula: Counter[int]) -> int:
    """Return the atomic number of a label such as `Cl1`, `CL1`, `CA` (carbon) or `HO2` (hydrogen)."""
    long, short = atomic_number(label[:2]), atomic_number(label[:1])
    if not long or not short:
        return long or short
    if long in formula or short in formula:
        return long if long in formula else short
    return long if label[1:2].islower() or label[:2] in ("CL", "BR", "SI", "SE") else short
