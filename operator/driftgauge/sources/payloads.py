"""The rows in the body of a model server's request or response. Pure.

A row is a dict where the body names its values, and a list where it does not. A CSV cell comes as
bytes, because unlike JSON's text it may yet be a number or a flag. A body that cannot be read
raises a `ValueError`, whose text completes "a request that …".
"""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from driftgauge.sources.cells import split_rows

Row = dict[str, Any] | list[Any]

_LISTS_OF_ROWS = ("instances", "predictions", "dataframe_records")
_WRAPPERS = (*_LISTS_OF_ROWS, "dataframe_split", "inputs", "outputs", "data", "features", "values")
_SETTINGS = {"parameters", "params", "configuration", "signature_name", "model_name"}
_OF_AN_ERROR = {"error", "error_code", "detail", "message", "stack_trace"}
_MALFORMED = (ValueError, LookupError, TypeError, EOFError, MemoryError, RecursionError, csv.Error)
_SPACE = re.compile(r"\s*")


def rows_in(body: bytes, content_type: str, known: Collection[str] = ()) -> list[Row]:
    """Return the rows of `body`. `known` are names of columns, which a header or tensor may have.

    >>> rows_in(b'{"instances": [[30, "Oslo"], [41, "Rome"]]}', "application/json")
    [[30, 'Oslo'], [41, 'Rome']]
    >>> rows_in(b"age,zip\\n30,0150", "text/csv", known={"age", "zip"})
    [{'age': b'30', 'zip': b'0150'}]
    """
    content_type = content_type.lower()
    try:
        if body.startswith(b"\x93NUMPY"):
            array = np.load(io.BytesIO(body))
            rows = _json_rows(
                (array.astype(str) if array.dtype.kind in "SV" else array).tolist(), known
            )
        elif body.lstrip().startswith((b"{", b"[")) or "json" in content_type:
            rows = [row for each in documents(body) for row in _json_rows(each, known)]
        elif re.search("csv|text/plain|^$", content_type):
            rows = _csv_rows(body.decode("utf-8-sig"), known)
        else:
            rows = None
    except _MALFORMED as error:
        raise ValueError("is malformed") from error
    if rows is None:
        raise ValueError(f"is {content_type[:40]}, and only CSV, JSON and NumPy are read")
    if not (rows and all(rows)):
        raise ValueError("is empty")
    return rows


def documents(content: bytes) -> Iterator[Any]:
    """Yield the JSON values that follow one another in `content`."""
    text, decoder, at = content.decode("utf-8-sig").strip(), json.JSONDecoder(), 0
    while at < len(text):
        document, at = decoder.raw_decode(text, at)
        yield document
        at = space.end() if (space := _SPACE.match(text, at)) else at


def aligned(answers: list[Row], requests: int) -> list[Row]:
    """Return one of `answers` for each of `requests` rows. A flat list can be laid out either way.

    >>> aligned([[0.1, 0.9]], 2), aligned([[0.1], [0.9]], 1)
    ([[0.1], [0.9]], [[0.1, 0.9]])
    """
    first = answers[0]
    if isinstance(first, dict) and first.keys() <= _OF_AN_ERROR:
        raise ValueError("is an error")
    if len(answers) == requests:
        return answers
    if len(answers) == 1 and isinstance(first, list) and len(first) == requests:
        return [value if isinstance(value, list) else [value] for value in first]
    if len(answers) == 1 and isinstance(first, dict) and len(first) == 1:
        [(name, values)] = first.items()
        if isinstance(values, list) and len(values) == requests:
            return [{name: value} for value in values]
    if requests == 1 and all(isinstance(row, list) and len(row) == 1 for row in answers):
        return [[value for row in answers for value in row]]
    raise ValueError(f"has {len(answers)} rows where the request has {requests}")


def as_vector(values: list[Any]) -> list[Any]:
    """Return `values` with their CSV cells as numbers, unless one is a word."""
    with suppress(ValueError):
        return [float(each or "nan") if isinstance(each, bytes) else each for each in values]
    return values


def _csv_rows(text: str, known: Collection[str]) -> list[Row]:
    lines = list(filter(None, split_rows(io.StringIO(text), ",").values()))
    if len(lines) > 1 and all(cell.strip() in known for cell in lines[0]):
        names = [cell.strip() for cell in lines[0]]
        return [dict(zip(names, map(str.encode, line), strict=True)) for line in lines[1:]]
    return [list(map(str.encode, line)) for line in lines]


def _json_rows(value: Any, known: Collection[str], key: str = "") -> list[Row]:
    """`key` is the field that held `value`."""
    if isinstance(value, list):
        if value and all(isinstance(each, dict) for each in value):
            return [row for each in value for row in _json_rows(each, known)]
        if value and all(isinstance(each, list) for each in value):
            return value
        is_column = key in _LISTS_OF_ROWS or all(isinstance(each, str) for each in value)
        return [[each] for each in value] if is_column else [value]
    if not isinstance(value, dict):
        return [[value]]
    tensors = value.get("inputs") or value.get("outputs")
    if isinstance(tensors, list) and isinstance(tensors[0], dict) and "datatype" in tensors[0]:
        return _tensor_rows(tensors, known)
    if {"columns", "data"} <= value.keys() <= {"columns", "data", "index"}:
        return [dict(zip(value["columns"], row, strict=True)) for row in value["data"]]
    names = [name for name in value if name not in _SETTINGS or name in known]
    only = "instances" if "instances" in names else names[0] if len(names) == 1 else None
    is_wrapper = only in _LISTS_OF_ROWS or (only in _WRAPPERS and only not in known)
    if only and is_wrapper and isinstance(value[only], list | dict):
        return _json_rows(value[only], known, only)
    lengths = {len(value[name]) if isinstance(value[name], list) else None for name in names}
    # One list alone is a vector. Several of one length are columns.
    if None not in lengths and len(lengths) == 1 and (len(names) > 1 or key == "inputs"):
        return _by_row({name: value[name] for name in names})
    return [{name: _bare(value[name]) for name in names}]


def _tensor_rows(tensors: list[dict[str, Any]], known: Collection[str]) -> list[Row]:
    """Read the tensors of the Open Inference protocol, whose data may be flat or nested."""
    columns: dict[str, list[Any]] = {}
    for tensor in tensors:
        values = np.array(tensor["data"], object).reshape(tensor["shape"] or [1])
        columns[tensor["name"]] = values.reshape(len(values), -1).tolist()
    [name, *others] = columns
    return _by_row(columns) if others or name in known else columns[name]


def _by_row(columns: dict[str, list[Any]]) -> list[Row]:
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, map(_bare, row), strict=True)) for row in rows]


def _bare(value: Any) -> Any:
    return value[0] if isinstance(value, list) and len(value) == 1 else value
