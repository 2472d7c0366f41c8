"""The quick solver and its parts, against PySCF's plain ones."""

from dataclasses import replace

import numpy as np
import pytest
from pyscf import df, gto
from rdkit import Chem
from rdkit.Chem import rdMolTransforms

from closepack.formats.molecules import read_molecules
from closepack.molecule.lewis import to_rdkit
from closepack.prepare.quantum.coulomb import FittedIntegrals, auxiliary_functions
from closepack.prepare.quantum.diffuse import diffuse_lowering
from closepack.prepare.quantum.gaussians import gaussians, values_at
from closepack.prepare.quantum.kohn_sham import KohnSham
from closepack.prepare.quantum.three_centre import three_centre_blocks
from closepack.prepare.scf import converge, dispersion, in_continuum, pyscf_molecule
from closepack.prepare.settings import PrepareSettings
from closepack.prepare.single_point import dft_multipoles
from closepack.units import KJ_MOL_PER_HARTREE

DEFAULTS = PrepareSettings()
CHAIN = Chem.MolFromSmiles("CCCC")


def scattered(seed, basis):
    positions = np.random.default_rng(seed).normal(size=(3, 3)) + 2 * np.eye(3)
    return gto.M(atom=list(zip("SOH", positions, strict=True)), basis=basis, charge=-1, verbose=0)


def turned(molecule, atoms, degrees):
    mol = to_rdkit(molecule)
    rdMolTransforms.SetDihedralDeg(mol.GetConformer(), *atoms, degrees)
    return replace(molecule, positions=mol.GetConformer().GetPositions())


@pytest.mark.parametrize(("seed", "basis"), [(0, "6-31g**"), (1, "cc-pvtz")])
def test_three_centre_integrals_are_libcints(seed, basis):
    mol = scattered(seed, basis)
    auxiliary = auxiliary_functions(mol)
    expected, found = df.incore.aux_e2(mol, auxiliary), np.zeros((mol.nao, mol.nao, auxiliary.nao))
    for i, j, block in three_centre_blocks(mol, auxiliary, 1e-12):
        found[i, j] = found[j, i] = block
    assert np.abs(found - expected).max() < 1e-7


@pytest.mark.parametrize(("seed", "basis"), [(2, "6-31g**"), (3, "cc-pvtz")])
def test_basis_functions_and_their_gradients_are_pyscfs(seed, basis):
    mol, points = scattered(seed, basis), 3 * np.random.default_rng(seed).normal(size=(200, 3))
    functions, values = values_at(gaussians(mol), points, 1e-7, gradients=True)
    found = np.zeros((4, mol.nao, len(points)))
    found[:, functions] = values
    assert np.abs(found - mol.eval_gto("GTOval_sph_deriv1", points).swapaxes(1, 2)).max() < 1e-5


def test_screening_keeps_the_products_of_core_functions():
    mol = pyscf_molecule(read_molecules("CSC=O")[0], DEFAULTS)
    attraction = FittedIntegrals(mol, auxiliary_functions(mol), 1e-6).attraction
    assert np.abs(attraction - mol.intor("int1e_nuc")).max() < 3e-4


def test_an_energy_difference_in_the_continuum_is_pyscfs_without_fitting():
    """Turning a bond to sulfur shows up an auxiliary basis that is too small for exchange."""
    (thiol,), settings = read_molecules("CS"), PrepareSettings(basis="6-31g*")
    errors = []
    for molecule in thiol, turned(thiol, (2, 0, 1, 5), 0.0):
        plain = in_continuum(pyscf_molecule(molecule, settings).RKS(xc="b3lyp"), 3).run(conv_tol=1e-7)
        expected = plain.e_tot - plain.scf_summary["e_solvent"] + dispersion(molecule, "b3lyp")
        errors.append(converge(molecule, settings).energy_kj_mol - expected * KJ_MOL_PER_HARTREE)
    assert abs(errors[0] - errors[1]) < 0.15


def test_diffuse_functions_lower_an_anion_about_as_a_larger_basis_does():
    (anion,) = read_molecules("[O-]C=O")
    mol = pyscf_molecule(anion, DEFAULTS)
    equations = KohnSham(mol, auxiliary_functions(mol), "b3lyp", permittivity=1)
    small, large = (
        pyscf_molecule(anion, PrepareSettings(basis=basis)).RKS(xc="b3lyp")
        for basis in ("6-31g**", "6-31+g**")
    )
    small.grids.level = large.grids.level = 1
    expected = large.kernel() - small.kernel()
    assert diffuse_lowering(equations, equations.solve()) == pytest.approx(expected, rel=0.3)


def test_dispersion_is_added_only_where_it_has_parameters():
    (butane,) = read_molecules("CCCC")
    gauche, anti = (
        turned(butane, tuple(to_rdkit(butane).GetSubstructMatch(CHAIN)), x) for x in (65.0, 180.0)
    )
    assert (
        dispersion(gauche, "b3lyp")
        < dispersion(anti, "b3lyp")
        < 0
        == dispersion(anti, "0.5*hf + 0.5*b88,lyp")
    )


def test_pyscf_takes_over_when_the_cycles_fail_and_the_energy_keeps_its_scale(monkeypatch):
    (water,) = read_molecules("O")
    quick = dft_multipoles(water, DEFAULTS)
    monkeypatch.setattr("closepack.prepare.quantum.kohn_sham._MOST_BUILDS", 0)
    slow = dft_multipoles(water, DEFAULTS)
    assert slow.energy_kj_mol != quick.energy_kj_mol
    assert slow.energy_kj_mol == pytest.approx(quick.energy_kj_mol, abs=0.1)
    assert slow.charges == pytest.approx(quick.charges, abs=2e-3)
