"""What is decided before the first job: no workflow runs here."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import ase.io
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_outputs import contents
from rdkit import Chem
from tiny_runs import long_test

import closepack
from closepack.crystal.groups import space_group
from closepack.errors import InputError
from closepack.formats.molecules import read_molecules
from closepack.formats.provenance import write_provenance
from closepack.running.config_files import resolve, run_folder
from closepack.running.start import Start, decide_start, run_lock
from closepack.running.widening import kept_settings
from closepack.search.plan import plan_shards

ROOT = Path(__file__).parents[2]
LACTIC = "C[C@H](O)C(=O)O"


def config_of(out, molecule, **settings):
    return resolve({"molecule": molecule, "out": out, "ranking": "density"} | settings, Path())


def finished(out, molecule, **settings):
    config = config_of(out, molecule, **settings)
    start = decide_start(config)
    identity = {"smiles": start.smiles, "compound": start.compound}
    write_provenance(run_folder(config) / "provenance.json", config.model_dump(mode="json"), identity)
    (run_folder(config) / "landscape.csv").write_text("id")
    return config


def save(path, smiles):
    (molecule,) = read_molecules(smiles)
    path.parent.mkdir(exist_ok=True)
    ase.io.write(path, ase.Atoms(molecule.numbers[::-1], molecule.positions[::-1]), format="xyz")
    return str(path)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("C", "N"),
        ("CCO", "COC"),
        (LACTIC, "C[C@@H](O)C(=O)O"),
        ("F/C=C/F", "F/C=C\\F"),
        ("CC=O", "C=CO"),
    ],
)
def test_another_molecule_in_the_same_file_is_refused(tmp_path, first, second):
    finished(tmp_path, save(tmp_path / "mol.xyz", first))
    later = config_of(tmp_path, save(tmp_path / "mol.xyz", second))
    with pytest.raises(InputError, match="holds the results of") as refusal:
        decide_start(later)
    assert Chem.CanonSmiles(first) in str(refusal.value)
    assert decide_start(later, replace=True).displaces


@pytest.mark.parametrize("other", [{"molecule": "CO"}, {"molecule": "CO.O.O"}, {"molecule": [], "disks": {}}])
def test_another_composition_is_refused(tmp_path, other):
    finished(tmp_path, "CO.O", name="n")
    with pytest.raises(InputError, match="holds the results of"):
        decide_start(config_of(tmp_path, name="n", **other))


def test_the_same_molecule_may_be_respelt_or_moved(tmp_path):
    finished(tmp_path, [LACTIC, "O"], name="n")
    for same in "O.OC(=O)[C@@H](O)C", ["O", save(tmp_path / "elsewhere" / "acid.xyz", LACTIC)]:
        assert Chem.CanonSmiles(LACTIC) == Chem.CanonSmiles("OC(=O)[C@@H](O)C")
        start = decide_start(config_of(tmp_path, same, name="n"))
        assert not start.displaces and not start.kept


def test_a_record_that_another_rdkit_spelt_is_understood(tmp_path):
    record = run_folder(finished(tmp_path, save(tmp_path / "mol.xyz", "CCO"))) / "provenance.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"compound": ["OCC"]}))
    assert not decide_start(config_of(tmp_path, str(tmp_path / "mol.xyz"))).displaces


@pytest.mark.parametrize("smiles", ["OC(=O)C(=O)O", LACTIC, "c1ccncc1.OC=O"])
def test_every_spelling_gets_one_folder(tmp_path, smiles):
    spellings = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 4, randomSeed=1)
    spellings.append(".".join(smiles.split(".")[::-1]))
    assert len({config_of(tmp_path, spelling).name for spelling in spellings}) == 1


def test_plain_snakemake_is_guarded_and_says_the_smiles(tmp_path):
    folder = run_folder(finished(tmp_path, "CO", name="n"))
    before = contents(folder)
    (tmp_path / "c.yaml").write_text(f"molecule: OCC\nname: n\nout: {tmp_path}")
    command = [sys.executable, "-m", "snakemake", "-c1", "--configfile", tmp_path / "c.yaml"]
    refused = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert refused.returncode and "SMILES: CCO\n" in refused.stderr
    assert "holds the results of CO" in refused.stderr and contents(folder) == before


@long_test
def test_plain_snakemake_keeps_out_of_a_running_folder_and_off_its_inputs(tmp_path):
    folder = tmp_path / "n"
    folder.mkdir()
    given = save(tmp_path / "mol.xyz", "CO")
    (folder / "report.html").symlink_to(given)
    (tmp_path / "c.yaml").write_text(f"molecule: {given}\nname: n\nout: {tmp_path}")
    command = [sys.executable, "-m", "snakemake", "-c1", "--configfile", tmp_path / "c.yaml"]
    with run_lock(folder):
        assert (
            "another run is working"
            in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr
        )
    refused = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert refused.returncode and "would write over its input" in refused.stderr
    assert (folder / "report.html").is_symlink()


def test_the_smiles_comes_first(tmp_path, capsys):
    with pytest.raises(InputError, match="no parameters"):
        closepack.predict("[GeH3][C@H](F)C", out=tmp_path)
    first, second = capsys.readouterr().err.splitlines()
    assert first == f"SMILES: {Chem.CanonSmiles('[GeH3][C@H](F)C')}" and "chiral" in second
    closepack.pack("OC", 1, effort=0.01)
    assert capsys.readouterr().err.startswith("SMILES: CO\n")


@pytest.mark.parametrize(
    ("molecule", "settings", "message"),
    [
        ("[GeH4]", {}, "no parameters for Ge"),
        ("CCN.Cl", {"energy": {"force_field": {"name": "w99"}}}, "no parameters for the ion Cl-"),
        ("[Fe+2].[O-]C=O.[O-]C=O", {"ranking": "density"}, "no van der Waals radius for Fe"),
        ("CO", {"prepare": {"functional": "b3lpy"}}, "no functional named 'b3lpy'"),
        ("CO", {"prepare": {"functional": "wb97x-d"}}, "cannot use the functional"),
        ("CO", {"prepare": {"functional": " "}}, "prepare.functional"),
        ("CO", {"calculator": {"name": "no_such"}}, "calculator"),
        ("CO", {"prepare": {"basis": "6-31q"}}, "no basis '6-31q'"),
        ("CI", {"prepare": {"basis": "cc-pvdz"}}, "no basis 'cc-pvdz'"),
        ("CO", {"prepare": {"basis": "none", "geometry": "dft", "electrostatics": "mmff"}}, "no basis"),
        ("O=C=O", {"prepare": {"electrostatics": "mmff"}}, "MMFF94"),
        ("C[NH3+]", {"name": "n", "space_groups": "1"}, "charge"),
    ],
)
def test_what_is_missing_stops_the_run_before_it_has_a_folder(tmp_path, molecule, settings, message):
    with pytest.raises(InputError, match=message):
        closepack.predict(molecule, out=tmp_path, **settings)
    assert not list(tmp_path.iterdir())


def test_a_usual_start_does_not_load_pyscf(tmp_path):
    source = f"""if True:
        import pathlib, sys
        from closepack.running import config_files, start
        start.decide_start(config_files.resolve({{"molecule": "CS", "out": r"{tmp_path}"}}, pathlib.Path()))
        sys.exit("pyscf" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", source]).returncode == 0


GROUPS = st.lists(st.sampled_from(["P1", "P-1", "P21/c", "R-3", "P21"]), min_size=1, max_size=3)
EXTENTS = st.fixed_dictionaries(
    {
        "space_groups": GROUPS,
        "z_prime": st.lists(st.integers(1, 3), min_size=1, max_size=2),
        "racemic": st.booleans(),
        "search": st.fixed_dictionaries(
            {"starts": st.integers(10, 9000), "rounds": st.integers(1, 3), "hops": st.integers(0, 99)}
        ),
        "contact_free": st.fixed_dictionaries({"count": st.integers(0, 2)}),
    }
)


def starts_by_shard(config):
    plan = plan_shards(list(map(space_group, config.space_groups)), config.z_prime, config.search)
    return {shard.name: shard.starts for shard in plan}


def widened(asked, earlier):
    return Start("", kept=json.loads(json.dumps(kept_settings(asked, earlier)))).applied_to(asked)


@given(st.lists(EXTENTS, min_size=2, max_size=4))
def test_a_folders_search_only_grows(extents):
    configs = [config_of("/out", "C", name="n", **extent) for extent in extents]
    searched = configs[0]
    for asked in configs:
        searched = widened(asked, searched)
        assert widened(asked, searched) == searched
    for asked in configs:
        assert all(starts_by_shard(searched)[name] >= count for name, count in starts_by_shard(asked).items())
        assert searched.racemic >= asked.racemic and searched.search.hops >= asked.search.hops
        assert searched.contact_free.count >= asked.contact_free.count


def test_a_new_seed_keeps_the_groups_but_not_the_effort(tmp_path):
    finished(tmp_path, "C", space_groups="P1", search={"rounds": 3})
    later = config_of(tmp_path, "C", space_groups="R-3", seed=1)
    config = decide_start(later).applied_to(later)
    assert (config.space_groups, config.search.rounds) == (["P1", "R-3"], 1)
    assert starts_by_shard(config)["group148-z1-round0"] == later.search.starts
    assert decide_start(later, replace=True).kept == {}


def test_more_search_is_run_as_asked_and_an_unfinished_one_binds_nothing(tmp_path):
    folder = run_folder(finished(tmp_path, "C", name="n"))
    assert decide_start(config_of(tmp_path, "C", name="n", z_prime="1,2", search={"rounds": 2})).kept == {}
    shutil.move(folder / "landscape.csv", tmp_path)
    assert decide_start(config_of(tmp_path, "N", name="n", space_groups="1")).kept == {}
