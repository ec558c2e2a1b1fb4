"""The files of SageMaker's data capture and of KServe's blob logger, as requests and responses.

SageMaker writes a line for each request, with its response, under `yyyy/mm/dd/hh`. KServe writes
each as a record of its own, alone or in batches, in one flat folder.
"""

import io
import json
import re
import shutil
import sqlite3
from base64 import b64decode
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Literal, Protocol
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from driftgauge.sources.batching import in_parallel
from driftgauge.sources.files import Files, named_kind
from driftgauge.sources.filesystems import requests_at_once
from driftgauge.sources.listing import File
from driftgauge.sources.partitions import span_of
from driftgauge.sources.payloads import documents
from driftgauge.sources.source import EVERYTHING, Span, position_of
from driftgauge.sources.timestamps import CALENDAR

LogFormat = Literal["sagemaker", "kserve"]

HOURLY = "%Y/%m/%d/%H"
HOURLY_FOLDERS = re.compile(r"(^|/)(\d{4}/\d\d/\d\d/\d\d)/[^/]+$")
SLACK = 15 * 60 * 10**6
"""How far a file's time may be from its records': writers buffer, and clocks differ."""

_MARKS: dict[LogFormat, re.Pattern[bytes]] = {
    "sagemaker": re.compile(rb'"captureData"\s*:\s*\{\s*"endpoint|"groundTruthData"\s*:\s*\{\s*"'),
    "kserve": re.compile(rb'(?i)"reqType"\s*:\s*"org\.kubeflow\.|(?<!")reqType(?!")'),
}
_KSERVE_NAME = re.compile(r"-(request|response)\.(json|csv|parquet)$")
_GLANCE_BYTES = 2**16
_LARGEST_RECORD = 2**26
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Report(Protocol):
    def __call__(self, fault: str, place: str, example: str = "") -> None:
        """Count one `fault`, a clause such as "a record is malformed"."""


@dataclass(frozen=True)
class Body:
    content: bytes
    content_type: str


@dataclass(frozen=True)
class Exchange:
    """A request and its response, either of which may be missing, or a label for one."""

    id: str
    time: int | None
    place: str
    request: Body | None = None
    response: Body | None = None
    label: Body | None = None


def log_format(files: Files) -> LogFormat | None:
    """Return the kind of serving log that `files` are, if any.

    A query is written for the records as they are stored, unless `format.type` says otherwise.
    """
    source = files.reading.source
    if source.format.type == "sagemaker" or source.format.type == "kserve":
        return source.format.type
    if source.format.type or source.query:
        return None
    # Two files are looked at, because one may be damaged.
    for file in dict.fromkeys([*files.typical[:1], *files.typical[-1:]]):
        is_kserve_name = _KSERVE_NAME.search(file.path)
        if files.kind == "json" or is_kserve_name:
            with files.guarding(file), files.open(file) as stream:
                start = stream.read(_LARGEST_RECORD if is_kserve_name else _GLANCE_BYTES)
                if _MARKS["sagemaker"].search(start):
                    return "sagemaker"
                if _MARKS["kserve"].search(start) and (is_kserve_name or b".kubeflow." in start):
                    return "kserve"
    return None


def time_of(file: File, kind: LogFormat) -> Span:
    """Return the time that a file's requests lie in, as far as its path or its age tell."""
    if folders := HOURLY_FOLDERS.search(file.path):
        span = span_of(folders[2].split("/"), HOURLY, ZoneInfo("UTC"))
        return Span(span.start - SLACK, span.end + SLACK) if span != EVERYTHING else span
    if kind == "kserve" and file.modified is not None:
        # A copy is younger than its records, so a file's age only bounds them on one side.
        return Span(EVERYTHING.start, file.modified + SLACK)
    return EVERYTHING


def exchanges(
    files: Files, some: Sequence[File], kind: LogFormat, report: Report
) -> Iterator[Exchange]:
    contents = _fetched(files, some, report)
    return _captured(contents, report) if kind == "sagemaker" else _joined(files, contents, report)


def _fetched(
    files: Files, some: Sequence[File], report: Report
) -> Iterator[tuple[File, IO[bytes]]]:
    """Logs are many small objects, so several are fetched at once."""

    def fetch(file: File) -> IO[bytes] | None:
        kept = SpooledTemporaryFile(2**20)  # noqa: SIM115 (closed once it is read)
        with files.guarding(file), files.open(file) as stream:
            shutil.copyfileobj(stream, kept)
            kept.seek(0)
            return kept
        kept.close()
        return None

    contents = in_parallel(fetch, some, requests_at_once(files.filesystem))
    for file, content in zip(some, contents, strict=True):
        if content is None:
            report("a file is damaged, and is left out", _place(file))
            continue
        with content:
            yield file, content


def _captured(contents: Iterator[tuple[File, IO[bytes]]], report: Report) -> Iterator[Exchange]:
    for file, lines in contents:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            place = f"line {number} of {_place(file)}"
            try:
                record = json.loads(line)
                event, truth = record["eventMetadata"], record.get("groundTruthData")
                captured = {} if truth else record["captureData"]
                bodies = map(
                    _body, [*map(captured.get, ("endpointInput", "endpointOutput")), truth]
                )
                name = event["inferenceId"] if "inferenceId" in event else event["eventId"]
                exchange = Exchange(str(name), _time(event.get("inferenceTime")), place, *bodies)
            except _MALFORMED:
                report("a record is malformed, and is left out", place)
            else:
                yield exchange


def _body(captured: dict[str, Any] | None) -> Body | None:
    if captured is None:
        return None
    data, encoding = captured["data"], captured.get("encoding", "")
    if encoding.upper() == "BASE64":
        return Body(b64decode(data, validate=True), str(captured.get("observedContentType") or ""))
    return Body((data if isinstance(data, str) else json.dumps(data)).encode(), encoding)


def _joined(
    files: Files, contents: Iterator[tuple[File, IO[bytes]]], report: Report
) -> Iterator[Exchange]:
    """Pair KServe's records by id. They wait on disk, since a pair may be files apart."""
    origins: set[str] = set()
    with closing(sqlite3.connect("")) as database:
        database.execute("create table log (id, is_response, time, place, content, content_type)")
        for file, content in contents:
            events = _events(file, content, origins, report)
            database.executemany("insert into log values (?, ?, ?, ?, ?, ?)", events)
        if len(origins) > 1:
            listed = " and ".join(sorted(origins)[:2])
            raise files.reading.error(f"it holds the logs of {listed}; set uri to one's folder")
        # A caller may give several requests one id, and they are then paired in order.
        database.executescript(
            """create table turns as select rowid as record, id, is_response,
                   row_number() over (partition by id, is_response order by time, rowid) as turn
               from log;
               create index pairs on turns (id, turn, is_response)"""
        )
        pairs = database.execute(
            """select own.id, own.time, own.place, own.is_response,
                      own.content, own.content_type, other.content
               from turns as first join log as own on own.rowid = first.record
               left join turns as second on (second.id, second.turn) = (first.id, first.turn)
                                        and second.is_response = 1 - first.is_response
               left join log as other on other.rowid = second.record
               where not (first.is_response and second.record is not null)
               order by own.time, own.id"""
        )
        for name, time, place, is_response, content, content_type, answer in pairs:
            own = Body(content, content_type)
            if is_response:
                yield Exchange(name, time, place, response=own)
            elif content:  # The logger also records requests for health and metadata.
                yield Exchange(name, time, place, own, Body(answer, "") if answer else None)


def _events(
    file: File, content: IO[bytes], origins: set[str], report: Report
) -> Iterator[tuple[Any, ...]]:
    try:
        records = _records(file, content.read())
    except (*_MALFORMED, pa.ArrowException, OSError):
        report("a file is damaged, and is left out", _place(file))
        return
    for record in records:
        try:
            # JSON has the names of the logger's own fields, and the other formats lower them.
            fields = {name.lower(): value for name, value in record.items()}
            is_response = ["request", "response"].index(fields["reqtype"].rpartition(".")[2])
            body = b64decode(fields["bytes"] or "", validate=True)
            time = _time(fields.get("occurrencetime"))
            name, content_type = str(fields["id"]), str(fields.get("contenttype") or "")
        except _MALFORMED:
            report("a record is malformed, and is left out", _place(file))
            continue
        if time is None and not is_response:
            report("a request has no time, and takes that of its file", _place(file))
        origins.add(f"{fields.get('inferenceservice')}/{fields.get('component')}")
        yield name, is_response, time or file.modified, _place(file), body, content_type


def _records(file: File, content: bytes) -> list[Any]:
    if named_kind(file) == "parquet":
        return list(pq.read_table(io.BytesIO(content)).to_pylist())
    if named_kind(file) == "csv":
        whole = csv.ReadOptions(block_size=len(content) + 1)
        texts = csv.ConvertOptions(column_types={"id": pa.string(), "bytes": pa.string()})
        return list(csv.read_csv(io.BytesIO(content), whole, None, texts).to_pylist())
    batches = (each if isinstance(each, list) else [each] for each in documents(content))
    return [record for batch in batches for record in batch]


def _time(written: object) -> int | None:
    """Return the position of an RFC 3339 time. Go writes the year 1 for none."""
    try:
        moment = datetime.fromisoformat(str(written))
    except ValueError:
        return None
    at = position_of(moment.replace(tzinfo=moment.tzinfo or UTC))
    return at if CALENDAR.holds(at) else None


def _place(file: File) -> str:
    return file.label or "the file"
