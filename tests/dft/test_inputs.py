"""Cut-offs, pressure, spin and dipoles, and the checks before a search."""

import numpy as np
import pandas as pd
import pytest
from ase.io.espresso import read_fortran_namelist
from made_crystals import WATER
from made_outputs import finish
from pymatgen.io.vasp.inputs import Incar

from closepack.config import Config
from closepack.crystal.compound import Compound
from closepack.crystal.crystal import Crystal
from closepack.crystal.input_cell import InputCell
from closepack.crystal.spin import unpaired_electrons, with_spin
from closepack.dft.export import export
from closepack.dft.settings import DftSettings
from closepack.errors import InputError
from closepack.formats.crystals import read_crystal
from closepack.formats.molecules import read_molecules
from closepack.landscape.cells import isolated_molecules
from closepack.molecule.molecule import Molecule
from closepack.running.preflight import preflight


def tags_in(folder):
    if (folder / "INCAR").exists():
        return Incar.from_file(folder / "INCAR")
    with (folder / "pw.in").open() as file:
        return {key: value for part in read_fortran_namelist(file)[0].values() for key, value in part.items()}


def recipe_of(root):
    return pd.read_csv(root / "manifest.csv", dtype=str)["recipe"][0]


def write(root, structures, **settings):
    export(structures, pd.DataFrame({"id": []}), DftSettings(**settings), root)
    return [root / folder for folder in pd.read_csv(root / "manifest.csv")["folder"]]


def compound_of(molecules):
    return Compound.of_rigid(molecules)


@pytest.mark.parametrize(
    ("settings", "recipe"),
    [({}, "c3c0f4"), ({"task": "relax"}, "ae0cba"), ({"program": "espresso"}, "4117da")],
)
def test_stored_folders_keep_their_recipes(exported, settings, recipe):
    assert recipe_of(exported("c", **settings)) == recipe


def test_the_cutoff_follows_the_hardest_potential(exported, tmp_path, capsys):
    root = exported("c", task="relax", potentials={"C": "C_h", "H": "H_h"})
    assert tags_in(root / "sc")["ENCUT"] == tags_in(root / "molecule" / "C6H6")["ENCUT"] >= 1.3 * 741.689
    with pytest.raises(InputError, match="C_h needs 965 eV"):
        exported("c", task="relax", potentials={"C": "C_h"}, cutoff_ev=600)
    assert tags_in(exported("c", task="relax", potentials={"C": "C_h"}, cutoff_ev=700) / "sc")["ENCUT"] == 700
    assert "C_h needs 965 eV" in capsys.readouterr().err
    assert tags_in(exported("c", potentials={"C": "C_h"}, tags={"encut": 700}) / "sc")["ENCUT"] == 700
    (tmp_path / "C.upf").write_text('<PP_HEADER wfc_cutoff="8.1e1" rho_cutoff="3.0E+002"/>')
    (tmp_path / "H.upf").touch()
    assert 81 <= tags_in(exported("c", program="espresso", pseudo_dir=tmp_path) / "sc")["ecutwfc"] < 82


@pytest.mark.parametrize("task", ["single-point", "relax"])
@pytest.mark.parametrize(("program", "tag"), [("vasp", "PSTRESS"), ("espresso", "press")])
def test_pressure_reaches_the_crystals_and_the_recipe(exported, program, tag, task):
    plain = recipe_of(exported("c", program=program, task=task))
    root = exported("c", 2.5, program=program, task=task)
    assert tags_in(root / "sc")[tag] == 25 and tag not in tags_in(root / "molecule" / "C6H6")
    assert recipe_of(root) != plain
    by_tag = recipe_of(exported("c", program=program, task=task, tags={tag: 25}))
    assert recipe_of(exported("c", 2.5, program=program, task=task, tags={tag: 25})) == by_tag


@pytest.mark.parametrize(
    ("smiles", "unpaired"),
    [
        ("O=O", [2]),
        ("[N]=O", [1]),
        ("CN(C)[O]", [1]),
        ("[O]N(C)CCCN(C)[O]", [2]),
        ("C[N+](=O)[O-]", [0]),
        ("[Na+].[O-]C=O", [0, 0]),
        ("CS(C)=O", [0]),
        ("c1ccncc1", [0]),
    ],
)
def test_unpaired_electrons(smiles, unpaired):
    assert list(map(unpaired_electrons, read_molecules(smiles))) == unpaired


def test_a_radical_has_spin_and_its_closed_shell_partner_still_counts(tmp_path, collected):
    oxygen = Molecule(np.array([8, 8]), np.array([[0, 0, 0], [0, 0, 1.21]]), np.array([[0, 1]]))
    compound = compound_of([oxygen, Molecule(*WATER, np.array([[0, 1], [0, 2]]))])
    positions = np.vstack([WATER[1][1:], WATER[1][:1], oxygen.positions + 2.5])
    crystal = InputCell(
        "s", "crystal", Crystal(np.diag([5.0, 5.2, 5.5]), np.array([1, 1, 8, 8, 8]), positions)
    )
    structures = with_spin([crystal, *isolated_molecules(compound, 10)], compound)
    inputs = list(map(tags_in, write(tmp_path / "pw", structures, program="espresso")))
    assert [(each.get("nspin"), each.get("tot_magnetization")) for each in inputs] == [
        (2, 2),
        (2, 2),
        (None, None),
    ]
    folders = write(tmp_path / "dft", structures)
    inputs = list(map(tags_in, folders))
    assert [(each.get("ISPIN"), each.get("NUPDOWN")) for each in inputs] == [(2, 2), (2, 2), (None, None)]
    assert inputs[0]["MAGMOM"] == pytest.approx([0, 0, 2 / 3, 2 / 3, 2 / 3], abs=1e-4)
    for folder, tags, energy in zip(folders, inputs, (-24.5, -10.0, -14.0), strict=True):
        finish(folder, energy, ISPIN=tags.get("ISPIN", 1))
    assert collected()["s"]["lattice_energy_kj_mol"] == pytest.approx(-0.5 * 96.48533)


@pytest.mark.parametrize(
    ("smiles", "polar"),
    [("O", True), ("C#N", True), ("N#CC#CC#CC#C", True), ("C", False), ("N#N", False), ("c1ccccc1", False)],
)
def test_a_polar_molecule_gets_its_dipole_correction(tmp_path, smiles, polar):
    structures = list(isolated_molecules(compound_of(read_molecules(smiles)), 8))
    (vasp,), (pw,) = (write(tmp_path / name, structures, program=name) for name in ("vasp", "espresso"))
    assert ("IDIPOL" in tags_in(vasp), "assume_isolated" in tags_in(pw)) == (polar, polar)
    if polar:
        assert tags_in(vasp)["DIPOL"] == pytest.approx([0.5] * 3, abs=0.1)
        boxed = read_crystal(pw / "POSCAR", need_hydrogens=False)
        assert (np.diag(boxed.cell) > 2 * np.ptp(boxed.positions, axis=0)).all()


def test_jobs_never_share_the_files_of_pw(exported):
    assert tags_in(exported("c", program="espresso") / "sc")["outdir"] == "./"
    root = exported("bc", program="espresso", tags={"outdir": "/scratch"})
    assert tags_in(root / "sb")["prefix"] != tags_in(root / "sc")["prefix"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"calculator": {"name": "absent.module:make"}}, "cannot make the calculator"),
        ({"dft": {"program": "espresso", "tags": {"ENCUT": 500}}}, "no variable `encut`"),
        ({"dft": {"program": "espresso", "pseudo_dir": "."}}, "0 pseudopotentials for O"),
        ({"dft": {"program": "espresso", "pseudo_dir": ".", "potentials": {"O": "x.upf"}}}, "no file x.upf"),
        ({"dft": {"program": "espresso", "pseudo_dir": "absent", "command": "pw.x"}}, "no folder"),
        ({"dft": {"cutoff_ev": 600, "potentials": {"O": "O_h"}}}, "O_h needs 766"),
    ],
)
def test_bad_settings_are_refused_before_the_search(tmp_path, settings, message):
    (tmp_path / "H.upf").touch()
    dft = settings.get("dft", {})
    dft = dft | ({"pseudo_dir": tmp_path / dft["pseudo_dir"]} if "pseudo_dir" in dft else {})
    with pytest.raises(InputError, match=message):
        preflight(Config(molecule=["O"], ranking="density", **settings | {"dft": dft}))
