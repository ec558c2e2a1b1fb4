"""Tell what kind of model made some predictions, from them and their labels. Pure."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.api.base import MAX_CLASSES
from driftgauge.api.monitor import Task
from driftgauge.errors import DataError
from driftgauge.rows.classes import NO, YES, class_codes, has_class
from driftgauge.sources.values import Column, Floats, is_numeric, numbers

_MOST_NUMBERED_CLASSES = 30
_FEWEST_ORDERED_AMOUNTS, _MOST_ORDERED_CLASSES = 5, 10
"""Up to four ordered values are grades such as low, mid and high. Over ten are counts. Between
them lie ratings, which are modelled both ways."""
_NEAR_MISSES = 0.75
"""Mistakes are near misses where they are at most this share of the size that chance gives."""


def infer_task(prediction: Column, label: Column, *, is_regressor: bool) -> tuple[Task, str]:
    """Return the task of a model that neither ranks nor states its classes, and the reason.

    >>> infer_task(pa.array([0.2, 0.9]), pa.array(["no", "yes"]), is_regressor=False)[0]
    'binary'
    >>> infer_task(pa.array([1.5, 2.2, 2.9]), pa.array([1, 2, 3]), is_regressor=False)[0]
    'regression'
    """
    labels = set(first_classes(label))
    values = labels.union(first_classes(prediction))
    if not holds_numbers(prediction):
        return "binary" if len(values) <= 2 else "multiclass", "as the predictions are classes"
    if len(labels) <= 2:
        two_classes = labels <= {NO, YES, "-1"} or len(values) <= 2
        if two_classes or is_probability(prediction) or not holds_numbers(label):
            return "binary", "as the labels have two values"
    if not holds_numbers(label):
        return "multiclass", "as the labels are classes"
    if is_regressor:
        return "regression", "as the model is a regressor"
    are_whole = all(name.removeprefix("-").isdigit() for name in values)
    if not are_whole or len(values) > _MOST_NUMBERED_CLASSES:
        return "regression", "as the predictions and labels are amounts"
    return _of_whole_numbers(numbers(prediction), numbers(label), len(values))


def _of_whole_numbers(predicted: Floats, actual: Floats, count: int) -> tuple[Task, str]:
    """Numbered classes are mistaken for any other. A count is mistaken for its neighbours."""
    wrong = np.abs(predicted - actual) > 0
    predicted, actual = predicted[wrong], actual[wrong]
    by_chance = np.abs(predicted - np.random.default_rng(0).permutation(actual))
    if count < _FEWEST_ORDERED_AMOUNTS or not by_chance.any():
        return "multiclass", f"as the predictions and labels are {count} whole numbers"
    if np.abs(predicted - actual).mean() > _NEAR_MISSES * by_chance[by_chance > 0].mean():
        return "multiclass", f"as the mistakes among {count} whole numbers follow no order"
    if count > _MOST_ORDERED_CLASSES:
        return "regression", f"as the mistakes among {count} whole numbers are near misses"
    raise DataError(
        f"The predictions and labels are {count} whole numbers, which may be amounts or ordered "
        "classes; set task to regression or multiclass."
    )


def first_classes(column: Column) -> list[str]:
    """Return the sorted classes. Of numbers that are far too many to be classes, return only some.

    Spelling every score or amount would take longer than all else that is done with them.
    """
    distinct = pc.unique(column)
    return class_codes(distinct[: 2 * MAX_CLASSES] if is_numeric(column.type) else distinct)[0]


def holds_numbers(column: Column) -> bool:
    """Return whether most of the values are numbers, however they are stored."""
    if pa.types.is_boolean(column.type):
        return False
    present = np.count_nonzero(has_class(column))
    return bool(2 * np.count_nonzero(~np.isnan(numbers(column))) > present)


def is_probability(column: Column) -> bool:
    """Return whether all of the numbers lie between 0 and 1."""
    values = numbers(column)
    return bool(np.nanmin(values) >= 0 and np.nanmax(values) <= 1)
