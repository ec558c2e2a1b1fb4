"""What an Iceberg table's metadata says of its current snapshot, read with pyiceberg.

No catalog is asked. All files come through the source's own file system, and a table that was
copied, or is mounted elsewhere, is read where it lies now.
"""

import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray
from pyiceberg.conversions import from_bytes
from pyiceberg.exceptions import ValidationError
from pyiceberg.io.fsspec import FsspecFileIO, FsspecInputFile
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import DataFileContent, FileFormat, ManifestEntry
from pyiceberg.table.delete_file_index import DeleteFileIndex
from pyiceberg.table.deletion_vector import deletion_vectors_from_puffin_file
from pyiceberg.table.metadata import TableMetadata, TableMetadataUtil
from pyiceberg.table.name_mapping import MappedField
from pyiceberg.table.puffin import PuffinFile
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import NestedField, StructType

from driftgauge.sources.filesystems import storage_errors
from driftgauge.sources.request import ReadRequest
from driftgauge.sources.snapshot import DataFile, TableColumn
from driftgauge.sources.table_formats import ICEBERG_METADATA

_REQUESTS_AT_ONCE = 8
_SCHEME = re.compile(r"^\w+:(//)?")


class IcebergSnapshot:
    def __init__(self, reading: ReadRequest, filesystem: Any, path: str) -> None:
        """`path` is the table's folder, or one of its metadata files."""
        self._reading, self._filesystem = reading, filesystem
        self.remarks: list[str] = []
        with self._errors():
            is_named = ICEBERG_METADATA.search(path)
            chosen = path if is_named else self._current_file(f"{path}/metadata")
            self._metadata = metadata = self._load(chosen)
        root, _, folder = chosen.rpartition("/")[0].rpartition("/")
        is_usual = folder == "metadata" and "write.metadata.path" not in metadata.properties
        self._io = _Files(filesystem, metadata.location, root if is_usual else metadata.location)
        mapping = metadata.name_mapping()
        names = dict(_mapped_names(mapping.root, [""])) if mapping else {}
        self.columns = [
            TableColumn(
                name,
                schema_to_pyarrow(field.field_type, include_field_ids=False),
                field.field_id,
                names.get(field.field_id, ()),
                field.initial_default,
            )
            for name, field in _leaves(metadata.schema().fields)
        ]

    def files(self, timestamp: TableColumn | None) -> list[DataFile]:
        snapshot = self._metadata.current_snapshot()
        with self._errors(), ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            manifests = snapshot.manifests(self._io) if snapshot else []
            listed = pool.map(lambda each: each.fetch_manifest_entry(self._io), manifests[::-1])
            entries = [entry for of_manifest in listed for entry in of_manifest]
        data, deletes = [], DeleteFileIndex()
        for entry in sorted(entries, key=lambda entry: entry.sequence_number or 0):
            file = entry.data_file
            if file.content == DataFileContent.EQUALITY_DELETES:
                raise self._reading.error(
                    "it has equality deletes, which pyiceberg cannot apply; compact the table, as "
                    "Spark's rewrite_data_files does"
                )
            if file.file_format not in (FileFormat.PARQUET, FileFormat.PUFFIN):
                raise self._reading.error(
                    f"it has {file.file_format.name} files; rewrite them as Parquet"
                )
            if file.content == DataFileContent.DATA:
                data.append(entry)
            else:
                deletes.add_delete_file(entry, file.partition)
        return [self._data_file(entry, deletes, timestamp) for entry in data]

    def _data_file(
        self, entry: ManifestEntry, deletes: DeleteFileIndex, timestamp: TableColumn | None
    ) -> DataFile:
        file, schema = entry.data_file, self._metadata.schema()
        applying = deletes.for_data_file(entry.sequence_number or 0, file, file.partition)
        lists = sorted((self._io.path(each.file_path), each.file_format) for each in applying)
        low = high = None
        if timestamp and timestamp.field_id is not None:
            kind = schema.find_type(timestamp.field_id)
            ends = (file.lower_bounds or {}, file.upper_bounds or {})
            low, high = (_bound(kind, end.get(timestamp.field_id)) for end in ends)
        constants = {
            name: file.partition[place]
            for place, part in enumerate(self._metadata.specs()[file.spec_id].fields)
            if isinstance(part.transform, IdentityTransform)
            and (name := schema.find_column_name(part.source_id))
        }
        path = self._io.path(file.file_path)
        *folders, file_name = path.split("/")
        label = "/".join([*(folder for folder in folders if "=" in folder), file_name])
        deleted = partial(_deleted_rows, file.file_path, lists) if lists else None
        version = str([name for name, _ in lists])
        return DataFile(path, label, version, file.record_count, (low, high), constants, deleted)

    def _current_file(self, folder: str) -> str:
        """Return the metadata file with the highest number, unless another may be the current one.

        A file `v7` is a commit by being there. Of a file `00007-…` only the catalog knows that.
        """
        paths = self._filesystem.ls(folder, detail=False)
        found = sorted((int(m["number"]), p) for p in paths if (m := ICEBERG_METADATA.search(p)))
        newest = [path.rpartition("/")[2] for number, path in found if number == found[-1][0]]
        hinted = None
        if not newest[0].startswith("v") and f"{folder}/version-hint.text" in paths:
            hint = self._filesystem.cat_file(f"{folder}/version-hint.text").decode().strip()
            hinted = next((name for name in newest if hint in (name, name.split(".")[0])), None)
        name = hinted or newest[0]
        doubt = (
            None if hinted or len(newest) == 1 else f"{newest[0]} and {newest[1]} share a number"
        )
        # A table that is dropped and made again starts from 0 among the old one's files.
        for path in [] if doubt or hinted else [path for _, path in found[:2]]:
            if self._load(path).table_uuid != self._load(f"{folder}/{name}").table_uuid:
                doubt = f"{path.rpartition('/')[2]} and {name} belong to different tables"
        if doubt:
            raise self._reading.error(
                f"its current metadata file is in doubt, because {doubt}; set uri to the file that "
                "the catalog gives as metadata_location, or delete the orphan files"
            )
        if not (hinted or name.startswith("v")):
            self.remarks.append(
                f"{self._reading.name} is read at its last metadata file; no catalog was asked."
            )
        return f"{folder}/{name}"

    def _load(self, path: str) -> TableMetadata:
        content = self._filesystem.cat_file(path)
        if ".gz" in path.rpartition("/")[2]:
            content = gzip.decompress(content)
        return TableMetadataUtil.parse_raw(content.decode())

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with storage_errors(f"read the metadata of {self._reading.name}"):
            try:
                yield
            except (ValidationError, ValueError, EOFError) as error:
                cause = " ".join(str(error).split())[:200]
                raise self._reading.error(f"its metadata cannot be read ({cause})") from error


class _Files(FsspecFileIO):
    def __init__(self, filesystem: Any, written_root: str, root: str) -> None:
        super().__init__({})
        self._filesystem = filesystem
        self._written_root, self._root = (
            _SCHEME.sub("", each).rstrip("/") + "/" for each in (written_root, root)
        )

    def path(self, location: str) -> str:
        path = _SCHEME.sub("", location)
        is_inside = path.startswith(self._written_root)
        return self._root + path.removeprefix(self._written_root) if is_inside else path

    def new_input(self, location: str) -> FsspecInputFile:
        return FsspecInputFile(self.path(location), self._filesystem)


def _leaves(fields: Iterable[NestedField], parent: str = "") -> Iterator[tuple[str, NestedField]]:
    for field in fields:
        if isinstance(field.field_type, StructType):
            yield from _leaves(field.field_type.fields, f"{parent}{field.name}.")
        else:
            yield parent + field.name, field


def _mapped_names(
    fields: Iterable[MappedField], parents: Sequence[str]
) -> Iterator[tuple[int | None, tuple[str, ...]]]:
    """Yield each field's id, with the names that it has in files that were adopted without ids."""
    for field in fields:
        names = tuple(parent + name for parent in parents for name in field.names)
        yield field.field_id, names
        yield from _mapped_names(field.fields, [f"{name}." for name in names])


def _bound(kind: Any, packed: bytes | None) -> Any:
    """Only times and whole numbers prune. A shorter bound is from before the type was widened."""
    size = {"date": 4, "int": 4}.get(str(kind), 8)
    is_usable = str(kind).startswith(("timestamp", "date", "int", "long"))
    return from_bytes(kind, packed) if is_usable and packed and len(packed) == size else None


def _deleted_rows(
    location: str, lists: Sequence[tuple[str, FileFormat]], filesystem: Any
) -> NDArray[np.int64]:
    """Return the rows that position deletes and deletion vectors name in the file `location`."""
    found = [np.empty(0, np.int64)]
    for path, file_format in lists:
        with filesystem.open(path) as stream:
            if file_format == FileFormat.PUFFIN:
                vectors = deletion_vectors_from_puffin_file(PuffinFile(stream.read()))
                rows = [v.to_vector() for v in vectors if v.referenced_data_file == location]
            else:
                own = [("file_path", "==", location)]
                rows = pq.read_table(stream, columns=["pos"], filters=own).columns
        found += [np.asarray(each, np.int64) for each in rows]
    return np.concatenate(found)
