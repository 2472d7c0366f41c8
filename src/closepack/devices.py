"""Where batches of poses are worked on. Nothing of CUDA is imported until a GPU is asked for."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Literal, get_args

from closepack.errors import InputError

Device = Literal["cpu", "cuda"]


def require_software(device: Device) -> None:
    """Refuse an unknown device, or one whose libraries are not installed."""
    if device not in get_args(Device):
        raise InputError(f"{device!r} is not a device: choose cpu or cuda")
    if device == "cuda" and find_spec("numba_cuda") is None:
        raise InputError('the device `cuda` needs the extra: install closepack again, as ".[cuda]"')


def require(device: Device) -> None:
    """Refuse a device that this machine cannot use."""
    require_software(device)
    if device == "cuda":
        try:
            from closepack.kernels.gpu.library import obstacle

            reason = obstacle()
        except (ImportError, RuntimeError) as error:
            reason = f"its libraries do not load ({error})"
        if reason:
            raise InputError(f"the device `cuda` cannot be used: {reason}. Use the device `cpu`")


def on_device(device: Device, kernel: Callable[..., None], gpu_width: int) -> Callable[..., None]:
    """Return a function that does what the kernel does. On a GPU, its lanes have the given width."""
    if device == "cpu":
        return kernel
    require(device)
    from closepack.kernels.gpu.launch import on_gpu

    return on_gpu(kernel, gpu_width)
