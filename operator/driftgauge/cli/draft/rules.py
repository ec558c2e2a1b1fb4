"""Propose a few rules for `quality` that hold in every row that was seen."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.api.checks.quality import QualityRule
from driftgauge.cli.draft.guessing import Guess
from driftgauge.slicing.spelling import identifier, literal
from driftgauge.sources.values import is_numeric

_OF_EACH_KIND = 2
_MOST_CATEGORIES = 6
_ROWS_OF_THE_RAREST = 20
"""Where a category has fewer rows, there are likely others that were not seen."""
_LONGEST_NAME = 200
_LONGEST_CATEGORY = 40

Values = Sequence[pa.ChunkedArray]
"""One column, in each sample that has it."""


def propose_rules(reference: pa.Table, current: pa.Table, guess: Guess) -> list[QualityRule]:
    """Return rules on the columns of `current`, given the first rows of both sources."""
    seen = {
        name: [rows[name] for rows in (reference, current) if name in rows.column_names]
        for name in current.column_names
        if 0 < len(name) <= _LONGEST_NAME and name.isprintable()
    }
    others = {guess.timestamp, guess.id, guess.label, guess.model_version, *guess.ignore}
    # A logged prediction comes first, as a rule on it says the most.
    names = sorted((n for n in seen if n not in others), key=lambda n: n != guess.prediction)

    def proposed(suffix: str, ending: Callable[[Values], str | None]) -> Iterator[QualityRule]:
        for name in names:
            if words := ending(seen[name]):
                yield QualityRule(name=f"{name}-{suffix}", expect=f"{identifier(name)} {words}")

    rules: list[QualityRule] = []
    for kind in (("in-range", _range), ("is-known", _categories), ("is-present", _presence)):
        rules += islice(proposed(*kind), _OF_EACH_KIND)
    if guess.id and guess.id in seen:  # It is guessed only where no value repeats.
        rules.insert(0, QualityRule(name=f"{guess.id}-is-unique", unique=[guess.id]))
    return rules


def _range(samples: Values) -> str | None:
    """Return a bound of 0, or of 0 and 1, that holds. The extremes seen would soon be passed."""
    if not all(is_numeric(column.type) for column in samples):
        return None
    values = np.concatenate([column.drop_null().to_numpy() for column in samples])
    values = values[~np.isnan(values)]
    if len(values) < _ROWS_OF_THE_RAREST or not _has_values(samples) or values.min() < 0:
        return None
    return "between 0 and 1" if values.max() <= 1 else ">= 0"


def _categories(samples: Values) -> str | None:
    """Return the test for a column of a few short texts, of which none is rare."""
    if not (all(column.type == pa.string() for column in samples) and _has_values(samples)):
        return None
    counts = pc.value_counts(pa.chunked_array(chain(*(c.drop_null().chunks for c in samples))))
    if not 2 <= len(counts) <= _MOST_CATEGORIES:
        return None
    values = sorted(counts.field("values").to_pylist())
    is_short = all(len(text) <= _LONGEST_CATEGORY and text.isprintable() for text in values)
    if not is_short or min(counts.field("counts").to_pylist()) < _ROWS_OF_THE_RAREST:
        return None
    return f"in ({', '.join(literal(text, pa.string()) for text in values)})"


def _presence(samples: Values) -> str | None:
    return None if any(map(_missing, samples)) else "is not null"


def _has_values(samples: Values) -> bool:
    return all(_missing(column) < len(column) for column in samples)


def _missing(column: pa.ChunkedArray) -> int:
    return int(pc.sum(pc.is_null(column, nan_is_null=True)).as_py() or 0)
