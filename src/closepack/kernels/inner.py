"""The inner product of arrays of any length. `vectors.dot` is that of triples."""

from closepack.arrays import Floats
from closepack.kernels.jit import inline


@inline
def inner(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total
