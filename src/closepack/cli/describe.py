"""`closepack describe`."""

from pathlib import Path
from typing import Annotated

import typer

from closepack.cli.output import Batch, JsonFlag, show
from closepack.cli.radii import RadiiOption, RadiusOption, radii_settings


def describe(
    crystals: Annotated[
        list[Path], typer.Argument(metavar="CRYSTAL...", help="CIF, POSCAR, res, PDB or extended XYZ files.")
    ],
    radii: RadiiOption = "bondi",
    radius: RadiusOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the hydrogen and halogen bonds, graph sets, π-stacking, voids and conformations of crystals."""
    from dataclasses import asdict

    from closepack.crystal.connectivity import find_molecules
    from closepack.describe import description

    spheres = radii_settings(radii, radius)
    with Batch() as batch:
        for given in batch.crystals(crystals):
            with batch.attempt(given):
                found = description.describe(find_molecules(given.crystal), spheres)
                words = {key: "; ".join(texts) or "none" for key, texts in found.in_words().items()}
                show(given.origin | asdict(found) | ({} if as_json else words), as_json)
