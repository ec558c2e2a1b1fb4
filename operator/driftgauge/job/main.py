"""Carry out one MonitorRun. Its summary is written last, and says that the work is done."""

import logging
import time
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from http import HTTPStatus
from itertools import chain
from typing import TypeVar

from pydantic import ValidationError

from driftgauge.api.environment import redact
from driftgauge.api.excerpts import without_excerpts
from driftgauge.api.manifest import explain
from driftgauge.api.monitor import Metadata, ModelMonitor, MonitorSpec
from driftgauge.api.result import Result, Status
from driftgauge.api.run import FORBIDDEN_EXIT_STATUS, MonitorRunSpec, RunSummary
from driftgauge.controller.kube import ApiError, Kind, Kube, load_configuration
from driftgauge.controller.objects import ObjectKey
from driftgauge.controller.telemetry import log_as_json
from driftgauge.destinations import refuse_overwriting
from driftgauge.engine import Request, run_monitor
from driftgauge.errors import DriftgaugeError, UsageError, first_line
from driftgauge.job.summary import summarise
from driftgauge.outdated import InForce
from driftgauge.report.tracking import log_results
from driftgauge.store.store import Store
from driftgauge.store.upkeep import recent_results

log = logging.getLogger(__name__)

_API_PATIENCE_SECONDS = 180
_MAX_REFUSALS = 15
"""After this many in a row, a refusal is not just an API server that is starting."""
_Answer = TypeVar("_Answer")


class ForbiddenError(DriftgaugeError):
    """The pod's service account may not read its run, or write its summary."""

    exit_status = FORBIDDEN_EXIT_STATUS


def carry_out(namespace: str, name: str) -> bool:
    """Return whether every check ran."""
    log_as_json()
    kube, key = Kube(load_configuration()), ObjectKey(namespace, name)
    run, monitor = _read(kube, key)
    log_as_json(lambda text: redact(text, monitor.spec))  # Libraries log the URLs that they retry.
    summary = perform(monitor, run, datetime.now(UTC))
    _patiently(lambda: kube.patch_run_status(key, {"summary": summary.to_wire()}))
    return all(o.status != Status.FAILED for check in summary.checks for o in check.outcomes)


def perform(monitor: ModelMonitor, run: MonitorRunSpec, now: datetime) -> RunSummary:
    """Do all of a run's work that needs no API server: judge, write the report, log to MLflow."""
    results: list[Result] = []
    failure = _trouble_with(lambda: _judge(monitor, run, now, results), monitor.spec)
    warnings = [
        _trouble_with(lambda: _write_report(monitor), monitor.spec),
        _trouble_with(lambda: log_results(monitor, results), monitor.spec),
    ]
    warning = " ".join(filter(None, warnings))
    return summarise(monitor.spec, run.checks, results, now, failure=failure, warning=warning)


def _read(kube: Kube, key: ObjectKey) -> tuple[MonitorRunSpec, ModelMonitor]:
    body = _patiently(lambda: kube.get(Kind.RUN, key))
    if body is None:
        raise UsageError(f"There is no MonitorRun {key.name} in the namespace {key.namespace}.")
    try:
        run = MonitorRunSpec.model_validate(body["spec"])
        spec = MonitorSpec.model_validate(run.monitor_spec)
    except ValidationError as error:
        raise UsageError(
            f"This image cannot read the run ({explain(error)}); build job.image on the operator's."
        ) from None
    metadata = Metadata(name=run.monitor, namespace=key.namespace)
    return run, ModelMonitor(
        api_version="driftgauge.dev/v1alpha1", kind="ModelMonitor", metadata=metadata, spec=spec
    )


def _judge(
    monitor: ModelMonitor, run: MonitorRunSpec, now: datetime, results: list[Result]
) -> None:
    """Add to `results` one by one, so that a crash keeps what came before it."""
    refuse_overwriting(monitor, {}, writes_store=True)
    is_timed = monitor.spec.columns.timestamp is not None
    scheduled = {work.name: work.windows if is_timed else [] for work in run.checks}
    for result in run_monitor(monitor, Request(scheduled=scheduled, now=now)):
        results.append(result.model_copy(update={"details": {}}))
        fields = result.model_dump(mode="json", include={"check", "window", "status", "rows"})
        words = [result.message, *(finding["message"] for finding in result.findings[:1])]
        level = logging.ERROR if result.status == Status.FAILED else logging.INFO
        said = without_excerpts(" ".join(filter(None, words)))
        log.log(level, "%s", said or result.status.value, extra=fields)


def _write_report(monitor: ModelMonitor) -> None:
    if not monitor.spec.store.uri:
        return
    from driftgauge.report.html import render_report

    refuse_overwriting(monitor, {}, writes_store=True)
    store = Store(monitor.spec.store.uri, monitor.metadata)
    recent = recent_results(store, InForce(monitor.spec))
    if first := next(recent, None):
        store.put_report(render_report(monitor, chain([first], recent)))


def _trouble_with(step: Callable[[], None], spec: MonitorSpec) -> str:
    """Take a step, and return what went wrong. A bug is shown in full, but without secrets."""
    try:
        step()
    except DriftgaugeError as error:
        message = without_excerpts(redact(str(error), spec))
        log.error("%s", message)
        return message
    except Exception as error:  # noqa: BLE001 (logged here, where it can be redacted)
        message = redact(f"Unexpected {type(error).__name__}: {first_line(error)}", spec)
        log.error("%s", message, extra={"traceback": traceback.format_exc()})
        return message
    return ""


def _patiently(request: Callable[[], _Answer]) -> _Answer:
    """Outlast a restart of the API server, which at first forbids everything."""
    deadline, refusals = time.monotonic() + _API_PATIENCE_SECONDS, 0
    while True:
        try:
            return request()
        except ApiError as error:
            refusals = refusals + 1 if error.code == HTTPStatus.FORBIDDEN else 0
            if refusals == _MAX_REFUSALS:
                raise ForbiddenError(f"{error}; have the namespace enrolled.") from None
            if not (error.is_temporary or refusals) or time.monotonic() > deadline:
                raise
            log.warning("Will try again: %s", error)
            time.sleep(2)
