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
    storage = [f"--storage.tsdb.path={folder / 'tsdb'}", "--storage.tsdb.retention.time=20y"]
    with _serving("prometheus", folder, config, storage) as address:
        yield Prometheus(f"http://{address}")


def alertmanager(folder, config):
    """Run Alertmanager for a `with` block, which gets its address."""
    options = [f"--storage.path={folder / 'alertmanager'}", "--cluster.listen-address="]
    return _serving("prometheus-alertmanager", folder, config, options)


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


@contextmanager
def _serving(name, folder, config, options):
    path, address = folder / f"{name}.yaml", f"127.0.0.1:{free_port()}"
    path.write_text(yaml.safe_dump(config))
    common = [f"--config.file={path}", f"--web.listen-address={address}"]

    def ready():
        with urlopen(f"http://{address}/-/ready", timeout=10) as reply:
            return reply.status == 200

    with running([debian_program(name, name), *common, *options], folder / f"{name}.log"):
        wait_until(ready, name)
        yield address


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
