"""The prepared compound as a workflow output."""

from pathlib import Path

from closepack.crystal.compound import Compound
from closepack.errors import InputError
from closepack.formats.prepared import read_prepared, write_prepared


def write_compound(path: Path | str, compound: Compound) -> None:
    formula_unit = [compound.component_of(options[0])[0] for options in compound.formula_unit]
    write_prepared(Path(path), {"spaces": compound.spaces, "formula_unit": formula_unit})


def read_compound(path: Path | str) -> Compound:
    if not isinstance(content := read_prepared(Path(path)), dict):
        raise InputError(f"{path} is from an earlier release: delete it and run again")
    return Compound.of([content["spaces"][index] for index in content["formula_unit"]])
