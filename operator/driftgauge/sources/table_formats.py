"""Recognise Delta, Hudi and Iceberg tables, whose folders also hold deleted and replaced rows.

A Delta or Iceberg table is opened by its own records. No table is ever read as a folder of files.
"""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from driftgauge.errors import DataError
from driftgauge.sources.batching import in_parallel
from driftgauge.sources.filesystems import requests_at_once, storage_errors

ICEBERG_METADATA = re.compile(
    r"(^|/)(v|(?=\d+-[0-9a-f]{4}))(?P<number>\d+)(-[0-9a-f-]+)?(\.gz)?\.metadata\.json(\.gz)?$"
)

DELTA, HUDI, ICEBERG = "a Delta table", "a Hudi table", "an Iceberg table"
_MARKERS = {
    DELTA: re.compile(r"(^|/)_delta_log(/|$)"),
    HUDI: re.compile(r"(^|/)\.hoodie(/|$)"),
    ICEBERG: re.compile(r"(^|/)metadata" + ICEBERG_METADATA.pattern),
}
# Hudi comes first, because another format's records beside its own are a copy, and may lag.
_MARKER_FOLDERS = (".hoodie", "_delta_log", "metadata")


def table_at(filesystem: Any, path: str) -> str | None:
    """Return the kind of table that `path` is the folder of, or the Iceberg metadata file of."""
    if ICEBERG_METADATA.search(path) and "http" not in filesystem.protocol:
        return ICEBERG
    return _table_among(filesystem, [path])


def refusal(table: str) -> str:
    """Say why a path that reaches into `table` is not read, and what to do."""
    fix = "export it as Parquet" if table == HUDI else "set uri to the table's own folder"
    return f"it reaches into {table}, whose files also hold deleted and replaced rows; {fix}"


def table_marked_by(path: str) -> str | None:
    """Return the kind of table whose own records `path` belongs to, if any.

    >>> table_marked_by("orders/metadata/v3.metadata.json"), table_marked_by("metadata/a.json")
    ('an Iceberg table', None)
    """
    return next((table for table, marker in _MARKERS.items() if marker.search(path)), None)


def table_around(filesystem: Any, paths: Iterable[str]) -> str | None:
    """Return the kind of table that a folder above one of `paths` is, if any."""
    folders = {folder for path in paths for folder in PurePosixPath(path).parents if folder.parts}
    return _table_among(filesystem, sorted(map(str, folders)))


def _table_among(filesystem: Any, folders: list[str]) -> str | None:
    if "http" in filesystem.protocol:
        return None  # A web server has no folders to list, and may answer to any name.
    places = [f"{folder}/{name}" for folder in folders for name in _MARKER_FOLDERS]
    look = partial(_table_recorded_in, filesystem)
    return next(filter(None, in_parallel(look, places, requests_at_once(filesystem))), None)


def _table_recorded_in(filesystem: Any, folder: str) -> str | None:
    try:
        with storage_errors("look for a table"):
            if not filesystem.isdir(folder):
                return None
            if table := table_marked_by(folder):
                return table
            entries = filesystem.ls(folder, detail=False)
    except DataError:
        return None  # Access is often granted to the source's own folder and to nothing above it.
    return next(filter(None, map(table_marked_by, entries)), None)
