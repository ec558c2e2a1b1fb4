"""Which columns the metrics read, and which of their rows can be scored."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.api.base import MAX_CLASSES
from driftgauge.checks.base import Context
from driftgauge.checks.meaning.describing import known_classes
from driftgauge.checks.meaning.target import Target
from driftgauge.rows.classes import class_codes, has_class, is_class, quantities
from driftgauge.rows.rows import Outline
from driftgauge.rows.scoring import CHANCES
from driftgauge.rows.weights import weights_of
from driftgauge.sources.values import Column, Floats, numbers


@dataclass(frozen=True)
class Setup:
    """What all windows' scoring shares."""

    target: Target
    prediction: str
    label: str
    group: str | None
    """Set for a ranking task."""
    model_classes: list[str]
    """Set where the target reads the model's probabilities."""
    computed: bool
    """Whether the prediction is computed, and not logged."""
    weight: str | None
    chances_column: str = CHANCES

    @classmethod
    def of(cls, target: Target, context: Context, rows: Outline) -> "Setup":
        """`rows` is the side that will be scored."""
        roles, label = context.roles, context.spec.columns.label
        assert roles.prediction and label
        classes = target.labels_of(known_classes(context.spec, context.model))
        group = roles.group if target.task == "ranking" else None
        asked = classes if target.asks_model and CHANCES in rows.schema.names else []
        computed = roles.prediction in rows.computed
        return cls(target, roles.prediction, label, group, asked, computed, roles.weight)

    @property
    def columns(self) -> list[str]:
        """What realized metrics read."""
        chances = [self.chances_column] if self.model_classes else []
        return [self.prediction, self.label, *filter(None, [self.group, self.weight]), *chances]

    @property
    def predicts_class(self) -> bool:
        return bool(self.target.classes) and not self.target.scored

    def score(self, rows: pa.Table) -> Floats:
        """Return a binary model's score for the positive class, or a ranking's for its order."""
        return self.target.scores(rows[self.prediction], computed=self.computed)

    def said(self, rows: pa.Table) -> Column:
        """Return the predicted classes, as the labels name them."""
        return self.target.said(rows[self.prediction])

    def is_positive(self, rows: pa.Table) -> Floats:
        """Return 1 where a binary task's label is the positive class, else 0."""
        return is_class(rows[self.label], self.target.positive)

    def weights(self, rows: pa.Table) -> Floats:
        return weights_of(rows, self.weight)

    def has_weight(self, rows: pa.Table) -> NDArray[np.bool_]:
        """Return which rows count. An item that weighs nothing still has its place in a ranking."""
        return self.weights(rows) >= 0 if self.group else self.weights(rows) > 0

    def has_label(self, rows: pa.Table) -> NDArray[np.bool_]:
        return _is_readable(rows[self.label], as_class=bool(self.target.classes))

    def has_prediction(self, rows: pa.Table) -> NDArray[np.bool_]:
        return _is_readable(rows[self.prediction], as_class=self.predicts_class)

    def can_score(self, rows: pa.Table) -> NDArray[np.bool_]:
        return self.has_label(rows) & self.has_prediction(rows) & self.has_weight(rows)

    def can_estimate(self, rows: pa.Table) -> NDArray[np.bool_]:
        """Return which rows have a prediction that still is a probability, if it should be."""
        if not self.target.probability:
            return self.has_prediction(rows)
        scores = quantities(rows[self.prediction])
        return (scores >= 0) & (scores <= 1)

    def strange_classes(self, rows: pa.Table, *, labels: bool = True) -> str | None:
        """Return a sentence on classes that look respelled. Among many, a new one may appear."""
        known, checked = set(self.target.classes), {}
        if labels and known:
            checked[self.label] = rows[self.label]
        if self.predicts_class:
            checked[self.prediction] = self.said(rows)
        for column, values in checked.items():
            found = set(class_codes(values)[0])
            new = sorted(found - known)
            most_new = MAX_CLASSES if found & known else 1
            if len(new) > most_new or (new and self.target.task == "binary"):
                return self.target.strange_sentence(column, new)
        return None

    def chances(self, rows: pa.Table) -> Floats:
        """Return a column of probabilities for each of `model_classes`; NaN in a refused row."""
        column = rows[self.chances_column]
        found = np.full((len(rows), len(self.model_classes)), np.nan)
        answered = numbers(pc.list_flatten(column)).reshape(-1, len(self.model_classes))
        found[np.asarray(column.is_valid())] = answered
        return found


def _is_readable(column: Column, *, as_class: bool) -> NDArray[np.bool_]:
    return has_class(column) if as_class else ~np.isnan(quantities(column))
