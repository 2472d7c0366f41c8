"""Files and tables in the forms that one self-contained page can hold."""

import base64
import gzip
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

MOST_EMBEDDED_BYTES = 15_000_000
TEXTS_PER_CHUNK = 50  # the browser unpacks a chunk when one of its texts is asked for
_EXACT_CIFS = 1000
_LAST_DECIMALS = re.compile(r"(?<=\.\d{6})\d{6}(?= )")
_MEDIA = {".svg": "image/svg+xml", ".png": "image/png", ".gif": "image/gif"}

Columns = Mapping[str, tuple[str, int | None]]  # for each key, its title, and its decimals if it has any


def data_uri(path: Path) -> str:
    return f"data:{_MEDIA[path.suffix]};base64,{base64.b64encode(path.read_bytes()).decode()}"


def table_data(table: pd.DataFrame, columns: Columns, hidden: Sequence[str] = ()) -> dict[str, Any]:
    """Describe a sortable table. Columns that it lacks, or that are empty, are left out."""
    shown = {key: column for key, column in columns.items() if key in table and table[key].notna().any()}
    keys = list(dict.fromkeys([*shown, *hidden]))
    return {
        "columns": [{"key": key, "title": title, "digits": digits} for key, (title, digits) in shown.items()],
        "keys": keys,
        "rows": json.loads(table[keys].to_json(orient="values", double_precision=9)),
    }


def packed_cifs(texts: Sequence[str]) -> list[str]:
    """Compress CIFs in chunks, for as many as fit. All but the best keep six decimals of their twelve."""
    chunks, size = [], 0
    for first in range(0, len(texts), TEXTS_PER_CHUNK):
        text = "\f".join(texts[first : first + TEXTS_PER_CHUNK])
        if first >= _EXACT_CIFS:
            text = _LAST_DECIMALS.sub("", text)
        chunk = base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
        if (size := size + len(chunk)) > MOST_EMBEDDED_BYTES:
            break
        chunks.append(chunk)
    return chunks
