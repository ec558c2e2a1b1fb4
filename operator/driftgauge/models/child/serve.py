"""What the child runs: it does to its objects what the parent asks, and decides nothing itself.

In the model's environment there is no driftgauge to import, and Python may be as old as 3.8.
"""

from __future__ import annotations

import gc
import importlib
import itertools
import operator
import runpy
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "import": importlib.import_module,
    "call": lambda function, arguments, keywords: function(*arguments, **keywords),
    "getitem": operator.getitem,
    **{each.__name__: each for each in (getattr, setattr, isinstance, list, len, bool, str)},
}


def serve(connection: Connection) -> None:
    """Answer each request with whether it worked, and its value or the error's names and text."""
    wire = runpy.run_path(str(Path(__file__).with_name("wire.py")))
    held: dict[int, Any] = {}
    keys = itertools.count()

    def reference_to(item: Any) -> tuple[int, str, str]:
        key = next(keys)
        held[key] = item
        return key, type(item).__module__, type(item).__name__

    while True:
        request = connection.recv_bytes()
        try:
            operation, arguments, released = wire["loads"](request, held.__getitem__)
            for key in released:
                del held[key]
            reply = wire["dumps"]((True, _OPERATIONS[operation](*arguments)), reference_to)
        except Exception as error:  # noqa: BLE001 (the parent raises it)
            kinds = [kind.__name__ for kind in type(error).__mro__]
            reply = wire["dumps"]((False, (kinds, str(error))), reference_to)
        connection.send_bytes(reply)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it too, and ends this process.
    gc.set_threshold(50_000)  # Most of a short run goes to imports, which leave no garbage.
    with suppress(EOFError, ConnectionError):  # The parent is gone.
        serve(Connection(int(sys.argv[1])))
