"""A run that commit 20784ac made, with stand-in OUTCARs that it collected.

It is `closepack run --molecule NC=O` with SETTINGS, without its logs and with its report and figures emptied.
`every_key.json` is a config in which that commit filled in all its keys.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pandas as pd
import pytest
from made_outputs import contents
from tiny_runs import jobs_of_last_run, long_test

import closepack
from closepack.config import Config
from closepack.errors import InputError
from closepack.running.config_files import parse_overrides, read_config, resolve
from closepack.running.start import decide_start
from closepack.settings import validated

NAME = "CH3NO-833e"
SETTINGS = (
    *("prepare.electrostatics=mmff", "space_groups=P1,P-1", "search.starts=20", "energy.most_relaxed=8"),
    *("dft.count=2", "calculator.name=lj", "calculator.count=2", "calculator.task=single-point"),
)


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).with_name("released_run.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / NAME


def config_of(folder, molecule, **settings):
    return resolve({"molecule": molecule, "out": folder.parent} | settings, Path(), parse_overrides(SETTINGS))


def command(*arguments):
    done = subprocess.run([sys.executable, "-m", "closepack", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_its_config_keys_all_validate(folder):
    for path in folder / "work" / "config.json", folder.parent / "every_key.json":
        assert validated(Config, read_config(path)).molecule == json.loads(path.read_text())["molecule"]


def test_any_spelling_finds_its_folder(folder):
    folder.rename(folder.with_name("CH3NO-0123"))  # as if it had been typed in another way
    assert {config_of(folder, smiles).name for smiles in ("NC=O", "O=CN", "C(N)=O")} == {"CH3NO-0123"}
    assert config_of(folder, "C=NO").name != "CH3NO-0123"


@pytest.mark.parametrize("lost", [(), ("conformers.xyz",), ("provenance.json", "landscape.csv")])
def test_its_results_tell_which_molecule_its_file_held(folder, lost):
    source = shutil.copy(folder / "conformers.xyz", folder.parent / "mol.xyz")
    record = json.loads((folder / "provenance.json").read_text())
    record["config"]["molecule"] = [str(source)]
    (folder / "provenance.json").write_text(json.dumps(record))
    for name in lost:
        (folder / name).unlink()
    for same in str(source), "O=CN":
        assert not decide_start(config_of(folder, same, name=NAME)).displaces
    source.write_text("3\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n")
    for other in str(source), "C=NO", "NC=O.O":
        with pytest.raises(InputError, match="holds the results of NC=O"):
            decide_start(config_of(folder, other, name=NAME))


@pytest.mark.parametrize("copied", [True, pytest.param(False, marks=long_test)])
def test_it_opens_collects_and_reruns_with_nothing_lost(folder, copied):
    if copied:
        shutil.rmtree(folder / ".snakemake")
    old = closepack.Run(folder)
    landscape, energies = old.landscape, old.dft_results.set_index("name")["relative_energy_kj_mol"]
    assert len(landscape) == 3 and old.atoms(1).get_chemical_formula() == "C2H6N2O2"
    calculations = {path.parent: contents(path.parent) for path in folder.rglob("OUTCAR")}
    calculated = [
        (folder / "calculator_results.csv").read_bytes(),
        contents(folder / "calculator_structures"),
    ]

    command("dft", "collect", folder)
    pd.testing.assert_series_equal(old.dft_results.set_index("name")["relative_energy_kj_mol"], energies)

    for path in [*folder.glob("work/**/*.parquet"), *folder.glob("work/*.json")]:
        path.write_text("whatever reads this fails")
    now = time.time()
    for path in folder.rglob("*"):  # so that no date gives Snakemake a reason to run anything
        os.utime(path, (now, now))
    options = [f"--set={setting}" for setting in (*SETTINGS, "energy.force_field.name=w99-static")]
    command("run", "--molecule=NC=O", "--out", folder.parent, "--cores=1", *options)
    assert {"prepare", "search", "export", "write_report"} <= set(jobs_of_last_run(folder))
    command("dft", "collect", folder)

    new = closepack.Run(folder)
    assert new.landscape["energy_kj_mol"][0] == pytest.approx(landscape["energy_kj_mol"][0], abs=1)
    assert len(calculations) == 3 and {path: contents(path) for path in calculations} == calculations
    ranked = new.dft_results.query("status == 'ranked'").set_index("name")
    assert ranked["relative_energy_kj_mol"].to_dict() == pytest.approx(energies.dropna().to_dict())
    assert ranked["landscape_rank"].notna().any()
    (archive,) = folder.glob("earlier/calculator-*")
    kept = [(archive / "calculator_results.csv").read_bytes(), contents(archive / "calculator_structures")]
    assert kept == calculated
