"""A kernel's arguments on the GPU, and the share of them that each thread works on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

WARP = 32


class Rows(NamedTuple):
    """An array with a row for each pose."""

    array: Any


class Copies(NamedTuple):
    """Scratch as (warps, …, WARP), so that the threads of a warp touch neighbouring addresses."""

    array: Any


class FilledCopies(NamedTuple):
    """The same, but set anew for each pose, so that no result depends on which thread took it."""

    array: Any
    contents: Any


def _holder(kind: Any) -> Any:
    return getattr(kind, "instance_class", None)


def _share_type(kind: Any) -> Any:
    if _holder(kind) is Rows:
        return kind[0]
    if _holder(kind) in (Copies, FilledCopies):
        return kind[0].copy(ndim=kind[0].ndim - 2, layout="A")
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types(list(map(_share_type, kind)), _holder(kind))
    # All threads see any other array, so a kernel that writes to one must not compile.
    return kind.copy(readonly=True) if isinstance(kind, types.Array) else kind


def _fill(copy: Any, contents: Any) -> None:
    for index in np.ndindex(contents.shape):
        copy[index] = contents[index]


def _view(context: Any, builder: Any, kind: Any, value: Any, thread: Any, pose: Any) -> Any:
    """Return array[pose : pose + 1] of rows, or array[thread // WARP, ..., thread % WARP] of copies."""
    whole = context.make_array(kind[0])(context, builder, builder.extract_value(value, 0))
    shape, strides = (cgutils.unpack_tuple(builder, part) for part in (whole.shape, whole.strides))
    if _holder(kind) is Rows:
        start = cgutils.pointer_add(builder, whole.data, builder.mul(pose, strides[0]))
        shape[0] = pose.type(1)
    else:
        warp, lane = builder.udiv(thread, thread.type(WARP)), builder.urem(thread, thread.type(WARP))
        start = builder.gep(cgutils.pointer_add(builder, whole.data, builder.mul(warp, strides[0])), [lane])
        # With a constant stride, the entries of a row share one register for their address.
        along_row = thread.type(WARP * context.get_abi_sizeof(context.get_data_type(kind[0].dtype)))
        shape, strides = shape[1:-1], [*strides[1:-2], along_row]
    view = context.make_array(_share_type(kind))(context, builder)
    return populate_array(view, start, shape, strides, whole.itemsize, meminfo=None)._getvalue()


@intrinsic
def share_of(_: Any, arguments: Any, thread: Any, pose: Any) -> Any:
    """Return the arguments for a batch of one pose, with one thread's scratch."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        def share(kind: Any, value: Any) -> Any:
            if not isinstance(kind, types.BaseTuple):
                return value
            parts = cgutils.unpack_tuple(builder, value, len(kind))
            if _holder(kind) not in (Rows, Copies, FilledCopies):
                return context.make_tuple(builder, _share_type(kind), list(map(share, kind, parts)))
            view = _view(context, builder, kind, value, *values[1:])
            if _holder(kind) is FilledCopies:
                context.compile_internal(
                    builder, _fill, types.void(_share_type(kind), kind[1]), [view, parts[1]]
                )
            return view

        return share(arguments, values[0])

    return _share_type(arguments)(arguments, types.intp, types.intp), generate
