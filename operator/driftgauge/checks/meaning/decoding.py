"""Match the classes that a model knows by codes with the labels that they stand for. Pure."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from driftgauge.checks.meaning.direction import rise
from driftgauge.models.matching import CLEAR_DEVIATIONS
from driftgauge.rows.classes import class_name, class_places, is_class
from driftgauge.sources.values import Column, Floats, categories, is_numeric, numbers


def spellings(label: Column) -> dict[str, str]:
    """Return each class with a way that it is written, in the order of a label encoder."""
    distinct = pc.unique(label).drop_null()
    is_sortable = is_numeric(label.type) or pc.all(pc.utf8_is_digit(categories(distinct))).as_py()
    written = categories(distinct).drop_null().to_pylist()
    ordered = sorted(written, key=float) if is_sortable else sorted(written)
    return {class_name(text): text for text in ordered}


def are_encoded(said: Sequence[str], labels: Sequence[str]) -> bool:
    """Return whether predicted classes may be other names for the labels.

    >>> are_encoded(["0", "1", "2"], ["1", "2", "3"]), are_encoded(["0", "1"], ["0", "1", "2"])
    (True, False)
    """
    if set(said) <= set(labels) or len(labels) < 2:
        return False
    if (numbers(pa.array([*said, *labels])) % 1 > 0).any():
        return False
    is_renamed = len(said) == len(labels) and set(said).isdisjoint(labels)
    return is_renamed or set(said) <= set(_codes(len(labels)))


def decode_scores(known: Sequence[str], scores: Floats, label: Column) -> dict[str, str] | None:
    """Return the labels of two classes, given the chances of the second. None where in doubt."""
    first, second = spellings(label)
    found = rise(scores, is_class(label, second))
    if not found and list(known) != _codes(2):
        return None
    return dict(zip(known, (second, first) if found < 0 else (first, second), strict=True))


def decode_classes(known: Sequence[str], said: Column, label: Column) -> dict[str, str] | None:
    """Return the label of each of the `known` classes that were `said`. None where in doubt.

    It is empty where their own names do about as well. Otherwise codes are taken in a label
    encoder's order unless another is right more often. Any other order must be clearly better than
    each that swaps two of its classes.
    """
    from scipy.optimize import linear_sum_assignment

    labels = list(spellings(label))
    are_codes = set(known) <= set(_codes(len(labels)))
    known = _codes(len(labels)) if are_codes else known
    counts = count_pairs(said, known, label, labels)
    best = linear_sum_assignment(counts, maximize=True)[1]
    matched = counts[:, best]
    as_named = counts[np.equal.outer(np.array(known), np.array(labels))].sum()
    if as_named and np.trace(matched) - as_named <= CLEAR_DEVIATIONS * np.sqrt(as_named):
        return {}
    by_chance = counts.sum(axis=1) @ counts.sum(axis=0) / max(counts.sum(), 1)
    in_order = np.trace(counts)
    beats_chance = in_order - by_chance > CLEAR_DEVIATIONS * np.sqrt(counts.sum()) / 2
    if are_codes and beats_chance and in_order == np.trace(matched):
        return dict(zip(known, labels, strict=True))
    kept, swapped = np.add.outer(*[np.diag(matched)] * 2), matched + matched.T
    is_clear = kept - swapped > CLEAR_DEVIATIONS * np.sqrt(kept + swapped)
    if (is_clear | np.eye(len(labels), dtype=bool)).all():
        return {name: labels[place] for name, place in zip(known, best, strict=True)}
    return None


def count_pairs(
    said: Column, known: Sequence[str], label: Column, labels: Sequence[str], weight: ArrayLike = 1
) -> Floats:
    """Count the rows of each predicted class and label."""
    # The last row and column take other classes, and rows that have none.
    counts = np.zeros((len(known) + 1, len(labels) + 1))
    np.add.at(counts, (class_places(said, known), class_places(label, labels)), weight)
    return counts[:-1, :-1]


def _codes(count: int) -> list[str]:
    return [str(code) for code in range(count)]
