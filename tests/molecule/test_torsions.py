from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit.Chem import rdMolTransforms

from closepack.formats.molecules import read_molecules
from closepack.molecule.lewis import to_rdkit
from closepack.molecule.library import Library
from closepack.molecule.torsions import find_rotors, turned

(BUTANOL,) = read_molecules("CCCCO")


@given(st.lists(st.integers(-180, 180), min_size=3, max_size=3))
def test_a_twist_changes_each_dihedral_by_its_angle_and_no_bond(degrees):
    rotors = find_rotors(BUTANOL)
    twisted = replace(BUTANOL, positions=turned(BUTANOL.positions[None], rotors, np.radians([degrees]))[0])
    mol = to_rdkit(twisted)
    for rotor, angle in zip(rotors, degrees, strict=True):
        by_rdkit = rdMolTransforms.GetDihedralDeg(mol.GetConformer(), *rotor.atoms.tolist())
        for expected in by_rdkit, rotor.dihedral(BUTANOL) + angle:
            assert (rotor.dihedral(twisted) - expected + 180) % 360 == pytest.approx(180)
    before, after = (
        np.linalg.norm(np.subtract(*one.positions[one.bonds.T]), axis=1) for one in (BUTANOL, twisted)
    )
    assert after == pytest.approx(before)


@pytest.mark.parametrize(("smiles", "count"), [("CC(=O)O", 1), ("CO", 0), ("OCC#CCO", 3), ("C1CCCCC1", 0)])
def test_a_rotor_is_a_single_bond_or_an_alkyne_outside_rings_and_no_methyl(smiles, count):
    assert len(find_rotors(read_molecules(smiles)[0])) == count


@given(st.integers(0, 9), st.integers(1, 3), st.integers(0, 2**32))
def test_a_librarys_cells_hold_each_shape_once_and_run_through_the_families(rotors, families, seed):
    rng = np.random.default_rng(seed)
    conformers, torsions = rng.integers(families, size=64), rng.uniform(-np.pi, np.pi, (64, rotors))
    library = Library.of(conformers, np.arange(64.0).reshape(-1, 1, 1), torsions)
    cells = np.argwhere(np.ones(library.conformers.shape))
    rows = library.rows_at(2 * np.pi * ((cells + 0.5) / library.conformers.shape - 1))
    drawn = library.shapes[rows].ravel().astype(int)
    assert sorted(drawn) == list(range(64))
    assert np.array_equal(library.conformers.flat[rows], conformers[drawn])
    leading = (torsions[:, 0] if rotors and families == 1 else conformers)[drawn].reshape(
        len(library.conformers), -1
    )
    assert (leading.max(axis=1)[:-1] <= leading.min(axis=1)[1:]).all()
