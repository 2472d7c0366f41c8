import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from packing_cases import doubled, hard_bodies, jams, rebased, shifted, skew, unit_of
from scipy.cluster.hierarchy import fcluster, linkage

from closepack.compare.copies import distinct
from closepack.compare.descriptor import describe
from closepack.compare.linkage import RESOLUTION, clusters_within, spanning_tree
from closepack.crystal.bodies import SphereUnions
from closepack.crystal.candidates import Candidates, candidates_of
from closepack.crystal.compound import Compound
from closepack.crystal.groups import space_group
from closepack.crystal.molecular_unit import MolecularUnit
from closepack.crystal.packings import Packings, in_p1
from closepack.errors import InputError
from closepack.molecule.radii import RadiiSettings
from closepack.search.filter import dense_enough
from closepack.search.settings import FilterSettings

SMILES = "Cc1ccncc1O"
seeds = st.integers(0, 2**32)


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@given(seeds, st.integers(2, 150), st.integers(1, 20))
def test_both_cuts_agree_with_scipy(seed, count, dimensions):
    points = np.rint(np.random.default_rng(seed).normal(size=(count, dimensions)) / RESOLUTION) * RESOLUTION
    tree, expected = spanning_tree(points), linkage(points, "single")
    heights = np.unique(expected[:, 2].round(4))
    distance = heights[len(heights) // 2] + 7e-5
    assert same_partition(tree.cut_at(distance), fcluster(expected, distance, "distance"))
    assert same_partition(tree.cut_into(len(set(tree.cut_at(distance)))), tree.cut_at(distance))


@given(seeds, st.integers(1, 4), st.floats(0.01, 0.3))
def test_slabs_give_the_clusters_of_the_whole_tree(seed, dimensions, distance):
    points = np.random.default_rng(seed).normal(size=(3000, dimensions))
    assert np.array_equal(clusters_within(points, distance), spanning_tree(points).cut_at(distance))


def test_copies_and_single_points():
    assert spanning_tree(np.ones((5, 3))).cut_into(3).tolist() == [0] * 5
    assert spanning_tree(np.ones((1, 3))).cut_at(1.0).tolist() == [0]


@given(seeds, st.sampled_from(["P-1", "P21/c", "C2/c", "P41", "R3"]))
def test_the_descriptor_ignores_how_a_crystal_is_written(seed, name):
    rng, group, unit = np.random.default_rng(seed), space_group(name), unit_of(SMILES)
    jam = jams(hard_bodies(SMILES), group, 1, seed)
    expected = describe(hard_bodies(SMILES), unit.numbers, jam)

    pose = shifted(rebased(doubled(in_p1(group, jam.poses[0], 1)), skew(rng, 2)), rng.random(3))
    pose[:3] *= -1  # the mirror image
    pose[3:].reshape(-1, 4, 3)[:, 1:] *= -1
    copies = 2 * len(group.rotations)
    order = rng.permutation(len(unit.numbers))
    many = MolecularUnit(list(unit.molecules) * copies).bodies(RadiiSettings(), False)
    many = SphereUnions(
        [unit.centres[0][order]] * copies, [many.radii[0][order]] * copies, many.contact, many.volume
    )
    rewritten = describe(
        many, np.tile(unit.numbers[order], copies), Packings(space_group(1), pose[None], np.ones(1))
    )
    assert np.linalg.norm(rewritten - expected) < 1e-4


@pytest.fixture(scope="module")
def harvest():
    compound = Compound.of_rigid(unit_of(SMILES).molecules)
    return compound, Candidates.joined(
        [candidates_of((0,), jams(hard_bodies(SMILES), space_group(n), 300)) for n in (1, 2, 4)]
    )


def test_merging_keeps_the_best_and_every_count_whatever_the_order(harvest):
    compound, table = harvest
    kept = distinct(table, compound, 0.02)
    shuffled = distinct(table[np.random.default_rng(1).permutation(len(table))], compound, 0.02)
    assert len(kept) < 0.8 * len(table) and kept.finds.sum() == len(table)
    assert kept.densities[0] == table.densities.max() and (np.diff(kept.densities) <= 0).all()
    assert np.array_equal(kept.poses, shuffled.poses)


def test_the_filter_is_absolute_or_relative_and_names_empty_groups(harvest, capsys):
    _, table = harvest
    densest = table.densities.max()
    assert dense_enough(table, FilterSettings(absolute=0.7), ["P1"]).densities.min() >= 0.7
    assert (
        len(dense_enough(table, FilterSettings(relative=0.95), ["Pbca"]))
        == (table.densities >= 0.95 * densest).sum()
    )
    assert "Pbca" in capsys.readouterr().err
    with pytest.raises(InputError, match=f"densest has {densest:.4f}"):
        dense_enough(table, FilterSettings(absolute=0.99), ["P1"])
