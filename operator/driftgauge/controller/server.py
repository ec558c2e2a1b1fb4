"""The operator's one port: `/metrics`, `/healthz` and `/readyz`. No request reaches the API."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

from prometheus_client.exposition import gzip_accepted

from driftgauge.controller.listener import Handler, Listener

Page = tuple[HTTPStatus, Sequence[bytes]]


class Server(Listener):
    def __init__(self, host: str, port: int, pages: Mapping[str, Callable[[], Page]]) -> None:
        self.pages = pages
        super().__init__(host, port, _Handler, "--metrics-port")


class _Handler(Handler):
    server: Server
    wbufsize = 256 * 1024

    def finish(self) -> None:
        with suppress(ConnectionError, TimeoutError):
            super().finish()

    def do_GET(self) -> None:
        page = self.server.pages.get(urlsplit(self.path).path)
        status, chunks = page() if page else (HTTPStatus.NOT_FOUND, [b"Try /metrics.\n"])
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Vary", "Accept-Encoding")
        if gzip_accepted(self.headers.get("Accept-Encoding", "")):
            self.send_header("Content-Encoding", "gzip")
            chunks = _compressed(chunks)
        # With it, a scrape that is cut short fails, instead of passing for a smaller whole.
        self.send_header("Content-Length", str(sum(map(len, chunks))))
        self.end_headers()
        self.wfile.writelines(chunks)

    def log_message(self, format: str, *args: object) -> None:
        """Probes and scrapes would drown the log."""


def _compressed(chunks: Sequence[bytes]) -> list[bytes]:
    """Return the chunks as gzip. Working piece by piece, it never copies the text whole."""
    packer = zlib.compressobj(zlib.Z_BEST_SPEED, wbits=zlib.MAX_WBITS | 16)
    return [*filter(None, map(packer.compress, chunks)), packer.flush()]
