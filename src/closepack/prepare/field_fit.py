"""Fitting a molecule's force field to energies and gradients: Bayesian linear regression."""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from closepack.arrays import Floats
from closepack.kernels.valence import BUFFER, PAIR_POWERS
from closepack.molecule.valence_field import ValenceField
from closepack.prepare.field_terms import Prior

_POWERS = np.array(PAIR_POWERS)[:, None]
_AT_ONCE = 64  # shapes, which bounds the memory


def _buffered(offsets: Floats) -> Floats:
    return 1 / np.sqrt(np.vecdot(offsets, offsets) + BUFFER**2)


def energy_design(prior: Prior, shapes: Floats) -> Floats:
    """Return how each shape's energy changes with each parameter."""
    rows = []
    for part in np.array_split(shapes, 1 + len(shapes) // _AT_ONCE):
        products = prior.mean.coordinates(part)[0][:, prior.mean.products].prod(axis=2)
        pairs = _buffered(part[:, :, None] - part[:, None])[:, :, None] ** _POWERS / 2
        rows.append(np.hstack([products, pairs.reshape(len(part), -1)]) @ prior.spread)
    return np.vstack(rows)


def with_parameters(prior: Prior, parameters: Floats, base: ValenceField) -> ValenceField:
    weights, pairs = np.split(prior.spread @ parameters, [len(base.weights)])
    return replace(base, weights=base.weights + weights, pairs=base.pairs + pairs.reshape(base.pairs.shape))


class FieldFit:
    """The normal equations, which grow as samples come in. The field is sought as a change to `base`."""

    def __init__(self, prior: Prior, base: ValenceField) -> None:
        self._prior, self._base = prior, base
        self._normal, self._pull = np.eye(prior.spread.shape[1]), np.zeros(prior.spread.shape[1])
        # The gradient of xᵢ·xⱼ is xⱼ·∇xᵢ + xᵢ·∇xⱼ: list each such part on each atom that it moves.
        both = np.vstack([base.products, base.products[:, ::-1]])
        terms, sources = np.tile(np.arange(len(base.products)), 2), base.source_of_each_coordinate[both[:, 0]]
        widths = np.append(np.repeat([2, 3, 4, 4], base.counts), 0)[sources]
        parts, slots = np.nonzero(np.arange(4) < widths[:, None])
        self._parts = np.column_stack([terms[parts], both[parts], sources[parts], slots])
        self._atoms = base.sources[sources[parts], slots]

    def add(
        self,
        shapes: Floats,
        energies: Floats,
        gradients: Floats,
        energy_errors: Floats,
        gradient_errors: Floats,
    ) -> None:
        """Take the samples that have an energy, with the error that it and each force component may have."""
        known = np.isfinite(energies)
        shapes, errors = shapes[known], (energy_errors[known], gradient_errors[known])
        base_energies, base_gradients = self._base.evaluate(shapes)
        missed, missed_gradients = energies[known] - base_energies, gradients[known] - base_gradients
        design = energy_design(self._prior, shapes) / errors[0][:, None]
        self._normal += design.T @ design
        self._pull += design.T @ (missed / errors[0])

        values, rates, slopes = self._base.coordinates(shapes)
        per_atom, per_error = self._base.pairs[0].size, 1 / errors[1].repeat(3)
        for atom in range(shapes.shape[1]):
            terms, varied, factors, sources, slots = self._parts[self._atoms == atom].T
            valence = (values[:, factors] * rates[:, varied])[:, :, None] * slopes[:, sources, slots]
            offsets = shapes - shapes[:, atom, None]
            pairs = (_POWERS * _buffered(offsets)[:, None] ** (_POWERS + 2))[..., None] * offsets[:, None]
            entries = np.hstack([valence, pairs.reshape(len(shapes), -1, 3)]).swapaxes(1, 2)
            spread = self._prior.spread[
                np.append(terms, len(self._base.weights) + atom * per_atom + np.arange(per_atom))
            ]
            used = np.unique(spread.indices)
            design = entries.reshape(3 * len(shapes), -1) @ spread[:, used] * per_error[:, None]
            self._normal[np.ix_(used, used)] += design.T @ design
            self._pull[used] += design.T @ (missed_gradients[:, atom].ravel() * per_error)

    def solved(self) -> ValenceField:
        parameters = cho_solve(cho_factor(self._normal, check_finite=False), self._pull, check_finite=False)
        return with_parameters(self._prior, parameters, self._base)
