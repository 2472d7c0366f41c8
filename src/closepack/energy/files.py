"""The energy model of a run, from the outputs of its jobs."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from closepack.energy.model import EnergyModel, energy_model
from closepack.energy.settings import EnergySettings
from closepack.errors import InputError
from closepack.formats.cif import is_named_by_content
from closepack.formats.compounds import read_compound
from closepack.formats.prepared import read_prepared
from closepack.molecule.component import Component
from closepack.prepare.settings import PrepareSettings


def read_energy_model(compound: Path | str, components: Path | str, settings: EnergySettings) -> EnergyModel:
    return energy_model(read_compound(compound), read_prepared(Path(components)), settings)


def components_behind(crystal: Path, prepare: PrepareSettings) -> Sequence[Component]:
    """Those of the flexible run that wrote a crystal's file, if it lies there still and the settings agree.

    Their anchors give the crystal its energy in the landscape, and spare it any DFT.
    """
    work = crystal.absolute().parent.parent / "work"
    with suppress(OSError, ValueError, KeyError, InputError):
        recorded = json.loads((work / "config.json").read_text(encoding="utf-8"))["prepare"]
        if is_named_by_content(crystal) and PrepareSettings.model_validate(recorded) == prepare:
            components = read_prepared(work / "anchor_again.json")
            return components * any(one.space.surfaces for one in components)
    return []
