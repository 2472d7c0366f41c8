from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdMolTransforms

from closepack.formats.molecules import read_molecules
from closepack.molecule.chemistry import adjacency
from closepack.molecule.lewis import from_rdkit, to_rdkit
from closepack.prepare import pieces as module
from closepack.prepare.demand import dft_cost_s
from closepack.prepare.fitting import surface_points
from closepack.prepare.pieces import pieces
from closepack.prepare.settings import PrepareSettings
from closepack.prepare.single_point import dft_multipoles
from closepack.units import COULOMB

LARGE = {
    "ritonavir": "CC(C)c1nc(CN(C)C(=O)NC(C(=O)NC(Cc2ccccc2)CC(O)C(Cc2ccccc2)NC(=O)OCc2cncs2)C(C)C)cs1",
    "a cyclic peptide": "O=C1" + "C(CC)N(C)C(=O)" * 9 + "C(C)N1",
    "a zwitterion": "[NH3+]" + "C(CO)C(=O)N" * 8 + "C(CCCNC(N)=[NH2+])C(=O)[O-]",
}


def shapeless(smiles, seed=0):
    mol = Chem.AddHs(Chem.MolFromSmiles(smiles))
    return from_rdkit(mol, np.random.default_rng(seed).normal(size=(mol.GetNumAtoms(), 3)), "given")


@pytest.mark.parametrize("smiles", LARGE.values(), ids=LARGE)
def test_every_atom_and_charge_counts_once_and_every_torsion_lies_in_a_piece(smiles):
    molecule = shapeless(smiles)
    parts, count = pieces(molecule), len(molecule.numbers)
    atoms, together = np.zeros((count, 119), int), np.zeros((count, count), int)
    for piece in parts:
        atoms[piece.sites, piece.molecule.numbers] += piece.weight
        own = piece.sites[piece.molecule.numbers == molecule.numbers[piece.sites]]
        together[np.ix_(own, own)] += piece.weight
        assert (piece.molecule.numbers.sum() - piece.molecule.charge) % 2 == 0
    assert len(parts) > 2 and (atoms == np.eye(119)[molecule.numbers]).all()
    assert sum(piece.weight * piece.molecule.charge for piece in parts) == molecule.charge
    near = np.linalg.matrix_power(adjacency(molecule) + np.eye(count), 3) > 0
    assert (together[near] == 1).all()
    others = pieces(shapeless(smiles, seed=1))
    assert [one.sites.tolist() for one in parts] == [one.sites.tolist() for one in others]


def test_a_large_drug_gets_multipoles_at_a_cost_in_step_with_its_size():
    short, long = (shapeless("N" + "C(CC)C(=O)N" * count) for count in (8, 16))
    assert PrepareSettings().suited_to(long).electrostatics == "multipoles"
    assert dft_cost_s(long) < 2.5 * dft_cost_s(short)


def test_a_large_molecule_that_cannot_be_parted_gets_charges():
    rod = shapeless("C" + "=C" * 70)
    assert len(pieces(rod)) == 1 and PrepareSettings().suited_to(rod).electrostatics == "mmff"


def test_pieces_give_the_whole_molecules_potential_and_twist(monkeypatch):
    (built,), settings = read_molecules("OCCOCCOCCF"), PrepareSettings(basis="sto-3g")
    mol = to_rdkit(built)
    rdMolTransforms.SetDihedralDeg(
        mol.GetConformer(), *mol.GetSubstructMatch(Chem.MolFromSmarts("COCC")), 120
    )
    molecules = built, replace(built, positions=mol.GetConformer().GetPositions())
    whole = [dft_multipoles(one, settings) for one in molecules]
    monkeypatch.setattr(module, "WHOLE_HEAVY_ATOMS", 0)
    monkeypatch.setattr(module, "cost_s", lambda numbers: float(len(numbers)) ** 8)
    assert len(pieces(built)) > 2
    summed = [dft_multipoles(one, settings) for one in molecules]
    errors = [one.energy_kj_mol - other.energy_kj_mol for one, other in zip(summed, whole, strict=True)]
    assert abs(errors[0] - errors[1]) < 1 < abs(whole[0].energy_kj_mol - whole[1].energy_kj_mol)
    points = surface_points(built.numbers, built.positions)
    potentials = 1 / np.linalg.norm(points[:, None] - built.positions, axis=2) * COULOMB
    error = potentials @ (summed[0].screening_charges - whole[0].screening_charges)
    assert error.std() < 0.15 * (potentials @ whole[0].screening_charges).std()
