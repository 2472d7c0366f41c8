"""Tables that jobs pass on, as Parquet with a format version, and tables for people, as CSV."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from pyarrow.parquet import ParquetFile

from closepack.formats.atomic import atomic_path
from closepack.formats.version import FORMAT_VERSION, require_known_format


def write_table(path: Path | str, table: pd.DataFrame) -> None:
    stamped = table.copy(deep=False)
    stamped.attrs = table.attrs | {"format_version": FORMAT_VERSION}
    with atomic_path(path) as partial:
        stamped.to_parquet(partial, index=False)


def read_table(path: Path | str, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Read all columns, or those of `columns` that the table has."""
    with ParquetFile(path) as file:  # pandas' own reader first imports all of pyarrow.dataset
        table: pd.DataFrame = file.read(columns, use_threads=False).to_pandas(use_threads=False)
        table.attrs = json.loads(file.metadata.metadata.get(b"PANDAS_ATTRS", "{}"))
    require_known_format(path, table.attrs.pop("format_version", None))
    return table


def read_tables(paths: Iterable[Path | str], columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Join tables. An empty one may lack the columns that its stage adds, so it is left out."""
    tables = [read_table(path, columns) for path in paths]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def read_csv(path: Path, *text: str) -> pd.DataFrame:
    """Read a run's table. Users' names in the `text` columns stay as they are, even `NA` or `007`."""
    return pd.read_csv(path, dtype=dict.fromkeys(text, str), keep_default_na=False, na_values=[""])


def write_csv(path: Path | str, table: pd.DataFrame) -> None:
    """Write with six decimals, and with a quote before text that a spreadsheet would run as a formula."""
    safe = table.round(6).replace(r"^([=+\-@\t\r])", r"'\1", regex=True)
    with atomic_path(path) as partial:
        safe.to_csv(partial, index=False, lineterminator="\n", encoding="utf-8")
