import pytest

from closepack import InputError, read_crystal
from closepack.disks.radii import read_radii
from closepack.formats.molecules import read_molecules
from closepack.shapes.read import read_shape


@pytest.mark.parametrize(
    ("read", "name"), [(read_radii, "radii.txt"), (read_shape, "shape.txt"), (read_molecules, "water.xyz")]
)
def test_every_reader_names_a_file_that_is_not_utf_8(tmp_path, read, name):
    (tmp_path / name).write_text("1\n2\n", encoding="utf-16")
    with pytest.raises(InputError, match=f"{name}: the file is not UTF-8"):
        read(tmp_path / name)


@pytest.mark.parametrize(("read", "name"), [(read_crystal, "~$form.cif"), (read_shape, "~$shape.csv")])
def test_a_tilde_that_names_no_user_is_part_of_the_name(read, name):
    with pytest.raises(InputError, match="no such file"):
        read(name)
