"""The operator's process with no API server to reach."""

import json
import sys
from pathlib import Path
from threading import Event

import kopf

from driftgauge.controller.watching import Watches
from tests.support.kube_api import KubeApi
from tests.support.monitors import driftgauge
from tests.support.operator_process import Operator
from tests.support.programs import free_port, running, wait_until


def test_it_is_alive_but_serves_no_metrics_until_the_first_listing(tmp_path):
    (tmp_path / "ca.crt").touch()
    stopped = KubeApi(f"https://127.0.0.1:{free_port()}", tmp_path / "ca.crt", "token")
    env = {"KUBECONFIG": str(stopped.write_kubeconfig(tmp_path / "kubeconfig"))}
    operator = Operator(None, None, None, tmp_path)
    program = Path(sys.executable).with_name("driftgauge")
    with running([program, "operator", "--metrics-port", operator.port], tmp_path / "log", env=env):
        wait_until(lambda: "will try again" in operator.log(), "a failed listing")
        codes = [operator.get(page)[0] for page in ("/metrics", "/readyz", "/healthz", "/other")]
        assert codes == [503, 503, 200, 404]
        taken = driftgauge("operator", "--metrics-port", operator.port, env=env)
    assert (taken.returncode, taken.stderr.count("\n")) == (2, 1)
    assert "--metrics-port" in taken.stderr
    assert json.loads(operator.log().splitlines()[1])["level"] == "WARNING"


def test_a_missing_kubeconfig_is_one_sentence(tmp_path):
    done = driftgauge("operator", env={"KUBECONFIG": str(tmp_path / "none")})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "set KUBECONFIG" in done.stderr


def test_a_watch_that_dies_is_reported_and_waits_for_a_new_listing(monkeypatch):
    stop = Event()

    async def dying(**_):
        stop.set()
        raise RuntimeError("The watch broke.")

    monkeypatch.setattr(kopf, "operator", dying)
    watches = Watches(None, None, None, None, [])
    watches.listed.set()
    watches.keep_watching(stop)
    assert (watches.has_died, watches.listed.is_set()) == (True, False)
