"""Learn the domain, and the share of rows that usually lies outside it. Pure."""

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.outliers import OutliersSpec
from driftgauge.checks.outliers.labelled import detection, known_anomalies
from driftgauge.data.roles import Roles, require_columns
from driftgauge.domain import Domain
from driftgauge.domain.domain import calibrate
from driftgauge.domain.encoding import Encoding, Flags
from driftgauge.errors import InsufficientDataError
from driftgauge.plain import Plain
from driftgauge.profile.reference import Reference
from driftgauge.verdict import rule
from driftgauge.verdict.shares import stabilized
from driftgauge.verdict.wording import listed

CALIBRATION_ROWS = 50_000


class Baseline(Plain):
    """The domain, and what the reference's own rows did when they were held out of it."""

    domain: Domain
    expected_ratio: float
    scored_rows: int
    usual: rule.Usual
    detection: dict[str, float]
    """Precision, recall and F1 on the reference's known anomalies."""
    notes: list[str]


def learn(reference: Reference, roles: Roles, settings: OutliersSpec, floor: float) -> Baseline:
    """`floor` is the smallest change in the stabilized share that matters."""
    rows = reference.sample.slice(0, CALIBRATION_ROWS)
    growing = [
        c.name for c in reference.layout.columns if not c.judged and c.name in roles.features
    ]
    features = [name for name in roles.features if name not in (*growing, settings.anomaly_label)]
    anomalous = _anomalous(rows, settings.anomaly_label)
    normal = rows.filter(~anomalous)
    domain, scores = calibrate(
        normal,
        Encoding.fit(normal, features, roles.categorical),
        settings,
        rows.filter(anomalous) if anomalous.any() else None,
    )
    outside = np.empty(len(rows), bool)
    outside[np.argsort(anomalous, kind="stable")] = scores > domain.threshold
    return Baseline(
        domain=domain,
        expected_ratio=outside.mean(),
        scored_rows=len(rows),
        usual=_usual_share(outside, reference, floor),
        detection=detection(outside, anomalous) if anomalous.any() else {},
        notes=[f"Left out, for only growing with time: {listed(growing)}."] if growing else [],
    )


def _anomalous(rows: pa.Table, column: str | None) -> Flags:
    if column is None:
        return np.zeros(len(rows), bool)
    require_columns(rows.schema, "The reference", "checks.outliers.anomalyLabel", [column])
    anomalous = known_anomalies(rows[column], column)[0]
    if not anomalous.any():
        raise InsufficientDataError(
            f"{column!r} marks none of the {len(rows):,} reference rows that were read as an "
            "anomaly, so no threshold has an F1; mark some, or remove anomalyLabel."
        )
    return anomalous


def _usual_share(outside: Flags, reference: Reference, floor: float) -> rule.Usual:
    period = reference.sample_periods[: len(outside)]
    rows, hits = (
        np.bincount(period[chosen], minlength=len(reference.periods))
        for chosen in (period >= 0, (period >= 0) & outside)
    )
    values, variances = stabilized(hits, rows)
    # Most small windows hold no outlier, which drags the mean down on this scale.
    values += stabilized(hits.sum(), rows.sum())[0] - np.nanmean(values)
    starts = [period.local_start for period in reference.periods]
    return rule.learn(values[:, None], variances[:, None], starts, floor)
