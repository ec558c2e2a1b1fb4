"""Read one SQL expression with DuckDB's parser, and admit nothing around it.

The SQL that runs is written back from the syntax tree, so none of the user's text is pasted into a
query: a comment, a second statement or an unbalanced bracket cannot reach it.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from functools import cache
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from driftgauge.errors import DataError, first_line, suggestion

Node = dict[str, Any]

USERS_ERRORS = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)
"""What a user's SQL can raise. Other errors are the database's own, such as a full disk."""

_FORBIDDEN = {"SUBQUERY", "WINDOW", "PARAMETER", "STAR", "POSITIONAL_REFERENCE"}
_QUOTES = "Text goes in single quotes, and a column's name with spaces or signs in double quotes."


def read_expression(text: str, wanted: str) -> Node:
    """Return the tree of `text`, or raise a `DataError` that is a clause.

    `wanted` is the clause that says what the text must be.
    """
    tree = _select(text)
    if tree.get("error_type") == "parser":
        raise DataError(f"it is not valid SQL ({tree['error_message']}).")
    if tree["error"] or len(tree["statements"]) != 1:
        raise DataError(f"{wanted}.")
    # Any clause beside the expression makes the tree differ from a bare select of it.
    selected = _selected(tree)
    if len(selected) != 1 or tree != _select_of(selected[0]):
        raise DataError(f"{wanted}.")
    root = selected[0]
    root["alias"] = ""
    if any(node["class"] in _FORBIDDEN for node in walk(root)):
        raise DataError(f"{wanted}, with no subquery, window function or parameter.")
    return root


def write_expression(root: Node) -> str:
    """Return the SQL of a tree."""
    tree = json.dumps(_select_of(root))
    return str(value_of("json_deserialize_sql(?)", tree)).removeprefix("SELECT ")


def value_of(sql: str, *parameters: str) -> Any:
    """Return the value of an expression that reads no table."""
    with _parser().cursor() as cursor:
        return cursor.execute(f"select {sql}", parameters).fetchall()[0][0]


def column_alias(name: str) -> str:
    """Return a name that needs no quoting and, unlike SQL's own, tells `a` from `A`."""
    return f"c_{name.encode().hex()}"


def column_named(name: str, columns: Sequence[str]) -> str:
    """Return the one of `columns` that `name` means: itself, else itself in another case."""
    if name in columns:
        return name
    for column in columns:
        if column.casefold() == name.casefold():
            return column
    raise DataError(f"the data has no column {name!r}{suggestion(name, columns) or '.'}")


def column_nodes(root: Node) -> list[tuple[str, Node]]:
    """Return each mention of a column, with the name that it gives."""
    mentions = (node for node in walk(root) if node["class"] == "COLUMN_REF")
    return [(".".join(node["column_names"]), node) for node in mentions]


def alias_columns(root: Node, columns: Sequence[str]) -> list[str]:
    """Rename the tree's columns by `column_alias`, and return those of `columns` that it uses."""
    used = []
    for name, node in column_nodes(root):
        try:
            used.append(column_named(name, columns))
        except DataError as error:
            raise DataError(f"{error} {_QUOTES}") from error
        node["column_names"] = [column_alias(used[-1])]
    return list(dict.fromkeys(used))


def in_words(error: Exception, columns: Iterable[str]) -> str:
    """Return an error of the database's as the end of a sentence, with the user's column names."""
    message = first_line(error)
    for name in sorted(columns, key=len, reverse=True):
        message = message.replace(column_alias(name), name)
    return f"{message.rstrip('.')}."


def nearest(value: Any) -> Iterator[Node]:
    """Yield the outermost expressions in any part of a tree."""
    if isinstance(value, dict) and "class" in value:
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from nearest(part)


def walk(node: Node) -> Iterator[Node]:
    """Yield `node` and every expression inside it."""
    yield node
    for child in nearest(list(node.values())):
        yield from walk(child)


def wrap(nodes: Iterable[Node], template: str) -> None:
    """Change each node, in place, into the SQL `template`, where any column stands for the node.

    With the template `coalesce(x, 0)`, the node `sum(price)` becomes `coalesce(sum(price), 0)`.
    """
    [shape] = _selected(_select(template))
    for node in list(nodes):
        wrapped = deepcopy(shape)
        for _, slot in column_nodes(wrapped):
            slot.clear()
            slot.update(node)
        node.clear()
        node.update(wrapped)


@cache
def _parser() -> DuckDBPyConnection:
    """Return an empty database that reaches no file or network, for the life of the process."""
    closed = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
    return duckdb.connect(config={"threads": 1, **dict.fromkeys(closed, False)})


def _select_of(root: Node) -> Node:
    """Return the tree of a statement that selects `root` and has no other clause."""
    tree = _select("1")
    _selected(tree)[:] = [root]
    return tree


def _select(text: str) -> Node:
    """Return the tree of `select <text>`, or one that holds the parser's error."""
    tree: Node = json.loads(value_of("json_serialize_sql(?)", f"select {text}"))
    return tree


def _selected(tree: Node) -> list[Node]:
    selected: list[Node] = tree["statements"][0]["node"].get("select_list", [])
    return selected
