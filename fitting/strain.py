"""What the molecules' own distortions cost in the crystals of a DFT landscape.

    python -m fitting.strain LANDSCAPE...

The energies are PBE's, whose bond lengths are close to those of the periodic calculations.
"""

import sys

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from closepack.formats.atomic import write_text
from closepack.units import KJ_MOL_PER_HARTREE
from fitting.conformers import mismatches, representatives
from fitting.density import LEVEL, converged, pyscf_molecule
from fitting.library import DATA
from fitting.public import PublicCrystal, landscapes, reference_dir

STRAIN = DATA / "strain.csv"
_GRID = (40, 194), (55, 302), (65, 302)
_WINDOW = 15.0  # kJ/mol above a landscape's lowest
_SAME_CONFORMER = 0.5  # Å, in any distance within the molecule
_SYMMETRY_COPY = 1e-3  # 1/Å


def comparable(landscape: str) -> list[PublicCrystal]:
    """The distinct low crystals with the conformation of the lowest."""
    table = pd.read_csv(reference_dir() / "dft_landscapes/energies.csv").query("landscape == @landscape")
    low = table[(table["rel_kj_mol"] <= _WINDOW) & table["likely_same_as"].isna()]
    found = landscapes()[landscape]
    lowest = {monomer.species: 1 / monomer.shape[:-1] for monomer in found[0].monomers}
    return [
        found[frame]
        for frame in low["frame"]
        if all(
            abs(1 / one.shape[:-1] - lowest[one.species]).max() < _SAME_CONFORMER
            for one in found[frame].monomers
        )
    ]


def own_energy(crystal: PublicCrystal) -> float:
    """Of the molecules, each alone, in kJ/mol per formula unit."""
    distinct, total = representatives(crystal.monomers, _SYMMETRY_COPY, []), 0.0
    mols = (pyscf_molecule(one.numbers, one.positions, one.charge, LEVEL) for one in distinct)
    energies = {one: converged(mol, "pbe", _GRID)[1] for one, mol in zip(distinct, mols, strict=True)}
    for monomer in crystal.monomers:
        options = [one for one in distinct if one.species == monomer.species]
        total += energies[options[mismatches([monomer], options).argmin()]]
    return KJ_MOL_PER_HARTREE * total / crystal.formula_units


def strains() -> dict[str, float]:
    """By the crystal's key, above that of its landscape's lowest crystal."""
    return pd.read_csv(STRAIN, index_col="key")["strain_kj_mol"].to_dict() if STRAIN.exists() else {}


if __name__ == "__main__":
    for name in sys.argv[1:]:
        chosen = comparable(name)
        with threadpool_limits(1):
            found = np.array(list(map(own_energy, chosen)))
        rows = strains() | dict(zip((crystal.key for crystal in chosen), found - found[0], strict=True))
        write_text(STRAIN, pd.Series(rows, name="strain_kj_mol").round(2).to_csv(index_label="key"))
        print(f"{name}: {len(found)} crystals, which differ by {found.std():.2f} kJ/mol RMS", flush=True)
