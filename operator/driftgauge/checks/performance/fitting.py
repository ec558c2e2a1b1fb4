"""Learn what the predictions mean, and how to expect their outcomes without labels."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.performance import PerformanceSpec
from driftgauge.checks.base import Context, ReferenceRows
from driftgauge.checks.meaning.describing import describe_target
from driftgauge.checks.meaning.target import Target
from driftgauge.checks.performance.estimator import Estimator
from driftgauge.checks.performance.labels import LabelShape
from driftgauge.checks.performance.realized import Realized
from driftgauge.checks.performance.row_losses import RowLosses
from driftgauge.checks.performance.scoring import start_scoring
from driftgauge.checks.performance.setup import Setup
from driftgauge.errors import DataError, InsufficientDataError
from driftgauge.profile.layout import Layout
from driftgauge.rows.classes import class_places, has_class, quantities
from driftgauge.rows.roles import require_columns
from driftgauge.rows.rows import Outline
from driftgauge.rows.slices import ALL_ROWS
from driftgauge.rows.weights import weights_of
from driftgauge.serialization import Plain
from driftgauge.sources.periods import locate, positions
from driftgauge.sources.values import Flags
from driftgauge.verdict.wording import quoted_list

_FEWEST_ROWS_TO_ESTIMATE = 100
_TRIAL_ROWS, _LEAST_AGREEMENT = 1000, 0.9
"""A model's probabilities are used if so many of the logged classes are their favourites."""
_FLAWLESS = 0.999
_TRAINING_DEVIATIONS, _TRAINING_SLOPE = 4, 0.02
"""Outcomes must rise faster than predictions by this share, and by more than chance explains."""
_TRAINING_FILE = re.compile(r"(?<![a-z])train(ing)?(?![a-z])[^/]*/?$", re.IGNORECASE)


class PerformanceFit(Plain):
    """The model's performance on the reference."""

    target: Target
    label: LabelShape
    estimator: Estimator | None
    row_losses: RowLosses | None
    sign_of_training: str | None
    """Why the reference looks like the rows that the model trained on, if it does."""
    reference: dict[str, float] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Each metric over all the reference's rows."""

    def with_metrics(self, windows: Sequence[Realized]) -> "PerformanceFit":
        """Return this, with the metrics of all the reference's `windows` together."""
        if problem := next(filter(None, (window.problem for window in windows)), None):
            raise InsufficientDataError(problem)
        values = {}
        if scorings := [w.scorings[ALL_ROWS] for w in windows if w.scorings]:
            pooled = start_scoring(scorings[0].setup)
            for scoring in scorings:
                pooled.merge(scoring)
            values = {name: metric.value for name, metric in pooled.metrics().items()}
        elif rankings := [w.rankings[ALL_ROWS] for w in windows if w.rankings]:
            means, weights = np.array([(each.ndcg.value, each.weight) for each in rankings]).T
            values = {"ndcg_at_10": np.average(means, weights=weights)}
        elif self.target.task == "ranking":
            raise InsufficientDataError(
                "No query of the reference has items with different labels, so every order is "
                "perfect; check columns.group, and if only the relevant items are labelled, set "
                "data.labels.default."
            )
        if not values:
            raise InsufficientDataError("No row of the reference can be scored.")
        sign = self.sign_of_training
        if max(values.get(name, 0) for name in ("roc_auc", "accuracy", "r2")) >= _FLAWLESS:
            sign = "The model is all but flawless on the reference, which may be its training data"
        reference = {name: float(value) for name, value in values.items()}
        return self.model_copy(update={"reference": reference, "sign_of_training": sign})

    def notes(self) -> list[str]:
        effect = "so metrics are judged against the first monitored windows"
        training = [f"{self.sign_of_training}, {effect}."] if self.sign_of_training else []
        return self.target.notes + training


def fit_performance(
    context: Context, layout: Layout, rows: ReferenceRows, settings: PerformanceSpec
) -> PerformanceFit:
    """Fit on the labelled rows of the reference's sample."""
    whole_sample, is_usable = labelled_sample(context, rows)
    sample = whole_sample.filter(is_usable)
    setup = _read_target(context, sample, rows.outline)
    sample = sample.filter(setup.has_label(sample) & setup.has_prediction(sample))
    estimator = None
    if settings.estimate and not setup.group and len(sample) >= _FEWEST_ROWS_TO_ESTIMATE:
        roles = context.roles
        usable = set(roles.features) - {roles.label}
        features = [c.name for c in layout.columns if c.judged and c.feature in usable]
        estimator = start_scoring(setup).fit(sample, features, roles.categorical)
    sign = None
    if _TRAINING_FILE.search(rows.outline.name):
        sign = "The reference is named like the model's training data"
    elif context.model and _does_better_than_it_claims(setup, sample):
        sign = "The model does better on the reference than it claims to, as on its training data"
    target, labels = setup.target, sample[setup.label]
    label = LabelShape.fit(setup.label, labels, target.positive, are_classes=bool(target.classes))
    return PerformanceFit(
        target=target,
        label=label,
        estimator=estimator,
        row_losses=RowLosses.fit(setup, context, whole_sample, is_usable),
        sign_of_training=sign,
    )


def _does_better_than_it_claims(setup: Setup, rows: pa.Table) -> bool:
    """Return whether outcomes lie further from the mean than the predictions say.

    A forest or a boosted model shrinks its predictions, and on its own training rows it still
    knows on which side each outcome lies. On new rows the errors do not follow the predictions.
    """
    if setup.target.probability:
        actual = setup.is_positive(rows)
    elif setup.target.task == "regression":
        actual = quantities(rows[setup.label])
    else:
        return False
    predicted, weight = setup.score(rows), setup.weights(rows)
    centred = predicted - np.average(predicted, weights=weight)
    products = weight * (actual - predicted) * centred
    is_sure = products.sum() > _TRAINING_DEVIATIONS * np.sqrt(products @ products)
    return bool(is_sure and products.sum() > _TRAINING_SLOPE * (weight @ centred**2))


def labelled_sample(context: Context, rows: ReferenceRows) -> tuple[pa.Table, Flags]:
    """Return the reference's sample, and which of its rows are usable.

    Those have a mature label, a weight, and the prediction if there is one.
    """
    roles, outline = context.roles, rows.outline
    if not rows.spans:
        raise InsufficientDataError(
            "The reference's labels have not matured; choose an older stretch for data.reference."
        )
    if not outline.has_values(roles.label):
        if roles.label not in context.current.schema.names:
            require_columns(outline.schema, outline.name, "columns.label", [roles.label])
        raise InsufficientDataError(
            f"The reference {outline.name} has no labels; give it the column {roles.label!r}."
        )
    sample = rows.labelled_sample()
    is_usable = weights_of(sample, roles.weight) > 0
    if not is_usable.any():
        raise DataError(
            f"No row of the reference has a weight above 0 in {roles.weight!r}, which "
            "columns.weight names; if its rows count alike, add a column of ones in its query."
        )
    is_usable &= locate(positions(sample), sorted(rows.spans)) >= 0
    for column in filter(None, [roles.label, roles.prediction]):
        is_usable &= has_class(sample[column])
    if not is_usable.any():
        what = "both a prediction and a label" if roles.prediction else "a label"
        fix = "check that its ids are in data.labels" if outline.late else "choose rows that do"
        raise InsufficientDataError(f"No row of the reference has {what}; {fix}.")
    return sample, is_usable


def _read_target(context: Context, sample: pa.Table, rows: Outline) -> Setup:
    """Return how to score the reference: with the probabilities behind its classes, if known."""
    spec, roles = context.spec, context.roles
    computed = roles.prediction in rows.computed
    target = describe_target(spec, roles, context.model, sample, computed=computed)
    plain = Setup.of(target, context, rows)
    asking = Setup.of(target.model_copy(update={"asks_model": True}), context, rows)
    if target.scored or not (target.classes and asking.model_classes):
        return plain
    if not spec.columns.probabilities:
        return asking if _model_explains(asking, sample[:_TRIAL_ROWS]) else plain
    if set(asking.model_classes).isdisjoint(target.classes):
        raise DataError(
            f"columns.probabilities names {quoted_list(asking.model_classes)}, and the labels are "
            f"{quoted_list(target.classes)}; name the classes as the labels do."
        )
    return asking


def _model_explains(setup: Setup, rows: pa.Table) -> bool:
    """Return whether the model gives real probabilities, which favour the logged classes."""
    chances = setup.chances(rows)
    agree = chances.argmax(axis=1) == class_places(setup.said(rows), setup.model_classes)
    return bool(agree.mean() > _LEAST_AGREEMENT and (chances.max(axis=1) < 1).any())
