"""Causes that the test cluster cannot produce, in the shapes that Kubernetes reports them."""

import pytest

from driftgauge.controller.diagnosis import diagnose

UNSCHEDULABLE = {"type": "PodScheduled", "reason": "Unschedulable", "message": "0/3 nodes"}
NO_VOLUME = {"reason": "FailedMount", "message": 'secret "keys" not found'}
FORBIDDEN = {"reason": "FailedCreate", "message": 'Error creating: pods "a-x" is forbidden: policy'}


def job(*endings):
    conditions = [{"type": ending, "status": "True"} for ending in endings]
    metadata = {"name": "cvr-1", "creationTimestamp": "2026-03-10T12:00:00Z"}
    return {"metadata": metadata, "status": {"conditions": conditions}}


def pod(**status):
    return {"spec": {"containers": [{"image": "mine:1"}]}, "status": status}


def waiting(reason, message=""):
    return pod(containerStatuses=[{"state": {"waiting": {"reason": reason, "message": message}}}])


def ended(code):
    return pod(containerStatuses=[{"state": {"terminated": {"exitCode": code}}}])


@pytest.mark.parametrize(
    ("seen", "reason", "words"),
    [
        ((job(), waiting("InvalidImageName"), []), "ImagePullFailed", "mine:1"),
        ((job(), waiting("CreateContainerConfigError", "no key"), []), "PodCannotStart", "no key"),
        ((job(), waiting("ContainerCreating"), [NO_VOLUME]), "PodCannotStart", '"keys" not found'),
        ((job(), pod(conditions=[UNSCHEDULABLE]), []), "Unschedulable", "0/3 nodes"),
        ((job(), None, [FORBIDDEN]), "JobRefused", "refused the pod: policy"),
        ((job("Failed"), pod(reason="Evicted", message="disk"), []), "JobFailed", "Evicted: disk"),
        ((job("Failed"), ended(77), []), "NotEnrolled", "service account"),
        ((job("FailureTarget"), None, []), "JobFailed", "was deleted"),
    ],
)
def test_the_cause_is_named(seen, reason, words):
    cause = diagnose(*seen).cause
    assert cause.reason == reason
    assert words in cause.message


def test_a_pod_that_is_starting_has_nothing_wrong():
    view = diagnose(job(), waiting("ContainerCreating"), [])
    assert (view.ended, view.cause) == (False, None)
