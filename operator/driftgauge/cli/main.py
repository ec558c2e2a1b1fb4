"""The `driftgauge` command. Commands import what is heavy when they run, so `--help` is instant."""

import atexit
import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from driftgauge.cli import commands
from driftgauge.errors import DriftgaugeError


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"driftgauge {version('driftgauge')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Monitor a model from one YAML file. Start with `driftgauge demo`."""


def build_app() -> typer.Typer:
    """Return the application, with one command for each module of `commands`."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for found in pkgutil.iter_modules(commands.__path__):
        app.command(found.name)(import_module(f"{commands.__name__}.{found.name}").command)
    return app


def main() -> None:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    # The idle threads of OpenMP and OpenBLAS would spin, and take the cores from the scan's.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Else pydantic reads the metadata of every installed package, in search of plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    atexit.register(gc.freeze)  # Searching for garbage on the way out costs a tenth of a second.
    try:
        build_app()()
    except DriftgaugeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
