"""Snapshots and films of disks and molecules."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from closepack.arrays import Floats, Ints
from closepack.disks.compress import Stage
from closepack.disks.configuration import Configuration
from closepack.disks.jam import JammedPacking
from closepack.disks.observables import local_psi6
from closepack.formats.atomic import atomic_path
from closepack.formats.figures import picture

Scene = TypeVar("Scene")

_ORDER_COLOURS = colormaps["viridis"]
_MOST_FILM_FRAMES = 40
_MOST_SHOWN = 20_000  # of more particles than this, a corner of the box is drawn


def evenly_spaced(count: int, most: int) -> Ints:
    """Choose at most so many of `count` items, among them the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _frame(axes: Any, particles: Configuration) -> float:
    """Set the axes to the box, or its corner, and return that side."""
    side = particles.box * min(1.0, np.sqrt(_MOST_SHOWN / len(particles.radii)))
    axes.set(xlim=(0, side), ylim=(0, side), aspect="equal", xticks=[], yticks=[])
    return side


def _images(particles: Configuration, side: float, margin: float) -> tuple[Floats, Ints]:
    """Return the periodic images that show in the picture, and the particle of each."""
    shifts = particles.box * (np.indices((3, 3)).reshape(2, -1).T - 1)
    wrapped = particles.wrapped_positions[:, :2]
    seen = [
        np.flatnonzero(np.abs(wrapped + shift - side / 2).max(axis=1) < side / 2 + margin) for shift in shifts
    ]
    places = [wrapped[indices] + shift for indices, shift in zip(seen, shifts, strict=True)]
    return np.concatenate(places), np.concatenate(seen)


def _circles(axes: Any, particles: Configuration, colours: Floats) -> None:
    places, indices = _images(particles, _frame(axes, particles), particles.radii.max())
    sizes = 2 * particles.radii[indices]
    placing = {"units": "xy", "offsets": places, "offset_transform": axes.transData}
    circles = EllipseCollection(sizes, sizes, 0, facecolors=colours[indices], **placing)
    axes.add_collection(circles, autolim=False)


def paint_disks(axes: Any, disks: Configuration) -> None:
    _circles(axes, disks, _ORDER_COLOURS(np.abs(local_psi6(disks))))


def _paint_molecules(axes: Any, stage: Stage) -> None:
    colours = _ORDER_COLOURS(np.abs(local_psi6(stage.molecules)))
    _circles(axes, stage.atoms, np.repeat(colours * [1, 1, 1, 0.35], stage.corners, axis=0))
    places, indices = _images(stage.molecules, axes.get_xlim()[1], stage.settings.radius)
    polygons = places[:, None] + stage.arms[indices]
    axes.add_collection(PolyCollection(polygons, facecolors=colours[indices], edgecolors="k", linewidths=0.3))


def _panels(
    path: Path, paint: Callable[[Any, Scene], None], scenes: Sequence[Scene], titles: Sequence[str]
) -> None:
    """Paint scenes side by side, with the scale of their colours. Lengths are in inches."""
    side = 4.0 if len(scenes) == 1 else 2.4
    pitch = side + 0.1
    width, height = len(scenes) * pitch + 0.95, side + 0.4
    with picture((width, height), path) as page:
        for index, (scene, title) in enumerate(zip(scenes, titles, strict=True)):
            axes = page.add_axes(((0.1 + index * pitch) / width, 0.1 / height, side / width, side / height))
            paint(axes, scene)
            axes.set_title(title)
        bar = page.add_axes((1 - 0.8 / width, 0.1 / height, 0.15 / width, side / height))
        page.colorbar(ScalarMappable(cmap=_ORDER_COLOURS), bar, label="local order |ψ₆|")


def draw_states(path: Path, states: Sequence[Configuration]) -> None:
    _panels(path, paint_disks, states, [f"φ = {disks.packing_fraction:.6g}" for disks in states])


def film(path: Path, paint: Callable[[Any, Scene], None], scenes: Sequence[Scene]) -> None:
    """Write a GIF of evenly spaced scenes, ending on the last."""
    figure = Figure((4, 4), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0, 0, 1, 1))
    images = []
    for index in evenly_spaced(len(scenes), _MOST_FILM_FRAMES):
        for collection in list(axes.collections):
            collection.remove()
        paint(axes, scenes[index])
        canvas.draw()
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        images.append(image.quantize(64, Image.Quantize.FASTOCTREE))
    with atomic_path(path) as partial:
        images[0].save(partial, save_all=True, append_images=images[1:], duration=120, loop=0)


def draw_run(folder: Path, frames: Sequence[Configuration]) -> None:
    draw_states(folder / "snapshot.png", frames[-1:])
    film(folder / "film.gif", paint_disks, frames)


def draw_stages(folder: Path, stages: Sequence[Stage]) -> None:
    _panels(folder / "snapshot.png", _paint_molecules, stages[-1:], [f"pressure = {stages[-1].pressure:.3g}"])
    film(folder / "film.gif", _paint_molecules, stages)


def draw_contacts(path: Path, packing: JammedPacking) -> None:
    """Draw contacts as thick as their forces, and rattlers in orange. Spheres are seen along z."""
    particles = packing.particles
    flat = particles.positions.shape[1] == 2
    colours = np.where(packing.rattlers[:, None], [0.96, 0.6, 0.2, 1], [0.78, 0.85, 0.92, 1])
    ends, bonds = particles.wrapped_positions[packing.contacts, :2], particles.bonds(packing.contacts)[:, :2]
    # A contact across the boundary shows at both of its ends.
    lines = np.stack([ends, ends + np.stack([bonds, -bonds], axis=1)], axis=2).reshape(-1, 2, 2)
    widths = np.repeat(packing.forces, 2) * 16 / np.sqrt(len(particles.radii))
    with picture((5.0, 5.25), path) as page:
        axes = page.add_axes((0.02, 0.02, 0.96, 0.915))
        _circles(axes, particles, colours * [1, 1, 1, 1 if flat else 0.25])
        axes.add_collection(LineCollection(lines, linewidths=widths, colors="#1f3552"))
        axes.set_title(f"φ = {particles.packing_fraction:.4f}; {len(bonds)} contacts; rattlers in orange")
