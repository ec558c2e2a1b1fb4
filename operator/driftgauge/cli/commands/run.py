"""`driftgauge run`."""

import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from driftgauge.cli.imports import quick_imports
from driftgauge.cli.lines import ResultLines
from driftgauge.cli.options import Manifest, StoreOption, read_monitor
from driftgauge.cli.progress import progress
from driftgauge.errors import DriftgaugeError
from driftgauge.interface.running import read_moment
from driftgauge.models.crashes import stand_by

if TYPE_CHECKING:
    from driftgauge.api.monitor import ModelMonitor, MonitorSpec
    from driftgauge.api.result import Result

CHECK_FAILED, ALERTED = 1, 3


class Output(StrEnum):
    TABLE = "table"
    JSON = "json"


def command(
    manifest: Manifest,
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Skip windows that end by then.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="TIME", help="Skip windows from then on.")
    ] = None,
    check: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this check. Repeatable.")
    ] = None,
    output: Annotated[
        Output, typer.Option("--output", "-o", help="json prints a line for each check and window.")
    ] = Output.TABLE,
    store: StoreOption = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the HTML report.")
    ] = None,
    fail_on_alert: Annotated[
        bool,
        typer.Option("--fail-on-alert", help="Exit with 3 on an alert, 1 if data went unjudged."),
    ] = False,
    rejudge: Annotated[
        bool,
        typer.Option("--rejudge", help="Replace stored verdicts, using today's model and data."),
    ] = False,
    chunk_rows: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Cut data that has no time into windows of N rows."),
    ] = None,
) -> None:
    """Run the checks over every window that the data spans."""
    monitor = read_monitor(manifest, store)
    spec = monitor.spec
    first = read_moment(spec, "--from", start or None)
    last = read_moment(spec, "--to", end or None)
    lines = ResultLines() if output is Output.JSON else None
    if spec.model and (spec.model.uri or spec.model.challenger):
        stand_by()  # It forks, so it comes before the imports that start threads.

    with quick_imports():
        from driftgauge.api.environment import errors_redacted
        from driftgauge.api.result import Status
        from driftgauge.destinations import refuse_overwriting
        from driftgauge.engine import Request, run_monitor

    also_read = {"the manifest": manifest}
    refuse_overwriting(monitor, {"--report": report}, also_read=also_read, writes_store=True)
    kept: list[Result] = []
    left_out: list[str] = []

    def passing(results: Iterator["Result"]) -> Iterator["Result"]:
        for result in results:
            if lines:
                lines.print(result.to_json())
            kept.append(_without_bulk(result, keep_all=bool(spec.store.mlflow_experiment)))
            yield result

    with errors_redacted(spec), progress() as doing:
        request = Request(
            first,
            last,
            check or (),
            chunk_rows,
            rejudge=rejudge,
            progress=doing,
            left_out=left_out.append,
        )
        _drain(monitor, passing(run_monitor(monitor, request)), report)
    causes = dict.fromkeys(r.message for r in kept if r.status is Status.FAILED)
    if output is Output.TABLE and not all(r.status is Status.FAILED for r in kept):
        from rich.console import Console

        from driftgauge.report.table import print_table

        print_table(kept, Console(), spec)
    for cause in causes:
        print(f"error: {cause}", file=sys.stderr)
    if spec.store.mlflow_experiment:
        from driftgauge.report.tracking import log_results

        log_results(monitor, kept)
    if causes:
        raise typer.Exit(CHECK_FAILED)
    if fail_on_alert:
        _require_no_alert(spec, kept, left_out)


def _require_no_alert(spec: "MonitorSpec", results: list["Result"], left_out: list[str]) -> None:
    """Exit unless the data was judged, all of it, and raised no alert."""
    from driftgauge.api.result import Status
    from driftgauge.cli.firing import fires

    if any(fires(spec, result, datetime.now(UTC)) for result in results):
        raise typer.Exit(ALERTED)
    if left_out:
        raise DriftgaugeError(f"{left_out[0]} Without its rows, --fail-on-alert cannot pass.")
    if not any(result.status in (Status.OK, Status.ALERT) for result in results):
        raise DriftgaugeError("No window could be judged, so --fail-on-alert cannot pass.")


def _drain(monitor: "ModelMonitor", results: Iterator["Result"], report: Path | None) -> None:
    """Take every result, and write them to `report` if one is wanted."""
    if report is None:
        for _ in results:
            pass
        return
    from driftgauge.report.html import render_report, write_report

    write_report(render_report(monitor, results), report)


def _without_bulk(result: "Result", keep_all: bool) -> "Result":
    """Return the result with only what the table needs, so that a long run holds little.

    The table reads measurements to rank causes, and to see which windows wait for labels.
    """
    from driftgauge.report.said import OUTCOMES

    needed = keep_all or result.findings or result.check in ("attribution", *OUTCOMES)
    return result.model_copy(
        update={"details": {}, "measurements": result.measurements if needed else []}
    )
