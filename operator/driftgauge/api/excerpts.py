"""Take out of a message what it quotes of a row, before the message leaves a Job. Pure.

A reader that meets a line or a cell which it cannot read quotes it after "such as" or "as in". That
helps at a terminal, but a status, an Event, a label or a log is read by people with no right to the
data. The words of some libraries are known too.
"""

import re

from driftgauge.api.uris import HIDDEN

_OURS = r"\bsuch as |\bas in "
_OF_PYTHON = r"convert string to float: |int\(\) with base \d+: "
# The last quote is optional, since a long message is cut short.
_REPR = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?"""
_EXCERPT = re.compile(f"({_OURS}|{_OF_PYTHON})(?:{_REPR})")
# The others escape no quote, so a value ends only where its sentence goes on, or with the message.
_EXCERPT_OF_ARROW = re.compile(r"(parse string: )'(?:.*'(?= as a scalar)|.*)", re.DOTALL)
_EXCERPT_OF_POSTGRES = re.compile(r'(syntax for type [\w ]+: )".*', re.DOTALL)
_EXCERPT_OF_DUCKDB = re.compile(
    r"""((?:Conversion|Invalid Input) Error: [^'"]*)"""
    r"""['"].*?['"](?= to |, expected| according| when casting|\.? *$)"""
)


def without_excerpts(message: str) -> str:
    """Return the message with each quoted line or cell hidden.

    >>> without_excerpts("it has 2 malformed lines, such as 'ann,31'; check the 'header'")
    "it has 2 malformed lines, such as ***; check the 'header'"
    """
    for excerpt in (_EXCERPT_OF_ARROW, _EXCERPT_OF_POSTGRES, _EXCERPT_OF_DUCKDB, _EXCERPT):
        message = excerpt.sub(rf"\1{HIDDEN}", message)
    return message
