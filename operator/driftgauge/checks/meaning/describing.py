"""Work out the target from the manifest, the model and labelled rows of the reference.

What the manifest sets is taken as it is. The rest is inferred and written down in
`Target.assumed`. Where the evidence leaves doubt, a `DataError` names the setting that ends it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from driftgauge.api.base import MAX_CLASSES
from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.api.monitor import MonitorSpec, Task
from driftgauge.checks.meaning.decoding import (
    are_encoded,
    count_pairs,
    decode_classes,
    decode_scores,
    spellings,
)
from driftgauge.checks.meaning.direction import lower_ranks_first, rise
from driftgauge.checks.meaning.target import Target
from driftgauge.checks.meaning.task import first_classes, holds_numbers, infer_task, is_probability
from driftgauge.errors import DataError, InsufficientDataError, suggestion
from driftgauge.models.model import Model
from driftgauge.models.thresholds import JUST_ABOVE, Decisions, served_threshold
from driftgauge.rows.classes import (
    NO,
    YES,
    class_codes,
    class_name,
    has_class,
    is_class,
    probability_columns,
    quantities,
)
from driftgauge.rows.roles import Roles
from driftgauge.rows.weights import weights_of
from driftgauge.sources.values import Column, Floats
from driftgauge.verdict.wording import quoted, quoted_list

_DEFAULT_THRESHOLD = 0.5
DECIDED_ROWS = 5000
"""A threshold that only a model's decisions show is found to about one row in this many."""
_AS_SET = "as the manifest says"


def describe_target(
    spec: MonitorSpec,
    roles: Roles,
    model: Model | None,
    rows: pa.Table,
    *,
    computed: bool,
    decisions: Callable[[], Decisions | None] | None = None,
) -> Target:
    """Return the target of `rows`, whose prediction was logged or `computed`.

    The model is asked for its decisions on them, unless `decisions` gives those of other rows.
    """
    has_both = has_class(rows[roles.label]) & has_class(rows[roles.prediction])
    if not has_both.any():
        raise InsufficientDataError("No row has both a prediction and a label.")
    decisions = decisions or partial(decisions_on, model, roles, rows)
    return Describing(spec, roles, model, rows.filter(has_both), computed, decisions).target()


def decisions_on(model: Model | None, roles: Roles, rows: pa.Table) -> Decisions | None:
    """Return what a model of two classes serves for the first of `rows`."""
    if model is None or not set(roles.inputs) <= set(rows.column_names):
        return None
    return model.decisions(rows[:DECIDED_ROWS].select(roles.inputs))


def known_classes(spec: MonitorSpec, model: Model | None) -> list[str]:
    """Return the classes of the computed prediction and probabilities, in their order."""
    stated = model.reading.classes if model and model.reading else None
    logged = probability_columns(spec.columns.probabilities, stated)
    return [class_name(name) for name in logged or stated or ()]


@dataclass
class Describing:
    """The steps of `describe_target`."""

    spec: MonitorSpec
    roles: Roles
    model: Model | None
    rows: pa.Table
    computed: bool
    decisions: Callable[[], Decisions | None]
    assumed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.settings = self.spec.checks.performance or PerformanceSpec()
        self.prediction, self.label = self.rows[self.roles.prediction], self.rows[self.roles.label]
        self.labels, self.predicted = first_classes(self.label), first_classes(self.prediction)
        self.known = known_classes(self.spec, self.model)

    def target(self) -> Target:
        (task, why), settings = self._task(), self.settings
        self.assumed["task"] = f"{task}, {why}"
        target = self._amounts(task) if task in ("regression", "ranking") else self._classes(task)
        if settings.threshold is not None and not target.scored:
            raise DataError("checks.performance.threshold needs a binary model's score; remove it.")
        if settings.direction and not (target.scored or task == "ranking"):
            raise DataError("checks.performance.direction needs a score or a ranking; remove it.")
        if settings.positive_class is not None and task != "binary":
            raise DataError(
                f"checks.performance.positiveClass has no use in a {task} task; remove it."
            )
        return target.model_copy(update={"assumed": self.assumed, "notes": self.notes})

    def _task(self) -> tuple[Task, str]:
        """Return the task, and the reason."""
        if self.spec.task:
            return self.spec.task, _AS_SET
        if self.roles.group:
            return "ranking", "as columns.group is set"
        if self.known:
            why = f"as the predictions are of {len(self.known)} classes"
            return "binary" if len(self.known) == 2 else "multiclass", why
        is_regressor = bool(self.model and self.model.traits.is_regressor)
        return self._task_of_values(is_regressor=is_regressor)

    def _task_of_values(self, *, is_regressor: bool) -> tuple[Task, str]:
        if self._decoded_classes and not is_regressor:
            why = "as the predictions are codes for the labels"
            return "binary" if len(self.labels) == 2 else "multiclass", why
        return infer_task(self.prediction, self.label, is_regressor=is_regressor)

    def _amounts(self, task: Task) -> Target:
        for role, column in (("prediction", self.prediction), ("label", self.label)):
            if not holds_numbers(column) and not set(class_codes(column)[0]) <= {NO, YES}:
                raise DataError(
                    f"A {task} model needs numbers, and columns.{role} holds "
                    f"{quoted_list(class_codes(column)[0])}; correct the column or the task."
                )
        gains, lower_wins = quantities(self.label), False
        if task == "ranking":
            shown = not self.settings.direction and lower_ranks_first(
                quantities(self.prediction), gains, self.rows[self.roles.group]
            )
            lower_wins = self._direction(shown, "ranks first")
        return Target(task=task, typical_label=float(np.nanmedian(gains)), lower_wins=lower_wins)

    def _classes(self, task: Task) -> Target:
        labels, predicted = class_codes(self.label)[0], self.predicted
        are_codes = len(labels) == 2 and set(predicted) == {NO, YES}
        name_classes = are_codes or len({*labels, *predicted}) <= 2
        scored = task == "binary" and holds_numbers(self.prediction) and not name_classes
        target = Target(task=task, scored=scored, decoded=self._decoded(scored))
        said = target.said(self.prediction)
        predicted = [] if scored else class_codes(said)[0]
        if not scored and not set(labels) & set(predicted):
            raise DataError(
                f"The labels are {quoted_list(labels)} and the predictions "
                f"{quoted_list(predicted)}, which name no class alike; {self._remedy}, or set task."
            )
        classes = self._counted(task, {*labels, *predicted})
        if len(labels) < 2:
            raise InsufficientDataError(
                f"Every label of the reference is {quoted_list(labels)}; if only positives are "
                "logged, set data.labels.default."
            )
        found: dict[str, object] = {"classes": classes}
        if not scored:
            weight = np.nan_to_num(weights_of(self.rows, self.roles.weight))
            found["mistaken_for"] = _mistakes(classes, said, self.label, weight)
        target = target.model_copy(update=found)
        return self._binary(target) if task == "binary" else target

    def _counted(self, task: Task, names: set[str]) -> list[str]:
        """Return the classes in order, unless they are too many for the task."""
        classes = sorted(names)
        if len(classes) > (2 if task == "binary" else MAX_CLASSES):
            limit = "two" if task == "binary" else f"at most {MAX_CLASSES:,}"
            raise DataError(
                f"The reference holds {len(classes):,} classes ({quoted_list(classes)}) and a "
                f"{task} task takes {limit}; map them in the source's query, or set task."
            )
        return classes

    def _binary(self, target: Target) -> Target:
        """Add the positive class, and for a score its direction and threshold."""
        known = target.labels_of(self.known)
        positive = self._positive(target.classes, known, target.scored)
        is_first = known[0] == positive if len(known) == 2 else None
        target = target.model_copy(update={"positive": positive, "first_is_positive": is_first})
        if not target.scored:
            return target
        scale = {"probability": is_probability(self.prediction), "lower_wins": self._falls(target)}
        target = target.model_copy(update=scale)
        return target.model_copy(update={"threshold": self._threshold(target)})

    @cached_property
    def _said_classes(self) -> list[str]:
        """A log may spell classes as the labels do, although the model knows them by codes."""
        return self.known if set(self.predicted) <= set(self.known) else self.predicted

    @cached_property
    def _decoded_classes(self) -> dict[str, str] | None:
        """Empty where predicted classes are not codes, and None where they cannot be matched."""
        said = self._said_classes
        if len(self.labels) > MAX_CLASSES or not are_encoded(said, self.labels):
            return {}
        if not self.known and len(said) < 2:
            return {}
        return decode_classes(said, self.prediction, self.label)

    def _decoded(self, scored: bool) -> dict[str, str]:
        said = self.known
        if not scored:
            said, matched = self._said_classes, self._decoded_classes
        elif len(self.labels) != 2 or len(said) != 2:
            return {}
        elif are_encoded(said, self.labels):
            matched = decode_scores(said, quantities(self.prediction), self.label)
        else:
            matched = {NO: YES, YES: NO} if self._has_positive_column_first else {}
        if matched is None:
            raise DataError(
                f"The labels are {quoted_list(self.labels)} and the predicted classes "
                f"{quoted_list(said)}, and the reference does not show which is which; "
                f"{self._remedy}."
            )
        if matched:
            pairs = [f"{quoted(name)} as {self._written(matched[name])}" for name in [*matched][:5]]
            shown = ", ".join(pairs) + (", …" if len(matched) > 5 else "")
            self.assumed["classes"] = f"{shown}, as the reference's labels show"
        return matched

    @property
    def _has_positive_column_first(self) -> bool:
        """The two columns of a bare array are only taken to be the classes 0 and 1."""
        spec = self.spec
        is_stated = spec.columns.probabilities or (spec.model and spec.model.classes)
        if is_stated or not self.computed or not self.model or self.model.traits.classes:
            return False
        is_numbered = self.known == [NO, YES]
        return is_numbered and rise(quantities(self.prediction), quantities(self.label)) < 0

    @property
    def _remedy(self) -> str:
        """How predicted classes get the labels' names. No query reaches what a model computes."""
        if not self.computed:
            return "spell them the same way in the source's query"
        if self.spec.columns.probabilities:
            return "name the classes in columns.probabilities as the labels do"
        return "list the labels in model.classes, in the order of the model's classes"

    def _positive(self, classes: list[str], known: list[str], scored: bool) -> str:
        given = self.settings.positive_class
        if given is not None:
            chosen, why = class_name(given), _AS_SET
            if chosen not in classes:
                hint = suggestion(chosen, classes) or "."
                raise DataError(
                    f"positiveClass is not one of the labels, {quoted_list(classes)}{hint}"
                )
        elif set(classes) in ({NO, YES}, {"-1", YES}):
            chosen, why = YES, "by its name"
        elif sorted(known) == classes:
            chosen, why = known[1], "as the second class"
        else:
            chosen, why = self._likely_positive(classes, scored)
            self.notes.append(
                f"{self._written(chosen)} is taken as the positive class; "
                "checks.performance.positiveClass sets it."
            )
        self.assumed["positiveClass"] = f"{self._written(chosen)}, {why}"
        return chosen

    def _likely_positive(self, classes: list[str], scored: bool) -> tuple[str, str]:
        """Return the one of two classes that is likelier to be the positive, and why."""
        first, second = classes
        is_second = is_class(self.label, second) > 0
        if not scored:
            return second if is_second.mean() <= 0.5 else first, "as the rarer class"
        scores, side = quantities(self.prediction), self.settings.direction or "higher"
        second_is_higher = np.nanmean(scores[is_second]) >= np.nanmean(scores[~is_second])
        second_wins = second_is_higher == (side == "higher")
        return second if second_wins else first, f"as its scores are {side}"

    def _falls(self, target: Target) -> bool:
        """Return whether a lower logged score is likelier to be positive."""
        if self.computed and target.first_is_positive is not None:
            self.assumed["direction"] = "higher is positive, as it is that class's probability"
            return self.settings.direction == "lower"
        scores, is_positive = quantities(self.prediction), is_class(self.label, target.positive)
        return self._direction(bool(self.labels) and rise(scores, is_positive) < 0, "is positive")

    def _direction(self, labels_show_lower: bool, meaning: str) -> bool:
        """Return whether lower predictions win."""
        if self.settings.direction:
            self.assumed["direction"] = f"{self.settings.direction} {meaning}, {_AS_SET}"
            return self.settings.direction == "lower"
        self.assumed["direction"] = f"higher {meaning}, by default"
        if labels_show_lower:
            self.assumed["direction"] = f"lower {meaning}, as the reference's labels show"
            self.notes.append(
                f"By the reference's labels, a lower prediction {meaning}; "
                "checks.performance.direction sets that."
            )
        return labels_show_lower

    def _threshold(self, target: Target) -> float | None:
        """Return the threshold that is set, else the model's own, else a probability's default."""
        if (given := self.settings.threshold) is not None:
            self.assumed["threshold"] = f"{given:g}, {_AS_SET}"
            return 1 - given if target.lower_wins else given
        is_its_score = self.computed or target.probability
        model, decided = self.model, self.decisions() if is_its_score else None
        if model and decided and len(decided.scores):
            if decided.rivals:
                names = quoted_list(list(decided.rivals))
                return self._without_threshold(f"Any of {names} may be the model's decision")
            # A threshold that the model holds may be that of either class.
            held = [*model.traits.thresholds, *(1 - each for each in model.traits.thresholds)]
            own = served_threshold(decided.scores, decided.is_high, held)
            if own is None:
                return self._without_threshold("The model's decisions follow no one threshold")
            is_flipped = target.is_flipped(computed=True)
            # It is shown as checks.performance.threshold would be written.
            shown = 1 - own if is_flipped != target.lower_wins else own
            self.assumed["threshold"] = f"{shown:g}, as the model decides"
            # The other class gets exactly the rows that this one does not.
            return 1 - own + JUST_ABOVE / 2 if is_flipped else own
        if not target.probability:
            return self._without_threshold("The scores are not probabilities")
        self.assumed["threshold"] = f"{_DEFAULT_THRESHOLD}, by default"
        return _DEFAULT_THRESHOLD

    def _without_threshold(self, cause: str) -> float | None:
        self.assumed["threshold"] = f"none, as {cause[0].lower()}{cause[1:]}"
        self.notes.append(
            f"{cause}; set checks.performance.threshold to get accuracy, precision, recall and F1."
        )
        return None

    def _written(self, name: str) -> str:
        return quoted(spellings(self.label).get(name, name))


def _mistakes(classes: list[str], prediction: Column, label: Column, weight: Floats) -> Floats:
    """Return how the mistakes of each predicted class are shared among the true classes."""
    counts = count_pairs(prediction, classes, label, classes, weight / (weight.mean() or 1))
    counts += 1e-6  # A class that was never wrong still needs somewhere for its mistakes to go.
    np.fill_diagonal(counts, 0)
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
