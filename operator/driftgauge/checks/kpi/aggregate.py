"""Evaluate KPI expressions for many windows in one scan.

An arbitrary aggregate has no formula for its sampling variance. So each window's rows are dealt
into random groups, and the spread of the aggregate between the groups gives it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection

from driftgauge.checks.kpi.expression import NOT_ONE_AGGREGATE, Expression, parse
from driftgauge.checks.sql.staging import staged
from driftgauge.checks.sql.syntax import USERS_ERRORS, in_words
from driftgauge.errors import DataError
from driftgauge.profile.accumulator import Sink
from driftgauge.rows.rows import Outline
from driftgauge.rows.slices import ALL_ROWS, Slices
from driftgauge.sources.source import Span
from driftgauge.sources.values import Floats

GROUPS = 32
_TAIL_GROUPS = 1024
"""The fewest groups, in all the windows together, from which an extreme's tail is learned."""
_GROUPS_PER_ROW_BEYOND = 8
"""With this many, a group's quantile is its most extreme row, and the KPI lies in their tail."""

# Equal rows are told apart by counting them, so the deal does not depend on the rows' order.
_DEAL = """
create table dealt as
select *, hash(content, row_number() over (partition by slice, content)) as draw
from (select *, hash(*columns(* exclude (slice))) as content from staged)
"""


@dataclass(frozen=True)
class Collected:
    """One KPI in one window. The arrays go by slice, with NaN for no value."""

    values: Floats = field(default_factory=lambda: np.full(1, np.nan))
    variances: Floats = field(default_factory=lambda: np.zeros(1))
    rows: Floats = field(default_factory=lambda: np.full(1, np.nan))
    total: bool = False
    """Whether the value grows with the number of rows."""
    late: bool = False
    """Whether it reads late labels, and so has no value until they mature."""
    depth: float | None = None
    """`Expression.depth`."""
    groups: Floats = field(default_factory=lambda: np.empty((1, 0)))
    """For an extreme, `[slices, groups]`: its values in random groups of the rows."""
    problem: str | None = None
    """Why it has no values, as the end of a sentence."""

    @classmethod
    def queried(cls, value: float | None) -> "Collected":
        """Return a query's answer. It may be a total, so it is treated with a total's caution."""
        return cls(np.array([value], float), total=True)

    @property
    def has_value(self) -> bool:
        return not np.isnan(self.values[ALL_ROWS])


class Aggregates(Sink):
    """Finishes with each window's KPIs, by name. Without `spread`, variances are not measured."""

    def __init__(
        self,
        texts: Mapping[str, str],
        columns: Sequence[str],
        rows: Outline,
        spans: Sequence[Span],
        slices: Slices,
        zone: str,
        *,
        spread: bool,
    ) -> None:
        super().__init__(columns)
        self._texts, self._rows, self._zone, self._spread = texts, rows, zone, spread
        self._spans, self._slices = spans, slices

    def finish(self) -> dict[int, dict[str, Collected]]:
        expressions, found = {}, {}
        for name, text in self._texts.items():
            try:
                expressions[name] = parse(text, self._rows.schema.names)
            except DataError as error:
                found[name] = [Collected(problem=str(error))] * len(self._spans)
        columns = sorted({column for each in expressions.values() for column in each.columns})
        fields = {name: self._rows.schema.field(name) for name in columns}
        rows = self.by_slice(self._spans, self._slices)
        with staged("compute the KPIs", fields, rows, self._zone, keeps_infinity=False) as database:
            undealt = "create view dealt as select *, 0 as draw from staged"
            database.execute(_DEAL if self._spread else undealt)
            found |= {name: self._collect(database, each) for name, each in expressions.items()}
        windows = range(len(self._spans))
        return {index: {name: each[index] for name, each in found.items()} for index in windows}

    def _collect(self, database: DuckDBPyConnection, expression: Expression) -> list[Collected]:
        """Return the expression's values in each window."""
        blank = Collected(
            total=expression.degree != 0, late=bool(expression.columns & self._rows.late)
        )
        windows, slices, depth = len(self._spans), len(self._slices), expression.depth
        try:
            sql, of_nothing = _bind(database, expression)
            table = _evaluate(database, expression, sql, of_nothing, windows * slices)
            groups = _in_small_groups(database, sql, depth, table[2], windows)
        except (DataError, *USERS_ERRORS) as error:
            why = in_words(error, expression.columns)
            problem = f"{NOT_ONE_AGGREGATE}." if "GROUP BY" in str(error) else why
            return [replace(blank, problem=problem)] * windows
        values, variances, rows = table.reshape(3, windows, slices)
        # A total over no rows is 0, but not in a segment whose column these rows lack.
        is_there = [True]
        for name, segments in self._slices.segments.items():
            is_there += [name in self.columns] * len(segments)
        values[:, ~np.array(is_there)] = np.nan
        return [
            replace(
                blank,
                values=values[at],
                variances=variances[at],
                rows=rows[at],
                depth=depth,
                groups=own,
            )
            for at, own in enumerate(np.split(groups, windows))
        ]


def _evaluate(
    database: DuckDBPyConnection, expression: Expression, sql: str, of_nothing: float, slices: int
) -> Floats:
    """Return the value, its variance and the rows behind it, for each slice of each window."""
    parts = database.execute(
        f"select slice, coalesce(deal, {GROUPS})::bigint as part, "
        f"count({expression.counted}) as size, ({sql})::double as value "
        f"from (select *, draw % {GROUPS} as deal from dealt) "
        "group by grouping sets ((slice), (slice, deal))"
    ).fetchnumpy()
    sizes, values = np.zeros((slices, GROUPS + 1)), np.full((slices, GROUPS + 1), of_nothing)
    sizes[parts["slice"], parts["part"]] = parts["size"]
    values[parts["slice"], parts["part"]] = np.ma.filled(parts["value"], np.nan)
    variances = _variances(values[:, :GROUPS], sizes[:, :GROUPS], expression.degree)
    value, rows = values[:, GROUPS], sizes[:, GROUPS]
    exists = np.isfinite(value) & ((rows > 0) | bool(expression.degree))
    rows = np.where(expression.degree, np.nan, rows)
    return np.stack([np.where(exists, value, np.nan), variances, rows])


def _in_small_groups(
    database: DuckDBPyConnection, sql: str, depth: float | None, rows: Floats, windows: int
) -> Floats:
    """Return `Collected.groups` for each slice of each window, which has so many `rows`."""
    if depth is None:
        return np.empty((len(rows), 0))
    values = np.full((len(rows), max(GROUPS, _TAIL_GROUPS // windows)), np.nan)
    # Where that makes more groups than are wanted, the first ones are a fair sample.
    counts = np.maximum(values.shape[1], _GROUPS_PER_ROW_BEYOND * depth * rows).astype(int)
    found = database.execute(
        f"select slice, (draw % (?::ubigint[])[slice + 1])::bigint as part, "
        f"({sql})::double as value from dealt where part < {values.shape[1]} group by slice, part",
        [counts.tolist()],
    ).fetchnumpy()
    values[found["slice"], found["part"]] = np.ma.filled(found["value"], np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _bind(database: DuckDBPyConnection, expression: Expression) -> tuple[str, float]:
    """Return the SQL whose types fit, and its value over no rows."""
    probe = "select ({0})::double, typeof({0}) from dealt where false"
    try:
        sql = expression.sql
        found = database.execute(probe.format(sql)).fetchall()
    except duckdb.BinderException:
        sql = expression.lenient_sql
        found = database.execute(probe.format(sql)).fetchall()
    if not found:
        raise DataError(f"{NOT_ONE_AGGREGATE}.")
    [(value, kind)] = found
    if kind.startswith(("VARCHAR", "TIME", "DATE", "INTERVAL", "STRUCT", "MAP")) or "[" in kind:
        raise DataError(f"it must give a number, and gives {kind}.")
    return sql, np.nan if value is None else value


@np.errstate(all="ignore")
def _variances(values: Floats, sizes: Floats, degree: int) -> Floats:
    """Return each slice's variance from its groups' values, or NaN where they are too few."""
    known = np.isfinite(values) & (sizes > 0)
    values, sizes = np.where(known, values, 0), sizes * known
    if degree:
        return np.asarray(values.var(axis=1, ddof=1) * float(GROUPS) ** (2 * degree - 1))
    rows, groups = sizes.sum(axis=1), known.sum(axis=1)
    mean = (sizes * values).sum(axis=1) / rows
    squares = (sizes * (values - mean[:, None]) ** 2).sum(axis=1)
    return np.where(groups > 1, squares / (groups - 1) / rows, np.nan)
