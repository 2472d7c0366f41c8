"""numba-cuda, and whether it can work on this machine."""

from functools import cache

import numba
import numpy as np

# numba-cuda 0.30 looks this alias up as it loads, and NumPy 2.5 no longer has it.
vars(np).setdefault("row_stack", lambda arrays: np.vstack(arrays))

from numba import cuda  # noqa: E402

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
_OLDEST_GPU = (7, 5)


@cache
def obstacle() -> str | None:
    """Say what keeps kernels from running, if anything does."""
    if SIMULATED:
        return None
    if not cuda.is_available():
        return "this machine has no NVIDIA GPU with a working driver, or CUDA's compiler library is missing"
    if cuda.gpus[0].compute_capability < _OLDEST_GPU:  # this takes none of its memory
        return "the GPU is older than compute capability 7.5"
    if cuda.cudadrv.driver.driver.get_version()[0] < cuda.cudadrv.runtime.get_version()[0]:
        return "the NVIDIA driver is older than the CUDA libraries, which need version 580 for CUDA 13"
    return None
