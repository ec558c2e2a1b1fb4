"""Read a SQL condition on a single row. Errors are `DataError`s that are clauses.

`driftgauge validate` uses this without any data, so it imports neither Arrow nor NumPy.
"""

import duckdb
from duckdb import DuckDBPyConnection

from driftgauge.checks.sql.syntax import (
    Node,
    column_nodes,
    in_words,
    read_expression,
    wrap,
    write_expression,
)
from driftgauge.errors import DataError

_ONE_CONDITION = "it must be one condition on a single row, such as age >= 18"


def read_condition(text: str) -> Node:
    """Return the tree of a condition that names at least one column."""
    root = read_expression(text, _ONE_CONDITION)
    if not column_nodes(root):
        raise DataError("it names no column; only text goes in single quotes.")
    return root


def check_condition(database: DuckDBPyConnection, text: str) -> None:
    """Raise where a condition is wrong whatever the data is."""
    root = read_condition(text)
    wrap((node for _, node in column_nodes(root)), "null")
    try:
        type_of_condition(database, write_expression(root), table="range(1)")
    except duckdb.CatalogException as error:
        raise DataError(in_words(error, [])) from error
    except duckdb.Error:
        return  # It may come of not knowing the columns' types.


def type_of_condition(database: DuckDBPyConnection, condition: str, table: str) -> str:
    """Run `condition` on the one row of `table`, and return the type of its value.

    An aggregate raises a `DataError`. Any other fault raises DuckDB's own error.
    """
    try:
        database.execute(f"select 1 from {table} where ({condition}) is null").fetchall()
    except duckdb.BinderException as error:
        if "aggregates" in str(error) or "UNNEST" in str(error):
            raise DataError(f"{_ONE_CONDITION}; for an aggregate, use a KPI.") from error
        raise
    # The rows go through `try`, which refuses some conditions, such as a random one.
    [(kind, _)] = database.execute(
        f"select typeof({condition}), try({condition}) is null from {table}"
    ).fetchall()
    return str(kind)
