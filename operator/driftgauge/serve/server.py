"""HTTP: answer GET and HEAD with `Pages`, to the callers whom `Access` admits."""

import gzip
import logging
import traceback
from http import HTTPStatus

from driftgauge.api.environment import redact
from driftgauge.api.monitor import StoreSpec
from driftgauge.controller.listener import Handler, Listener
from driftgauge.errors import DriftgaugeError
from driftgauge.serve.access import Access, RefusalError
from driftgauge.serve.pages import Pages

_HEADERS = {
    # Tenants share this origin, so the sandbox keeps one's page from reading another's.
    "Content-Security-Policy": "sandbox allow-scripts; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

log = logging.getLogger(__name__)


class Server(Listener):
    def __init__(self, host: str, port: int, store_uri: str, access: Access) -> None:
        self.pages, self.access = Pages(store_uri), access
        self.secrets = StoreSpec.model_construct(uri=store_uri)
        super().__init__(host, port, _Handler, "--port")


class _Handler(Handler):
    server: Server

    def do_GET(self) -> None:
        self.wfile.write(self._send_head())

    def do_HEAD(self) -> None:
        self._send_head()

    def version_string(self) -> str:
        return "driftgauge"

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        if getattr(self, "path", "") != "/healthz":  # Probes would drown the log.
            super().log_request(code, size)

    def _send_head(self) -> bytes:
        """Send the status and the headers, and return the body."""
        status, kind, text = self._answer()
        body, headers = text.encode(), {**_HEADERS, "Content-Type": f"text/{kind}; charset=utf-8"}
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, compresslevel=1), "gzip"
        if status is HTTPStatus.UNAUTHORIZED:
            headers["WWW-Authenticate"] = "Bearer"
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def _answer(self) -> tuple[HTTPStatus, str, str]:
        if self.path == "/healthz":
            return HTTPStatus.OK, "plain", "ok\n"
        host, authorization = (self.headers.get(name, "") for name in ("Host", "Authorization"))
        try:
            may_see = self.server.access.admit(host, authorization)
            return HTTPStatus.OK, "html", self.server.pages.at(self.path, may_see)
        except RefusalError as refusal:
            return refusal.status, "plain", f"{refusal}\n"
        except DriftgaugeError as error:
            return HTTPStatus.BAD_GATEWAY, "plain", f"{redact(str(error), self.server.secrets)}\n"
        except Exception:  # noqa: BLE001 (logged here, where it can be redacted)
            log.error("%s", redact(traceback.format_exc(), self.server.secrets))
            message = "The page could not be made; the server's log says why.\n"
            return HTTPStatus.INTERNAL_SERVER_ERROR, "plain", message
