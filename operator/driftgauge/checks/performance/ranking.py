"""nDCG@10 for each window, in a scratch database, because a query's rows may lie anywhere.

A query's nDCG is `Σ label / log2(rank + 1)` over its ten highest scores, divided by the same sum
in the labels' own order. Tied scores share their labels evenly. A query with no relevant item has
no nDCG. A window's value is the mean over its queries, each with the mean weight of its rows.
Lower is worse. Where each query's items all have one label, any order is perfect, and the window
has no value.
"""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa

from driftgauge.checks.performance.setup import Setup
from driftgauge.checks.performance.tallies import Measured, MetricValue
from driftgauge.errors import DataError
from driftgauge.profile.accumulator import SLICE
from driftgauge.rows.classes import quantities
from driftgauge.sources.scratch import load, scratch_database
from driftgauge.sources.values import categories

_QUERIES = """
select slice, query, count(*) as items, avg(weight) as weight,
    min(gain) < max(gain) as can_err,
    sum(shared_gain / log2(shown + 1)) filter (shown <= 10)
        / sum(gain / log2(ideal + 1)) filter (ideal <= 10) as ndcg
from (
    select slice, query, gain, weight,
        avg(gain) over (partition by slice, query, {score}) as shared_gain,
        row_number() over (partition by slice, query order by {score} desc) as shown,
        row_number() over (partition by slice, query order by gain desc) as ideal
    from items
)
group by slice, query having max(gain) > 0 and max(weight) > 0
"""
_DIFFERENCES = f"""
select slice, own.items, own.weight, own.can_err, other.ndcg - own.ndcg as ndcg
from ({_QUERIES.format(score="score")}) own
    join ({_QUERIES.format(score="other_score")}) other using (slice, query)
"""
_MEANS = """
with queries as ({queries}), means as (
    select slice, sum(weight) as total, sum(weight * ndcg) / sum(weight) as mean
    from queries group by slice having bool_or(can_err)
)
select slice, sum(items), total, count(*), mean, sum((weight * (ndcg - mean) / total) ** 2)
from queries join means using (slice) group by slice, total, mean
"""
_VARIANCE_OF_ONE_QUERY = 0.25
"""The most that a value between 0 and 1 can have."""


class Ranked(NamedTuple):
    """The queries of one slice that have an nDCG."""

    rows: int
    weight: float
    queries: int
    ndcg: MetricValue

    def measured(self) -> Measured:
        return Measured({"ndcg_at_10": self.ndcg}, self.rows)


def mean_ndcg(
    tables: Iterable[pa.Table], setup: Setup, other: Setup | None = None
) -> dict[int, Ranked]:
    """Return the nDCG of each `SLICE` of `tables` that has one, or how far the `other` beats it."""
    per_query = _DIFFERENCES if other else _QUERIES.format(score="score")
    with scratch_database("rank each query's items") as database:
        if not load(database, "items", (_items(rows, setup, other) for rows in tables)):
            return {}
        found = database.execute(_MEANS.format(queries=per_query)).fetchall()
    ranked = {}
    for tag, rows, weight, queries, mean, squares in found:
        variance = squares * queries / (queries - 1) if queries > 1 else _VARIANCE_OF_ONE_QUERY
        ranked[tag] = Ranked(rows, weight, queries, MetricValue(mean, variance))
    return ranked


def _items(rows: pa.Table, setup: Setup, other: Setup | None) -> pa.Table:
    gain, score = quantities(rows[setup.label]), setup.score(rows)
    if (gain < 0).any():
        raise DataError(
            f"nDCG needs labels of 0 or more, and {setup.label!r} holds {gain.min():g}; "
            "shift them in the source's query."
        )
    query = categories(rows[setup.group])
    items = {"slice": rows[SLICE], "query": query, "gain": gain, "score": score}
    items |= {"other_score": other.score(rows)} if other else {}
    return pa.table(items | {"weight": setup.weights(rows)}).drop_null()
