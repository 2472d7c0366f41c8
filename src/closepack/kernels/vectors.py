"""Three-vectors and 3×3 matrices as tuples, which live in registers. Vectors are rows: v·M."""

import math

from closepack.arrays import Floats
from closepack.kernels.jit import inline

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]

ZERO: Vector = (0.0, 0.0, 0.0)
IDENTITY: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@inline
def load(rows: Floats, index: int) -> Vector:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@inline
def store(rows: Floats, index: int, v: Vector) -> None:
    rows[index, 0], rows[index, 1], rows[index, 2] = v


@inline
def load_matrix(rows: Floats, first: int) -> Matrix:
    return load(rows, first), load(rows, first + 1), load(rows, first + 2)


@inline
def store_matrix(rows: Floats, first: int, m: Matrix) -> None:
    store(rows, first, m[0])
    store(rows, first + 1, m[1])
    store(rows, first + 2, m[2])


@inline
def add(u: Vector, v: Vector) -> Vector:
    return u[0] + v[0], u[1] + v[1], u[2] + v[2]


@inline
def add_row(rows: Floats, index: int, v: Vector) -> None:
    store(rows, index, add(load(rows, index), v))


@inline
def subtract(u: Vector, v: Vector) -> Vector:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@inline
def scale(factor: float, v: Vector) -> Vector:
    return factor * v[0], factor * v[1], factor * v[2]


@inline
def dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inline
def norm(v: Vector) -> float:
    return math.sqrt(dot(v, v))


@inline
def magnitudes(v: Vector) -> Vector:
    return abs(v[0]), abs(v[1]), abs(v[2])


@inline
def cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@inline
def symmetric_product(u: Vector, v: Vector) -> tuple[Vector, Vector]:
    """Return the diagonal of ½(u ⊗ v + v ⊗ u), and its entries yz, xz and xy."""
    off = u[1] * v[2] + u[2] * v[1], u[0] * v[2] + u[2] * v[0], u[0] * v[1] + u[1] * v[0]
    return (u[0] * v[0], u[1] * v[1], u[2] * v[2]), scale(0.5, off)


@inline
def transform(v: Vector, m: Matrix) -> Vector:
    """Return v·M."""
    return add(add(scale(v[0], m[0]), scale(v[1], m[1])), scale(v[2], m[2]))


@inline
def project(v: Vector, m: Matrix) -> Vector:
    """Return v·Mᵀ, which undoes `transform` where M is orthogonal."""
    return dot(v, m[0]), dot(v, m[1]), dot(v, m[2])


@inline
def compose(first: Matrix, second: Matrix) -> Matrix:
    return transform(first[0], second), transform(first[1], second), transform(first[2], second)


@inline
def transpose(m: Matrix) -> Matrix:
    return (m[0][0], m[1][0], m[2][0]), (m[0][1], m[1][1], m[2][1]), (m[0][2], m[1][2], m[2][2])


@inline
def scale_matrix(factor: float, m: Matrix) -> Matrix:
    return scale(factor, m[0]), scale(factor, m[1]), scale(factor, m[2])


@inline
def determinant(m: Matrix) -> float:
    return dot(m[0], cross(m[1], m[2]))


@inline
def inverse(m: Matrix) -> Matrix:
    cofactors = cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])
    return transpose(scale_matrix(1.0 / determinant(m), cofactors))


@inline
def distance_between(first: Matrix, second: Matrix) -> float:
    """Return the Frobenius norm of the difference."""
    x, y, z = subtract(first[0], second[0]), subtract(first[1], second[1]), subtract(first[2], second[2])
    return math.sqrt(dot(x, x) + dot(y, y) + dot(z, z))


@inline
def rotation(turn: Vector) -> Matrix:
    """Return the rotation about `turn` by 2·atan(|turn|/2), which needs no trigonometry (Cayley)."""
    x, y, z = scale(0.5, turn)
    k = 2.0 / (1.0 + x * x + y * y + z * z)
    return (
        (1.0 - k * (y * y + z * z), k * (x * y + z), k * (x * z - y)),
        (k * (x * y - z), 1.0 - k * (x * x + z * z), k * (y * z + x)),
        (k * (x * z + y), k * (y * z - x), 1.0 - k * (x * x + y * y)),
    )
