"""Read a KPI's expression with DuckDB's parser, and admit one aggregate and nothing else.

The SQL that runs is written back from the syntax tree, so none of the user's text is pasted into a
query: a comment, a second statement or an unbalanced bracket cannot reach it.
"""

import json
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from driftgauge.errors import DataError, suggestion

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Node = dict[str, Any]

NOT_ONE_AGGREGATE = "it must be one aggregate over the rows, such as avg(price)"

_FORBIDDEN = {"SUBQUERY", "WINDOW", "PARAMETER", "STAR", "POSITIONAL_REFERENCE"}
_SUMS = {"sum", "fsum", "kahan_sum", "sumkahan", "count_if", "countif"}
_TOTALS = {*_SUMS, "count", "count_star", "approx_count_distinct", "regr_count"}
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

    def in_words(self, message: str) -> str:
        """Return a message of the database's with the user's column names."""
        for name in sorted(self.columns, key=len, reverse=True):
            message = message.replace(column_alias(name), name)
        return message


def column_alias(name: str) -> str:
    """Return a name that needs no quoting and, unlike SQL's own, tells `a` from `A`."""
    return f"c_{name.encode().hex()}"


def parse(database: "DuckDBPyConnection", text: str, columns: Sequence[str]) -> Expression:
    """Return the expression `text` over `columns`, or raise a `DataError` that is a clause."""
    tree = _select(database, text)
    selected = _selected(tree)
    bare = _select(database, "1")
    _selected(bare)[:] = selected
    if len(selected) != 1 or bare != tree:
        raise DataError(f"{NOT_ONE_AGGREGATE}.")
    root = selected[0]
    root["alias"] = ""
    nodes = list(_walk(root))
    if any(node["class"] in _FORBIDDEN for node in nodes):
        raise DataError(f"{NOT_ONE_AGGREGATE}, with no subquery, window function or parameter.")
    used = set()
    for node in nodes:
        if node["class"] == "COLUMN_REF":
            used.add(name := _resolve(".".join(node["column_names"]), columns))
            node["column_names"] = [column_alias(name)]
    sql, degree = _write(database, tree), _degree(root)
    skips_nulls = len(used) == 1 and not any(map(_sees_nulls, nodes))
    counted = column_alias(*used) if skips_nulls else "*"
    [as_number] = _selected(_select(database, _AS_NUMBER))
    for node in nodes:
        if node.get("function_name") in _ARITHMETIC:
            for operand in _operands(node):
                if _may_be_truth(operand):
                    _wrap(operand, as_number)
    return Expression(sql, _write(database, tree), frozenset(used), degree, counted)


def _select(database: "DuckDBPyConnection", text: str) -> Node:
    [(found,)] = database.execute("select json_serialize_sql(?)", [f"select {text}"]).fetchall()
    tree: Node = json.loads(found)
    if tree.get("error_type") == "parser":
        raise DataError(f"it is not valid SQL ({tree['error_message']}).")
    if tree["error"] or len(tree["statements"]) != 1:
        raise DataError(f"{NOT_ONE_AGGREGATE}.")
    return tree


def _selected(tree: Node) -> list[Node]:
    selected: list[Node] = tree["statements"][0]["node"].get("select_list", [])
    return selected


def _write(database: "DuckDBPyConnection", tree: Node) -> str:
    """SQL's sum of nothing is null. Here it is 0, so that a day with no revenue can alert."""
    tree = deepcopy(tree)
    [or_zero] = _selected(_select(database, "coalesce(x, 0)"))
    for node in list(_walk(_selected(tree)[0])):
        if node.get("function_name") in _SUMS:
            _wrap(node, or_zero)
    [(sql,)] = database.execute("select json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()
    return str(sql).removeprefix("SELECT ")


def _nearest(value: Any) -> Iterator[Node]:
    """Yield the outermost expressions in any part of a tree."""
    if isinstance(value, dict) and "class" in value:
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _nearest(part)


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in _nearest(list(node.values())):
        yield from _walk(child)


def _operands(node: Node) -> list[Node]:
    return list(
        _nearest([part for key, part in node.items() if key not in ("filter", "order_bys")])
    )


def _sees_nulls(node: Node) -> bool:
    handles = any(word in node["type"] for word in ("NULL", "COALESCE", "CASE", "DISTINCT"))
    return handles or node.get("function_name") == "count_star"


def _may_be_truth(node: Node) -> bool:
    return node["class"] not in ("FUNCTION", "CONSTANT") or "~" in node.get("function_name", "")


def _wrap(node: Node, template: Node) -> None:
    """Make `node` into `template`, with what it was in the place of the template's columns."""
    wrapped = deepcopy(template)
    for slot in [slot for slot in _walk(wrapped) if slot["class"] == "COLUMN_REF"]:
        slot.clear()
        slot.update(node)
    node.clear()
    node.update(wrapped)


def _resolve(name: str, columns: Sequence[str]) -> str:
    if name in columns:
        return name
    for column in columns:
        if column.casefold() == name.casefold():
            return column
    raise DataError(f"the data has no column {name!r}{suggestion(name, columns) or '.'}")


def _degree(node: Node) -> int:
    function = node.get("function_name")
    if function in _TOTALS:
        return 1
    if node["class"] in ("COMPARISON", "CONJUNCTION", "BETWEEN") or "NULL" in node["type"]:
        return 0
    degrees = [_degree(operand) for operand in _operands(node)]
    if function in ("/", "//"):
        return degrees[0] - sum(degrees[1:])
    return sum(degrees) if function == "*" else max(degrees, default=0)
