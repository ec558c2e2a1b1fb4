"""What each address shows. A report is made from the stored results, never from stored HTML."""

from http import HTTPStatus
from threading import BoundedSemaphore
from urllib.parse import unquote, urlsplit

from driftgauge.api.monitor import Metadata
from driftgauge.outdated import InForce
from driftgauge.report.html import render_page, templates
from driftgauge.report.reading import for_report
from driftgauge.serve.access import MaySee, RefusalError
from driftgauge.store.names import newest
from driftgauge.store.store import Store, monitors_in
from driftgauge.store.upkeep import stored_settings

SERVED_WINDOWS = 500
"""Of each check, unless the address ends in `?all`. Each is a request to an object store."""
_RENDERED_AT_ONCE = 2


class Pages:
    def __init__(self, store_uri: str) -> None:
        self._uri = store_uri
        self._rendering = BoundedSemaphore(_RENDERED_AT_ONCE)

    def at(self, target: str, may_see: MaySee) -> str:
        """Return the page for a request's path and query, or raise a `RefusalError`."""
        address = urlsplit(target)
        if address.path == "/":
            return self._list(may_see)
        monitor = _monitor_at(address.path)
        # Asked before the store is, so that the answer does not tell which monitors exist.
        if not may_see(monitor):
            message = f"You may not get the monitor {monitor.name} in {monitor.namespace}."
            raise RefusalError(HTTPStatus.FORBIDDEN, message)
        with self._rendering:
            return self._report(monitor, shows_all=address.query == "all")

    def _list(self, may_see: MaySee) -> str:
        found = monitors_in(self._uri, may_see)
        return templates().get_template("monitors.html.j2").render(found=found)

    def _report(self, monitor: Metadata, *, shows_all: bool) -> str:
        store = Store(self._uri, monitor, follows_links=False)
        paths = store.result_paths()
        if not paths:
            message = (
                f"This server's store holds no results of {monitor.namespace}/{monitor.name}. It "
                "has not run yet, or its store.uri names another store."
            )
            raise RefusalError(HTTPStatus.NOT_FOUND, message)
        settings = stored_settings(store)
        in_force = InForce(settings) if settings else None
        is_current = in_force.has_window if in_force else lambda check, window: True
        shown = paths if shows_all else newest(paths, SERVED_WINDOWS, is_current)
        results = for_report(store, shown, in_force)
        return render_page(monitor, settings, results, is_cut_short=len(shown) < len(paths))


def _monitor_at(path: str) -> Metadata:
    """`Metadata` allows no slash, leading dot or wildcard, so its names are safe as folders."""
    try:
        root, namespace, name = map(unquote, path.removesuffix("/").split("/"))
        if not root:
            return Metadata(namespace=namespace, name=name)
    except ValueError:
        pass
    raise RefusalError(HTTPStatus.NOT_FOUND, "A report is at /<namespace>/<name>.")
