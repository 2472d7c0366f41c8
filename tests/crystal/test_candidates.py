import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from closepack.crystal.candidates import Candidates, Relaxed, candidates_of
from closepack.crystal.groups import space_group
from closepack.crystal.packings import Packings
from closepack.errors import InputError
from closepack.formats.arrays import read_candidates, write_candidates

picks = st.lists(st.integers(0, 2), min_size=1, max_size=3).map(tuple)
batches = st.lists(st.tuples(picks, st.sampled_from([2, 14]), st.integers(0, 3)), max_size=6)


def made_of(plan):
    """Return candidates, and the conformers, group and pose that each row was given."""
    rng, parts, rows = np.random.default_rng(0), [], []
    for conformations, number, count in plan:
        poses = rng.random((count, 3 + 4 * len(conformations) + sum(conformations), 3))
        parts.append(candidates_of(conformations, Packings(space_group(number), poses, rng.random(count))))
        rows += [(conformations, number, pose.tolist()) for pose in poses]
    return Candidates.joined(parts), rows


def rows_of(found):
    return [
        (found.conformations(i), found.group(i).number, found.pose(i).tolist()) for i in range(len(found))
    ]


@given(batches)
def test_rows_of_any_size_survive_joining_and_a_file(tmp_path_factory, plan):
    (candidates, rows), path = made_of(plan), tmp_path_factory.mktemp("candidates") / "some.npz"
    write_candidates(path, Relaxed.of(candidates, energies_kj_mol=-candidates.densities, converged=True))
    again = read_candidates(Relaxed, [path, path])
    assert rows_of(again) == 2 * rows
    assert again.scores.tolist() == 2 * (-candidates.densities).tolist()


@given(batches)
def test_each_row_is_in_the_one_batch_of_its_conformers_and_group(plan):
    candidates, rows = made_of(plan + plan[::-1])
    found = list(candidates.batches())
    assert len(found) == len({row[:2] for row in rows})
    assert {
        index: (conformations, packings.group.number, pose.tolist())
        for indices, conformations, packings in found
        for index, pose in zip(indices, packings.poses, strict=True)
    } == dict(enumerate(rows))


@given(batches, st.integers(1, 4), st.booleans())
def test_the_shares_hold_every_row_once(plan, count, whole_batches):
    candidates, rows = made_of(plan)
    shares = [candidates.share(index, count, whole_batches) for index in range(count)]
    assert sorted(map(str, rows_of(Candidates.joined(shares)))) == sorted(map(str, rows))
    assert max(map(len, shares)) - min(map(len, shares)) <= 1


def test_a_newer_format_is_refused(tmp_path):
    np.savez(tmp_path / "new.npz", format_version=99)
    with pytest.raises(InputError, match="format version 99"):
        read_candidates(Candidates, [tmp_path / "new.npz"])
