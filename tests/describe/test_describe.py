import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_crystals import BENZENE, benzene, build, disguise, supercell
from rdkit import Chem
from rdkit.Chem import AllChem, rdMolTransforms
from scipy.spatial import cKDTree
from typer.testing import CliRunner

from closepack.cli import app
from closepack.crystal.connectivity import find_molecules
from closepack.crystal.crystal import Crystal
from closepack.crystal.symmetry import symmetrise
from closepack.describe.conformation import conformation_name
from closepack.describe.description import Description, describe
from closepack.describe.topology import topology_of
from closepack.describe.voids import PROBE_RADIUS, void_fraction
from closepack.formats.cif import write_cif
from closepack.formats.crystals import read_molecular_crystal
from closepack.molecule.lewis import from_rdkit
from closepack.molecule.radii import RadiiSettings

# Half of a centrosymmetric dimer: C, =O, –O, the acid's H and the other.
FORMIC_ACID = (
    np.array([6, 8, 8, 1, 1]),
    np.array([[1.9, 0, 0], [1.3, 1.08, 0], [1.36, -1.2, 0], [0.37, -1.15, 0], [3, 0, 0]]),
)
NO_TURN = 0, 0, 0


def described(crystal):
    return describe(crystal, RadiiSettings())


def dimers():
    return build(
        "P-1",
        (9, 6, 3.7, 90, 90, 90),
        ((FORMIC_ACID[0], FORMIC_ACID[1] - [1.9, 0, 0]), (1.9 / 9, 0, 0), NO_TURN),
    )


def patterns(found):
    return found.graph_sets, found.motif, found.network


def test_an_acid_dimer_has_one_bond_and_its_ring():
    found = described(dimers())
    (bond,) = found.hydrogen_bonds
    assert (bond.type, bond.donor, bond.atom, bond.acceptor) == ("O–H···O=C", "O3", "H4", "O2")
    assert bond.distance == pytest.approx(np.hypot(1.67, 0.07), abs=1e-4)
    assert bond.donor_acceptor_distance == pytest.approx(np.hypot(2.66, 0.12), abs=1e-4)
    assert (found.graph_sets, found.motif, found.network) == (["R2,2(8)"], ["R2,2(8)"], "dimers")
    assert Description.from_dict(json.loads(json.dumps(asdict(found)))) == found


def test_a_dimer_of_unlike_halves_has_two_bonds_and_the_same_motif():
    crystal = dimers()
    moved = crystal.positions.copy()
    moved[crystal.members[0]] += [0, 0.3, 0.2]
    moved[4] += [0, 0, 0.2]
    moved[1] += [0, 0.1, 0]
    found = described(find_molecules(Crystal(crystal.cell, crystal.numbers, moved)))
    assert len(found.hydrogen_bonds) == 2
    assert (found.graph_sets, found.motif) == (["D1,1(2)", "R2,2(8)"], ["R2,2(8)"])


@given(st.integers(0, 1000), st.tuples(*[st.integers(1, 2)] * 3))
def test_neither_the_cell_nor_the_order_of_atoms_matters(seed, repeats):
    again = described(disguise(supercell(dimers(), repeats), seed))
    assert patterns(again) == patterns(described(dimers())) and len(again.hydrogen_bonds) == 1


KNOWN = [
    ("crystals/acetic_acid_dft", "C1,1(4)", "chains", 1),
    ("crystals/urea_dft", "R1,2(6) R4,4(16) C1,1(4)", "network", 2),
    ("crystals/formamide_dft", "R2,2(8) C1,1(4)", "sheets", 2),
    ("crystals/oxalic_acid_beta_dft", "R2,2(8) C1,1(5)", "chains", 1),
    ("crystals/succinic_acid_dft", "R2,2(8) C1,1(7)", "chains", 1),
    ("crystals/imidazole_dft", "C1,1(4)", "chains", 1),
    ("crystals/glycine_alpha", "R2,2(10) C1,1(5)", "sheets", 3),
    ("crystals/caffeine_salicylic_acid_cposs", "D1,1(2) S1,1(6)", "dimers", 2),
    ("crystals/anthracene_dft", "", "none", 0),
    ("known_forms/paracetamol/observed/hxacan28", "C1,1(7) C1,1(9)", "sheets", 2),
    ("known_forms/paracetamol/observed/hxacan31", "C1,1(7) C1,1(9)", "sheets", 2),
    ("known_forms/tetrolic_acid/observed/tetrol02", "R2,2(8)", "dimers", 1),
    ("known_forms/tetrolic_acid/observed/tetrol07", "C1,1(4)", "chains", 1),
    ("known_forms/carbamazepine/observed/cbmzpn11", "R2,2(8)", "dimers", 4),
    ("known_forms/carbamazepine/observed/cbmzpn16", "C1,1(4)", "chains", 1),
]


@pytest.mark.parametrize(("name", "motif", "network", "bonds"), KNOWN)
def test_known_crystals_have_their_graph_sets_in_any_cell(reference_dir, name, motif, network, bonds):
    crystal = read_molecular_crystal(reference_dir / f"{name}.cif")
    found = described(crystal)
    assert (found.motif, found.network, len(found.hydrogen_bonds)) == (motif.split(), network, bonds)
    assert ("R4,4(22)" in found.graph_sets) == ("paracetamol" in name)
    again = describe(disguise(supercell(crystal, (1, 2, 1)), 0), RadiiSettings(), conformations=False)
    assert patterns(again) == patterns(found)
    assert [bond.distance for bond in again.hydrogen_bonds] == pytest.approx(
        [bond.distance for bond in found.hydrogen_bonds], abs=0.01
    )


@pytest.mark.parametrize(("turn", "count"), [(0, 1), (1.0, 0)])
def test_a_halogen_bond_must_be_straight(turn, count):
    chlorocyanogen = np.array([17, 6, 7]), np.array([[-1.6, 0, 0], [0, 0, 0], [1.16, 0, 0]])
    cell = (5.76, 8, 8) if count else (4.2, 8, 8)
    found = described(build("P1", (*cell, 90, 90, 90), (chlorocyanogen, (0, 0, 0), (0, 0, turn * 0.8))))
    assert [(bond.type, bond.distance) for bond in found.halogen_bonds] == [("C–Cl···N≡C", 3.0)] * count


def test_rings_stack_face_to_face_but_not_edge_to_face():
    stacked = described(build("P1", (8, 8, 3.8, 90, 110, 90), (BENZENE, (0, 0, 0), NO_TURN)))
    (stack,) = stacked.pi_stacking
    tilt = np.radians(20)
    expected = 3.8, 3.8 * np.cos(tilt), 3.8 * np.sin(tilt), 0
    assert (stack.distance, stack.spacing, stack.slip, stack.angle) == pytest.approx(expected, abs=1e-3)
    assert described(benzene()).pi_stacking == []


def test_a_probe_sweeps_all_but_a_lone_atom_and_a_pocket_only_if_it_fits():
    atom, radius = np.array([[0.13, 0.07, 0.21]]), np.array([2.0])
    assert void_fraction(8 * np.eye(3), atom, radius) == pytest.approx(1 - 4 / 3 * np.pi * 8 / 512, abs=0.005)
    side = 2 * (2.0 + PROBE_RADIUS) / np.sqrt(3)  # the probe just fits the middle of a cube of atoms
    assert void_fraction(0.995 * side * np.eye(3), atom, radius) == 0
    one_probe = 4 / 3 * np.pi * PROBE_RADIUS**3 / side**3
    assert void_fraction(1.003 * side * np.eye(3), atom, radius) == pytest.approx(one_probe, rel=0.15)


@settings(max_examples=3)
@given(st.integers(0, 1000))
def test_voids_agree_with_plain_sampling(seed):
    rng, lattice = np.random.default_rng(seed), np.array([[7.0, 0, 0], [2, 7, 0], [-1.5, 2, 8]])
    atoms, shifts = rng.random((7, 3)) @ lattice, (np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ lattice
    places = (1.4 * rng.random((150_000, 3)) - 0.2) @ lattice
    gaps = cKDTree((atoms + shifts[:, None]).reshape(-1, 3)).query(places)[0]
    reached = cKDTree(places[gaps > 1.7 + PROBE_RADIUS]).query(rng.random((8000, 3)) @ lattice)[0]
    # Sampled places fall a little short of the true ones.
    low, high = (reached < PROBE_RADIUS).mean(), (reached < PROBE_RADIUS + 0.25).mean()
    assert low - 0.015 < void_fraction(lattice, atoms, np.full(7, 1.7)) < high + 0.015


@pytest.mark.parametrize(
    ("angles", "name"),
    [((5, 175, -8), "syn anti syn"), ((5, -70, -8), "syn gauche+ syn"), ((170, 70, 0), "syn gauche+ anti")],
)
def test_conformations_are_named_alike_from_either_end_and_in_either_hand(angles, name):
    mol = Chem.AddHs(Chem.MolFromSmiles("O=C(O)CCC(=O)O"))
    AllChem.EmbedMolecule(mol, randomSeed=1)
    for atoms, angle in zip([(0, 1, 3, 4), (1, 3, 4, 5), (3, 4, 5, 6)], angles, strict=True):
        rdMolTransforms.SetDihedralDeg(mol.GetConformer(), *atoms, angle)
    shape = mol.GetConformer().GetPositions()
    topology = topology_of(from_rdkit(mol, shape, "built"))
    names = {conformation_name(topology, hand * shape) for hand in (1, -1)}
    assert len(names) == 1 and sorted(names.pop().split()) == sorted(name.split())


def test_the_command_prints_json_and_goes_on_after_a_bad_file(tmp_path):
    write_cif(symmetrise(dimers()), tmp_path / "acid.cif", "acid")
    files = [str(tmp_path / name) for name in ("absent.cif", "acid.cif")]
    result = CliRunner().invoke(app, ["describe", *files, "--json"])
    found = json.loads(result.stdout)
    assert result.exit_code == 1 and found["graph_sets"] == ["R2,2(8)"] and len(found["hydrogen_bonds"]) == 1
    assert found["conformations"] == [{"formula": "CH2O2", "name": "", "torsions": {"O2-C1-O3-H4": 0}}]
    assert "O3–H4···O2 1.67 Å" in CliRunner().invoke(app, ["describe", files[1]]).stdout
