"""A real Prometheus and Alertmanager on loopback, and a receiver for their notifications."""

import json
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

import yaml

from tests.support.monitors import ROOT
from tests.support.programs import debian_program, free_port, running, wait_until


def promtool(*arguments, stdin=None, cwd=None):
    """Run promtool and return its output. Any complaint of its own fails the test."""
    command = [debian_program("prometheus", "promtool"), *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, cwd=cwd, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@dataclass(frozen=True)
class Prometheus:
    url: str

    def get(self, path, **parameters):
        try:
            with urlopen(f"{self.url}/api/v1/{path}?{urlencode(parameters)}", timeout=60) as reply:
                return json.load(reply)["data"]
        except HTTPError as error:
            raise AssertionError(f"{parameters}: {error.read().decode()}") from None

    def query(self, expression, **parameters):
        return self.get("query", query=expression, **parameters)["result"]

    def query_range(self, expression, start, end, step):
        return self.get("query_range", query=expression, start=start, end=end, step=step)["result"]


@contextmanager
def prometheus(folder, config):
    """Run Prometheus on the blocks in `folder/tsdb`, if there are any."""
    (folder / "prometheus.yaml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        debian_program("prometheus", "prometheus"),
        f"--config.file={folder / 'prometheus.yaml'}",
        f"--storage.tsdb.path={folder / 'tsdb'}",
        "--storage.tsdb.retention.time=20y",
        f"--web.listen-address={address}",
    ]
    with running(command, folder / "prometheus.log"):
        _wait_until_ready(address)
        yield Prometheus(f"http://{address}")


@contextmanager
def alertmanager(folder, config):
    """Run Alertmanager, and yield its address."""
    (folder / "alertmanager.yaml").write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        debian_program("prometheus-alertmanager", "prometheus-alertmanager"),
        f"--config.file={folder / 'alertmanager.yaml'}",
        f"--storage.path={folder / 'alertmanager'}",
        f"--web.listen-address={address}",
        "--cluster.listen-address=",
    ]
    with running(command, folder / "alertmanager.log"):
        _wait_until_ready(address)
        yield address


@contextmanager
def receiver():
    """Yield a URL, and the list that gets the path and the JSON body of each POST to it."""
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            posts.append((self.path, json.loads(body)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ok")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", posts
        finally:
            server.shutdown()


def _wait_until_ready(address):
    def ready():
        with urlopen(f"http://{address}/-/ready", timeout=10) as reply:
            return reply.status == 200

    wait_until(ready, f"the server at {address}")


def scraping(port):
    """The example's scrape job, aimed at an operator on loopback. The target keeps its labels."""
    example = yaml.safe_load((ROOT / "examples/alerting/prometheus.yaml").read_text())
    [job] = example["scrape_configs"]
    job["scrape_interval"] = "1s"
    job["static_configs"][0]["targets"] = [f"127.0.0.1:{port}"]
    return {"scrape_configs": [job]}


def backfill(folder, openmetrics):
    """Turn OpenMetrics text into blocks that `prometheus(folder, ...)` serves."""
    (folder / "history.om").write_text(openmetrics, encoding="utf-8")
    command = ("tsdb", "create-blocks-from", "--max-block-duration=744h", "openmetrics")
    promtool(*command, folder / "history.om", folder / "tsdb")
