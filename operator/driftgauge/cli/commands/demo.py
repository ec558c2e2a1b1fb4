"""`driftgauge demo`."""

import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from driftgauge.cli.options import read_monitor
from driftgauge.cli.progress import progress
from driftgauge.errors import DriftgaugeError


def command(
    folder: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write the data, model and report.")
    ] = Path("driftgauge-demo"),
) -> None:
    """Simulate a conversion model's month, monitor it and write the report."""
    from rich.console import Console

    from driftgauge.api.result import Status
    from driftgauge.demo.narration import print_found, print_planted
    from driftgauge.demo.simulate import write_demo
    from driftgauge.engine import Request, run_monitor
    from driftgauge.report.html import render_report, write_report
    from driftgauge.report.table import print_table

    console, end = Console(highlight=False), datetime.now(UTC).date()
    with progress() as doing:
        doing("Simulating the shop and training its model")
        manifest = write_demo(folder, end=end)
    print_planted(end, console)
    monitor, report = read_monitor(manifest), manifest.with_name("report.html")
    with progress() as doing:
        results = list(run_monitor(monitor, Request(progress=doing)))
        write_report(render_report(monitor, results), report)
    print_table(results, console)
    if failed := next((result for result in results if result.status is Status.FAILED), None):
        raise DriftgaugeError(failed.message)
    print_found(results, end, console)
    print(f"\nRun it yourself: driftgauge run {shlex.quote(str(folder / manifest.name))}")
    print(f"Open the report: {report}")
