"""How a Job is doing and, where it fails, why: in words that the tenant can act on. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from driftgauge.api.conditions import Cause, ConditionReason, shorten
from driftgauge.api.run import FORBIDDEN_EXIT_STATUS
from driftgauge.controller.objects import Body

# `FailureTarget` comes first: `Failed` waits until the pod is gone, which a lost node delays.
_ENDINGS = ("Complete", "Failed", "FailureTarget")
_STILL_STARTING = (None, "ContainerCreating", "PodInitializing")
_POD_NAME = re.compile(r'^Error creating: (pods "[^"]*" is forbidden: )?')


@dataclass(frozen=True)
class JobView:
    """A run's Job, as far as the planner needs it."""

    created: datetime | None = None
    """None where there is no Job, or none that the operator may see."""
    ended: bool = False
    cause: Cause | None = None
    """Why it failed or, until it has ended, what keeps it from starting."""


def cause(reason: ConditionReason, message: str) -> Cause:
    return Cause(reason=reason, message=shorten(message))


def not_enrolled(namespace: str) -> Cause:
    return cause(
        ConditionReason.NOT_ENROLLED,
        f"The operator may not run Jobs in the namespace {namespace}. Ask the cluster's "
        "administrators to add it to the chart's enrolledNamespaces.",
    )


def refused(what: str, answer: str) -> Cause:
    """Explain the API server's refusal to create something."""
    if re.search(r"(exceeded|failed) quota", answer):
        return cause(
            ConditionReason.QUOTA_EXCEEDED,
            f"A quota refused the {what}; raise it, or change job.resources: {answer}",
        )
    return cause(ConditionReason.JOB_REFUSED, f"The API server refused the {what}: {answer}")


def has_ended(job: Body) -> bool:
    return bool(_ending(job))


def diagnose(job: Body, pod: Body | None, warnings: Sequence[Body]) -> JobView:
    """Judge a Job. `warnings` are the Warning Events of its pod or, with no pod, its own."""
    created = datetime.fromisoformat(job["metadata"]["creationTimestamp"])
    ending = _ending(job)
    if not ending:
        return JobView(created, cause=next(_obstacles(pod, warnings), None))
    return JobView(created, True, None if "Complete" in ending else _failure(job, pod))


def _ending(job: Body) -> dict[str, str | None]:
    conditions = job.get("status", {}).get("conditions", [])
    held = (found for found in conditions if found["status"] == "True")
    return {found["type"]: found.get("reason") for found in held if found["type"] in _ENDINGS}


def _states(pod: Body | None, state: str) -> list[Body]:
    status = pod.get("status", {}) if pod else {}
    containers = (*status.get("containerStatuses", []), *status.get("initContainerStatuses", []))
    return [found["state"][state] for found in containers if state in found.get("state", {})]


def _obstacles(pod: Body | None, warnings: Sequence[Body]) -> Iterator[Cause]:
    for waiting in _states(pod, "waiting"):
        reason = waiting.get("reason")
        detail = f"{reason}: {waiting.get('message', '')}".rstrip(": ")
        if pod and reason and ("Image" in reason or reason == "RegistryUnavailable"):
            yield cause(
                ConditionReason.IMAGE_PULL_FAILED,
                f"The image {pod['spec']['containers'][0]['image']} cannot be pulled; check "
                f"job.image and the service account's imagePullSecrets ({detail}).",
            )
        elif reason not in _STILL_STARTING:
            yield cause(ConditionReason.POD_CANNOT_START, f"The pod cannot start ({detail}).")
    for condition in pod.get("status", {}).get("conditions", []) if pod else []:
        if condition.get("reason") == "Unschedulable":
            yield cause(
                ConditionReason.UNSCHEDULABLE,
                "No node can take the pod; check job.resources, job.nodeSelector and "
                f"job.tolerations: {condition.get('message', '')}",
            )
    for event in sorted(warnings, key=lambda found: found.get("lastTimestamp") or "", reverse=True):
        message = event.get("message", "")
        if event.get("reason") == "FailedCreate":
            yield refused("pod", _POD_NAME.sub("", message))
        elif event.get("reason") in ("FailedMount", "FailedAttachVolume"):
            yield cause(ConditionReason.POD_CANNOT_START, f"The pod cannot start: {message}")


def _failure(job: Body, pod: Body | None) -> Cause:
    if "DeadlineExceeded" in _ending(job).values():
        return cause(
            ConditionReason.DEADLINE_EXCEEDED,
            f"The Job passed its deadline of {job['spec']['activeDeadlineSeconds']} s; raise "
            "job.timeout, or read less data.",
        )
    exits = _states(pod, "terminated")
    if pod and any(found.get("reason") == "OOMKilled" for found in exits):
        limit = pod["spec"]["containers"][0].get("resources", {}).get("limits", {}).get("memory")
        return cause(
            ConditionReason.OUT_OF_MEMORY,
            f"The pod ran out of memory (OOMKilled{f', limit {limit}' if limit else ''}); raise "
            "the memory in job.resources.",
        )
    if any(found["exitCode"] == FORBIDDEN_EXIT_STATUS for found in exits):
        return cause(
            ConditionReason.NOT_ENROLLED,
            "The Job's service account may not read its run or write its summary. Ask the "
            "cluster's administrators to add the namespace to the chart's enrolledNamespaces.",
        )
    status = pod.get("status", {}) if pod else {}
    if status.get("reason"):
        what = f"was stopped ({status['reason']}: {status.get('message', '')})"
    elif exits:
        detail = f" ({exits[0]['message'].strip()})" if exits[0].get("message") else ""
        what = f"exited with code {exits[0]['exitCode']}{detail}"
    else:
        what = "failed" if pod else "was deleted"
    return no_summary(job["metadata"]["name"], f"The pod {what} before it wrote a summary")


def no_summary(job: str, what: str = "The Job wrote no summary that can be read") -> Cause:
    return cause(ConditionReason.JOB_FAILED, f"{what}; see `kubectl logs job/{job}`.")
