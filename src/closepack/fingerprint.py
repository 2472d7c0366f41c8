"""Hashes of closepack's own source, so that caches and finished jobs notice a change of code."""

import hashlib
import re
from functools import cache
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^\s*from (closepack[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def _source(module: str) -> str:
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def _imports(source: str) -> list[str]:
    """Name what the source imports from closepack. Some of the names are not modules."""
    return [
        module
        for parent, names in _IMPORT.findall(source)
        for module in (parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names)))
    ]


@cache
def source_hash(*modules: str) -> str:
    """Hash the named modules and every closepack module that they import, without importing any."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and _source(module):
            found[module] = _source(module)
            waiting += _imports(found[module])
    return hashlib.sha256("".join(found[name] for name in sorted(found)).encode()).hexdigest()[:16]


def imported_modules(script: Path) -> list[str]:
    """Name the closepack modules that a script imports."""
    return [module for module in _imports(script.read_text(encoding="utf-8")) if _source(module)]


def script_hash(script: Path) -> str:
    """Hash the closepack code behind a workflow script. Snakemake watches the script itself."""
    return source_hash(*imported_modules(script))
