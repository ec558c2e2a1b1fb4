"""Results and baselines, on any fsspec file system. Every write is atomic.

<uri>/<namespace>/<name>/
    format.json                      the version of this layout
    results/<check>/<window>.json    one `Result` each
    baselines/<kind>/<key>           a cache: a checksum line, then JSON
    history/<check>/<window>         what later windows are compared with, in the same form
    unfinished/<key>                 what a backfill that is under way has done
    settings.json, index.json        see `upkeep`
    report.html

Any other file is someone else's: it is never read as a result, and never deleted.
"""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import compress
from typing import TypeVar
from zlib import crc32

from pydantic import BaseModel, ValidationError

from driftgauge.api.monitor import Metadata
from driftgauge.api.result import Result, Status
from driftgauge.api.uris import display
from driftgauge.errors import StoreError
from driftgauge.store.folder import Folder
from driftgauge.store.names import HISTORY_NAME, RESULT_NAME, in_order, result_path

FORMAT_VERSION = 1
_BASELINES_KEPT = 24
_READ_AT_ONCE = 64
_ASKED_AT_ONCE = 8
_BASELINE_NAME = r"[0-9a-f]{20}"

Kept = TypeVar("Kept", bound=BaseModel)
log = logging.getLogger(__name__)


class Store:
    """One monitor's part of a store. Failures are `StoreError`s."""

    def __init__(self, uri: str, monitor: Metadata, *, follows_links: bool = True) -> None:
        self._unchecked = Folder(uri, f"{monitor.namespace}/{monitor.name}", follows_links)
        self._name = display(uri)
        self._is_marked = False
        """Whether `format.json` is known to name this release's format."""

    def results(self) -> Iterator[Result]:
        """Yield all the results, oldest window first."""
        return self.read_results(self.result_paths())

    def result_paths(self) -> list[str]:
        """List the results, oldest window first."""
        return in_order(self._folder.list("results", RESULT_NAME))

    def read_results(
        self,
        paths: Sequence[str],
        parse: Callable[[str, bytes], Result] = lambda path, text: Result.model_validate_json(text),
    ) -> Iterator[Result]:
        """Yield the results at `paths`. A damaged one is reported and passed over."""
        for first in range(0, len(paths), _READ_AT_ONCE):
            for path, content in self._folder.read(paths[first : first + _READ_AT_ONCE]).items():
                try:
                    result = parse(path, content)
                except ValidationError:
                    log.warning("Skipping the damaged %s; run its window again to mend it.", path)
                    continue
                if result_path(result.check, result.window) == path:  # Else it is someone's copy.
                    yield result

    def put_results(self, results: Sequence[Result]) -> None:
        """Replace each window's result, except that a failure never replaces a verdict."""
        failures = [result_path(r.check, r.window) for r in results if r.status is Status.FAILED]
        verdicts = {
            result_path(old.check, old.window)
            for old in self.read_results(failures)
            if old.status is not Status.FAILED
        }
        files = {result_path(r.check, r.window): r for r in results}
        self._write(
            {path: r.to_json().encode() for path, r in files.items() if path not in verdicts}
        )

    def baseline(self, kind: str, key: str, of_type: type[Kept]) -> Kept | None:
        """Return a stored baseline, or None where there is none or it is damaged."""
        path = f"baselines/{kind}/{key}"
        return self.memories([path], of_type).get(path)

    def put_baseline(self, kind: str, key: str, baseline: BaseModel) -> None:
        self._write({f"baselines/{kind}/{key}": _with_checksum(baseline)})
        self._folder.keep_newest(f"baselines/{kind}", _BASELINE_NAME, _BASELINES_KEPT)

    def memories(self, paths: Sequence[str], of_type: type[Kept]) -> dict[str, Kept]:
        """Return what was learned and put at `paths`, unless it is absent or damaged."""
        found = {}
        for path, content in self._folder.read(paths).items():
            checksum, _, body = content.partition(b"\n")
            if checksum == _checksum(body):
                found[path] = of_type.model_validate_json(body)
            else:
                log.warning("The stored %s is damaged; working it out again.", path)
        return found

    def put_memories(self, by_path: Mapping[str, BaseModel]) -> None:
        self._write({path: _with_checksum(memory) for path, memory in by_path.items()})

    def progress(self, key: str) -> list[str]:
        """Return the paths of the results that an unfinished run with this key has stored."""
        path = f"unfinished/{key}"
        return self._folder.read([path]).get(path, b"").decode().splitlines()

    def put_progress(self, key: str, paths: Sequence[str]) -> None:
        self._write({f"unfinished/{key}": "\n".join(paths).encode()})

    def remove_progress(self, key: str) -> None:
        self._folder.remove([f"unfinished/{key}"])

    def history_paths(self) -> list[str]:
        return self._folder.list("history", HISTORY_NAME)

    def remove(self, paths: Sequence[str]) -> None:
        self._folder.remove(paths)

    def document(self, name: str, of_type: type[Kept]) -> Kept | None:
        """Return a file of the monitor's folder, or None where there is none or it is damaged."""
        try:
            return of_type.model_validate_json(self._folder.read([name]).get(name, b""))
        except ValidationError:
            return None

    def put_document(self, name: str, document: BaseModel) -> None:
        self._write({name: document.model_dump_json().encode()})

    def put_report(self, html: str) -> None:
        self._write({"report.html": html.encode()})

    def _write(self, files: dict[str, bytes]) -> None:
        folder = self._folder
        if not self._is_marked:
            folder.write({"format.json": json.dumps({"version": FORMAT_VERSION}).encode()})
            self._is_marked = True
        folder.write(files)

    @cached_property
    def _folder(self) -> Folder:
        """The monitor's folder, once its format is known to be one that this release reads."""
        content = self._unchecked.read(["format.json"]).get("format.json", b"")
        try:
            version = int(json.loads(content)["version"])
        except (ValueError, KeyError, TypeError):
            version = 0  # Absent or damaged; the next write marks the store again.
        if version > FORMAT_VERSION:
            raise StoreError(
                f"The store {self._name} has format {version} and this release reads up to "
                f"{FORMAT_VERSION}; upgrade driftgauge."
            )
        self._is_marked = version == FORMAT_VERSION
        return self._unchecked


def require_store(uri: str) -> None:
    """Raise a `StoreError` unless there is a folder at `uri` that can be listed."""
    Folder(uri, "").folders()


def monitors_in(uri: str, wanted: Callable[[Metadata], bool]) -> list[Metadata]:
    """Return the `wanted` monitors that have a part in the store, by namespace and name."""
    named = []
    for namespace in Folder(uri, "").folders(if_present=True):
        try:
            names = Folder(uri, namespace).folders(if_present=True)
        except StoreError as error:  # Such as a volume's lost+found. It must not hide the others.
            log.warning("Skipping the folder %r. %s", namespace, error)
            continue
        for name in names:
            with suppress(ValidationError):  # No monitor has such a name.
                named.append(Metadata(namespace=namespace, name=name))
    with ThreadPoolExecutor(_ASKED_AT_ONCE) as pool:
        kept = compress(named, pool.map(wanted, named))
        marks = {f"{monitor.namespace}/{monitor.name}/format.json": monitor for monitor in kept}
    return [marks[path] for path in Folder(uri, "").read(list(marks))]


def _with_checksum(content: BaseModel) -> bytes:
    body = content.__pydantic_serializer__.to_json(content)
    return _checksum(body) + b"\n" + body


def _checksum(body: bytes) -> bytes:
    return b"%08x" % crc32(body)
