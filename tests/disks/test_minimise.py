import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from closepack.disks.configuration import Configuration
from closepack.disks.minimise import PairForces
from closepack.kernels.disks.potentials import HARMONIC, Potential


@given(st.integers(0, 10**6), st.sampled_from([2, 3]))
def test_the_list_of_pairs_misses_no_overlap_as_particles_move_and_swell(seed, dimensions):
    rng, box, scale = np.random.default_rng(seed), 12.0, 1.0
    radii, positions = rng.uniform(0.5, 2, 40), rng.uniform(0, box, (40, dimensions))
    forces = PairForces(radii, box, Potential(HARMONIC, 1.0))
    for _ in range(12):
        positions = positions + rng.normal(0, 0.04, positions.shape)
        scale *= np.exp(rng.normal(0, 0.04))
        _, depths = Configuration(positions, scale * radii, box).overlaps()
        assert forces(positions, scale)[0] == pytest.approx(np.sum(depths**2) / 2)
