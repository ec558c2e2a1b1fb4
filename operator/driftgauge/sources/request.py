"""What a monitor asks of a source, and the names that the source's columns get."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo

import pyarrow as pa

from driftgauge.api.environment import redact
from driftgauge.api.monitor import Columns
from driftgauge.api.sources import SourceSpec
from driftgauge.api.uris import display
from driftgauge.errors import DataError, first_line
from driftgauge.sources.source import EVERYTHING, POSITION, Span

_PANDAS_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__|Unnamed: 0(\.\d+)?")


@dataclass(frozen=True)
class LogNames:
    """What a serving log's columns can be named after."""

    columns: Columns
    signature: Sequence[str] = ()
    reference: Sequence[str] = ()


@dataclass(frozen=True)
class ReadRequest:
    """The arguments of `sources.open_source`."""

    source: SourceSpec
    timestamp: str | None
    zone: ZoneInfo
    names: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    within: Span = EVERYTHING
    as_text: frozenset[str] = frozenset()
    verbatim: tuple[str, ...] = ()
    model_inputs: frozenset[str] = frozenset()
    log_names: LogNames | None = None

    @cached_property
    def name(self) -> str:
        """The URI as the manifest wrote it, in the form that may be shown."""
        return display(self.source.uri)

    @property
    def opened(self) -> Span:
        """The time whose rows are looked at even where no scan asks for them."""
        return self.within if self.source.partition else EVERYTHING

    def error(self, cause: str | BaseException, file: str = "") -> DataError:
        """Say why the source, or one `file` of it, cannot be read."""
        said = redact(cause if isinstance(cause, str) else first_line(cause), self.source)
        place = f"{file} in {self.name}" if file else self.name
        return DataError(f"Cannot read {place}: {said.rstrip('.')}.")

    def digest(self, content: object) -> str:
        """Return a fingerprint of `content`, and of the source's own settings."""
        parts = [self.source.to_wire(), self.timestamp, self.zone.key, content]
        return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()


class Speller:
    """Gives a column one name in every file, whatever its case or padding there."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = set(known)
        self._spellings = {folded(name): name for name in reversed(known)}

    def spell(self, header: Sequence[str]) -> list[str | None]:
        """Return a distinct name for each column, or None for a data frame's saved index.

        >>> Speller(["age"]).spell(["", "AGE ", "x", "x"])
        [None, 'age', 'x', 'x_2']
        """
        exact = set(header)
        taken = {POSITION}
        names: list[str | None] = []
        for index, written in enumerate(header):
            name = wanted = self._name(written, index, exact)
            copy = 1
            while name in taken or (copy > 1 and name in exact):
                copy += 1
                name = f"{wanted}_{copy}"
            names.append(name)
            taken.add(name or POSITION)
        return names

    def rename(self, table: pa.Table) -> pa.Table:
        """Return `table` with nested fields as columns `a.b`, and every column spelled."""
        table = flattened(table)
        names = self.spell(table.column_names)
        kept = [index for index, name in enumerate(names) if name]
        return table.select(kept).rename_columns([names[index] for index in kept])

    def _name(self, written: str, index: int, exact: set[str]) -> str | None:
        if written in self._known:
            return written
        if not written.strip():
            asked = {f"column{index}", f"Unnamed: {index}"} & self._known
            return min(asked) if asked else f"column{index}" if index else None
        if _PANDAS_INDEX.fullmatch(written):
            return None
        usual = self._spellings.setdefault(folded(written), written.strip())
        return written.strip() if usual in exact else usual


def folded(name: str) -> str:
    """Return what is left of a name without its case, padding and Unicode form."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def flattened(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table
