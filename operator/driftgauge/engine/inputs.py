"""Open a monitor's model and sources, and decide what their columns are for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar
from zoneinfo import ZoneInfo

import pyarrow as pa

from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.schedule import Stretch
from driftgauge.api.sources import ReferenceSpec, SourceOptions, SourceSpec
from driftgauge.engine import registry
from driftgauge.engine.challenger import open_challenger
from driftgauge.engine.predictions import Predictions
from driftgauge.engine.request import Request
from driftgauge.engine.trial import Trial
from driftgauge.errors import DataError, DriftgaugeError, MissingVersionError, ModelError
from driftgauge.models.model import Model
from driftgauge.rows.challenger import Challenger
from driftgauge.rows.labels import LabelLookup
from driftgauge.rows.roles import Roles, assign_roles, require_columns
from driftgauge.rows.rows import Rows
from driftgauge.sources.opening import open_source
from driftgauge.sources.request import LogNames
from driftgauge.sources.source import EVERYTHING, Source, Span, position_of

COMPUTED_PREDICTION = "prediction"
_NO_SCHEMA = pa.schema([])

Opened = TypeVar("Opened")


@dataclass(frozen=True)
class Inputs:
    """What a pass reads. A model or reference that is lost fails only the checks that need it."""

    roles: Roles
    model: Model | None
    current: Rows | None
    reference: Rows | None
    reference_span: Span
    model_error: DriftgaugeError | None = None
    reference_error: DriftgaugeError | None = None
    challenger: Callable[[], Challenger] | None = None
    """Loads it, once, where the manifest has one."""

    @property
    def lost_its_model(self) -> bool:
        """Whether the model stopped answering while it computed a column."""
        sides = filter(None, (self.current, self.reference))
        return any(rows.scorer and rows.scorer.is_lost for rows in sides)


def open_inputs(
    spec: MonitorSpec,
    request: Request,
    version: str | None = None,
    within: Span | None = EVERYTHING,
    loaded: Model | None = None,
) -> Inputs:
    """`within` is the part of `current` that will be read; with None it is not opened."""
    model, model_error = _attempt(lambda: loaded or _load_model(spec, request, version))
    reference, reference_error = _attempt(
        lambda: _open_reference(spec, request, model, model_error, within or EVERYTHING)
    )
    current = None
    if within and spec.data.current:
        like = reference.schema if reference else _NO_SCHEMA
        current = open_monitored(spec, request, spec.data.current, within, model, like)
        require_time(spec, current)
    sources = [source for source in (reference, current) if source]
    if not sources:
        raise reference_error or DataError("The manifest names no data to read.")
    if not reference_error:  # The label may be in the reference alone.
        _require_somewhere(spec, sources)
    roles, span = _roles(spec, sources[0], model), span_of(spec, spec.data.reference)
    joined = [s for s in (current, reference) if s and (s is current or _needs_labels(spec, s))]
    labels = _label_lookup(spec, request, joined)
    trial = Trial(spec, roles, sources[0], span, labels if sources[0] in joined else None)
    try:
        settled = trial.settle(model) if model else None
    except ModelError as error:
        settled, model_error = None, error
    predictions = Predictions(trial, sources, settled)
    roles = predictions.roles
    if _only_drift_sees_labels(spec, sources):
        roles = roles.monitoring_label(sources[0].schema, spec.columns.categorical)

    def rows_of(source: Source | None) -> Rows | None:
        if source is None:
            return None
        return Rows(source, predictions.scorer(source), labels if source in joined else None)

    rows, challenger = rows_of(current), None
    if rows and spec.model and spec.model.challenger:
        challenger = cache(partial(open_challenger, model, trial, rows, request))
    errors = model_error, reference_error
    return Inputs(roles, model, rows, rows_of(reference), span, *errors, challenger)


def open_monitored(
    spec: MonitorSpec,
    request: Request,
    source: SourceSpec,
    within: Span,
    model: Model | None = None,
    like: pa.Schema = _NO_SCHEMA,
) -> Source:
    """Open a source whose headers take the spelling of the manifest, the model or `like`.

    What is text in either stays text, even where this source holds only numerals.
    """
    columns = spec.columns
    given = (value for _, value in columns if type(value) is not dict)
    named = [name for value in given for name in (value if type(value) is list else [value])]
    named += [*columns.probabilities.values(), *_signature(model), *like.names]
    codes = [*filter(None, [columns.id, columns.group]), *columns.categorical, *columns.segments]
    codes += registry.sample_columns(spec)
    texts = [f.name for f in like if pa.types.is_string(f.type) and f.name != columns.timestamp]
    return open_source(
        source,
        timestamp=columns.timestamp,
        zone=ZoneInfo(spec.schedule.time_zone),
        names=[*filter(None, named)],
        text=[*codes, *texts],
        within=within,
        as_text=texts,
        verbatim=model.text_inputs if model else (),
        model_inputs=(model.inputs or columns.features) if model else (),
        table=request.tables.get(source.uri),
        log_names=LogNames(columns, _signature(model), like.names),
    )


def require_time(spec: MonitorSpec, dataset: Source) -> None:
    if not dataset.timed:
        require_columns(dataset.schema, dataset.name, "columns.timestamp", [spec.columns.timestamp])


def span_of(spec: MonitorSpec, stretch: ReferenceSpec | Stretch | None) -> Span:
    """Return the positions between a stretch's `from` and `to`, either of which may be open."""
    start, end = (stretch.start, stretch.end) if stretch else (None, None)
    return Span(
        position_of(spec.moment(start)) if start else EVERYTHING.start,
        position_of(spec.moment(end)) if end else EVERYTHING.end,
    )


def _attempt(open_it: Callable[[], Opened]) -> tuple[Opened | None, DriftgaugeError | None]:
    try:
        return open_it(), None
    except DriftgaugeError as error:
        return None, error


def _load_model(spec: MonitorSpec, request: Request, version: str | None) -> Model | None:
    if spec.champion is None:
        return None
    if request.model and version:
        raise ModelError(
            "columns.modelVersion needs a registry URI such as models:/name@alias, and the model "
            "is in memory."
        )
    if request.model:
        return request.model
    from driftgauge.models.loading import load_model

    try:
        return load_model(spec.champion, version)
    except MissingVersionError as error:
        if not version or spec.columns.model_version:
            raise
        raise ModelError(
            f"This window was first judged with version {version} of the model, which has been "
            "deleted; `driftgauge run --rejudge` judges it with the one that model.uri names."
        ) from error


def _signature(model: Model | None) -> list[str]:
    return (model.inputs if model else None) or []


def _open_reference(
    spec: MonitorSpec,
    request: Request,
    model: Model | None,
    model_error: DriftgaugeError | None,
    within: Span,
) -> Source | None:
    """`within` holds all the stretches of `reference.last`."""
    reference, source = spec.data.reference, spec.data.current
    if reference is None:
        return None
    if reference.artifact and model_error:
        raise model_error
    uri = model.artifact_uri(reference.artifact) if model and reference.artifact else reference.uri
    if uri:
        source = SourceSpec(
            uri=uri, **{f: getattr(reference, f) for f in SourceOptions.model_fields}
        )
    assert source is not None  # The manifest allows no other case.
    span = span_of(spec, reference)
    dataset = open_monitored(spec, request, source, within if reference.last else span, model)
    if span != EVERYTHING:
        require_time(spec, dataset)
    if reference.artifact:
        dataset.name = f"the artifact {reference.artifact}"
    return dataset


def _require_somewhere(spec: MonitorSpec, sources: list[Source]) -> None:
    """A misspelt label or id would otherwise leave the real one to be monitored as a feature."""
    schema = pa.schema({f.name: f.type for source in sources for f in source.schema})
    columns, name = spec.columns, sources[-1].name
    require_columns(schema, name, "columns.id", [columns.id])
    require_columns(schema, name, "columns.group", [columns.group])
    require_columns(schema, name, "columns.weight", [columns.weight])
    require_columns(schema, name, "columns.label", [None if spec.data.labels else columns.label])


def _roles(spec: MonitorSpec, source: Source, model: Model | None) -> Roles:
    columns, schema = spec.columns, source.schema
    is_computed = bool(spec.champion or columns.probabilities)
    prediction = columns.prediction or (COMPUTED_PREDICTION if is_computed else None)
    if is_computed and prediction not in schema.names:
        prediction = prediction if model or columns.probabilities else None
        schema = schema.append(pa.field(prediction, pa.float64())) if prediction else schema
    taken = [name for name in registry.role_columns(spec) if name not in columns.features]
    changes = {"prediction": prediction, "ignore": [*columns.ignore, *taken]}
    absent = model.optional_inputs.difference(schema.names) if model else ()
    names, places = _signature(model), model.traits.categorical if model else ()
    coded = [
        names[place] if names else place for place in places if not names or place < len(names)
    ]
    signature = [name for name in names if name not in absent]
    return assign_roles(columns.model_copy(update=changes), schema, source.name, signature, coded)


def _only_drift_sees_labels(spec: MonitorSpec, sources: list[Source]) -> bool:
    """With no prediction, `performance` is off unless labels come late: most logs have none."""
    label = spec.columns.label
    if spec.is_predicted or spec.data.labels or "performance" in spec.enabled_checks():
        return False
    return label not in spec.columns.ignore and all(label in s.schema.names for s in sources)


def _needs_labels(spec: MonitorSpec, reference: Source) -> bool:
    """A reference keeps its own labels: its ids may be another numbering than the log's."""
    given, columns = spec.data.reference, spec.columns
    is_apart = bool(given and (given.uri or given.artifact))
    has_labels = Rows(reference).outline.has_values(columns.label)
    return not is_apart or (not has_labels and columns.id in reference.schema.names)


def _label_lookup(spec: MonitorSpec, request: Request, sides: list[Source]) -> LabelLookup | None:
    source, columns = spec.data.labels, spec.columns
    if not (source and sides and columns.id and columns.label):
        return None
    zone, names = ZoneInfo(spec.schedule.time_zone), [columns.id, columns.label]
    table = request.tables.get(source.uri)
    open_log = partial(
        open_source, source, timestamp=None, zone=zone, names=names, text=names[:1], table=table
    )
    return LabelLookup(partial(open_log, log_names=LogNames(columns)), sides, spec, request.now)
