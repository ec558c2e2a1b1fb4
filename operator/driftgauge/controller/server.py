"""The operator's one port: `/metrics`, `/healthz` and `/readyz`. No request reaches the API."""

import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from driftgauge.errors import UsageError

Page = tuple[HTTPStatus, Sequence[bytes]]


class Server(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, pages: Mapping[str, Callable[[], Page]]) -> None:
        self.pages = pages
        try:
            self.address_family = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][0]
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise UsageError(
                f"Cannot listen on {host}:{port} ({error.strerror}); choose another --host or "
                "--metrics-port."
            ) from None


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60
    wbufsize = 256 * 1024

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def finish(self) -> None:
        with suppress(ConnectionError, TimeoutError):
            super().finish()

    def do_GET(self) -> None:
        page = self.server.pages.get(urlsplit(self.path).path)
        status, chunks = page() if page else (HTTPStatus.NOT_FOUND, [b"Try /metrics.\n"])
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        # With it, a scrape that is cut short fails, instead of passing for a smaller whole.
        self.send_header("Content-Length", str(sum(map(len, chunks))))
        self.end_headers()
        self.wfile.writelines(chunks)

    def log_message(self, format: str, *args: object) -> None:
        """Probes and scrapes would drown the log."""
