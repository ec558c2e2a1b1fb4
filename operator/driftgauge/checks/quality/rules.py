"""Turn a rule into SQL that marks each staged row. Errors are `DataError`s that are clauses."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from driftgauge.api.checks.quality import QualityRule
from driftgauge.checks.sql.conditions import read_condition, type_of_condition
from driftgauge.checks.sql.syntax import (
    Node,
    alias_columns,
    column_alias,
    column_named,
    column_nodes,
    in_words,
    nearest,
    walk,
    wrap,
    write_expression,
)
from driftgauge.errors import DataError

_COMPARISONS = ("COMPARE_", "NOT_BETWEEN")


class Mark(IntEnum):
    """What a rule makes of one row."""

    BROKEN = 0
    KEPT = 1
    UNKNOWN = 2
    """The condition is null, or a part of the key is."""
    UNREADABLE = 3
    """The condition raises an error, as a cast of `abc` to a number does. That breaks the rule."""


@dataclass(frozen=True)
class Marking:
    """A rule over columns that are renamed by `column_alias`."""

    columns: list[str]
    condition: str | None
    """None where the columns are a unique key."""

    def sql(self, order: str) -> str:
        """Return SQL for a row's `Mark`. Of rows with one key, the first by `order` keeps it."""
        if self.condition:
            known = f"coalesce(({self.condition})::tinyint, {Mark.UNKNOWN})"
            return f"coalesce(try({known}), {Mark.UNREADABLE})"
        key = [column_alias(name) for name in self.columns]
        return (
            f"case when {' or '.join(f'{part} is null' for part in key)} then {Mark.UNKNOWN} "
            f"when row_number() over (partition by slice, {', '.join(key)} order by {order}) = 1 "
            f"then {Mark.KEPT} else {Mark.BROKEN} end"
        )


def read_rule(
    database: DuckDBPyConnection, rule: QualityRule, types: Mapping[str, pa.DataType]
) -> Marking:
    """Return the rule over columns of these `types`, once it is known to run on them."""
    if rule.expect is None:
        key = (column_named(name, list(types)) for name in rule.unique or ())
        return Marking(list(dict.fromkeys(key)), None)
    root = read_condition(rule.expect)
    columns = alias_columns(root, list(types))
    aliased = {column_alias(name): types[name] for name in columns}
    _fit_to_types(root, aliased)
    condition = write_expression(root)
    # An error on a row of nulls is the rule's own, and quotes no value of the user's.
    nulls = {name: pa.nulls(1, kind) for name, kind in aliased.items()}
    database.register("nulls", pa.table(nulls))
    try:
        kind = type_of_condition(database, condition, table="nulls")
    except duckdb.Error as error:
        raise DataError(in_words(error, columns)) from error
    if kind not in ("BOOLEAN", '"NULL"'):
        raise DataError(f"it must be true or false, and gives {kind}.")
    return Marking(columns, condition)


def _fit_to_types(root: Node, types: Mapping[str, pa.DataType]) -> None:
    """Read text as a number where it is compared with one, and a column of no type as null.

    The codes and ids of a CSV file are text, although the file shows numbers.
    """
    texts = [node for name, node in column_nodes(root) if types[name] == pa.string()]
    blanks = [node for name, node in column_nodes(root) if types[name] == pa.null()]
    numerals = []
    for node in walk(root):
        operands = list(nearest(list(node.values())))
        if node["type"].startswith(_COMPARISONS) and any(map(_is_number, operands)):
            numerals += [operand for operand in operands if operand in texts]
    wrap(numerals, "x::double")
    wrap(blanks, "null")


def _is_number(node: Node) -> bool:
    """Return whether the node is a number as it is written, such as `18` or `-0.5`."""
    if node.get("function_name") == "-":
        return all(map(_is_number, nearest(list(node.values()))))
    return node["class"] == "CONSTANT" and node["literal"]["kind"] in ("INTEGER", "NUMERIC")
