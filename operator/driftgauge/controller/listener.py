"""Listen for HTTP, as both the operator and `driftgauge serve` do."""

import socket
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from driftgauge.errors import UsageError


class Handler(BaseHTTPRequestHandler):
    """Gives up on a client that stalls, and says nothing of one that leaves."""

    timeout = 60

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()


class Listener(ThreadingTCPServer):
    """The host `::` is every address, of IPv4 and, where the machine has it, of IPv6."""

    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, host: str, port: int, handler: type[Handler], port_option: str) -> None:
        if host == "::" and not socket.has_dualstack_ipv6():
            host = "0.0.0.0"
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), handler)
        except OSError as error:
            raise UsageError(
                f"Cannot listen on {host}:{port} ({error.strerror}); choose another --host or "
                f"{port_option}."
            ) from None

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        super().server_bind()
