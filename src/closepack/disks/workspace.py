"""Lays a configuration out for the Monte Carlo kernels."""

import math

import numpy as np

from closepack.arrays import Ints
from closepack.disks.configuration import Configuration
from closepack.kernels.disks.cells import Cells, fill_cells
from closepack.kernels.disks.coordinates import BOX
from closepack.kernels.disks.grid import EMPTY, FLAT_HEIGHT, FLAT_WIDTH, PLANES, SQUARE_SIDE, Grid, fill_grid

_SWELLING = 1 + 1e-6  # more than single precision can lose, so that no true overlap is ever accepted
_MOST_SLOTS_PER_DISK = 16  # in a thinner gas linked cells are as fast, and smaller
_STRETCH, _STRIDE = 56, 7  # a sweep passes over each stretch of a strip in strides

NO_GRID = Grid(0, 0, 0, np.empty(0, np.int32), np.empty(0, np.uint64), np.empty(0, np.uint64), 0, 0)


def sweep_order(disks: Configuration) -> Ints:
    """Order the disks so that successive ones are near, for the cache, but do not touch.

    A move that reads what the last one wrote must wait for it; otherwise the processor overlaps the two.
    """
    n = len(disks.radii)
    x, y = disks.wrapped_positions.T / disks.box
    by_strip = np.argsort(np.floor(y * math.sqrt(n)) + x, kind="stable")
    rank = np.arange(n)
    return by_strip[np.lexsort((rank % _STRIDE, rank // _STRETCH))]


def linked_cells(disks: Configuration, cell_side: float) -> Cells:
    n = len(disks.radii)
    positions = np.rint(disks.positions * (BOX / disks.box)).astype(np.int64, order="C")
    radii = np.ceil(disks.radii * (_SWELLING * BOX / disks.box)).astype(np.int64)
    per_side = max(1, min(int(disks.box / cell_side), math.isqrt(n)))
    first, following, found = (np.empty(size, np.int32) for size in (per_side**2, n, n))
    cells = Cells(per_side, first, following, found, positions, radii, int(radii.max()))
    fill_cells(cells)
    return cells


def fine_grid(cells: Cells) -> Grid:
    """Return the hard disks on a grid of one per slot, or NO_GRID where that does not suit them."""
    reach = 2 * cells.largest_radius
    per_side = int(1.0001 * math.sqrt(2) * BOX / (2 * cells.radii.min())) + 1
    span = 2 * reach * per_side // BOX + 2  # the most slots that ± reach can cover
    tiles = 1 if span <= SQUARE_SIDE else math.ceil(span / FLAT_HEIGHT)
    window_rows = SQUARE_SIDE if tiles == 1 else tiles * FLAT_HEIGHT
    window = SQUARE_SIDE if tiles == 1 else FLAT_WIDTH
    too_sparse = per_side**2 > max(_MOST_SLOTS_PER_DISK * len(cells.radii), 100_000)
    if too_sparse or span > FLAT_WIDTH or per_side < window or 3 * reach > BOX:
        return NO_GRID
    width = per_side + window
    columns = np.arange(width, dtype=np.uint64)
    grid = Grid(
        per_side,
        tiles,
        width,
        slots=np.full(per_side * PLANES * width, EMPTY, np.int32),
        row_starts=columns % per_side * (PLANES * width),
        twins=np.where(columns < window, columns + per_side, columns)[:per_side],
        reach=reach,
        depth=min((window_rows - 1) * BOX // per_side, BOX // 2 - 1),
    )
    fill_grid(grid, cells.positions, cells.radii)
    return grid


def flight_horizon(cells: Cells, grid: Grid) -> int:
    """Return how far one search looks for a collision."""
    return grid.depth - grid.reach if grid.per_side else min(BOX // cells.per_side, BOX // 2)
