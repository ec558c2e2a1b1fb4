"""Count the rows that break each rule, for many windows in one scan.

The rules' columns wait on disk, and go through a scratch database of fixed memory.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from driftgauge.api.checks.quality import QualityRule
from driftgauge.checks.listing import row_ids
from driftgauge.checks.quality.rules import Mark, Marking, read_rule
from driftgauge.checks.sql.staging import staged
from driftgauge.checks.sql.syntax import USERS_ERRORS, column_alias, in_words
from driftgauge.errors import DataError
from driftgauge.profile.accumulator import Sink
from driftgauge.rows.rows import Outline
from driftgauge.rows.slices import Slices
from driftgauge.sources.scratch import scratch_database
from driftgauge.sources.source import POSITION, Span

EXAMPLE_ROWS = 10
_LONGEST_VALUE = 200


@dataclass
class Counted:
    """One rule in one window."""

    marks: Counter[Mark] = field(default_factory=Counter)
    examples: list[dict[str, Any]] = field(default_factory=list)
    """The earliest rows that break it: each one's `id`, and the `values` that the rule reads."""
    late: bool = False
    """Whether it reads late labels, and so cannot be judged until they mature."""
    problem: str | None = None
    """Why it could not be counted, as the end of a sentence."""

    @property
    def violations(self) -> int:
        return self.marks[Mark.BROKEN] + self.marks[Mark.UNREADABLE]

    @property
    def has_judged_a_row(self) -> bool:
        return bool(self.violations or self.marks[Mark.KEPT])


def read_rules(rules: Sequence[QualityRule], rows: Outline) -> dict[str, Marking | str]:
    """Return each rule by its name, or what is wrong with it."""
    types = {name: rows.as_written(name).type for name in rows.schema.names}
    found: dict[str, Marking | str] = {}
    with scratch_database("read the rules") as database:
        for rule in rules:
            try:
                found[rule.name] = read_rule(database, rule, types)
            except DataError as error:
                found[rule.name] = str(error)
    return found


def columns_of(rules: Mapping[str, Marking | str]) -> list[str]:
    """Return the columns that the sound ones of `rules` read."""
    sound = (rule for rule in rules.values() if isinstance(rule, Marking))
    return sorted({column for rule in sound for column in rule.columns})


class Violations(Sink):
    """Finishes with each window's `Counted` rules, by name."""

    def __init__(
        self,
        rules: Mapping[str, Marking | str],
        rows: Outline,
        id_column: str | None,
        spans: Sequence[Span],
        zone: str,
    ) -> None:
        self._id = id_column if rows.has_values(id_column) else None
        named = [*columns_of(rules), *filter(None, [self._id])]
        self._fields = {name: rows.as_written(name) for name in named}
        super().__init__(each.name for each in self._fields.values())
        self._rules, self._rows, self._spans, self._zone = rules, rows, spans, zone

    def finish(self) -> dict[int, dict[str, Counted]]:
        rows, fields = self.by_slice(self._spans, Slices()), self._fields
        with staged("check the rules", fields, rows, self._zone, keeps_infinity=True) as database:
            found = {name: self._counted(database, rule) for name, rule in self._rules.items()}
        windows = range(len(self._spans))
        return {index: {name: each[index] for name, each in found.items()} for index in windows}

    def _counted(self, database: DuckDBPyConnection, rule: Marking | str) -> list[Counted]:
        """Return the rule's counts in each window."""
        if isinstance(rule, str):
            return [Counted(problem=rule)] * len(self._spans)
        late = not self._rows.late.isdisjoint(rule.columns)
        try:
            answer = database.execute(self._query(rule)).fetchall()
        except USERS_ERRORS as error:
            return [Counted(late=late, problem=in_words(error, rule.columns))] * len(self._spans)
        found = [Counted(late=late) for _ in self._spans]
        for window, earliest, *counts in answer:
            found[window].marks = Counter(dict(zip(Mark, counts, strict=True)))
            found[window].examples = self._examples(earliest, rule.columns) if earliest else []
        return found

    def _query(self, rule: Marking) -> str:
        """Return SQL for each window's index, earliest broken rows, and rows of each `Mark`."""
        named = column_alias(self._id) if self._id else "null"
        aliases = map(column_alias, rule.columns)
        values = ", ".join(f"left({alias}::text, {_LONGEST_VALUE})" for alias in aliases)
        order = f"place, {named}" if self._id else "place"
        counts = ", ".join(f"count(*) filter (mark = {mark})" for mark in Mark)
        # Ties go by id and by value, so that the order of the rows does not matter.
        return (
            f"select slice, min(row(place, {named}, {values}), {EXAMPLE_ROWS}) "
            f"filter (mark in ({Mark.BROKEN}, {Mark.UNREADABLE})), {counts} "
            f"from (select *, {rule.sql(order)} as mark from staged) group by slice"
        )

    def _examples(self, rows: list[tuple[Any, ...]], columns: list[str]) -> list[dict[str, Any]]:
        places, ids, *_ = zip(*rows, strict=True)
        named = pa.table({POSITION: places, **({self._id: ids} if self._id else {})})
        return [
            {"id": name, "values": dict(zip(columns, row[2:], strict=True))}
            for name, row in zip(row_ids(named, self._id, self._rows.timed), rows, strict=True)
        ]
