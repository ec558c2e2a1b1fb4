"""The whole way from `kubectl apply` to a notification, on real programs."""

import re
from contextlib import ExitStack
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import requests
import yaml

from tests.support.cluster import CHART, monitor
from tests.support.kubelet import hold, run
from tests.support.monitors import ROOT
from tests.support.programs import wait_until
from tests.support.prometheus import alertmanager, prometheus, receiver, scraping


def example_routes(folder, url):
    """The example Alertmanager configuration, with no waits and with every receiver at `url`."""
    config = yaml.safe_load((ROOT / "examples/alerting/alertmanager.yaml").read_text())
    config["route"] |= {"group_wait": "0s", "group_interval": "1s"}
    webhook, slack = config["receivers"]
    webhook["webhook_configs"][0]["url"] = f"{url}/webhook"
    (folder / "slack-url").write_text(f"{url}/slack")
    slack["slack_configs"][0]["api_url_file"] = str(folder / "slack-url")
    return config


def hurried_rules(folder):
    """The shipped rules, with no waits and a clock three hours ahead. Unit tests cover times."""
    text = (CHART / "files/rules.yaml").read_text().replace("time()", "time() + 3 * 3600")
    text = re.sub(r"\n +for: .*", "", text).replace("interval: 30s", "interval: 1s")
    (folder / "rules.yaml").write_text(text)
    return str(folder / "rules.yaml")


@pytest.fixture
def notified(operator, tmp_path):
    """Yield a function that lists the webhook's alerts with a name and a status."""
    with ExitStack() as stack:
        url, posts = stack.enter_context(receiver())
        address = stack.enter_context(alertmanager(tmp_path, example_routes(tmp_path, url)))
        config = scraping(operator.port) | {
            "rule_files": [hurried_rules(tmp_path)],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [address]}]}]},
        }
        stack.enter_context(prometheus(tmp_path, config))
        yield lambda name, status: [
            alert
            for _, body in list(posts)
            for alert in body["alerts"]
            if (alert["labels"]["alertname"], alert["status"]) == (f"Driftgauge{name}", status)
        ]


def shop(folder):
    """Return the spec of a monitor whose prices were in cents two days ago, and right yesterday."""
    # It is about noon in this zone, so no window falls due during the test.
    zone = f"Etc/GMT{datetime.now(UTC).hour - 12:+d}"
    today = pd.Timestamp.now(zone).normalize()
    rng, count = np.random.default_rng(0), 22 * 500
    times = pd.date_range(today - pd.Timedelta(days=22), today, periods=count + 1)[:-1]
    rows = pd.DataFrame({"ts": times, "price": rng.gamma(4, 5, count), "age": rng.random(count)})
    rows.loc[count - 1000 : count - 501, "price"] *= 100
    rows[:-1000].to_parquet(folder / "reference.parquet")
    rows[-1000:].to_parquet(folder / "current.parquet")
    return {
        "data": {key: {"uri": str(folder / f"{key}.parquet")} for key in ("reference", "current")},
        "columns": {"timestamp": "ts"},
        "schedule": {"timeZone": zone, "delay": "1d"},
        "alerts": {"labels": {"team": "pricing"}},
    }


@pytest.mark.xdist_group("cluster")
def test_faults_reach_a_webhook_outlast_a_restart_and_resolve(
    cluster, namespace, kubelet, operator, notified, tmp_path
):
    def apply(name, **spec):
        manifest = yaml.safe_dump(monitor(name, **spec))
        cluster.kubectl("apply", "-n", namespace, "-f", "-", stdin=manifest)

    def first(name, status, of):
        def found():
            return [a for a in notified(name, status) if a["labels"].get("monitor") == of]

        return wait_until(found, f"{name} of {of} to be {status}")[0]

    spec = shop(tmp_path)
    kubelet.fate = lambda pod: hold(pod) if "stuck" in pod["metadata"]["name"] else run(pod)
    apply("shop", **spec)
    apply("stuck", **spec)
    apply("broken", **spec | {"data": spec["data"] | {"current": {"uri": "/no/such.parquet"}}})
    labels = {"namespace": namespace, "team": "pricing", "severity": "warning"}

    changed = first("ModelChanged", "firing", of="shop")
    assert changed["labels"] == labels | {"alertname": "DriftgaugeModelChanged", "monitor": "shop"}
    assert re.match(rf"{namespace}/shop: price .*\d+%.* usual", changed["annotations"]["summary"])
    assert "Features (1): price\n" in changed["annotations"]["description"]
    failing = first("MonitorFailing", "firing", of="broken")
    assert labels.items() <= failing["labels"].items()
    assert "/no/such.parquet" in failing["annotations"]["description"]
    assert labels.items() <= first("MonitorStale", "firing", of="stuck")["labels"].items()

    def outages(status):
        return {alert["startsAt"] for alert in notified("OperatorDown", status)}

    # Before its first scrape, too, Prometheus saw no operator.
    wait_until(lambda: outages("firing") <= outages("resolved"), "the operator to be up")
    earlier = outages("firing")
    operator.kill()
    outage = wait_until(lambda: outages("firing") - earlier, "the outage to be seen")
    operator.start()
    wait_until(lambda: outage <= outages("resolved"), "the operator to be back")
    assert not notified("ModelChanged", "resolved") + notified("MonitorFailing", "resolved")
    assert not [
        a for a in notified("MonitorStale", "resolved") if a["labels"]["monitor"] == "stuck"
    ]

    # Without the delay, yesterday's clean window is due.
    apply("shop", **spec | {"schedule": spec["schedule"] | {"delay": "0s"}})
    resolved = first("ModelChanged", "resolved", of="shop")
    assert resolved["startsAt"] == changed["startsAt"]
    assert operator.samples("driftgauge_check_status", monitor="shop", check="drift", status="ok")


def test_the_example_routes_a_namespace_to_slack_where_words_stay_words(tmp_path):
    words = {
        "summary": "ads/cvr: city is <!channel> & more",
        "description": "- city is <https://example.com|new>",
        "dashboard_url": "https://grafana.example.com/d/x",
        "runbook_url": "https://wiki.example.com/runbook",
    }
    alerts = [
        {"labels": {"alertname": "A", "namespace": name, "monitor": "cvr"}, "annotations": words}
        for name in ("ads", "search")
    ]
    with receiver() as (url, posts), alertmanager(tmp_path, example_routes(tmp_path, url)) as at:
        requests.post(f"http://{at}/api/v2/alerts", json=alerts, timeout=30).raise_for_status()
        wait_until(lambda: len(posts) == 2, "both notifications")
    bodies = dict(posts)
    assert bodies["/webhook"]["commonLabels"]["namespace"] == "search"
    [message] = bodies["/slack"]["attachments"]
    assert message["title"] == "[firing] ads/cvr: city is &lt;!channel&gt; &amp; more"
    assert message["fallback"] == message["title"]
    assert message["title_link"] == words["dashboard_url"]
    assert message["text"].splitlines() == [
        "- city is &lt;https://example.com|new&gt;",
        "Runbook: https://wiki.example.com/runbook",
    ]
