"""Join late labels to the rows that they belong to.

Every row comes out exactly once: with its label, with the default once it is mature, or with null.
Of several labels for one id, the last in the source wins, and any of them wins over a label that
the row came with. The labels are read once, into a scratch database, so memory does not grow with
them.
"""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.api.base import duration
from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.result import WAITING_FOR_LABELS
from driftgauge.api.sources import LabelsSpec
from driftgauge.errors import DataError, suggestion
from driftgauge.rows.classes import NO, OPPOSITES, YES, class_name
from driftgauge.rows.roles import require_columns
from driftgauge.sources.scratch import load, room_errors, scratch_database
from driftgauge.sources.source import POSITION, Source, Span, moment_at, position_of
from driftgauge.sources.values import Column, categories, is_numeric

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MATCHED = "__matched"
"""The column of joined rows that says whether the label source has the row's id."""

_ORDER = "__order"
_PURPOSE = "join the labels"
_JOINED_VALUES = 1_000_000
_PADDED_WHOLE = r"^\s*(-?)0*(\d+)(?:\.0*)?\s*$"


@dataclass(frozen=True)
class LabelStatus:
    """What is known of one window's late labels."""

    due: datetime | None = None
    """When they will be complete; None once they are."""
    only_positives: bool = False
    """Whether their source holds one class alone, with no default for the other rows."""

    @property
    def maturing(self) -> str:
        """The end of a sentence on what waits for them."""
        return f"{WAITING_FOR_LABELS} {self.due:%Y-%m-%d %H:%M} UTC."

    def withheld(self, figures: str, labelled: int, rows: int) -> list[str]:
        """Return why a window's labels would mislead or show nothing, if they would.

        `figures` names, in the plural, what would be measured on the `labelled` of its `rows`.
        """
        if self.due:
            return [f"{figures.capitalize()} wait {self.maturing}"]
        if not labelled:
            return [f"No row of the window has a label, so there are no {figures}."]
        if self.only_positives and labelled < rows:
            return [f"Only one class is labelled, so there are no {figures}."]
        return []


class LabelLookup:
    """The late label of each id, and each other column that only the label source has."""

    def __init__(
        self,
        open_log: Callable[[], Source],
        sides: Sequence[Source],
        spec: MonitorSpec,
        now: datetime,
    ) -> None:
        """`sides` are the sources whose rows will be joined. The log is opened on first use."""
        assert spec.data.labels and spec.columns.id and spec.columns.label
        self.id, self.label = spec.columns.id, spec.columns.label
        self._open_log, self._sides, self._spec = open_log, sides, spec.data.labels
        self._maturity, self._now = duration(self._spec.maturity), now
        self._timed = sides[0].timed
        self._wanted, self._loaded = [self.label], list[str]()
        self._extremes: list[str | None] = [None, None]
        self._own_types = [
            column.type
            for side in sides
            for column in side.schema
            if column.name == self.label and not pa.types.is_null(column.type)
        ]

    @cached_property
    def schema(self) -> pa.Schema:
        """The late columns, the label first."""
        for side in (*self._sides, self._log):
            require_columns(side.schema, side.name, "columns.id", [self.id])
        kind = _label_type(self._log, self._spec, self.id, self.label)
        for own in self._own_types:
            kind = _common_type(kind, own)
        taken = {self.label, *self._sides[0].schema.names}
        others = [column for column in self._log.schema if column.name not in taken]
        return pa.schema([pa.field(self.label, kind), *others])

    def status(self, span: Span) -> LabelStatus:
        """Return what is known of the labels of a window of time."""
        waits = span.end > position_of(self._now - self._maturity)
        return LabelStatus(
            moment_at(span.end) + self._maturity if waits else None, self.only_positives
        )

    def expect(self, columns: Iterable[str]) -> None:
        """Say which columns joins will ask for, so that one read of the log serves them all."""
        late = (name for name in columns if name in self.schema.names)
        self._wanted = list(dict.fromkeys([*self._wanted, *late]))

    def join(self, tables: Iterable[pa.Table], columns: Sequence[str]) -> Iterator[pa.Table]:
        """Yield the rows of `tables`, which hold ids, with the late `columns`, in any order."""
        self.expect(columns)
        with room_errors(_PURPOSE), self._database.cursor() as database:
            schema = None

            def keyed() -> Iterator[pa.Table]:
                nonlocal schema
                for rows in tables:
                    schema = rows.schema
                    yield self._keyed(rows, rows.column_names)

            if not load(database, "own", keyed()) or schema is None:
                return
            self._load()
            types = {column.name: column.type for column in (*schema, *self.schema)}
            names = list(dict.fromkeys([*schema.names, self.label, *columns]))
            places = {"late": self._loaded, "own": schema.names}
            chosen = [*(_first_filled(name, places) for name in names), "late.id is not null"]
            names, types[MATCHED] = [*names, MATCHED], pa.bool_()
            joined = database.sql(f"select {', '.join(chosen)} from own left join late using (id)")
            for batch in joined.arrow(max(1, _JOINED_VALUES // len(names))):
                typed = map(_as_type, batch.columns, (types[name] for name in names))
                yield self._with_default(pa.table(list(typed), names))

    def labelled(self, samples: Sequence[pa.Table]) -> list[pa.Table]:
        """Return each sample with its late labels, in one join. The rows keep their order."""
        keys = [
            rows.select([n for n in (self.id, self.label, POSITION) if n in rows.column_names])
            for rows in samples
            if len(rows)
        ]
        if not keys:
            return list(samples)
        stacked = pa.concat_tables(keys, promote_options="permissive")
        stacked = stacked.append_column(_ORDER, pa.array(range(len(stacked)), pa.int64()))
        labels = pa.concat_tables(self.join([stacked], [])).sort_by(_ORDER)[self.label]
        found = []
        for rows in samples:
            own, labels = labels[: len(rows)], labels[len(rows) :]
            others = [name for name in rows.column_names if name != self.label]
            found.append(rows.select(others).append_column(self.label, own) if len(rows) else rows)
        return found

    def fingerprint(self) -> str:
        return self._log.fingerprint(columns=[self.id, *self._wanted])

    def notes(self) -> list[str]:
        """Return what a reader should know of the label source, after a join."""
        if not self.only_positives:
            return self._log.notes()
        return [
            *self._log.notes(),
            f"Every label in {self._log.name} is {self._extremes[0]}; if it logs only the "
            "positives, set data.labels.default.",
        ]

    @cached_property
    def _log(self) -> Source:
        return self._open_log()

    @cached_property
    def _database(self) -> "DuckDBPyConnection":
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        return stack.enter_context(scratch_database(_PURPOSE))

    @property
    def only_positives(self) -> bool:
        lowest, highest = self._extremes
        has_others = self._spec.default is not None or bool(self._own_types)
        return bool(lowest) and lowest == highest and not has_others

    def _keyed(self, rows: pa.Table, names: Sequence[str]) -> pa.Table:
        """Number the columns, so that no user's name reaches the SQL."""
        kinds = [side.schema.field(self.id).type for side in (*self._sides, self._log)]
        numbered = {f"c{index}": rows[name] for index, name in enumerate(names)}
        if self.label in names:
            label = rows[self.label].cast(self.schema.field(self.label).type, safe=False)
            numbered[f"c{names.index(self.label)}"] = _blank_as_null(label)
        return pa.table({"id": _keys(rows[self.id], kinds, self.id), **numbered})

    def _load(self) -> None:
        """Fill the table `late` with one row for each id, unless it has the wanted columns."""
        late, database = self._wanted, self._database
        if self._loaded == late:
            return
        load(database, "log", (self._keyed(rows, [*late, POSITION]) for rows in self._logged(late)))
        order = f"(c0 is not null, c{len(late)})"
        last = ", ".join(f"arg_max_null(c{i}, {order}) as c{i}" for i in range(len(late)))
        database.execute(f"create or replace table late as select id, {last} from log group by id")
        database.execute("drop table log")
        [extremes] = database.execute("select min(c0)::text, max(c0)::text from late").fetchall()
        self._loaded, self._extremes = late, list(extremes)

    def _logged(self, late: Sequence[str]) -> Iterator[pa.Table]:
        fields = [self._log.schema.field(self.id), *map(self.schema.field, late)]
        yield pa.schema([*fields, (POSITION, pa.int64())]).empty_table()
        present = [name for name in (self.id, *late) if name in self._log.schema.names]
        for rows in self._log.whole_batches(present):
            listed = pa.repeat(True, len(rows))
            yield rows if self.label in present else rows.append_column(self.label, listed)

    def _with_default(self, rows: pa.Table) -> pa.Table:
        """Give the default to each mature row that has no label."""
        label = rows[self.label]
        default = _default(self._spec.default, label.type, self._extremes)
        if not default.is_valid:
            return rows
        filled = label.fill_null(default)
        if self._timed:
            mature = pc.less_equal(rows[POSITION], position_of(self._now - self._maturity))
            filled = pc.if_else(mature.fill_null(False), filled, label)
        return rows.set_column(rows.schema.get_field_index(self.label), self.label, filled)


def _first_filled(name: str, tables: dict[str, list[str]]) -> str:
    """Return SQL for the value of `name` in the first of `tables` that has one."""
    found = (f"{table}.c{names.index(name)}" for table, names in tables.items() if name in names)
    return f"coalesce({', '.join(found)})"


def _as_type(column: pa.Array, kind: pa.DataType) -> pa.Array:
    return pa.nulls(len(column)) if pa.types.is_null(kind) else column.cast(kind)


def _keys(ids: Column, kinds: Sequence[pa.DataType], name: str) -> Column:
    """Spell ids so that both sides, of the types `kinds`, agree. No id passes through a float."""
    if all(map(pa.types.is_integer, kinds)):
        return ids
    if pa.types.is_floating(ids.type) and (pc.max(pc.abs(ids)).as_py() or 0) >= 2**53:
        raise DataError(
            f"The ids in {name!r} are stored as floats and are too large to be exact, so labels "
            "cannot be joined on them; store them as integers or text."
        )
    if pa.types.is_string(ids.type) and any(map(is_numeric, kinds)):
        return pc.replace_substring_regex(ids, _PADDED_WHOLE, r"\1\2")
    return categories(ids)


def _blank_as_null(column: Column) -> Column:
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_finite(column), column, None)
    if pa.types.is_string(column.type):
        return pc.if_else(pc.equal(column, ""), None, column)
    return column


def _common_type(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other:
        return one
    countable = all(is_numeric(kind) or pa.types.is_boolean(kind) for kind in (one, other))
    return pa.float64() if countable else pa.string()


def _label_type(log: Source, source: LabelsSpec, id_column: str, label: str) -> pa.DataType:
    """Return a type that holds both the source's labels and the default."""
    default = source.default
    default_type = pa.float64() if default is None else pa.scalar(default).type
    if label in log.schema.names:
        kind = log.schema.field(label).type
        if pa.types.is_null(kind):
            return default_type
        fits = default is None or class_name(default) in (NO, YES)
        return kind if fits else _common_type(kind, default_type)
    # A bare list of ids means "these are positive" only if no other column could be the label.
    others = [
        f.name for f in log.schema if f.name != id_column and not pa.types.is_temporal(f.type)
    ]
    if not others and class_name(default) == NO:
        return pa.bool_() if isinstance(default, bool) else pa.int64()
    fix = suggestion(label, others) or (
        "; if it lists only the positives, set data.labels.default to 0 and data.labels.query to "
        f"`select {id_column}, 1 as {label} from source`."
    )
    raise DataError(f"{log.name} has no column {label!r}, which columns.label names{fix}")


def _default(default: object, kind: pa.DataType, seen: Sequence[str | None]) -> pa.Scalar:
    """Return the default, spelled like the labels `seen`: YAML reads a bare `no` as false."""
    if default is None:
        return pa.scalar(None, kind)
    name = class_name(default)
    if not pa.types.is_string(kind):
        return pa.scalar(int(name) if name in (NO, YES) else default).cast(kind, safe=False)
    if isinstance(default, str):
        return pa.scalar(default)
    labels = [label for label in seen if label]
    spellings = [*labels, *(OPPOSITES.get(label.casefold(), "") for label in labels), name]
    return pa.scalar(next(text for text in spellings if class_name(text) == name))
