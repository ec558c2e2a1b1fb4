"""Put the operator together, and run it until it is told to stop.

Four threads share the cache: one lists, one watches, one reconciles and one serves HTTP. A fifth
contends for the lease, if there is one. If any ends, so does the process.
"""

import logging
import signal
import time
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from threading import Event, Thread

from prometheus_client import generate_latest

from driftgauge.controller.actions import Actions
from driftgauge.controller.cache import Cache
from driftgauge.controller.kube import Kube, load_configuration
from driftgauge.controller.lease import Lease
from driftgauge.controller.objects import ObjectKey
from driftgauge.controller.publish import Publisher
from driftgauge.controller.server import Page, Server
from driftgauge.controller.settings import Settings
from driftgauge.controller.telemetry import Telemetry, log_as_json
from driftgauge.controller.watching import Watches
from driftgauge.controller.worker import Worker
from driftgauge.export.exposition import Exposition

log = logging.getLogger(__name__)

_STALLED_SECONDS = 300
_LAST_WRITE_SECONDS = 10
_FINE: Page = (HTTPStatus.OK, [b"ok\n"])
_NOT_YET: Page = (HTTPStatus.SERVICE_UNAVAILABLE, [b"The first listing has not ended.\n"])


class Operator:
    """The whole process. Given a `lease`, it acts only while it holds that, as `holder`."""

    def __init__(
        self, settings: Settings, namespaces: Sequence[str], lease: ObjectKey | None, holder: str
    ) -> None:
        configuration = load_configuration()
        self._telemetry, self._exposition = Telemetry(), Exposition()
        kube = Kube(configuration, self._telemetry.count_request)
        self._lease = Lease(kube, lease, holder) if lease else None
        if self._lease:
            kube = Kube(configuration, self._telemetry.count_request, self._lease.confirm)
        self._kube = kube
        self._cache = cache = Cache(settings.defaults, settings.serve_url)
        self._watches = Watches(kube, configuration, cache, self._telemetry, namespaces)
        actions, publisher = Actions(kube, cache, settings), Publisher(self._exposition)
        self._worker = Worker(cache, actions, publisher, self._telemetry, settings.limits)
        self._stop, self._has_crashed = Event(), False

    def run(self, host: str, port: int) -> bool:
        """Return True after SIGTERM or SIGINT, and False after a crash."""
        pages = {"/metrics": self._metrics, "/healthz": self._health, "/readyz": self._readiness}
        server = Server(host, port, pages)
        log_as_json()
        log.info("Serving /metrics on %s:%d.", host, server.server_address[1])
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._stop.set())
        self._spawn(lambda _: server.serve_forever())
        self._spawn(self._watches.keep_listing)
        self._spawn(self._watches.keep_watching)
        working = self._spawn(self._work)
        if self._lease:
            self._spawn(partial(self._contend, self._lease))
        Thread(target=self._warm_up, daemon=True).start()
        # Nothing needs to be finished or saved: the objects hold all state, at every moment.
        self._stop.wait()
        log.info("Stopping.")
        if self._lease and self._lease.is_held():
            working.join(_LAST_WRITE_SECONDS)
            if not working.is_alive():
                self._lease.release()
        return not self._has_crashed

    def _spawn(self, task: Callable[[Event], None]) -> Thread:
        def guarded() -> None:
            try:
                task(self._stop)
            except Exception:
                log.exception("The operator has crashed.")
                self._has_crashed = True
            self._stop.set()

        thread = Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _work(self, stop: Event) -> None:
        self._watches.listed.wait()
        self._worker.run(stop, self._lease.is_held if self._lease else lambda: True)

    def _warm_up(self) -> None:
        """Import the core API once `/metrics` is served, or the first Job holds up the next."""
        self._worker.published.wait()
        _ = self._kube.core_api

    def _contend(self, lease: Lease, stop: Event) -> None:
        self._worker.published.wait()
        has_predecessor = self._cache.has_any_status()
        lease.keep_contending(stop, self._watches.list_all, has_predecessor=has_predecessor)

    def _metrics(self) -> Page:
        if not self._worker.published.is_set():
            return _NOT_YET
        own = generate_latest(self._telemetry.registry)
        return HTTPStatus.OK, [*self._exposition.chunks(), own]

    def _readiness(self) -> Page:
        return _FINE if self._worker.published.is_set() else _NOT_YET

    def _health(self) -> Page:
        """Fail only where a restart would help, which it does not while the API server is away."""
        if self._watches.has_died:
            return HTTPStatus.SERVICE_UNAVAILABLE, [b"A watch has died.\n"]
        idle = time.monotonic() - self._worker.heartbeat
        if self._worker.published.is_set() and idle > _STALLED_SECONDS:
            return HTTPStatus.SERVICE_UNAVAILABLE, [b"The work queue has stalled.\n"]
        return _FINE
