"""Learn the reference and each check's baseline once, keyed by all that they depend on."""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from hashlib import sha256
from typing import TypeVar
from zoneinfo import ZoneInfo

from driftgauge.api.base import duration
from driftgauge.api.monitor import ModelMonitor, MonitorSpec
from driftgauge.data.dataset import POSITION, Dataset
from driftgauge.data.roles import Roles
from driftgauge.engine import registry
from driftgauge.engine.inputs import Inputs, open_inputs, span_of
from driftgauge.errors import StoreError, UsageError
from driftgauge.models.model import Model
from driftgauge.plain import Plain
from driftgauge.profile.layout import Layout
from driftgauge.profile.reference import Cutting, Reference, summarize_reference
from driftgauge.profile.scan import Plan, Scanner, scan
from driftgauge.store import Store

REVISION = 1
"""Raise it when profiles or the alert rule change what a baseline holds."""

Baseline = TypeVar("Baseline", bound=Plain)


def key_of(*parts: object) -> str:
    return sha256(json.dumps([REVISION, *parts], default=repr).encode()).hexdigest()[:20]


def remembered(
    store: Store | None, kind: str, key: str, of_type: type[Baseline], learn: Callable[[], Baseline]
) -> Baseline:
    """A store that fails here is no reason to stop: storing the results will report it."""
    with suppress(StoreError):
        if store and (stored := store.baseline(kind, key, of_type)):
            return stored
    learned = learn()
    with suppress(StoreError):
        if store:
            store.put_baseline(kind, key, learned)
    return learned


def scan_plan(spec: MonitorSpec, inputs: Inputs, dataset: Dataset, layout: Layout) -> Plan:
    roles, present = inputs.roles, set(dataset.schema.names)
    extra = registry.sample_columns(spec)
    # A model's last digits may depend on the batch, and a row number on the order of the rows.
    hashed = [name for name in roles.monitored if name in present and name not in inputs.computed]
    numeric = [name for name in hashed if name not in roles.categorical]
    textual = [*hashed, *extra, roles.id, roles.label]
    return Plan(
        columns=[name for name in dict.fromkeys([*roles.used, *extra]) if name in present],
        layout=layout,
        sample_rows=registry.sample_rows(spec),
        hashed_numbers=[*numeric, *([POSITION] if dataset.timed else [])],
        hashed_texts=[n for n in dict.fromkeys(textual) if n and n in present and n not in numeric],
    )


def cutting_of(
    spec: MonitorSpec, inputs: Inputs, length: timedelta, chunk_rows: int | None
) -> Cutting:
    events = [span_of(spec, event) for event in spec.schedule.events]
    return Cutting(
        ZoneInfo(spec.schedule.time_zone), length, chunk_rows, inputs.reference_span, events
    )


def learn_reference(
    spec: MonitorSpec, inputs: Inputs, cutting: Cutting, store: Store | None, scan: Scanner
) -> tuple[str, Reference]:
    """Return the reference's key and its summary."""
    dataset, source = inputs.reference, spec.data.reference
    if inputs.reference_error or dataset is None or source is None:
        raise inputs.reference_error or UsageError("The manifest has no data.reference.")
    plan = scan_plan(spec, inputs, dataset, Layout(columns=[], segments=[]))
    # An artifact arrives as a fresh local copy, but never changes under one model version.
    is_artifact = source.artifact and inputs.model and cutting.within == span_of(spec, source)
    rows = (
        inputs.model.fingerprint
        if is_artifact and inputs.model
        else dataset.fingerprint(cutting.within)
    )
    key = key_of(rows, source, spec.columns, inputs.roles, plan.columns, cutting)
    summary = remembered(
        store,
        "reference",
        key,
        Reference,
        lambda: summarize_reference(dataset, plan, inputs.roles, cutting, scan),
    )
    return key, summary


def open_reference(monitor: ModelMonitor) -> tuple[Model | None, Roles, Reference]:
    """Return the model, the columns' roles and the reference, without touching `current`."""
    spec = monitor.spec
    inputs = open_inputs(spec, within=None)
    if inputs.model_error:
        raise inputs.model_error
    cutting = cutting_of(spec, inputs, duration(spec.schedule.window or spec.schedule.every), None)
    return inputs.model, inputs.roles, learn_reference(spec, inputs, cutting, None, scan)[1]
