"""A force field that is made for one molecule. `kernels.valence` has its form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from closepack.arrays import Floats, Ints
from closepack.kernels.lanes import WIDTH
from closepack.kernels.valence import HARMONICS, PAIR_POWERS, Valence, energy_batch, measure_batch


@dataclass(frozen=True, eq=False)
class ValenceField:
    """Its energy, in kJ/mol, is the same for a mirror image and for any relabelling of like atoms.

    Attributes
    ----------
    sources : (bonds + angles + pyramids + dihedrals, 4)
        Their atoms, padded with the last.
    counts : (4,)
        How many there are of each of those kinds.
    rest : (sources,)
    products : (terms, 2)
        The first term is the constant.
    weights : (terms,)
    pairs : (atoms, powers, atoms)
    """

    sources: Ints
    counts: Ints
    rest: Floats
    products: Ints
    weights: Floats
    pairs: Floats

    @classmethod
    def of_rigid(cls, atoms: int) -> "ValenceField":
        """No energy at all."""
        nothing = np.zeros((0, 4), int), np.zeros(4, int), np.zeros(0), np.zeros((1, 2), int), np.zeros(1)
        return cls(*nothing, np.zeros((atoms, len(PAIR_POWERS), atoms)))

    @property
    def source_of_each_coordinate(self) -> Ints:
        """The constant, which comes first, has −1."""
        repeats = np.repeat([1, 1, 1, len(HARMONICS)], self.counts)
        return np.append(-1, np.repeat(np.arange(len(repeats)), repeats))

    def lowered(self, by_kj_mol: float) -> "ValenceField":
        return replace(self, weights=np.append(self.weights[0] - by_kj_mol, self.weights[1:]))

    def __add__(self, other: "ValenceField") -> "ValenceField":
        """Both must have the same terms."""
        return replace(self, weights=self.weights + other.weights, pairs=self.pairs + other.pairs)

    def scaled(self, factor: float) -> "ValenceField":
        return replace(self, weights=factor * self.weights, pairs=factor * self.pairs)

    @cached_property
    def _alone(self) -> Valence:
        return kernel_valence([self])

    def evaluate(self, shapes: Floats) -> tuple[Floats, Floats]:
        """Return the energies of (count, atoms, 3) positions, and their gradients."""
        energies, gradients = np.empty(len(shapes)), np.zeros(shapes.shape)
        energy_batch(self._alone, np.ascontiguousarray(shapes), energies, gradients)
        return energies, gradients

    def energies(self, shapes: Floats) -> Floats:
        return self.evaluate(shapes)[0]

    def coordinates(self, shapes: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each shape's coordinates, their rates, and the (sources, 4, 3) slopes."""
        values, rates = np.empty((2, len(shapes), len(self._alone.values)))
        slopes = np.empty((len(shapes), 4 * len(self.sources), 3))
        measure_batch(self._alone, np.ascontiguousarray(shapes), values, rates, slopes)
        return values, rates, slopes.reshape(len(shapes), -1, 4, 3)


def kernel_valence(fields: Sequence[ValenceField]) -> Valence:
    """Join the fields of several bodies. The kernel takes the sources of all of them kind by kind."""
    first = np.cumsum([0, *(len(field.pairs) for field in fields)])
    kinds = np.concatenate([np.repeat(np.arange(4), field.counts) for field in fields])
    order = np.argsort(kinds, kind="stable")
    repeats = np.where(kinds == 3, len(HARMONICS), 1)
    places = 1 + np.argsort(np.argsort(np.repeat(kinds, repeats), kind="stable"))
    sizes = [len(field.source_of_each_coordinate) - 1 for field in fields]
    products = [
        np.append(0, own)[field.products]
        for field, own in zip(fields, np.split(places, np.cumsum(sizes)[:-1]), strict=True)
    ]
    widest = -(-np.diff(first).max() // WIDTH) * WIDTH
    pairs = [np.pad(field.pairs, ((0, 0), (0, 0), (0, widest - len(field.pairs)))) for field in fields]
    atoms = [field.sources.reshape(-1, 4) + start for field, start in zip(fields, first, strict=False)]
    return Valence(
        atoms=np.concatenate(atoms)[order].ravel().astype(np.uint32),
        ends=np.bincount(kinds, minlength=4).cumsum(),
        rest=np.concatenate([field.rest for field in fields])[order].astype(float),
        products=np.concatenate(products).astype(np.uint32),
        weights=np.concatenate([field.weights for field in fields]),
        first=first,
        pairs=np.concatenate(pairs).reshape(-1, widest),
        values=np.ones(1 + len(places)),
        rates=np.ones(1 + len(places)),
        by_value=np.zeros(1 + len(places)),
        slopes=np.zeros((4 * len(kinds), 3)),
        columns=np.zeros((3, widest)),
    )
