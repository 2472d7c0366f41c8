from dataclasses import replace

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_crystals import benzene, chiral_crystal, disguise, supercell

from closepack.crystal.crystal import Crystal
from closepack.powder.simulate import WAVELENGTH, powder_pattern, powder_similarity, reflections


def test_a_face_centred_crystal_shows_only_its_allowed_lines():
    sites = np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]) * 2.6
    angles, strengths = reflections(Crystal(5.2 * np.eye(3), np.full(4, 18), sites))
    seen = strengths > 1e-9 * strengths.max()
    orders, counts = np.unique(
        (10.4 * np.sin(np.radians(angles[seen] / 2)) / WAVELENGTH).round(6), return_counts=True
    )
    assert orders**2 == pytest.approx([3, 4, 8], abs=1e-4)
    assert counts.tolist() == [4, 3, 6]
    theta = np.radians(angles[seen].min() / 2)
    factor = gemmi.Element("Ar").it92.calculate_sf((np.sin(theta) / WAVELENGTH) ** 2)
    expected = (4 * factor) ** 2 * (1 + np.cos(2 * theta) ** 2) / (np.sin(theta) ** 2 * np.cos(theta))
    assert strengths.max() == pytest.approx(expected, rel=1e-5)


@given(st.integers(0, 10**6))
def test_the_pattern_does_not_depend_on_the_cell(seed):
    other = powder_pattern(disguise(supercell(chiral_crystal(), (2, 1, 1)), seed))
    assert other.intensity == pytest.approx(powder_pattern(chiral_crystal()).intensity, abs=1e-6)


def test_similarity_falls_from_one_as_crystals_differ():
    crystal = benzene()
    others = [
        replace(crystal, cell=s * crystal.cell, positions=s * crystal.positions) for s in (1, 1.01, 1.03)
    ]
    same, near, far = (powder_similarity(powder_pattern(crystal), powder_pattern(each)) for each in others)
    assert same == pytest.approx(1)
    assert 1 > near > 0.7 > far > 0


def test_another_wavelength_moves_each_line_by_braggs_law():
    copper, other = powder_pattern(benzene()), powder_pattern(benzene(), 0.7)
    sines = [np.sin(np.radians(each.two_theta[each.intensity.argmax()] / 2)) for each in (copper, other)]
    assert sines[1] / sines[0] == pytest.approx(0.7 / WAVELENGTH, rel=1e-3)
