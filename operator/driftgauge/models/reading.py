"""How one model's answers are read. `choosing` decides that once, and it holds for all. Pure."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.models.answers import Answer
from driftgauge.sources.values import Floats, categories

Kind = Literal["values", "probabilities", "logits", "scores", "labels"]
"""Logits become probabilities. Of scores, one for each class, only the highest has a meaning."""


class Part(NamedTuple):
    """One column of one output."""

    output: str
    column: int = 0

    def values(self, answer: Answer) -> NDArray[Any]:
        if self.output not in answer or self.column >= answer[self.output].width:
            raise ValueError("its answer no longer has the outputs that it had for the reference")
        return answer[self.output].values[:, self.column]

    def numbers(self, answer: Answer) -> Floats:
        """Return its values, with NaN for all that is not a finite number."""
        values = np.asarray(pd.to_numeric(self.values(answer), errors="coerce"), np.float64)
        return np.where(np.isfinite(values), values, np.nan)

    def texts(self, answer: Answer) -> pa.Array:
        return categories(pa.array(self.values(answer), from_pandas=True))


@dataclass(frozen=True)
class Reading:
    """Which parts of an answer are the prediction, and what they are."""

    kind: Kind
    parts: tuple[Part, ...]
    words: str
    """The same, for people."""
    classes: tuple[str, ...] | None = None
    """Every class, in the order of its columns, where they are known."""
    codes: tuple[str, ...] | None = None
    """What labels say in place of `classes`, where the manifest has renamed those."""
    decision: Part | None = None
    """Where the model also says which class it serves."""
    served_as: tuple[str | None, ...] = ()
    """What `decision` calls each of more than two classes, or None where it was never seen to."""
    possible_decisions: tuple[Part, ...] = ()
    """Where several outputs may each say which of two classes it serves."""

    @property
    def gives_labels(self) -> bool:
        return self.kind in ("labels", "scores")

    def read(self, answer: Answer) -> Floats | pa.Array:
        """Return a matrix with a column for each class or value, or the classes as text."""
        if self.kind == "labels":
            texts = self.parts[0].texts(answer)
            if self.codes is None:
                return texts
            return pa.array(self.classes).take(pc.index_in(texts, pa.array(self.codes)))
        matrix = np.column_stack([part.numbers(answer) for part in self.parts])
        if self.kind == "values":
            return matrix
        if len(self.parts) == 1:  # A booster gives only the second class's probability.
            matrix = np.hstack([1 - matrix, matrix])
        if self.kind == "logits":
            matrix = np.exp(matrix - matrix.max(axis=1, keepdims=True))
            matrix /= matrix.sum(axis=1, keepdims=True)
        matrix[np.isnan(matrix).any(axis=1)] = np.nan
        return likeliest(matrix, self.classes or ()) if self.kind == "scores" else matrix

    def served(self, answer: Answer, chances: Floats) -> pa.Array:
        """Return the class that the model serves beside `chances`. It needs `served_as`."""
        assert self.decision is not None
        favourites = likeliest(chances, self.classes or ())
        said, known = self.decision.texts(answer), pa.array(self.served_as, pa.string())
        named = pa.array(self.classes).take(pc.index_in(said, known, skip_nulls=True))
        # A new word is the likeliest class's, if that has none yet. Else it is a class of its own.
        is_unseen = known.is_null().take(chances.argmax(axis=1))
        return pc.coalesce(named, pc.if_else(is_unseen, favourites, said))


def likeliest(matrix: Floats, classes: tuple[str, ...] | list[str]) -> pa.Array:
    """Return the class of each row's highest column, or null where the row has no values."""
    places = pa.array(matrix.argmax(axis=1), mask=np.isnan(matrix[:, 0]))
    return pa.array(classes, pa.string()).take(places)
