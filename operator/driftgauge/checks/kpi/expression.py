"""Read a KPI's expression, and admit one aggregate and nothing else."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass

import duckdb
import numpy as np

from driftgauge.checks.sql.syntax import (
    Node,
    alias_columns,
    column_alias,
    nearest,
    read_expression,
    value_of,
    walk,
    wrap,
    write_expression,
)

NOT_ONE_AGGREGATE = "it must be one aggregate over the rows, such as avg(price)"

_SUMS = {"sum", "fsum", "kahan_sum", "sumkahan", "count_if", "countif"}
_TOTALS = {*_SUMS, "count", "count_star", "approx_count_distinct", "regr_count"}
_QUANTILES = {"quantile", "quantile_cont", "quantile_disc", "approx_quantile", "reservoir_quantile"}
_DEEPEST_EXTREME = 0.1
"""A quantile with at most this share of the rows beyond it is an extreme."""
_ARITHMETIC = {"avg", "mean", "sum", "*"}
_AS_NUMBER = "coalesce(try_cast(x as double), x::boolean::double)"


@dataclass(frozen=True)
class Expression:
    """An aggregate whose columns are renamed by `column_alias`."""

    sql: str
    lenient_sql: str
    """The same, but adding and averaging true and yes as 1. For where `sql` has a type error."""
    columns: frozenset[str]
    degree: int
    """The power of the row count that it grows with: 1 for a sum or a count, 0 for a mean."""
    counted: str
    """What to `count` for the rows that it rests on: `avg(x)` skips those that lack `x`."""
    depth: float | None
    """For an extreme, the share of the rows that lie beyond it: 0 for a maximum."""


def parse(text: str, columns: Sequence[str]) -> Expression:
    """Return the expression `text` over `columns`, or raise a `DataError` that is a clause."""
    root = read_expression(text, NOT_ONE_AGGREGATE)
    used, nodes = alias_columns(root, columns), list(walk(root))
    sql, degree = _write(root), _degree(root)
    depth = min(_depth(node) for node in nodes)
    is_extreme = not degree and depth <= _DEEPEST_EXTREME
    skips_nulls = len(used) == 1 and not any(map(_sees_nulls, nodes))
    counted = column_alias(*used) if skips_nulls else "*"
    arithmetic = (node for node in nodes if node.get("function_name") in _ARITHMETIC)
    operands = (operand for node in arithmetic for operand in _operands(node))
    wrap(filter(_may_be_truth, operands), _AS_NUMBER)
    lenient_sql = _write(root)
    return Expression(
        sql, lenient_sql, frozenset(used), degree, counted, depth if is_extreme else None
    )


def _write(root: Node) -> str:
    """Return SQL in which a sum of nothing is 0, not null, so that a day with no sale can alert."""
    root = deepcopy(root)
    sums = (node for node in walk(root) if node.get("function_name") in _SUMS)
    wrap(sums, "coalesce(x, 0)")
    return write_expression(root)


def _depth(node: Node) -> float:
    """Return the share of the rows beyond a node's value. All but a few functions give a half."""
    function = node.get("function_name")
    if function in ("min", "max"):
        return 0
    if function not in _QUANTILES:
        return 0.5
    # The level follows the column, unless `within group` names that.
    for argument in _operands(node)[:2]:
        with suppress(duckdb.Error, ValueError, TypeError):
            levels = np.abs(np.array(value_of(write_expression(argument)), float))
            return round(float(np.minimum(levels, 1 - levels).min()), 9)
    return 0.5


def _operands(node: Node) -> list[Node]:
    """Return the expressions that a node computes with, without its `filter` or `order by`."""
    return list(nearest([part for key, part in node.items() if key not in ("filter", "order_bys")]))


def _sees_nulls(node: Node) -> bool:
    """Return whether a row that holds a null may count in the node's value."""
    handles = any(word in node["type"] for word in ("NULL", "COALESCE", "CASE", "DISTINCT"))
    return handles or node.get("function_name") == "count_star"


def _may_be_truth(node: Node) -> bool:
    """Return whether the node may give true or yes. DuckDB calls `like` the function `~~`."""
    return node["class"] not in ("FUNCTION", "CONSTANT") or "~" in node.get("function_name", "")


def _degree(node: Node) -> int:
    """Return the node's `Expression.degree`."""
    function = node.get("function_name")
    if function in _TOTALS:
        return 1
    if node["class"] in ("COMPARISON", "CONJUNCTION", "BETWEEN") or "NULL" in node["type"]:
        return 0
    degrees = [_degree(operand) for operand in _operands(node)]
    if function in ("/", "//"):
        return degrees[0] - sum(degrees[1:])
    return sum(degrees) if function == "*" else max(degrees, default=0)
