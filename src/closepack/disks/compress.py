"""Rigid Lennard-Jones polygons in two dimensions, minimised after each small shrinking of the box."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from closepack.arrays import Floats
from closepack.disks.configuration import Configuration, box_side, require_room
from closepack.disks.minimise import PairForces, minimise
from closepack.disks.observables import local_psi6
from closepack.disks.settings import Compression
from closepack.disks.starts import compressed_fluid
from closepack.errors import InputError
from closepack.kernels.disks.potentials import SMOOTH_LENNARD_JONES, Potential
from closepack.progress import track

_POTENTIAL = Potential(SMOOTH_LENNARD_JONES, 2.5)
_FIRST_COVERAGE = 0.6  # of the circles that enclose the molecules
_TOLERANCE = 1e-2  # in ε/σ
_MOST_STEPS = 100
_LAST_MOST_STEPS = 5000
_SHAKE_STEPS = 60
_TIME_STEP = 0.012
_RADII = (0.1, 10.0)  # the least and most, in σ
HEXAGONAL_PSI6 = 0.7


@dataclass(frozen=True)
class Stage:
    """The molecules at one size of the box, in the units of the settings."""

    settings: Compression
    molecules: Configuration  # centres, and the radius at which the atoms sit
    angles: Floats
    energy: float  # per molecule
    pressure: float

    @property
    def corners(self) -> int:
        return self.settings.atoms

    @property
    def arms(self) -> Floats:
        return _arms(self.angles, self.corners, self.settings.radius)

    @property
    def atoms(self) -> Configuration:
        positions = (self.molecules.positions[:, None] + self.arms).reshape(-1, 2)
        return Configuration(positions, np.full(len(positions), self.settings.sigma / 2), self.molecules.box)

    def summary(self) -> dict[str, object]:
        psi6 = local_psi6(self.molecules)
        return {
            "n": len(psi6),
            "box": self.molecules.box,
            "number_density": len(psi6) / self.molecules.box**2,
            "energy": self.energy,
            "pressure": self.pressure,
            "psi6": float(abs(psi6.mean())),
            "local_psi6": float(np.abs(psi6).mean()),
            "hexagonal_fraction": float(np.mean(np.abs(psi6) > HEXAGONAL_PSI6)),
        }


def _arms(angles: Floats, atoms: int, radius: float) -> Floats:
    """Return the vectors from the centres to the atoms, (molecules, atoms, 2)."""
    corners = radius * np.exp(2j * math.pi * np.arange(atoms) / atoms)
    return (np.exp(1j * angles)[:, None] * corners).view(float).reshape(-1, atoms, 2)


class RigidForces:
    """The energy of rigid molecules, in σ and ε. A point is x, y and radius · angle of each in turn."""

    def __init__(self, n: int, atoms: int, radius: float, box: float) -> None:
        require_room(box, _POTENTIAL.cutoff)
        self._atoms, self._radius, self._box = atoms, radius, box
        self._pairs = PairForces(np.full(n * atoms, 0.5), box, _POTENTIAL, atoms)

    def __call__(self, point: Floats) -> tuple[float, float, Floats]:
        """Return the energy, the pressure −dE/dA and the gradient."""
        poses = point.reshape(-1, 3)
        arms = _arms(poses[:, 2] / self._radius, self._atoms, self._radius)
        sites = np.repeat(poses[:, :2], self._atoms, axis=0) + arms.reshape(-1, 2)
        energy, virial, gradient = self._pairs(sites)
        pulls = gradient.view(complex).reshape(-1, self._atoms)
        moments = np.einsum("ij,ij->i", arms.view(complex)[..., 0].conj(), pulls)  # arm·pull + i arm×pull
        totals = np.einsum("ij->i", pulls)
        # The arms do not stretch with the box, so their share leaves the virial.
        pressure = (virial + float(moments.real.sum())) / (2 * self._box**2)
        by_pose = np.column_stack([totals.real, totals.imag, moments.imag / self._radius])
        return energy, pressure, by_pose.ravel()

    def gradient(self, point: Floats) -> Floats:
        return self(point)[2]


def _shake(forces: RigidForces, point: Floats, settings: Compression, rng: np.random.Generator) -> Floats:
    """Run a burst of molecular dynamics (leapfrog, atoms of unit mass) from thermal velocities."""
    velocities = rng.normal(scale=math.sqrt(settings.temperature / settings.atoms), size=len(point))
    for _ in range(_SHAKE_STEPS):
        velocities -= _TIME_STEP / settings.atoms * forces.gradient(point)
        point = point + _TIME_STEP * velocities
    return point


def compress(settings: Compression, seed: int | list[int] = 0) -> list[Stage]:
    """Shrink the box around a random gas of molecules until the pressure is reached; return every stage."""
    sigma, epsilon, radius = settings.sigma, settings.epsilon, settings.radius / settings.sigma
    if not _RADII[0] <= radius <= _RADII[1]:
        raise InputError(f"the molecule's radius must lie between {_RADII[0]:g} σ and {_RADII[1]:g} σ")
    rng = np.random.default_rng(seed)
    circles = np.full(settings.n, radius + 0.5)
    box = box_side(circles, _FIRST_COVERAGE)
    require_room(box, 2 * circles[0])
    gas = compressed_fluid(circles / (2 * circles[0]), box / (2 * circles[0]), rng)
    poses = np.column_stack(
        [gas.positions * (box / gas.box), rng.uniform(0, 2 * math.pi * radius, settings.n)]
    )

    stages = []
    for _ in track(itertools.count(), "Compressing"):
        forces = RigidForces(settings.n, settings.atoms, radius, box)
        point = poses.ravel()
        if settings.temperature:
            point = _shake(forces, point, settings, rng)
        point, _ = minimise(forces.gradient, point, _TOLERANCE, _MOST_STEPS)
        if forces(point)[1] >= settings.pressure:
            point, _ = minimise(forces.gradient, point, _TOLERANCE / 100, _LAST_MOST_STEPS)
        energy, pressure, _ = forces(point)
        poses = point.reshape(-1, 3)
        molecules = Configuration(poses[:, :2] * sigma, np.full(settings.n, settings.radius), box * sigma)
        in_users_units = epsilon * energy / settings.n, epsilon * pressure / sigma**2
        stages.append(Stage(settings, molecules, poses[:, 2] / radius, *in_users_units))
        if pressure >= settings.pressure:
            break
        poses = poses * [1 - settings.rate, 1 - settings.rate, 1]
        box *= 1 - settings.rate
    return stages
