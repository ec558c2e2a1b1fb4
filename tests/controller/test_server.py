"""The operator's port."""

import gzip
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPConnection
from threading import Thread

import pytest

from driftgauge.controller.server import Server

LINES = [b'driftgauge_drift_ks{feature="f%d"} 0.1\n' % number for number in range(5000)]


@contextmanager
def serving(host):
    with Server(host, 0, {"/metrics": lambda: (HTTPStatus.OK, LINES)}) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def scrape(host, port, encoding):
    connection = HTTPConnection(host, port, timeout=30)
    try:
        connection.request("GET", "/metrics", headers={"Accept-Encoding": encoding})
        response = connection.getresponse()
        return response.getheader("Content-Encoding"), response.read()
    finally:
        connection.close()


def test_metrics_are_compressed_for_a_client_that_asks():
    with serving("127.0.0.1") as port:
        assert scrape("127.0.0.1", port, "identity") == (None, b"".join(LINES))
        encoding, body = scrape("127.0.0.1", port, "gzip")
    assert (encoding, gzip.decompress(body)) == ("gzip", b"".join(LINES))
    assert len(body) < len(b"".join(LINES)) / 5


# The second is how `::` takes IPv4 too, without a test that listens beyond loopback.
@pytest.mark.parametrize(("host", "client"), [("::1", "::1"), ("::ffff:127.0.0.1", "127.0.0.1")])
def test_an_ipv6_socket_serves_both_families(host, client):
    with serving(host) as port:
        assert scrape(client, port, "identity")[1] == b"".join(LINES)
