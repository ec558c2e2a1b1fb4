"""What a Delta table's log says of its current version, read with deltalake."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from numpy.typing import NDArray

from driftgauge.api.environment import expand
from driftgauge.sources.filesystems import SILENCE_SECONDS
from driftgauge.sources.request import ReadRequest, flattened
from driftgauge.sources.snapshot import DataFile, TableColumn

_READER_FEATURES = {
    *("columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"),
    *("typeWidening", "typeWidening-preview", "variantType", "variantType-preview"),
}
"""Any other may change what a file's rows mean."""


class DeltaSnapshot:
    def __init__(self, reading: ReadRequest, filesystem: Any, root: str) -> None:
        self._reading, self._root = reading, root
        self.remarks: list[str] = []
        uri = root if "file" in filesystem.protocol else expand(reading.source.uri)
        with self._errors():
            options = _s3_options() if "s3" in filesystem.protocol else None
            self._table = DeltaTable(uri, storage_options=options)
            features = self._table.protocol().reader_features or ()
            schema = pa.schema(self._table.schema().to_arrow())
        if unknown := sorted(set(features) - _READER_FEATURES):
            raise reading.error(
                f"it uses Delta's feature {unknown[0]}, which cannot be read; drop the feature, or "
                "export the table as Parquet"
            )
        self._partitions = self._table.metadata().partition_columns
        self._mapping = self._table.metadata().configuration.get("delta.columnMapping.mode", "none")
        self.columns = list(self._columns(schema))

    def files(self, timestamp: TableColumn | None) -> list[DataFile]:
        with self._errors():
            adds = flattened(pa.table(self._table.get_add_actions()))

        def values(name: str) -> list[Any]:
            return list(adds[name].to_pylist() if name in adds.column_names else [None] * len(adds))

        # The log lists the newest commit first.
        adds = adds[::-1].sort_by([("modification_time", "ascending")]) if len(adds) else adds
        partitions = {name: values(f"partition.{name}") for name in self._partitions}
        if timestamp and timestamp.name in partitions:
            lows = highs = partitions[timestamp.name]
        else:
            written = timestamp.written[0] if timestamp else ""
            lows, highs = values(f"min.{written}"), values(f"max.{written}")
        deletions, rows = values("deletion_vector.cardinality"), values("num_records")
        masks = self._masks() if any(deletions) else {}
        stamps = values("modification_time")
        files = []
        for index, written_path in enumerate(values("path")):
            path, deleted, stamp = self._path(written_path), None, str(stamps[index])
            if deletions[index]:
                if path not in masks or masks[path].false_count != deletions[index]:
                    cause = "its deletion vector does not match the log; rewrite the file"
                    raise self._reading.error(cause, path.rpartition("/")[2])
                deleted = partial(_deleted_rows, masks[path])
                stamp += hashlib.sha256(deleted(None).tobytes()).hexdigest()
            constants = {name: column[index] for name, column in partitions.items()}
            folders = "".join(f"{name}={value}/" for name, value in constants.items())
            label, bounds = folders + path.rpartition("/")[2], (lows[index], highs[index])
            files.append(DataFile(path, label, stamp, rows[index], bounds, constants, deleted))
        return files

    def _columns(
        self, fields: Iterable[pa.Field], parent: str = "", written_parent: str = ""
    ) -> Iterator[TableColumn]:
        for field in fields:
            facts = (field.metadata if self._mapping != "none" else None) or {}
            physical = facts.get(b"delta.columnMapping.physicalName", b"").decode() or field.name
            name, written = parent + field.name, written_parent + physical
            if pa.types.is_struct(field.type):
                yield from self._columns(field.type, f"{name}.", f"{written}.")
            elif name in self._partitions:
                yield TableColumn(name, field.type, None, ())  # Only the log's value counts.
            else:
                number = int(facts[b"delta.columnMapping.id"]) if self._mapping == "id" else None
                yield TableColumn(name, field.type, number, (written,))

    def _masks(self) -> dict[str, pa.BooleanArray]:
        """Return, for each file with a deletion vector, a bit for each row: whether it is live."""
        with self._errors():
            vectors = pa.table(self._table.deletion_vectors())
        paths = map(self._path, vectors["filepath"].to_pylist())
        return {p: mask.values for p, mask in zip(paths, vectors["selection_vector"], strict=True)}

    def _path(self, written: str) -> str:
        """The log holds URLs, which are relative except in a clone of another table."""
        url, own = urlsplit(written), self._table.table_uri.rstrip("/") + "/"
        if url.scheme and not written.startswith(own):
            return unquote(url.netloc + url.path)
        return f"{self._root}/{unquote(written.removeprefix(own))}"

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (DeltaError, OSError, ValueError) as error:
            raise self._reading.error(error) from error


def _deleted_rows(live: pa.BooleanArray, filesystem: Any) -> NDArray[np.int64]:
    return np.flatnonzero(~live.to_numpy(zero_copy_only=False))


def _s3_options() -> dict[str, str]:
    """deltalake has a client of its own, which must find the credentials that all else does."""
    import boto3

    session = boto3.Session()
    found = session.get_credentials()
    keys = found and found.get_frozen_credentials()
    endpoint = session.client("s3").meta.endpoint_url
    options = {
        "aws_access_key_id": keys and keys.access_key,
        "aws_secret_access_key": keys and keys.secret_key,
        "aws_session_token": keys and keys.token,
        "aws_skip_signature": None if keys else "true",  # fsspec can be set to go without keys.
        "aws_region": os.environ.get("AWS_REGION") or session.region_name or "us-east-1",
        "aws_endpoint_url": None if endpoint.endswith(".amazonaws.com") else endpoint,
        "allow_http": str(endpoint.startswith("http://")).lower(),
        "connect_timeout": f"{SILENCE_SECONDS}s",
        "max_retries": "3",
    }
    return {name: value for name, value in options.items() if value}
