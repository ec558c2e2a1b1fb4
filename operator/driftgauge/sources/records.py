"""JSON: one object a line, objects one after another, or an array of objects.

Arrow parses a block whose records are all sound and keep their types. Python's decoder takes the
others, where a broken record costs only itself, and arrays, which must be whole.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from driftgauge.sources.conversion import column_of
from driftgauge.sources.files import DamagedFileError
from driftgauge.sources.parsing import Parsing
from driftgauge.sources.request import flattened
from driftgauge.sources.table import counted
from driftgauge.sources.type_inference import MIXED

Record = dict[str, Any]

_BLOCK_CHARACTERS = 2**22
_LARGEST_RECORD = 2**26
_RECORDS_AT_ONCE = 5000
_MOST_FIELDS = 50_000
_ADVICE = "write one object for each row, as pandas does with orient='records'"
_DECODER = json.JSONDecoder()
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*")
# This cannot lie inside a string, whose closing quote is followed by one of , : ] and }.
_JOINT = re.compile(r'\} *(?=\{\s*"[^\s,:\]}])')


def read_records(text: IO[str], parsing: Parsing) -> Iterator[pa.Table]:
    """Yield the records as tables, with nested fields as columns `a.b`."""
    may_be_wrapped = not (parsing.is_in_folder or parsing.reading.source.query)
    for block in _blocks(text):
        quick = _parsed_by_arrow(block) if isinstance(block, str) else None
        for table in [quick] if quick else tables_of(_records(block, parsing), parsing.remarks):
            if may_be_wrapped and table.num_rows == 1 and _wraps_rows(table.schema):
                raise DamagedFileError(f"its rows are inside one object; {_ADVICE}")
            may_be_wrapped = False
            yield table


def _blocks(text: IO[str]) -> Iterator[str | list[Record]]:
    """Yield text whose records each start a line, or decoded records where they do not."""
    rest, lines, more = "", 1, text.read(_BLOCK_CHARACTERS)
    is_array = more.lstrip().startswith("[")
    while more and len(rest) < _LARGEST_RECORD:
        block = rest + more if is_array else _JOINT.sub("}\n", rest + more)
        more = text.read(_BLOCK_CHARACTERS)
        cut = block.rfind("\n{") + 1 if more else len(block)
        if is_array or not cut:
            records, cut = _decoded(block)
            yield records
        else:
            yield block[:cut]
        rest, lines = block[cut:], lines + block.count("\n", 0, cut)
    if rest.startswith("{"):
        raise DamagedFileError(f"it is not valid JSON at line {lines}, or is cut short there")
    if rest:
        raise DamagedFileError(f"its rows are not JSON objects; {_ADVICE}")


def _decoded(text: str) -> tuple[list[Record], int]:
    """Return the objects that `text` starts with, and where something else begins."""
    records, at = [], 0
    with suppress(ValueError, RecursionError):
        while between := _BETWEEN_RECORDS.match(text, at):
            at = between.end()
            if not text.startswith("{", at):
                break
            record, at = _DECODER.raw_decode(text, at)
            records.append(record)
    return records, at


def _records(block: str | list[Record], parsing: Parsing) -> list[Record]:
    if not isinstance(block, str):
        return block
    records = []
    for piece in re.split(r"\n(?=\{)", block):
        sound, end = _decoded(piece)
        records += sound
        parsing.malformed(piece[end:])
    return records


def _wraps_rows(schema: pa.Schema) -> bool:
    """Whether a lone object looks like `{"data": [{...}]}`, or like pandas' column by column."""
    lists = [kind.value_type for kind in schema.types if pa.types.is_list(kind)]
    by_row_number = all(re.search(r"\.\d+$", name) for name in schema.names)
    return by_row_number or any(map(pa.types.is_nested, lists))


def _parsed_by_arrow(block: str) -> pa.Table | None:
    if not block.lstrip().startswith("{"):  # A first `null` crashes Arrow, and the process with it.
        return None
    content = pa.py_buffer(block.encode())
    options = pa.json.ReadOptions(use_threads=False, block_size=len(content) + 1)
    try:
        table = pa.json.read_json(content, options)
        as_text = pa.schema(_times_as_text(pa.struct(table.schema)))
        if as_text != table.schema:
            # Arrow turns text into times and forgets whether they had an offset.
            table = pa.json.read_json(content, options, pa.json.ParseOptions(as_text))
        table.validate()  # Arrow loses the nulls that a column's first lists start with.
    except pa.ArrowInvalid:
        return None
    table = flattened(table)
    floats = [column for column in table.columns if column.type == pa.float64()]
    has_rounded_ids = any((pc.max(pc.abs(column)).as_py() or 0) >= 2**63 for column in floats)
    return None if has_rounded_ids else table


def _times_as_text(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_times_as_text(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(_times_as_text(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else kind


def tables_of(records: list[Record], remarks: list[str]) -> Iterator[pa.Table]:
    """Yield decoded `records` as tables. What is left out is added to `remarks`."""
    for first in range(0, len(records), _RECORDS_AT_ONCE):
        some = records[first : first + _RECORDS_AT_ONCE]
        rows = [dict(_leaves(row)) if dict in map(type, row.values()) else row for row in some]
        names = dict.fromkeys(chain.from_iterable(rows))
        if len(names) > _MOST_FIELDS:
            raise DamagedFileError(f"it has over {_MOST_FIELDS:,} fields; {_ADVICE}")
        columns = [
            _column(name, list(map(dict.get, rows, repeat(name))), remarks) for name in names
        ]
        yield pa.table([array for _, array in columns], pa.schema(field for field, _ in columns))


def _leaves(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _column(name: str, values: list[Any], remarks: list[str]) -> tuple[pa.Field, pa.Array]:
    """Values of several types become text, for type inference to settle. So do a log's cells."""
    kinds = set(map(type, values)) - {type(None)}
    array = column_of(values, _as_text)
    if array.type == pa.binary():
        array = array.cast(pa.string())
    if array.type == pa.string() and list in kinds:
        # Lists cannot be read back from text, so a few other values must not turn them into it.
        vectors = [value if _is_vector(value) else None for value in values]
        others = vectors.count(None) - values.count(None)
        if others < len(vectors) - vectors.count(None):
            remarks.append(
                f"has {counted(others, 'value')} of {name!r} other than a list of numbers, left out"
            )
            array = column_of(vectors, _as_text)
    is_mixed = array.type == pa.string() and kinds != {str}
    return pa.field(name, array.type, metadata=MIXED if is_mixed else None), array


def _is_vector(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {int, float, type(None)}


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return value if isinstance(value, str) else json.dumps(value, default=str)
