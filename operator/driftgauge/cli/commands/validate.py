"""`driftgauge validate`."""

from typing import Annotated

import typer

from driftgauge.cli.options import Manifest, read_monitor
from driftgauge.errors import DriftgaugeError


def command(
    manifest: Manifest,
    data: Annotated[
        bool, typer.Option("--data", help="Also open the sources and the model, and compare them.")
    ] = False,
) -> None:
    """Check a manifest without running it."""
    monitor = read_monitor(manifest)
    if data:
        from driftgauge.api.environment import redact
        from driftgauge.cli.trial import try_inputs

        try:
            for line in try_inputs(monitor.spec):
                print(redact(line, monitor.spec))
        except DriftgaugeError as error:
            raise type(error)(redact(str(error), monitor.spec)) from None
    checks = ", ".join(monitor.spec.enabled_checks()) or "none"
    print(f"{manifest} is valid. Checks: {checks}.")
