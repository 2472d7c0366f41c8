"""Text files that users name."""

import os
from pathlib import Path

from closepack.errors import InputError


def user_path(source: str | os.PathLike[str]) -> Path:
    """Expand a leading `~`. Unlike pathlib, leave it be where it names no user."""
    return Path(os.path.expanduser(source))  # noqa: PTH111


def require_file(path: Path, most_bytes: int) -> None:
    if not path.is_file():
        raise InputError("this is a folder, not a file" if path.is_dir() else "there is no such file")
    if path.stat().st_size > most_bytes:
        raise InputError(f"the file is larger than the limit of {most_bytes // 10**6} MB")


def read_text(path: Path, most_bytes: int) -> str:
    """Read UTF-8. An error leaves it to the caller to name the file."""
    require_file(path, most_bytes)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("the file is not UTF-8 text: unpack it, or save it as UTF-8")
    return text
