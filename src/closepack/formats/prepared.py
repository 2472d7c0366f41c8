"""Molecules and components as JSON, in which workflow jobs and the cache pass them on exactly."""

import base64
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from closepack.errors import InputError
from closepack.formats.atomic import write_text
from closepack.formats.version import FORMAT_VERSION
from closepack.molecule.bonded_multipoles import BondedMultipoles
from closepack.molecule.component import Anchor, Component, ConformationalSpace, Surfaces
from closepack.molecule.library import Library
from closepack.molecule.molecule import Molecule
from closepack.molecule.multipoles import Multipoles
from closepack.molecule.valence_field import ValenceField

_HOLD_ARRAYS, _HOLD_LISTS = (Molecule, Multipoles), (ConformationalSpace, Component)
_HOLD_BYTES = (
    Library,
    Surfaces,
    ValenceField,
    Anchor,
    BondedMultipoles,
)  # their arrays are large, or may be empty
_KINDS: dict[str, type] = {kind.__name__: kind for kind in (*_HOLD_ARRAYS, *_HOLD_LISTS, *_HOLD_BYTES)}


def to_json(content: Any) -> str:
    """Write a Molecule, a Component or a part of one, or any JSON-like nest that holds them."""
    return json.dumps(content, default=_encode, allow_nan=False)


def from_json(text: str) -> Any:
    """What `to_json` was given, with tuples as lists."""
    return json.loads(text, object_hook=_decode)


def write_prepared(path: Path, content: Any) -> None:
    write_text(path, to_json({"format_version": FORMAT_VERSION, "content": content}) + "\n")


def read_prepared(path: Path) -> Any:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        version = json.loads(text)["format_version"]
        if version == FORMAT_VERSION:
            return from_json(text)["content"]
    except (ValueError, KeyError, TypeError):
        raise InputError(
            f"{path} is damaged, or closepack did not write it: delete it and run again"
        ) from None
    raise InputError(f"{path} has format version {version}, not {FORMAT_VERSION}: delete it and run again")


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    attributes = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, _HOLD_BYTES):
        attributes = {
            name: _packed(one) if isinstance(one, np.ndarray) else one for name, one in attributes.items()
        }
    return {"kind": type(value).__name__} | attributes


def _packed(array: np.ndarray) -> dict[str, Any]:
    text = base64.b64encode(array.tobytes()).decode()
    return {"kind": "array", "dtype": array.dtype.str, "shape": array.shape, "bytes": text}


def _decode(record: dict[str, Any]) -> Any:
    if record.get("kind") == "array":
        return (
            np.frombuffer(base64.b64decode(record["bytes"]), record["dtype"]).reshape(record["shape"]).copy()
        )
    if record.get("kind") not in _KINDS:
        return record
    kind = _KINDS[record.pop("kind")]
    if kind not in _HOLD_ARRAYS:
        return kind(**record)
    values: dict[str, Any] = {
        name: np.array(value, dtype=None if value else int) if isinstance(value, list) else value
        for name, value in record.items()
    }
    if kind is Molecule:
        values["bonds"] = values["bonds"].reshape(-1, 2)
    return kind(**values)
