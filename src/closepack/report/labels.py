"""Space groups and formulas as they are printed."""

import re
from functools import cache

import gemmi

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@cache
def group_label(symbol: str) -> str:
    """Write the screw axes of a short space-group symbol with subscripts, as in P2₁/c."""
    for axis in re.findall(r" (\d\d)", gemmi.SpaceGroup(symbol).hm):
        symbol = symbol.replace(axis, axis[0] + axis[1].translate(_SUBSCRIPTS), 1)
    return symbol


def formula_label(formula: str) -> str:
    return formula.translate(_SUBSCRIPTS).replace(".", "·")
