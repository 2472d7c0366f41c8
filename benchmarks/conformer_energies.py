"""Compare the energies of conformations with a double hybrid's, in a triple-zeta basis.

Usage: python benchmarks/conformer_energies.py FOLDER

The reference is revDSD-PBEP86-D3(BJ): G. Santra, N. Sylvetsky and J. M. L. Martin, J. Phys. Chem. A 123, 5129
(2019). It takes 15 CPU minutes, and FOLDER keeps it. ROY's forms need CLOSEPACK_REFERENCE_DIR.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import ase.io
import numpy as np
import pandas as pd
from ase import Atoms
from ase.constraints import FixInternals
from ase.optimize import BFGS
from pyscf import df, gto
from pyscf.data.elements import chemcore
from rdkit import Chem
from rdkit.Chem import AllChem, rdMolTransforms
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from tblite.ase import TBLite
from threadpoolctl import threadpool_limits

from closepack.arrays import Floats, Ints
from closepack.molecule.bonds import find_bonds
from closepack.molecule.chemistry import adjacency
from closepack.molecule.molecule import Molecule
from closepack.prepare.quantum.coulomb import auxiliary_functions
from closepack.prepare.quantum.diffuse import diffuse_lowering
from closepack.prepare.quantum.functionals import density_everywhere
from closepack.prepare.quantum.grids import FINE, becke_grid
from closepack.prepare.quantum.kohn_sham import KohnSham
from closepack.prepare.scf import dispersion, pyscf_molecule
from closepack.prepare.settings import PrepareSettings
from closepack.units import KJ_MOL_PER_HARTREE

TORSIONS = {  # the numbered atoms are held at these angles
    "[cH:1]1cccc[c:2]1-[c:3]1[cH:4]cccc1": (2, 42, 92),
    "[O:1]=[C:2](N)[c:3]1[cH:4]cccc1": (22, 57, 92),
    "C[C:1](=O)[NH:2][c:3]1[cH:4]cccc1": (2, 47, 92),
    "[CH3:1][O:2][c:3]1[cH:4]cccc1": (2, 47, 92),
    "[O:1]=[N+:2]([O-])[c:3]1[cH:4]cccc1": (2, 47, 92),
    "[s:1]1ccc[c:2]1-[c:3]1[s:4]ccc1": (32, 92, 178),
    "[CH2:1]=[CH:2][c:3]1[cH:4]cccc1": (2, 47, 92),
    "[O:1]=[C:2](O)[c:3]1[cH:4]cccc1": (2, 47, 92),
    "C[C:1](=O)[O:2][c:3]1[cH:4]cccc1": (2, 47, 92),
    "[CH3:1][S:2][c:3]1[cH:4]cccc1": (2, 47, 92),
    "[NH2:1][S:2](=O)(=O)[c:3]1[cH:4]cccc1": (2, 92),
    "[n:1]1ccc[n:2]1-[c:3]1[cH:4]cccc1": (2, 47, 92),
    "[O:1]=[C:2](N)[CH:3]=[CH2:4]": (2, 62, 112, 178),
    "[CH3:1][C:2](=O)[NH:3][CH3:4]": (2, 152, 178),
    "[O:1]=[C:2](C)[O:3][CH3:4]": (2, 37, 178),
    "O=[CH:1][NH:2][c:3]1[s:4]ccc1C#N": (2, 52, 102, 178),
    "[O:1]=[C:2](N)[c:3]1[n:4]cccc1": (32, 92, 178),
    "[Cl:1][CH2:2][CH2:3][Cl:4]": (67, 122, 178),
    "[O:1]=[CH:2][c:3]1[o:4]ccc1": (2, 42, 178),
}
CONFORMERS = {
    "hydrogen bonds": "OCCO NCCCO NCC(=O)O OC(=O)c1ccccc1O COc1ccccc1O CC(=O)N[C@@H](C)C(=O)NC OCC(O)CO OCCF "
    "OCCCCO CNC(=O)NC OC(=O)CCC(=O)O",
    "chains and rings": "CCCCCC OC1CCCCC1 OCCc1ccccc1 COCCOC CN1CCOCC1 CC(=O)NCc1ccccc1 c1ccccc1CCc1ccccc1 "
    "CSCCC(N)=O",
}
ROY_FORMS = "Y", "R", "ON", "YN"
_WINDOW_KCAL_MOL = 7.17
_BASIS = {"default": "def2-tzvp", **dict.fromkeys("NOF", "ma-def2-tzvp")}
_HYBRID, _OPPOSITE_SPINS, _SAME_SPINS = "0.69*HF + 0.31*PBE, 0.4296*P86", 0.5785, 0.0799


def embedded(smiles: str, count: int) -> tuple[Chem.Mol, Floats]:
    mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMultipleConfs(mol, count, randomSeed=1, useExpTorsionAnglePrefs=False)
    return mol, np.array(AllChem.MMFFOptimizeMoleculeConfs(mol, maxIters=2000))[:, 1]


def relaxed(conformer: Chem.Conformer, mol: Chem.Mol, held: list[int] | None = None) -> Atoms:
    atoms = Atoms([atom.GetAtomicNum() for atom in mol.GetAtoms()], conformer.GetPositions())
    atoms.calc, atoms.constraints = (
        TBLite(verbosity=0),
        [FixInternals(dihedrals_deg=[[None, held]])] * bool(held),
    )
    BFGS(atoms, logfile=None).run(fmax=0.04, steps=60)
    return Atoms(atoms.numbers, atoms.positions)


def conformations() -> Iterator[tuple[str, str, Atoms]]:
    """Each one's kind, molecule and geometry."""
    for smiles, angles in TORSIONS.items():
        mol, energies = embedded(smiles, 12)
        labels = [atom.GetAtomMapNum() for atom in mol.GetAtoms()]
        held, lowest = list(map(labels.index, (1, 2, 3, 4))), mol.GetConformer(int(energies.argmin()))
        for angle in angles:
            rdMolTransforms.SetDihedralDeg(lowest, *held, float(angle))
            yield "torsions", smiles, relaxed(lowest, mol, held)
    for kind, molecules in CONFORMERS.items():
        for smiles in molecules.split():
            mol, energies = embedded(smiles, 40)
            distinct = np.unique((energies * 4.184).round(1), return_index=True)[1]
            low = distinct[energies[distinct] < energies.min() + _WINDOW_KCAL_MOL]
            for index in low[np.unique(np.linspace(0, len(low) - 1, 4).round().astype(int))]:
                yield kind, smiles, relaxed(mol.GetConformer(int(index)), mol)
    if folder := os.environ.get("CLOSEPACK_REFERENCE_DIR"):
        crystals = ase.io.read(Path(folder) / "dft_landscapes/roy.xyz.gz", ":")
        forms = {crystal.info.get("observed"): crystal for crystal in crystals}
        for form in ROY_FORMS:
            cell = Molecule(
                forms[form].numbers,
                forms[form].positions,
                find_bonds(forms[form].numbers, forms[form].positions),
            )
            yield "ROY", "ROY", forms[form][connected_components(adjacency(cell))[1] == 0]


def second_order(equations: KohnSham, orbitals: Floats) -> float:
    """The scaled MP2 term of the valence electrons."""
    mol = equations.mol
    levels, vectors = eigh(equations.fock(orbitals), mol.intor("int1e_ovlp"))
    levels, vectors = levels.astype(np.float32), vectors.astype(np.float32)
    valence, empty = slice(chemcore(mol), mol.nelectron // 2), slice(mol.nelectron // 2, None)
    halves = equations.integrals.half_transformed(vectors[:, valence])
    fitted = np.concatenate([vectors[:, empty].T @ half.swapaxes(0, 1) for half in halves], axis=2)
    gaps, total = levels[empty] - levels[valence, None], 0.0
    for i, j in zip(*np.tril_indices(len(gaps)), strict=True):
        integrals = fitted[i] @ fitted[j].T
        weighted = (_OPPOSITE_SPINS + _SAME_SPINS) * integrals - _SAME_SPINS * integrals.T
        total -= (2 - (i == j)) * (weighted * integrals / (gaps[i, :, None] + gaps[j])).sum(dtype=float)
    return total


def own_energy(equations: KohnSham, orbitals: Floats) -> float:
    grid = becke_grid(equations.mol, FINE)
    return equations.energy(orbitals, grid, density_everywhere(grid, orbitals, equations.negligible))


def reference(numbers: Ints, positions: Floats) -> float:
    """In hartree, without dispersion."""
    mol = gto.M(atom=list(zip(numbers.tolist(), positions, strict=True)), basis=_BASIS, verbose=0)
    equations = KohnSham(mol, df.make_auxmol(mol, "def2-universal-jkfit"), _HYBRID, permittivity=1)
    orbitals = equations.solve()
    return own_energy(equations, orbitals) + second_order(equations, orbitals)


def default_terms(molecule: Molecule) -> dict[str, float]:
    """In hartree. Each adds to the one before."""
    settings = PrepareSettings()
    mol = pyscf_molecule(molecule, settings)
    equations = KohnSham(mol, auxiliary_functions(mol), settings.functional, settings.permittivity)
    orbitals = equations.solve()
    return {
        "B3LYP/6-31G**": own_energy(equations, orbitals),
        "with dispersion": dispersion(molecule, settings.functional),
        "and diffuse functions": diffuse_lowering(equations, orbitals),
    }


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    rows = {}
    for index, (kind, name, atoms) in enumerate(conformations()):
        molecule = Molecule(atoms.numbers, atoms.positions, find_bonds(atoms.numbers, atoms.positions))
        if not (path := folder / f"{index}.npy").exists():
            np.save(path, reference(atoms.numbers, atoms.positions) + dispersion(molecule, "revdsdpbep86"))
        rows[kind, name, index] = {
            "reference": float(np.load(path)),
            **pd.Series(default_terms(molecule)).cumsum(),
        }
    energies = pd.DataFrame(rows).T * KJ_MOL_PER_HARTREE
    energies.to_csv(folder / "energies.csv")
    centred = energies - energies.groupby(level=1).transform("mean")
    errors = centred.drop(columns="reference").sub(centred["reference"], axis=0)
    print("RMS error in kJ/mol, about each molecule's mean")
    print(((errors**2).groupby(level=0).mean() ** 0.5).round(2).assign(count=errors.groupby(level=0).size()))
    if "ROY" in energies.index:
        print((energies.loc["ROY"] - energies.loc["ROY"].iloc[0]).set_axis(ROY_FORMS).round(1))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
