"""Import the heavy modules quickly, in a process that is the command's own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_FULL_SEARCH_EVERY = 100
"""In searches of the middle generation. Importing MLflow and scikit-learn takes about 45."""


@contextmanager
def quick_imports() -> Iterator[None]:
    """Pause the garbage collector, and then keep it off what was imported.

    Imports leave almost no garbage, and searching them for it takes a sixth of their time. A
    model's libraries are imported later, so full searches are made rarer. Young garbage goes as
    soon as ever.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*gc.get_threshold()[:2], _FULL_SEARCH_EVERY)
        gc.enable()
