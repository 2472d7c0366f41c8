import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from packing_cases import ANTHRACENE
from pydantic import TypeAdapter

from closepack.config import Config
from closepack.crystal.groups import space_group
from closepack.errors import InputError
from closepack.running.config_files import merged, parse_overrides, read_config, resolve, run_folder
from closepack.running.config_text import reference_table, starter_config
from closepack.search.plan import plan_shards
from closepack.settings import all_keys, section_in, validated

ROOT = Path(__file__).parents[2]
QUICK = {"molecule": "C", "name": "n", "space_groups": "1"}


def load(tmp_path, text, *assignments):
    (tmp_path / "c.yaml").write_bytes(text.encode())
    return resolve(read_config(tmp_path / "c.yaml"), tmp_path, parse_overrides(assignments))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rankng: density", "`rankng`.*nearest valid one is `ranking`"),
        ("search: {round: 2}", "`search.round`.*`search.rounds`"),
        ("rounds: 2", "`rounds`.*`search.rounds`"),
        ("ranking: densty", "`ranking`.*nearest is `density`"),
        ("search: {starts: many}", "`search.starts` cannot be 'many'"),
        ("filter: {relative: nan}", "`filter.relative`"),
        ("search: 4", "`search`.*section"),
        ("space_groups: [P21/x]", "`space_groups`.*did you mean P21/"),
        ("z_prime: 99", "`z_prime`.*8"),
        ('out: "C:\\new"', "single quotes"),
        ("reference: ~nobody.cif", "nobody.cif"),
        ("energy: {force_field: {parameter_file: gone.yaml}}", "no file .*gone.yaml"),
        ("radii: {overrides: {C: 0.17}}", "radii.overrides.C"),
        ("seed: 1\nseed: 2", "`seed` is given twice"),
        ("name: ../elsewhere", "`name`"),
        ("name: '..'", "`name`"),
        ("reference: missing.cif", "missing.cif"),
        ("name: [NH3+]CC", "single quotes"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises((InputError, FileNotFoundError), match=message):
        load(tmp_path, f"molecule: C\n{text}\n")


def test_a_config_as_windows_saves_it_and_people_type_it(tmp_path):
    text = "\ufeffmolecule: NO\r\nname: 007\r\nspace_groups: p 21/c, 2\r\n"
    text += "density:\r\n  tolerance: 1e-3\r\nsearch:\r\n"
    config = load(tmp_path, text)
    assert (config.molecule, config.name, config.space_groups) == (["NO"], "007", ["P21/c", "P-1"])
    assert config.density.tolerance == 0.001


@pytest.mark.parametrize("smiles", ["C#N", "[NH3+]CC(=O)[O-]", "F/C=C\\F"])
def test_a_smiles_stays_as_it_was_typed(tmp_path, smiles):
    assert load(tmp_path, f"molecule: '{smiles}'").molecule == [smiles]
    assert load(tmp_path, "", f"molecule={smiles}").molecule == [smiles]


def test_paths_start_from_the_config_unless_typed_on_the_command_line(tmp_path):
    (tmp_path / "é x.xyz").write_text(ANTHRACENE.read_text())
    config = load(tmp_path, "molecule: é x.xyz\nout: here")
    assert config.molecule == [str(tmp_path / "é x.xyz")] and run_folder(config) == tmp_path / "here" / "é x"
    assert load(tmp_path, "molecule: C\nout: here", "out=there").out == Path("there").absolute()


@given(st.text(max_size=12))
def test_no_name_leads_out_of_the_output_folder(name):
    try:
        folder = run_folder(resolve(QUICK | {"name": name, "out": "/out"}, Path()))
    except InputError:
        return
    assert folder.resolve().parent == Path("/out")


def test_isomers_get_different_folders():
    assert resolve({"molecule": "CCO"}, Path()).name != resolve({"molecule": "COC"}, Path()).name


@pytest.mark.parametrize(
    ("smiles", "racemic", "one_hand"),
    [
        ("C[C@H](N)C(=O)O", False, True),
        ("C[C@H](N)C(=O)O", True, False),
        ("c1ccccc1-c1ccccc1", False, False),
        ("C[C@H](O)C#N.C[C@@H](O)C#N", False, False),
    ],
)
def test_only_fixed_stereocentres_restrict_the_groups(smiles, racemic, one_hand):
    groups = resolve({"molecule": smiles, "racemic": racemic}, Path()).space_groups
    assert (
        len(groups) == (17 if one_hand else 35)
        and all(space_group(name).is_sohncke for name in groups) == one_hand
    )


def test_more_rounds_keep_the_earlier_shards_and_common_groups_get_more():
    def shards(rounds):
        config = resolve({"molecule": "C", "search": {"rounds": rounds}}, Path())
        return plan_shards(list(map(space_group, config.space_groups)), config.z_prime, config.search)

    assert set(shards(1)) < set(shards(2))
    assert max(shards(1), key=lambda shard: shard.starts).group == 14


def test_resolving_twice_changes_nothing(tmp_path):
    config = load(tmp_path, "molecule: CO\ndisks: {jam: null}")
    assert resolve(config.model_dump(mode="json"), Path("/elsewhere")) == config and config.disks.jam is None


def test_the_starter_config_shows_the_defaults(tmp_path):
    text = starter_config().split("\n## Disk sweeps")[0].split("\n## Shape")[0]
    uncommented = re.sub(r"(?m)^( *)# (?=\w+:( |$))", r"\1", text)
    assert uncommented != text and load(tmp_path, uncommented) == load(tmp_path, starter_config())


def test_the_reference_page_is_current():
    assert reference_table() in (ROOT / "config" / "README.md").read_text(encoding="utf-8"), "run `make docs`"


def test_a_whole_number_may_have_an_exponent(tmp_path):
    assert load(tmp_path, "molecule: C\nsearch: {starts: 2e4}").search.starts == 20_000


# Each key takes those of these values that suit it.
VALUES = [
    *(0, 1, 2, 3, 50, 200, 0.5, 1e-3, 1.5, 7.5, True, False, None, "P21/c", "a, 'b'", "/a b/é.csv"),
    *([2, 3], [0.25, 0.5], ["P-1", "P1"], ["p2"], ["cube"], ["/x.cif"], {"C": 1.5}, {"C": "C_h"}, {"P1": 20}),
    {"a": {"b": [1, 2.5, True, None, "text"]}},
]
BASE = {"molecule": "C", "shapes": {"bodies": "cube"}, "calculator": {"name": "lj"}}
KEYS = {key: field for key, field in all_keys(Config) if not section_in(field.annotation)}


def nested(key, value):
    section, _, rest = key.partition(".")
    return {section: nested(rest, value) if rest else value}


def suitable(key):
    """Yield typed settings that give the key a value, with the config that they make."""
    together = {"prepare.charges_file": nested("prepare.electrostatics", "file")}.get(key, {})
    schema = json.dumps(TypeAdapter(KEYS[key].annotation).json_schema())
    choices = [choice for listed in re.findall(r'"enum": (\[.*?\])', schema) for choice in json.loads(listed)]
    for value in choices or VALUES:
        rest = merged(BASE, together)
        with suppress(InputError):
            yield value, rest, validated(Config, merged(rest, nested(key, value)))


def test_every_key_can_be_set_in_a_file_and_on_the_command_line(tmp_path):
    for key in KEYS:
        cases = [
            case for case in suitable(key) if not isinstance(case[0], bool) or KEYS[key].annotation is bool
        ]
        assert cases, key
        for value, rest, expected in cases:
            (tmp_path / "c.yaml").write_text(yaml.safe_dump(nested(key, value)))
            assert validated(Config, merged(rest, read_config(tmp_path / "c.yaml"))) == expected, key
            if key != "molecule" or isinstance(value, str):  # a SMILES may begin like a list
                typed = parse_overrides([f"{key}={value if isinstance(value, str) else json.dumps(value)}"])
                assert validated(Config, merged(rest, typed)) == expected, key


@given(st.data())
def test_a_config_survives_the_file_that_a_run_keeps(tmp_path_factory, data):
    values = BASE | {"disks": {}, "dft": {"command": data.draw(st.text() | st.just("a\n\tb \\ null"))}}
    for key in data.draw(st.lists(st.sampled_from(list(KEYS)), max_size=6)):
        value, rest, _ = data.draw(st.sampled_from(list(suitable(key))))
        with suppress(InputError):  # some keys exclude each other
            wider = merged(merged(values, rest), nested(key, value))
            validated(Config, wider)
            values = wider
    config, path = validated(Config, values), tmp_path_factory.getbasetemp() / "config.json"
    path.write_text(config.model_dump_json(indent=2), encoding="utf-8")
    assert validated(Config, read_config(path)) == config


def test_the_default_run_can_be_repeated_from_its_own_config(tmp_path):
    config = resolve(read_config(ROOT / "config" / "config.yaml"), ROOT / "config")
    (tmp_path / "config.json").write_text(config.model_dump_json())
    assert config.disks.jam and resolve(read_config(tmp_path / "config.json"), tmp_path) == config
