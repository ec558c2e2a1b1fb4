"""Progress on standard error: a live line on a terminal, else a plain line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 5


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that takes what is being done. It may be called often."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")
        with Live(spinner, console=Console(file=sys.stderr), transient=True, redirect_stdout=False):
            yield lambda doing: spinner.update(text=Text(doing))
        return
    last = time.monotonic()

    def now_and_then(doing: str) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            print(doing, file=sys.stderr)

    yield now_and_then
