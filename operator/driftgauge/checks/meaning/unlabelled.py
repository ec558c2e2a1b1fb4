"""Work out the target where the reference has no labels: from the manifest and the predictions."""

from functools import partial
from typing import Literal

import pyarrow as pa

from driftgauge.api.monitor import MonitorSpec, Task
from driftgauge.checks.meaning.describing import Describing, decisions_on
from driftgauge.checks.meaning.target import Target
from driftgauge.checks.meaning.task import holds_numbers, is_probability
from driftgauge.errors import DataError, InsufficientDataError
from driftgauge.models.model import Model
from driftgauge.rows.classes import NO, YES, class_name, has_class
from driftgauge.rows.roles import Roles
from driftgauge.verdict.wording import quoted_list

_NO_LABEL = "__no_label"


def describe_unlabelled(
    spec: MonitorSpec, roles: Roles, model: Model | None, rows: pa.Table, *, computed: bool
) -> Target:
    """Return what `describe_target` would, as far as it shows without labels.

    Only a binary target has more than its task. Its `classes` may lack the negative one.
    """
    rows = rows.filter(has_class(rows[roles.prediction]))
    if not len(rows):
        raise InsufficientDataError("No row of the reference has a prediction.")
    rows = rows.append_column(_NO_LABEL, pa.nulls(len(rows), pa.string()))
    roles = roles.model_copy(update={"label": _NO_LABEL})
    decisions = partial(decisions_on, model, roles, rows)
    return _Unlabelled(spec, roles, model, rows, computed, decisions).target()


class _Unlabelled(Describing):
    @property
    def _is_score(self) -> bool:
        """Whether the predictions are numbers that name no two classes."""
        if not holds_numbers(self.prediction):
            return False
        if self.known:
            return self.computed or not set(self.predicted) <= set(self.known)
        are_whole = all(name.removeprefix("-").isdigit() for name in self.predicted)
        return len(self.predicted) > 2 or not are_whole

    def _task_of_values(self, *, is_regressor: bool) -> tuple[Task, str]:
        if is_regressor:
            return "regression", "as the model is a regressor"
        if not self._is_score:
            task: Task = "binary" if len(self.predicted) <= 2 else "multiclass"
            return task, "as the predictions are classes"
        if self.settings.threshold is not None:
            return "binary", "as checks.performance.threshold is set"
        if is_probability(self.prediction):
            return "binary", "as the predictions lie between 0 and 1"
        return "regression", "as the predictions are no probabilities"

    def _amounts(self, task: Task) -> Target:
        return Target(task=task)

    def _classes(self, task: Task) -> Target:
        if task != "binary":
            return Target(task=task)
        scored, given = self._is_score, self.settings.positive_class
        named = set(self.known or ([] if scored else self.predicted))
        named_by: Literal["predictions"] | None = "predictions" if named else None
        if len(named) < 2 and given is not None:
            named.add(class_name(given))
        # Beside a class that only the manifest names, the other may have any name, such as -1.
        are_digits = named <= {NO, YES} and (named_by or given is None)
        classes = [NO, YES] if are_digits else self._counted(task, named)
        return self._binary(Target(task=task, classes=classes, named_by=named_by, scored=scored))

    def _likely_positive(self, classes: list[str], scored: bool) -> tuple[str, str]:
        named = quoted_list(classes) + ("" if len(classes) == 2 else " and its opposite")
        raise DataError(
            f"With no labels of both classes, nothing shows which of {named} is the positive "
            "class; set checks.performance.positiveClass, with enabled: false if there are no "
            "labels."
        )
