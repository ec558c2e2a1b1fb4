"""`driftgauge metrics`."""

import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from driftgauge.cli.options import Manifest, StoreOption, read_monitor, required_store
from driftgauge.errors import StoreError, UsageError

if TYPE_CHECKING:
    from driftgauge.api.monitor import ModelMonitor
    from driftgauge.api.result import Result

# Prometheus holds this much in memory, and drops what a newer block on disk overlaps.
_PROMETHEUS_HEAD = timedelta(hours=3)


def command(
    manifest: Manifest,
    store: StoreOption = None,
    include_recent: Annotated[
        bool,
        typer.Option(
            "--include-recent",
            help="Also print windows that end later than three hours ago. Loading those makes a "
            "Prometheus that is already in use lose its newest samples.",
        ),
    ] = False,
) -> None:
    """Print the stored results as timestamped OpenMetrics, for promtool to backfill."""
    from driftgauge.api.environment import errors_redacted
    from driftgauge.export.backfill import Backfill

    monitor = read_monitor(manifest, store)
    until = None if include_recent else datetime.now(UTC) - _PROMETHEUS_HEAD
    with errors_redacted(monitor.spec):
        history = Backfill(monitor, _printable(monitor, until))
    sys.stdout.buffer.writelines(history.text())


def _printable(
    monitor: "ModelMonitor", until: datetime | None
) -> Iterator[tuple[datetime, "Result"]]:
    """Yield each result that is in force and ends by `until`, with that end.

    Then say how many were left out, or raise if none has a time.
    """
    from driftgauge.api.result import Window
    from driftgauge.outdated import InForce

    in_force, name = InForce(monitor.spec), f"{monitor.metadata.namespace}/{monitor.metadata.name}"
    outdated = untimed = timed = recent = 0
    for stored in required_store(monitor).results():
        result, _ = in_force.split(stored)
        if result is None:
            outdated += 1
        elif not isinstance(result.window, Window):
            untimed += 1
        else:
            timed += 1
            if until and result.window.end > until:
                recent += 1
            else:
                yield result.window.end, result
    if outdated:
        print(
            f"Left out {outdated} results of checks or windows that the manifest no longer has.",
            file=sys.stderr,
        )
    if not (timed or untimed):
        raise StoreError(
            f"The store holds no results of {name} with these settings; run `driftgauge run` first."
        )
    if not timed:
        raise UsageError(
            f"The stored results of {name} have no time, which a sample needs; set "
            "columns.timestamp and run the monitor again."
        )
    if recent:
        print(
            f"Left out {recent} of {timed} results, whose windows end later than three hours ago; "
            "see --include-recent in --help.",
            file=sys.stderr,
        )
