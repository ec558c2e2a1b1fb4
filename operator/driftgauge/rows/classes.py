"""One spelling for each class, whether a table writes it as 1, 1.0, true or "Yes"."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.sources.values import Column, Floats, categories, is_numeric, numbers

YES, NO = "1", "0"
OPPOSITES = {"true": "false", "yes": "no", "y": "n", "t": "f"}

_TRUTH = dict.fromkeys(OPPOSITES, YES) | dict.fromkeys(OPPOSITES.values(), NO)
_WHOLE = re.compile(r"(-?\d+)\.0*")


def class_name(value: object) -> str:
    """Return the spelling that all ways to write a class share.

    >>> [class_name(value) for value in (True, " Yes", "1.0", 0, "Spam")]
    ['1', '1', '1', '0', 'spam']
    """
    text = str(value).strip().casefold()
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else _TRUTH.get(text, text)


def class_codes(column: Column) -> tuple[list[str], NDArray[np.intp]]:
    """Return the sorted classes, and each row's index into them: -1 where it is missing or blank.

    >>> class_codes(pa.array(["yes", "0", None, "TRUE", ""]))
    (['0', '1'], array([ 1,  0, -1,  1, -1]))
    """
    if pa.types.is_null(column.type):
        return [], np.full(len(column), -1)
    distinct = pc.unique(column)
    spelled = categories(distinct).fill_null("").to_pylist()
    if not is_numeric(column.type):  # Numbers have one spelling, and scores are many.
        spelled = list(map(class_name, spelled))
    names = sorted(set(spelled) - {""})
    index = {name: at for at, name in enumerate(names)}
    codes = np.array([index.get(name, -1) for name in spelled], np.intp)
    return names, codes[np.asarray(pc.index_in(column, distinct))]


def has_class(column: Column) -> NDArray[np.bool_]:
    """Return which rows are neither missing nor blank."""
    if is_numeric(column.type):
        return ~np.isnan(numbers(column))
    return class_codes(column)[1] >= 0


def class_places(column: Column, classes: Sequence[str]) -> NDArray[np.intp]:
    """Return each row's place in `classes`: just past them for another class, and -1 for none.

    >>> class_places(pa.array(["B", "c", None, "a"]), ["a", "b"]).tolist()
    [1, 2, -1, 0]
    """
    names, codes = class_codes(column)
    places = {name: place for place, name in enumerate(classes)}
    return np.array([*(places.get(name, len(classes)) for name in names), -1], np.intp)[codes]


def is_class(column: Column, name: str | None) -> Floats:
    """Return 1 for each row of this class, and 0 for any other."""
    return np.asarray(class_places(column, [name or ""]) == 0, float)


def probability_columns(columns: Mapping[str, str], known: Sequence[str] | None) -> dict[str, str]:
    """Return `columns.probabilities` with a model's `known` classes if they are the same ones.

    Otherwise they are sorted, since a cluster does not keep the order of a mapping.

    >>> probability_columns({"yes": "p", "no": "q"}, ["0", "1"])
    {'0': 'q', '1': 'p'}
    """
    by_class = {class_name(name): column for name, column in columns.items()}
    if known and sorted(map(class_name, known)) == sorted(by_class):
        return {name: by_class[class_name(name)] for name in known}
    return dict(sorted(columns.items(), key=lambda pair: class_name(pair[0])))


def quantities(column: Column) -> Floats:
    """Return `values.numbers`, with yes as 1 and no as 0.

    >>> quantities(pa.array(["yes", "2.5", "No", "?"])).tolist()
    [1.0, 2.5, 0.0, nan]
    """
    values = numbers(column)
    if pa.types.is_string(column.type) and (words := np.isnan(values)).any():
        names, codes = class_codes(column.filter(words))
        truths = [float(name) if name in (NO, YES) else np.nan for name in names]
        values = values.copy()
        values[words] = np.array([*truths, np.nan])[codes]
    return values
