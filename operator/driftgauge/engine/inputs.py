"""Open a monitor's model and sources, and decide what their columns are for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import pyarrow as pa

from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.schedule import Stretch
from driftgauge.api.sources import ReferenceSource, Source, SourceOptions
from driftgauge.data.dataset import EVERYTHING, Dataset, Span, position_of
from driftgauge.data.roles import Roles, assign_roles, require_columns
from driftgauge.data.sources import open_dataset
from driftgauge.engine import registry
from driftgauge.engine.predicted import Predicted
from driftgauge.errors import DataError, DriftgaugeError, ModelError
from driftgauge.models.model import Model

COMPUTED_PREDICTION = "prediction"


@dataclass(frozen=True)
class Inputs:
    """What a pass reads. A model or reference that cannot be had fails only the checks that need it."""

    roles: Roles
    model: Model | None
    current: Dataset | None
    reference: Dataset | None
    reference_span: Span
    model_error: DriftgaugeError | None = None
    reference_error: DriftgaugeError | None = None
    computed: list[str] = field(default_factory=list)
    """The columns that the model adds to either source."""


def open_inputs(
    spec: MonitorSpec, version: str | None = None, within: Span | None = EVERYTHING
) -> Inputs:
    """`within` is the part of `current` that will be read; with None it is not opened."""
    model, model_error, reference, reference_error = None, None, None, None
    if spec.model:
        from driftgauge.models.loading import load_model

        try:
            model = load_model(spec.model, version)
        except DriftgaugeError as error:
            model_error = error
    signature = model.inputs if model else None
    reference_span = span_of(spec, spec.data.reference)
    if spec.data.reference:
        try:
            source = _reference_source(spec, spec.data.reference, model, model_error)
            reference = open_source(
                spec, source, reference_span, signature or [], reference_span != EVERYTHING
            )
        except DriftgaugeError as error:
            reference_error = error
    current = None
    if within and spec.data.current:
        known = [*(signature or []), *(reference.schema.names if reference else [])]
        current = open_source(spec, spec.data.current, within, known, needs_time=True)
    sources = [source for source in (reference, current) if source]
    if not sources:
        raise reference_error or DataError("The manifest names no data to read.")
    _require_somewhere(spec, sources)

    roles, column = _roles(spec, sources[0], model), None
    if model and roles.prediction:
        try:
            column = _prediction_column(model, roles, sources)
        except ModelError as error:
            model_error, roles = error, _roles(spec, sources[0], None)
    if model and column:
        reference, current = (
            _predicted(rows, model, roles, column) for rows in (reference, current)
        )
        if pa.types.is_string(column.type):
            roles = roles.model_copy(update={"categorical": [*roles.categorical, column.name]})
    computed = [column.name] if column else []
    return Inputs(
        roles, model, current, reference, reference_span, model_error, reference_error, computed
    )


def open_source(
    spec: MonitorSpec, source: Source, within: Span, names: Sequence[str], needs_time: bool
) -> Dataset:
    """Open a source whose headers take the spelling of the manifest, or else of `names`."""
    columns = spec.columns
    named = [
        name for _, value in columns for name in (value if isinstance(value, list) else [value])
    ]
    dataset = open_dataset(
        source,
        timestamp=columns.timestamp,
        zone=ZoneInfo(spec.schedule.time_zone),
        names=[*filter(None, named), *registry.sample_columns(spec), *names],
        text=[columns.id] if columns.id else [],
    )
    if needs_time and not dataset.timed:
        require_columns(dataset.schema, dataset.name, "columns.timestamp", [columns.timestamp])
    return dataset


def span_of(spec: MonitorSpec, stretch: ReferenceSource | Stretch | None) -> Span:
    """Return the positions between a stretch's `from` and `to`, either of which may be open."""
    start, end = (stretch.start, stretch.end) if stretch else (None, None)
    return Span(
        position_of(spec.moment(start)) if start else EVERYTHING.start,
        position_of(spec.moment(end)) if end else EVERYTHING.end,
    )


def _reference_source(
    spec: MonitorSpec,
    reference: ReferenceSource,
    model: Model | None,
    model_error: DriftgaugeError | None,
) -> Source:
    uri = reference.uri
    if reference.artifact:
        if model is None:
            raise model_error or ModelError("data.reference.artifact needs the model.")
        uri = model.artifact_uri(reference.artifact)
    if uri is None:
        assert spec.data.current is not None  # The manifest allows no other case.
        return spec.data.current
    return Source(
        uri=uri, **{name: getattr(reference, name) for name in SourceOptions.model_fields}
    )


def _require_somewhere(spec: MonitorSpec, sources: list[Dataset]) -> None:
    """A misspelt label or id would otherwise leave the real one to be monitored as a feature."""
    schema = pa.schema({f.name: f.type for source in sources for f in source.schema})
    columns, name = spec.columns, sources[-1].name
    require_columns(schema, name, "columns.id", [columns.id])
    require_columns(schema, name, "columns.group", [columns.group])
    require_columns(schema, name, "columns.label", [None if spec.data.labels else columns.label])


def _roles(spec: MonitorSpec, source: Dataset, model: Model | None) -> Roles:
    columns, schema = spec.columns, source.schema
    prediction = columns.prediction or (COMPUTED_PREDICTION if spec.model else None)
    if spec.model and prediction not in schema.names:
        prediction = prediction if model else None
        schema = schema.append(pa.field(prediction, pa.float64())) if prediction else schema
    not_features = [name for name in registry.other_roles(spec) if name not in columns.features]
    columns = columns.model_copy(
        update={"prediction": prediction, "ignore": [*columns.ignore, *not_features]}
    )
    return assign_roles(columns, schema, source.name, model.inputs if model else None)


def _prediction_column(model: Model, roles: Roles, sources: list[Dataset]) -> pa.Field | None:
    """Return the column to compute, with the type that a trial call shows, if a source lacks it."""
    if all(roles.prediction in source.schema.names for source in sources):
        return None
    rows = next(filter(len, sources[0].batches(roles.inputs)), None)
    kind = model.predictions(rows.select(roles.inputs)[:200]).type if rows else pa.float64()
    return pa.field(roles.prediction, kind)


def _predicted(
    rows: Dataset | None, model: Model, roles: Roles, column: pa.Field
) -> Dataset | None:
    if (
        rows is None
        or column.name in rows.schema.names
        or set(roles.inputs) - set(rows.schema.names)
    ):
        return rows
    return Predicted(rows, model, roles.inputs, column)
