"""Take out of a message what it quotes of a row, before the message leaves a Job. Pure.

A reader that meets a line or a cell which it cannot read quotes it after "such as" or "as in". That
helps at a terminal, but a status, an Event, a label or a log is read by people with no right to the
data. The words of some libraries are known too.
"""

import re

from driftgauge.api.uris import HIDDEN

_OURS = r"\bsuch as |\bas in "
_OF_PYTHON = r"convert string to float: |int\(\) with base \d+: "
_OF_ARROW = r"parse string: "
_OF_POSTGRES = r"syntax for type [\w ]+: "
# The last quote is optional, since a long message is cut short.
_REPR = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?"""
_EXCERPT = re.compile(f"({_OURS}|{_OF_PYTHON}|{_OF_ARROW}|{_OF_POSTGRES})(?:{_REPR})")
# DuckDB escapes no quote, so the value ends where its sentence goes on.
_EXCERPT_OF_DUCKDB = re.compile(
    r"""((?:Conversion|Invalid Input) Error: [^'"]*)"""
    r"""['"].*?['"](?= to |, expected| according| when casting|\.? *$)"""
)


def without_excerpts(message: str) -> str:
    """Return the message with each quoted line or cell hidden.

    >>> without_excerpts("it has 2 malformed lines, such as 'ann,31'; check the 'header'")
    "it has 2 malformed lines, such as ***; check the 'header'"
    """
    return _EXCERPT.sub(rf"\1{HIDDEN}", _EXCERPT_OF_DUCKDB.sub(rf"\1{HIDDEN}", message))
