"""Columns that vanished or changed type."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from driftgauge.api.reasons import Reason
from driftgauge.api.result import Finding
from driftgauge.checks.base import Observed
from driftgauge.profile.layout import UNSEEN, ColumnLayout
from driftgauge.profile.reference import Reference
from driftgauge.sources.values import is_numeric, numbers


def schema_findings(
    reference: Reference, current: pa.Schema, window: Observed
) -> Iterator[Finding]:
    """Yield a finding for each of the reference's columns that is gone, or has another type.

    Text whose values all read as numbers is no change: a CSV file cannot tell the two apart.
    """
    layout, types = reference.layout, dict(zip(current.names, current.types, strict=True))
    known = reference.sample.schema
    for name, (index, *_) in layout.features.items():
        column, labels = layout.columns[index], {"feature": name}
        buckets = window.counts.buckets[0, layout.buckets_of(index)]
        if name not in types:
            message = f"{name} is in the reference but not in the current data"
            yield Finding(reason=Reason.COLUMN_MISSING, labels=labels, message=message)
        elif unreadable := window.counts.unreadable[index]:
            message = (
                f"{name} was numeric, and is other text in {unreadable:,} of {window.rows:,} rows"
            )
            yield Finding(reason=Reason.TYPE_CHANGED, labels=labels, message=message)
        elif column.name == name and (before := known.field(name).type) != types[name]:
            all_new = buckets[len(column.common) + UNSEEN :].sum() == window.rows
            if buckets[-1] < window.rows and _changed(column, before, types[name], all_new=all_new):
                message = f"{name} held {_word(before)}, and now holds {_word(types[name])}"
                yield Finding(reason=Reason.TYPE_CHANGED, labels=labels, message=message)


def _changed(column: ColumnLayout, before: pa.DataType, now: pa.DataType, *, all_new: bool) -> bool:
    if _word(before) == _word(now) or pa.types.is_null(before):
        return False
    if column.kind == "numeric":
        return not pa.types.is_string(now)
    # Codes are the same categories whether they are stored as numbers or as text.
    held_words = len(column.known) > 0 and np.isnan(numbers(column.known["value"])).all()
    return bool(held_words and is_numeric(now) and all_new)


def _word(kind: pa.DataType) -> str:
    if is_numeric(kind) or pa.types.is_boolean(kind):
        return "numbers"
    return "text" if pa.types.is_string(kind) else f"values of type {kind}"
