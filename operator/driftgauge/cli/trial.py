"""Open all that a monitor reads, and try a few rows of it, to find what would fail a run."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from driftgauge.api.checks.fairness import FairnessSpec
from driftgauge.api.checks.kpi import KpiSpec
from driftgauge.api.checks.quality import QualitySpec
from driftgauge.api.checks.text import TextSpec
from driftgauge.api.monitor import MonitorSpec
from driftgauge.checks.fairness.check import require_group_column
from driftgauge.checks.kpi.expression import parse
from driftgauge.checks.quality.counting import read_rules
from driftgauge.checks.text.check import require_text_columns
from driftgauge.engine.assumptions import assumptions
from driftgauge.engine.inputs import Inputs, open_inputs
from driftgauge.engine.request import Request
from driftgauge.engine.trial import TRIAL_ROWS
from driftgauge.errors import DataError, ModelError
from driftgauge.rows.challenger import Challenger
from driftgauge.rows.roles import Roles, require_columns
from driftgauge.rows.rows import Outline, Rows
from driftgauge.sources.opening import query_value
from driftgauge.sources.periods import positions
from driftgauge.sources.source import EVERYTHING, Source, Span, moment_at
from driftgauge.sources.values import is_numeric, numbers
from driftgauge.windows import cadence_of


def try_inputs(spec: MonitorSpec) -> Iterator[str]:
    """Yield a line on each input that works, and raise at the first that does not."""
    inputs = open_inputs(spec, Request())
    if error := inputs.model_error or inputs.reference_error:
        raise error
    if model := inputs.model:
        yield f"model: {model.name}" + (f", version {model.version}" if model.version else "")
    if inputs.challenger:
        yield _tried_challenger(inputs.challenger())
    if inputs.reference:
        if _try_rows(spec, inputs, inputs.reference.source, inputs.reference_span) is None:
            raise DataError(
                f"The reference, {inputs.reference.source.name}, has no rows; check its range."
            )
        yield from _described("reference", inputs.reference.source, inputs.reference_span)
    if inputs.current:
        rows = _try_rows(spec, inputs, inputs.current.source, EVERYTHING)
        if inputs.reference and rows:
            _compare_types(inputs, inputs.reference.source, inputs.current.source.name, rows)
        yield from _described("current", inputs.current.source, EVERYTHING)
        _try_checks(spec, inputs.current)
    yield f"features: {len(inputs.roles.features)}"
    if inputs.reference and (codes := _held_as_categories(spec, inputs.roles, inputs.reference)):
        yield f"categories, as the model holds them: {', '.join(codes)}"
    yield from (f"{name}: {words}" for name, words in assumptions(spec, inputs).items())


def _tried_challenger(challenger: Challenger) -> str:
    if challenger.problem and not challenger.is_champion:
        raise ModelError(f"The challenger cannot be compared. {challenger.problem}")
    return f"challenger: {challenger.title}" + (", the champion" if challenger.is_champion else "")


def _held_as_categories(spec: MonitorSpec, roles: Roles, reference: Rows) -> list[str]:
    """Return the numeric features that only the model makes categorical."""
    schema = reference.source.schema
    return [
        name
        for name in roles.features
        if name in roles.categorical
        and name not in spec.columns.categorical
        and is_numeric(schema.field(name).type)
    ]


def _try_rows(spec: MonitorSpec, inputs: Inputs, source: Source, span: Span) -> pa.Table | None:
    """Return the first rows of `span`, if any, once the model has taken them."""
    roles = inputs.roles
    needed = [*roles.monitored, *roles.inputs, *roles.segments]
    computed = {roles.prediction} if inputs.model or spec.columns.probabilities else set()
    columns = [name for name in dict.fromkeys(needed) if name not in computed]
    require_columns(source.schema, source.name, "the monitor's list of features", columns)
    for batch in source.whole_batches(columns, span):
        at = positions(batch)
        if rows := batch.filter(span.holds(at)).slice(0, TRIAL_ROWS):
            if inputs.model:
                inputs.model.outputs(rows.select(roles.inputs))
            return rows
    source.extent()  # It explains a timestamp column that cannot be read.
    return None


def _compare_types(inputs: Inputs, reference: Source, name: str, rows: pa.Table) -> None:
    """Raise a `DataError` where a numeric feature of the reference holds only words in `rows`."""
    for feature in inputs.roles.features:
        values = rows[feature].drop_null()
        is_number = is_numeric(reference.schema.field(feature).type)
        is_text = (
            pa.types.is_string(values.type) and len(values) and np.isnan(numbers(values)).all()
        )
        if is_number and is_text and feature not in inputs.roles.categorical:
            raise DataError(
                f"Column {feature!r} holds numbers in {reference.name} and text in {name}; "
                "correct the data, or list it in columns.categorical or columns.ignore."
            )


def _try_checks(spec: MonitorSpec, rows: Rows) -> None:
    """Raise a `DataError` where a check names a column, or holds SQL, that the rows do not fit."""
    current, version = rows.outline, spec.columns.model_version
    require_columns(current.schema, current.name, "columns.modelVersion", [version])
    labelled = rows.labelled_outline  # This also tries the source of late labels.
    for settings in spec.enabled_checks().values():
        match settings:
            case TextSpec():
                require_text_columns(current, settings)
            case FairnessSpec():
                for column in settings.by:
                    require_group_column(current, column)
            case QualitySpec():
                for name, rule in read_rules(settings.rules, labelled).items():
                    if isinstance(rule, str):
                        raise DataError(f"Rule {name}: {rule}")
            case KpiSpec():
                _try_kpis(spec, settings, labelled)


def _try_kpis(spec: MonitorSpec, settings: KpiSpec, rows: Outline) -> None:
    """Read each expression, and run each query for the newest window that is due."""
    cadence = cadence_of(spec, "kpi")
    window = cadence.ending(cadence.latest_due(datetime.now(UTC))) if rows.timed else None
    for kpi in settings.metrics:
        try:
            if kpi.source:
                query_value(kpi.source, window, ZoneInfo(spec.schedule.time_zone))
            elif kpi.expression:
                parse(kpi.expression, rows.schema.names)
        except DataError as error:
            raise DataError(f"KPI {kpi.name}: {error}") from error


def _described(role: str, source: Source, span: Span) -> Iterator[str]:
    """Yield a line on what `span` of the source holds, and one for each of its notes."""
    extent = source.extent()
    if extent is None:
        size = "no rows yet"
    elif source.timed:
        first, last = max(extent.first, span.start), min(extent.last, span.end)
        size = f"{moment_at(first):%Y-%m-%d %H:%M} to {moment_at(last):%Y-%m-%d %H:%M} UTC"
    else:
        size = f"{extent.last + 1:,} rows"
    yield f"{role}: {source.name}, {size}"
    yield from (f"  {note}" for note in source.notes())
