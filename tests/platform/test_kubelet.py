"""Other tests trust the kubelet stand-in, so it is tried here on plain Jobs."""

import pytest

from tests.support import kubelet as fates
from tests.support.programs import wait_until

pytestmark = pytest.mark.xdist_group("cluster")


def shell_job(name, script, volumes=(), **container):
    restricted = {
        "allowPrivilegeEscalation": False,
        "runAsNonRoot": True,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    container |= {"name": "main", "image": "sh", "command": ["sh", "-c", script]}
    pod = {
        "restartPolicy": "Never",
        "containers": [container | {"securityContext": restricted}],
        "volumes": list(volumes),
    }
    spec = {"backoffLimit": 0, "template": {"spec": pod}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}


def state_of(cluster, namespace, job):
    pods = cluster.api.list("Pod", namespace, labelSelector=f"job-name={job}")
    return next((s["state"] for p in pods for s in p["status"].get("containerStatuses", [])), {})


def test_a_pod_waits_for_its_secret_and_then_runs_with_it(cluster, namespace, kubelet):
    job = shell_job(
        "reader",
        'echo "$S3_KEY $ONE"; cat "$FILE"; exit 7',
        volumes=[{"name": "keys", "secret": {"secretName": "s3"}}],
        volumeMounts=[{"name": "keys", "mountPath": "/keys"}],
        envFrom=[{"prefix": "S3_", "secretRef": {"name": "s3"}}],
        env=[
            {"name": "ONE", "valueFrom": {"secretKeyRef": {"name": "s3", "key": "KEY"}}},
            {"name": "FILE", "value": "/keys/KEY"},
        ],
        terminationMessagePolicy="FallbackToLogsOnError",
    )
    cluster.api.create(job, namespace)
    waiting = wait_until(lambda: state_of(cluster, namespace, "reader").get("waiting"), "a wait")
    assert waiting["reason"] == "CreateContainerConfigError"

    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s3"}}
    cluster.api.create(secret | {"stringData": {"KEY": "k"}}, namespace)
    ended = wait_until(lambda: state_of(cluster, namespace, "reader").get("terminated"), "the end")
    assert (ended["exitCode"], ended["message"]) == (7, "k k\nk")
    wait_until(lambda: cluster.api.get("Job", namespace, "reader")["status"].get("failed"), "Job")


def test_a_simulated_fate_starts_no_process(cluster, namespace, kubelet):
    kubelet.fate = fates.image_pull_back_off
    cluster.api.create(shell_job("doomed", "true"), namespace)
    waiting = wait_until(lambda: state_of(cluster, namespace, "doomed").get("waiting"), "a wait")
    assert waiting["reason"] == "ImagePullBackOff"

    kubelet.fate = fates.oom_killed
    ended = wait_until(lambda: state_of(cluster, namespace, "doomed").get("terminated"), "the end")
    assert ended["reason"] == "OOMKilled"
    assert not kubelet.started
