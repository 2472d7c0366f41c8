"""Running a batch kernel on the GPU: its arguments go there, and its rows of results come back."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from closepack.kernels.gpu import shares, simulated
from closepack.kernels.gpu.library import SIMULATED, cuda
from closepack.kernels.gpu.shares import WARP, Copies, FilledCopies, Rows
from closepack.kernels.gpu.translate import rebound, translator
from closepack.kernels.jit import PerPose, Scratch, cache_folder
from closepack.kernels.lanes import getter

FEWEST_POSES = 256  # one thread is far slower than a CPU core, so smaller batches stay on the CPU
FEWEST_BLOCKS = 1024  # about the warps that a large GPU holds at once
_MOST_BLOCKS = 4096
_MOST_BYTES = 4 << 30

work: Any = None  # each copy of `_entry` has its own kernel here
share_of = simulated.share_of if SIMULATED else shares.share_of


def _entry(arguments: tuple[Any, ...], count: int, taken: Any) -> None:
    """Each block is one warp, which takes poses until none are left.

    Its threads start their poses together, and so pass through the same stages at the same time.
    """
    first = cuda.shared.array(1, np.int64)
    lane = cuda.threadIdx.x
    while True:
        if lane == 0:
            first[0] = cuda.atomic.add(taken, 0, cuda.blockDim.x)
        cuda.syncthreads()
        start = first[0]
        cuda.syncthreads()
        if start >= count:
            break
        if start + lane < count:
            work(*share_of(arguments, cuda.grid(1), start + lane))


@cache
def _translator(width: int) -> Callable[[Any], Any]:
    if SIMULATED:
        return translator(lambda function: function, {"WIDTH": width} | simulated.primitives(width))
    # Once everything is inlined, the arguments stay among the kernel's parameters and take no registers.
    return translator(cuda.jit(device=True, forceinline=True), {"WIDTH": width, "get": getter(width)})


@cache
def gpu_kernel(kernel: Any, width: int) -> Any:
    entry = rebound(_entry, {"work": _translator(width)(kernel)})  # type: ignore[arg-type]
    entry.__qualname__ = f"{kernel.__name__}_{width}"
    with cache_folder(kernel.__module__, __name__) as writable:
        return cuda.jit(entry, cache=writable)


def _mapped(function: Callable[[Any, Any], Any], values: tuple[Any, ...], owner: Any) -> tuple[Any, ...]:
    """Apply `function(array, role)` to every array, with the role that its parameter or field declares."""

    def parts() -> Iterator[Any]:
        for value, annotation in zip(values, owner.__annotations__.values(), strict=False):
            if isinstance(value, tuple):
                yield _mapped(function, value, type(value))
            elif isinstance(value, np.ndarray):
                yield function(value, getattr(annotation, "__metadata__", None))
            else:
                yield value

    return getattr(values, "_make", tuple)(parts())


def _with_role(role: Any, kernel: Any, arguments: tuple[Any, ...]) -> list[np.ndarray]:
    found: list[tuple[np.ndarray, Any]] = []
    _mapped(lambda array, own: found.append((array, own)), arguments, kernel.py_func)
    return [array for array, own in found if own == role.__metadata__]


def launch_shape(poses: int, bytes_per_thread: int, free_bytes: float) -> tuple[int, int]:
    """Return the blocks and their threads. Threads of a warp wait for each other, so few poses spread out."""
    affordable = max(int(min(_MOST_BYTES, free_bytes / 4) // bytes_per_thread), 1)
    threads = min(-(-min(poses, affordable) // FEWEST_BLOCKS), WARP)
    return min(-(-poses // threads), affordable // threads, _MOST_BLOCKS), threads


def _uploaded(threads: int, array: np.ndarray, role: Any) -> Any:
    if role == Scratch.__metadata__:
        copies = cuda.device_array((-(-threads // WARP), *array.shape, WARP), array.dtype)
        return FilledCopies(copies, cuda.to_device(array)) if array.dtype.kind == "f" else Copies(copies)
    return Rows(cuda.to_device(array)) if role == PerPose.__metadata__ else cuda.to_device(array)


def _run(kernel: Any, width: int, *arguments: Any) -> None:
    count = len(_with_role(PerPose, kernel, arguments)[0])
    if count < FEWEST_POSES:
        return kernel(*arguments)
    scratch_bytes = sum(array.nbytes for array in _with_role(Scratch, kernel, arguments))
    blocks, threads = launch_shape(count, scratch_bytes, cuda.current_context().get_memory_info().free)
    sent = _mapped(partial(_uploaded, blocks * threads), arguments, kernel.py_func)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Grid size")
        gpu_kernel(kernel, width)[blocks, threads](sent, count, cuda.to_device(np.zeros(1, np.int64)))
    for result, array in zip(sent, arguments, strict=True):
        if isinstance(result, Rows):
            result.array.copy_to_host(array)
    return None


def on_gpu(kernel: Any, width: int) -> Callable[..., None]:
    return partial(_run, kernel, width)
