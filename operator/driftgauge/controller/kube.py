"""Every request that the operator and its Jobs make to the Kubernetes API, except watches.

Objects stay plain JSON. Each request has a time limit and is tried once: callers decide when to
try again, from fresh state.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property
from http import HTTPStatus
from typing import Any

from kubernetes import client, config
from urllib3.exceptions import HTTPError
from yaml import YAMLError

from driftgauge.api.base import GROUP, VERSION
from driftgauge.controller.objects import Body, ObjectKey, key_of
from driftgauge.errors import DriftgaugeError, UsageError, first_line

PAGE_SIZE = 50
_CONNECT_AND_READ_SECONDS = (5, 20)
_TEMPORARY = (0, HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)


class Kind(Enum):
    """A group, a version and a plural."""

    MONITOR = (GROUP, VERSION, "modelmonitors")
    RUN = (GROUP, VERSION, "monitorruns")
    JOB = ("batch", "v1", "jobs")
    LEASE = ("coordination.k8s.io", "v1", "leases")


class ApiError(DriftgaugeError):
    """The API server said no, with the HTTP status `code`, or nothing at all, with code 0."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code

    @property
    def is_temporary(self) -> bool:
        """Whether the trouble is the server's or the connection's, rather than the request's."""
        return self.code in _TEMPORARY or self.code >= HTTPStatus.INTERNAL_SERVER_ERROR


def load_configuration() -> client.Configuration:
    """Use `KUBECONFIG` if it is set, else the pod's service account, else `~/.kube/config`."""
    configuration = client.Configuration()
    try:
        if os.environ.get("KUBERNETES_SERVICE_HOST") and not os.environ.get("KUBECONFIG"):
            config.load_incluster_config(client_configuration=configuration)
        else:
            config.load_kube_config(os.environ.get("KUBECONFIG") or None, None, configuration)
    except (config.ConfigException, OSError, YAMLError) as error:
        cause = first_line(error).rstrip(".")
        raise UsageError(f"Cannot find a cluster ({cause}); set KUBECONFIG.") from None
    configuration.retries = 0
    return configuration


class Kube:
    """A client of the API. `on_answer` is told each request's verb and HTTP status.

    `before_write` may raise, to keep a write from being sent.
    """

    def __init__(
        self,
        configuration: client.Configuration,
        on_answer: Callable[[str, int], None] = lambda verb, code: None,
        before_write: Callable[[], None] = lambda: None,
    ) -> None:
        self._client = client.ApiClient(configuration)
        self._client.user_agent = "driftgauge"
        # In spite of its name, this serves any resource that has a group.
        self._objects = client.CustomObjectsApi(self._client)
        self._on_answer, self._before_write = on_answer, before_write

    def serves_our_resources(self) -> bool:
        groups = self._call("get", client.ApisApi(self._client).get_api_versions)["groups"]
        if all(group["name"] != GROUP for group in groups):
            return False
        found = self._call("get", self._objects.get_api_resources, GROUP, VERSION)["resources"]
        return {Kind.MONITOR.value[2], Kind.RUN.value[2]} <= {each["name"] for each in found}

    def pages(self, kind: Kind, namespace: str | None) -> Iterator[Body]:
        """Yield the pages of one consistent listing, of a namespace or of the cluster."""
        call, place = self._objects.list_cluster_custom_object, tuple(kind.value)
        if namespace:
            call, place = self._objects.list_namespaced_custom_object, _place(kind, namespace)
        position: dict[str, str] = {}
        while True:
            page = self._call("list", call, *place, limit=PAGE_SIZE, **position)
            yield page
            if not page["metadata"].get("continue"):
                return
            position = {"_continue": page["metadata"]["continue"]}

    def get(self, kind: Kind, key: ObjectKey) -> Body | None:
        call = self._objects.get_namespaced_custom_object
        return self._call_if_present("get", call, *_place(kind, key.namespace), key.name)

    def create(self, kind: Kind, body: Body) -> Body:
        call = self._objects.create_namespaced_custom_object
        return self._call("create", call, *_place(kind, body["metadata"]["namespace"]), body)

    def replace(self, kind: Kind, body: Body) -> Body:
        """Write an object, or raise a conflict if it has left the body's `resourceVersion`."""
        call, key = self._objects.replace_namespaced_custom_object, key_of(body)
        return self._call("update", call, *_place(kind, key.namespace), key.name, body)

    def delete(self, kind: Kind, key: ObjectKey) -> None:
        """Delete an object, if it exists, and what it owns: by default a Job leaves its pod."""
        call, place = self._objects.delete_namespaced_custom_object, _place(kind, key.namespace)
        self._call_if_present("delete", call, *place, key.name, propagation_policy="Background")

    def replace_monitor_status(self, key: ObjectKey, version: int, status: Body) -> Body:
        """Write a monitor's status, or raise a conflict if the monitor has left `version`."""
        body = {
            "apiVersion": f"{GROUP}/{VERSION}",
            "kind": "ModelMonitor",
            "metadata": {**key._asdict(), "resourceVersion": str(version)},
            "status": status,
        }
        call = self._objects.replace_namespaced_custom_object_status
        return self._call("update", call, *_place(Kind.MONITOR, key.namespace), key.name, body)

    def patch_run_status(self, key: ObjectKey, status: Body) -> Body:
        """Merge fields into a run's status, of which the Job and the operator each own some."""
        call = self._objects.patch_namespaced_custom_object_status
        place = _place(Kind.RUN, key.namespace)
        return self._call("patch", call, *place, key.name, {"status": status})

    def newest_pod(self, job: Body) -> Body | None:
        wanted = job["spec"]["selector"]["matchLabels"]
        selector = ",".join(f"{name}={value}" for name, value in wanted.items())
        call, namespace = self.core_api.list_namespaced_pod, job["metadata"]["namespace"]
        pods = self._call("list", call, namespace, label_selector=selector, limit=PAGE_SIZE)
        return max(pods["items"], key=lambda p: p["metadata"]["creationTimestamp"], default=None)

    def warnings_about(self, body: Body) -> list[Body]:
        selector = f"involvedObject.uid={body['metadata']['uid']},type=Warning"
        call, namespace = self.core_api.list_namespaced_event, body["metadata"]["namespace"]
        events = self._call("list", call, namespace, field_selector=selector, limit=PAGE_SIZE)
        return list(events["items"])

    def create_event(self, event: Body) -> None:
        namespace = event["involvedObject"]["namespace"]
        self._call("create", self.core_api.create_namespaced_event, namespace, event)

    @cached_property
    def core_api(self) -> Any:
        """Made on first use: it is slow to import, and a Job does not need it."""
        return client.CoreV1Api(self._client)

    def _call_if_present(self, verb: str, call: Any, *place: Any, **options: Any) -> Body | None:
        try:
            return self._call(verb, call, *place, **options)
        except ApiError as error:
            if error.code == HTTPStatus.NOT_FOUND:
                return None
            raise

    def _call(self, verb: str, call: Any, *arguments: Any, **options: Any) -> Body:
        if verb not in ("get", "list"):
            self._before_write()
        options |= {"_preload_content": False, "_request_timeout": _CONNECT_AND_READ_SECONDS}
        try:
            response = call(*arguments, **options)
            body: Body = json.loads(response.data)
        except client.ApiException as error:
            self._on_answer(verb, error.status or 0)
            raise ApiError(error.status or 0, _message(error)) from None
        except HTTPError as error:
            self._on_answer(verb, 0)
            raise ApiError(0, f"The API server does not answer: {first_line(error)}") from None
        self._on_answer(verb, response.status)
        return body


def _place(kind: Kind, namespace: str) -> tuple[str, ...]:
    group, version, plural = kind.value
    return group, version, namespace, plural


def _message(error: Any) -> str:
    """Return the API server's explanation, or the bare HTTP status if a proxy answered."""
    with suppress(TypeError, ValueError, KeyError):
        return str(json.loads(error.body)["message"])
    return f"{error.status} {error.reason}"
