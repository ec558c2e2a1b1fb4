"""Write results to the store as they come, so that a backfill that is killed can resume."""

import time
from collections.abc import Iterator
from contextlib import suppress

from driftgauge.api.environment import redact
from driftgauge.api.monitor import MonitorSpec
from driftgauge.api.result import Result, Status
from driftgauge.errors import StoreError
from driftgauge.store import Store, result_path

_FLUSH_SECONDS = 0.5


def finished_before(store: Store | None, key: str | None) -> dict[str, Result]:
    """Return, by path, what an unfinished run on the very same inputs has already stored."""
    with suppress(StoreError):  # Storing the new results will report it.
        if store and key:
            return {
                result_path(r.check, r.window): r for r in store.read_results(store.progress(key))
            }
    return {}


def recorded(
    results: Iterator[Result],
    spec: MonitorSpec,
    store: Store | None,
    key: str | None,
    done: list[str],
) -> Iterator[Result]:
    """Yield each result once it is stored, or as `failed` where it could not be."""
    if store is None:
        yield from results
        return
    for batch in _batches(results):
        done += [result_path(r.check, r.window) for r in batch if r.status is not Status.FAILED]
        try:
            store.put_results(batch)
            if key:
                store.put_progress(key, done)
        except StoreError as error:
            lost = {"status": Status.FAILED, "message": redact(str(error), spec)}
            batch = [r if r.status is Status.FAILED else r.model_copy(update=lost) for r in batch]
        yield from batch
    with suppress(StoreError):  # Reported above.
        if key:
            store.finish(key)


def _batches(results: Iterator[Result]) -> Iterator[list[Result]]:
    batch, began = [], time.monotonic()
    for result in results:
        batch.append(result)
        if time.monotonic() - began > _FLUSH_SECONDS:
            yield batch
            batch, began = [], time.monotonic()
    if batch:
        yield batch
