"""Write results to the store as they come, so that a backfill that is killed can resume."""

import time
from collections.abc import Iterator
from contextlib import suppress

from driftgauge.api.environment import redact
from driftgauge.api.result import Result, Status
from driftgauge.engine.caching import key_of
from driftgauge.engine.history import History
from driftgauge.engine.passes import Pass
from driftgauge.engine.selection import Task
from driftgauge.errors import StoreError
from driftgauge.sources.periods import hull
from driftgauge.store.names import result_path

_FLUSH_SECONDS = 0.5


class Recorder:
    """Only a pass that did not finish, on the very same inputs and day, is resumed."""

    def __init__(
        self, work: Pass, tasks: list[Task], baselines: dict[str, str], history: History
    ) -> None:
        self._work, self._history, self._key = work, history, None
        periods = [task.period for task in tasks if task.reported]
        stored: dict[str, Result] = {}
        if work.store and len(periods) > 1:
            span, today = hull([period.span for period in periods]), work.request.now.date()
            self._key = key_of(
                work.spec,
                baselines,
                work.current.source.fingerprint(span, work.columns_read(work.current)),
                span,
                today,
                work.request.rejudge,
            )
            with suppress(StoreError):  # Storing the new results will report it.
                found = work.store.read_results(work.store.progress(self._key))
                stored = {result_path(result.check, result.window): result for result in found}
        self.resumed: list[Result] = []
        self.left: list[Task] = []
        for task in tasks:
            results = [stored.get(result_path(c, task.period.window)) for c in task.reported]
            if results and all(results) and not any(each.reported for each in self.left):
                self.resumed += filter(None, results)
            else:
                self.left.append(task)

    def recorded(self, results: Iterator[tuple[Result, bool]]) -> Iterator[Result]:
        """Yield each result once it is stored, or as `failed` where it could not be.

        Each comes with whether the store has it already.
        """
        store = self._work.store
        if store is None:
            yield from (result for result, _ in results)
            return
        done = [result_path(result.check, result.window) for result in self.resumed]
        for pairs in _batches(results):
            batch = [result for result, _ in pairs]
            done += [result_path(r.check, r.window) for r in batch if r.status is not Status.FAILED]
            try:
                self._history.save()
                store.put_results([result for result, is_stored in pairs if not is_stored])
                if self._key:
                    store.put_progress(self._key, done)
            except StoreError as error:
                lost = {"status": Status.FAILED, "message": redact(str(error), self._work.spec)}
                batch = [
                    r if r.status is Status.FAILED else r.model_copy(update=lost) for r in batch
                ]
            yield from batch
        self._history.save()
        with suppress(StoreError):  # Reported above.
            if self._key:
                store.remove_progress(self._key)


def _batches(results: Iterator[tuple[Result, bool]]) -> Iterator[list[tuple[Result, bool]]]:
    batch, began = [], time.monotonic()
    for result in results:
        batch.append(result)
        if time.monotonic() - began > _FLUSH_SECONDS:
            yield batch
            batch, began = [], time.monotonic()
    if batch:
        yield batch
