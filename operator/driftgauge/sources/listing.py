"""Find the data files under a URI, without entering the partitions of other times."""

import re
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from os.path import realpath
from typing import Any
from uuid import uuid4

from driftgauge.sources.filesystems import open_filesystem, storage_errors
from driftgauge.sources.partitions import folder_values, span_of
from driftgauge.sources.request import ReadRequest
from driftgauge.sources.source import EVERYTHING, Span
from driftgauge.sources.table_formats import refusal, table_around, table_marked_by

_NOT_DATA = re.compile(
    r"""(?ix)
    ^(\. | _[^=]*$ | ~\$ | \#.*\#$ | (readme|license)(\.txt)?$)  # hidden files, markers and locks
    | (\.(crc|md|md5|sha\d+|lock) | _\$folder\$)$  # companions of a data file
    | \.(te?mp|part|partial|filepart|(cr)?download|uploading|incomplete|in-?progress|_copying_)$
    | (~ | \.(sw[op]|save) | \.(bak|bkp|backup|old|orig)[-_.\d]*(\.(gz|bz2|xz|zst|zip))?)$  # copies
    """
)
_VERSION_FIELDS = ("mtime", "created", "ETag", "etag", "LastModified", "Last-Modified")


@dataclass(frozen=True)
class File:
    path: str
    label: str
    """The path below the source's folder. It is empty where the source is this file."""
    version: str
    _: KW_ONLY
    span: Span = EVERYTHING
    """The time that it may cover."""
    size: int | None = None
    modified: int | None = None
    """When it was last written, as a position."""

    @property
    def values(self) -> dict[str, Any]:
        """The columns that its `k=v` folders give it."""
        return folder_values(self.label.split("/")[:-1]) if "=" in self.label else {}

    @property
    def suffixes(self) -> list[str]:
        return self.path.partition("?")[0].rpartition("/")[2].lower().split(".")[1:]


class Listing:
    """The `files` that may hold rows of `span`, in order, and the partitions `passed_over`."""

    def __init__(self, reading: ReadRequest, span: Span) -> None:
        self._reading, self._span = reading, span
        self.passed_over: list[Span] = []
        with storage_errors(f"read {reading.name}"):
            self._filesystem, path = open_filesystem(reading.source.uri)
            self._base, roots = self._roots(path.rstrip("/"))
            names = [root["name"] for root in roots]
            wanted = [name for name in names if self._span_of(self._label(name)).overlaps(span)]
            # A link can lead into a table from outside it.
            targets = map(realpath, wanted) if "file" in self._filesystem.protocol else []
            self._refuse(table_around(self._filesystem, [*wanted, *targets]))
            found = {file.label: file for root in roots for file in self._walk(root)}
        self.files = sorted(found.values(), key=_in_natural_order)

    def _roots(self, path: str) -> tuple[str, list[Any]]:
        """Return the folder that labels start from, and the entries that `path` names."""
        # In a web address, a question mark starts the query.
        wildcard = re.search(r"^[^?]*?\*" if "http" in self._filesystem.protocol else "[*?[]", path)
        if self._reading.source.uri.endswith("/") and not wildcard:
            # Asking after a folder as an object can be denied where listing it is allowed.
            return path, [{"type": "directory", "name": path}]
        try:
            return path, [{**self._filesystem.info(path), "name": path}]
        except FileNotFoundError:
            if not wildcard:
                raise
        base = path[: wildcard.end()].rpartition("/")[0]
        matches = list(self._filesystem.glob(path, detail=True).values())
        if not matches:
            self._filesystem.ls(base)  # A glob hides why its folder could not be listed.
        return base, matches

    def _walk(self, entry: Any) -> Iterator[File]:
        filesystem, path, label = self._filesystem, entry["name"], self._label(entry["name"])
        self._refuse(table_marked_by(path))
        if any(map(_NOT_DATA.search, label.split("/"))):
            return
        if not (covered := self._span_of(label)).overlaps(self._span):
            self.passed_over.append(covered)
            return
        if entry.get("islink"):
            self._refuse(table_around(filesystem, [realpath(path)]))
            entry = filesystem.info(realpath(path))
        if entry["type"] == "directory":
            # An object store lists a whole tree in pages, which beats a request for each folder.
            is_object_store = filesystem.async_impl and "http" not in filesystem.protocol
            if self._span == EVERYTHING and is_object_store:
                children = filesystem.find(path, detail=True).values()
            else:
                children = filesystem.ls(path, detail=True)
            for child in children:
                if child["name"].rstrip("/") != path.rstrip("/"):
                    yield from self._walk(child)
        elif entry.get("size") != 0:
            size, modified = entry.get("size"), _modified(entry)
            yield File(path, label, _version(entry), span=covered, size=size, modified=modified)
        elif not label:
            raise self._reading.error("the file is empty; export it again")

    def _refuse(self, table: str | None) -> None:
        if table:
            raise self._reading.error(refusal(table))

    def _label(self, path: str) -> str:
        return path[len(self._base) :].strip("/")

    def _span_of(self, label: str) -> Span:
        pattern = self._reading.source.partition
        return span_of(label.split("/"), pattern, self._reading.zone) if pattern else EVERYTHING


def _version(entry: dict[str, Any]) -> str:
    """A file whose store tells neither its age nor its hash counts as new each time."""
    stamps = [entry[key] for key in _VERSION_FIELDS if entry.get(key)]
    return str([entry.get("size"), *stamps] if stamps else uuid4())


def _modified(entry: dict[str, Any]) -> int | None:
    stamp = entry.get("mtime") or entry.get("LastModified") or entry.get("last_modified")
    seconds = stamp.timestamp() if isinstance(stamp, datetime) else stamp
    return int(seconds * 1e6) if isinstance(seconds, int | float) else None


def _in_natural_order(file: File) -> list[str | int]:
    """part-2 comes before part-10."""
    pieces = re.split(r"([0-9]+)", file.label)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
