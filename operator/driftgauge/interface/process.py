"""Give the caller's process back as it was found.

MLflow and Spark are configured through the environment, libraries add warning filters and draw
random numbers when they are imported, and a model's code may do anything. A command can live with
that, but a notebook cannot.
"""

import logging
import os
import random
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

# What is kept belongs to the whole process, so two runs at once would restore each other's changes.
_ONE_RUN = threading.RLock()


@contextmanager
def process_kept() -> Iterator[None]:
    """Undo the block's changes to the environment, warning filters, loggers and random state."""
    with _ONE_RUN, warnings.catch_warnings(), ExitStack() as undo:
        undo.callback(_restore_environment, dict(os.environ))
        for logger in [logging.root, *logging.root.manager.loggerDict.values()]:
            if isinstance(logger, logging.Logger):
                settings = logger.level, list(logger.handlers), logger.propagate, logger.disabled
                undo.callback(_restore_logger, logger, settings)
        undo.callback(random.setstate, random.getstate())
        import numpy as np

        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        # Else importing MLflow here would silence its log for the caller's own later use of it.
        os.environ.setdefault("MLFLOW_CONFIGURE_LOGGING", "false")
        yield


def _restore_environment(before: dict[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before.items() - os.environ.items())


def _restore_logger(logger: logging.Logger, settings: tuple[Any, ...]) -> None:
    level, logger.handlers, logger.propagate, logger.disabled = settings
    if logger.level != level:  # Setting it empties the cache of every logger.
        logger.setLevel(level)
