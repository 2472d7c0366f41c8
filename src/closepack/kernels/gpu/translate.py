"""A kernel and all that it calls, compiled a second time from the same bytecode with other primitives."""

from collections.abc import Callable, Mapping
from functools import cache
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.extending import is_jitted


def rebound(function: FunctionType, namespace: dict[str, Any], closure: Any = None) -> FunctionType:
    """Return the same code, which looks its names up in another namespace."""
    copy = FunctionType(function.__code__, function.__globals__ | namespace, closure=closure)
    copy.__qualname__ = function.__qualname__
    return copy


def translator(decorate: Callable[[Any], Any], primitives: Mapping[str, Any]) -> Callable[[Any], Any]:
    """Return a function that takes a CPU kernel to its twin, in which `primitives` replace global names."""

    def named(source: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        found = {name: source[name] for name in names if name in source}
        return {name: translate(value) for name, value in found.items() if is_jitted(value)} | {
            name: primitives[name] for name in found if name in primitives
        }

    def enclosed(value: Any, names: tuple[str, ...]) -> Any:
        if not isinstance(value, ModuleType):
            return translate(value) if is_jitted(value) else value
        module = ModuleType(value.__name__)
        vars(module).update(named(vars(value), names))
        return module

    @cache
    def translate(compiled: Any) -> Any:
        function = compiled.py_func
        names = function.__code__.co_names
        closure = tuple(CellType(enclosed(cell.cell_contents, names)) for cell in function.__closure__ or ())
        return decorate(rebound(function, named(function.__globals__, names), closure))

    return translate
