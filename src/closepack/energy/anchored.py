"""What a flexible molecule's own DFT calculations say of all its other conformations.

DFT's excess over the learned surface is a Gaussian process on that surface's torsions and contacts, so it
becomes part of the force field. The same weights on the anchors blend their multipoles (kriging).
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from closepack.arrays import Floats
from closepack.molecule.component import Component, dft_energies
from closepack.molecule.valence_field import ValenceField
from closepack.prepare.field_fit import energy_design, with_parameters
from closepack.prepare.field_terms import field_prior

# How far DFT may differ from GFN2-xTB in each kind of term, as a share of its spread before any fit.
_SPREADS = {"torsion": 0.25, "dihedral·dihedral": 0.15, "pair 1": 0.15, "pair 4": 0.15, "pair 6": 0.1}
NOISE_KJ_MOL = 0.3


class AnchoredSurface:
    """What is known of a flexible component, given its anchors."""

    def __init__(self, component: Component) -> None:
        assert component.space.surfaces
        self._anchors, self._surfaces = component.anchors, component.space.surfaces
        molecule = replace(component.space.conformers[0], positions=self._surfaces.layout)
        self._prior = field_prior(molecule, component.anchors[0].multipoles.screening_charges).only(_SPREADS)
        self._shapes = np.array([anchor.shape for anchor in component.anchors])
        known = energy_design(self._prior, self._shapes)
        self._mean = known.mean(axis=0)
        self._known = known - self._mean
        kernel = self._known @ self._known.T + NOISE_KJ_MOL**2 * np.eye(len(known))
        self._weights = np.linalg.solve(kernel, self._known)

    def features(self, shapes: Floats) -> Floats:
        """The distance between two rows is the spread of DFT's excess between their shapes, in kJ/mol."""
        return energy_design(self._prior, shapes) - self._mean

    @cached_property
    def field(self) -> ValenceField:
        """The gas-phase surface, corrected. It is zero at the first anchor."""
        gas, energies = self._surfaces.gas, dft_energies(self._anchors)
        if not energies:
            return gas
        excess = np.array(energies) - energies[0] - gas.energies(self._shapes)
        field = with_parameters(self._prior, (excess - excess.mean()) @ self._weights, gas)
        return field.lowered(field.energies(self._shapes[:1])[0])

    def shares(self, shapes: Floats) -> Floats:
        """Return the (count, anchors) weights, which sum to 1."""
        return 1 / len(self._known) + self.features(shapes) @ self._weights.T

    def doubts(self, shapes: Floats) -> Floats:
        """Return rows whose products are the covariances of what the anchors leave open, in (kJ/mol)²."""
        features = self.features(shapes)
        return features - features @ self._weights.T @ self._known
