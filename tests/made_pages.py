"""Rebuilding a run's report, and looking at it."""

import io

import numpy as np
from PIL import Image

from closepack.report.work import Work


def work_of(folder):
    patterns = "compound.json", "search/*", "dense.npz", "relax_screened/*", "relax/*", "landscape.npz"
    patterns += "anchor_again.json", "shortlist.npz"
    return Work(*(sorted((folder / "work").glob(pattern)) for pattern in patterns))


def as_pixels(file):
    return np.array(Image.open(file).convert("RGB"), int)


def pixels(locator):
    return as_pixels(io.BytesIO(locator.screenshot()))
