"""Pods that write a made-up summary instead of running the engine, which takes seconds."""

from datetime import UTC, datetime

from driftgauge.api.run import MonitorRunSpec
from driftgauge.controller.manifests import MONITOR_LABEL, RUN_LABEL
from tests.controller.world import SPEC, result, summary_of
from tests.support.cluster import monitor
from tests.support.kubelet import exited


def daily(**schedule):
    """A schedule whose next window is twelve hours away, so that none falls due in a test."""
    now = datetime.now(UTC)
    return {"delay": f"{(now.hour * 60 + now.minute + 720) % 1440}m", **schedule}


def simple_monitor(name, **spec):
    return monitor(name, **(SPEC | {"schedule": daily()} | spec))


def monitor_of(pod):
    return pod["metadata"]["labels"][MONITOR_LABEL]


class Simulated:
    """A fate for `Kubelet`. `jobs` holds the run of each Job that it served, by the Job's UID."""

    def __init__(self, api, judge=result):
        self.api, self.judge, self.jobs = api, judge, {}

    def __call__(self, pod):
        metadata = pod["metadata"]
        place = ("MonitorRun", metadata["namespace"], metadata["labels"][RUN_LABEL])
        if run := self.api.get(*place):
            summary = summary_of(run, self.judge, datetime.now(UTC))
            self.api.patch(*place, {"status": {"summary": summary}}, "status")
            job = metadata["ownerReferences"][0]["uid"]
            self.jobs[job] = MonitorRunSpec.model_validate(run["spec"])
        return exited(0)
