"""Who may see which monitor.

In a cluster the API server decides, anew for each request: a TokenReview names the caller, and a
SubjectAccessReview says whether they may get the monitor. No header but the token is believed.
"""

import json
from collections.abc import Callable
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from driftgauge.api.base import GROUP
from driftgauge.api.monitor import Metadata
from driftgauge.errors import DriftgaugeError

MaySee = Callable[[Metadata], bool]

_CONNECT_AND_READ_SECONDS = (5, 10)


class RefusalError(DriftgaugeError):
    """A request is answered with `status`, and a message that the caller may read."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class OpenAccess:
    """Shows everything to whoever connects, unless a web page has made their browser do so.

    Such a page points a name of its own at this address. An address cannot be pointed anywhere.
    """

    def __init__(self, names: list[str]) -> None:
        self._names = {"localhost", *(name.lower() for name in names)}

    def admit(self, host: str, authorization: str) -> MaySee:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            if name not in self._names:
                ip_address(name)
        except ValueError:
            advice = "This server does not answer to that name; start it with --allow-host NAME."
            raise RefusalError(HTTPStatus.MISDIRECTED_REQUEST, advice) from None
        return lambda monitor: True


class KubernetesAccess:
    """Shows a monitor to the callers who may get it. The host's name is free, as no page of
    another site has the caller's token."""

    def __init__(self) -> None:
        from kubernetes import client

        from driftgauge.controller.kube import load_configuration

        api = client.ApiClient(load_configuration())
        self._review_token = client.AuthenticationV1Api(api).create_token_review
        self._review_access = client.AuthorizationV1Api(api).create_subject_access_review

    def admit(self, host: str, authorization: str) -> MaySee:
        scheme, _, token = authorization.strip().partition(" ")
        review = {}
        if scheme.lower() == "bearer" and token:
            review = _status_of(self._review_token, {"token": token.strip()})
        if not review.get("authenticated"):
            advice = "Sign in: this server needs a bearer token that the cluster accepts."
            raise RefusalError(HTTPStatus.UNAUTHORIZED, advice)
        user = review["user"]
        caller = {key: user.get(key) for key in ("uid", "groups", "extra")}

        def may_get(monitor: Metadata) -> bool:
            place = {"namespace": monitor.namespace, "name": monitor.name}
            wanted = {"group": GROUP, "resource": "modelmonitors", "verb": "get", **place}
            spec = {"user": user["username"], **caller, "resourceAttributes": wanted}
            return _status_of(self._review_access, spec).get("allowed") is True

        return may_get


Access = OpenAccess | KubernetesAccess
"""Given a request's two headers, `admit` returns what its caller may see, or refuses it."""


def _status_of(create_review: Any, spec: dict[str, Any]) -> dict[str, Any]:
    from kubernetes.client import ApiException
    from urllib3.exceptions import HTTPError

    try:
        answer = create_review(
            {"spec": spec}, _preload_content=False, _request_timeout=_CONNECT_AND_READ_SECONDS
        )
        return dict(json.loads(answer.data)["status"])
    except (ApiException, HTTPError) as error:
        cause = f"answered {error.status}" if isinstance(error, ApiException) else "did not answer"
        message = f"Cannot check who may see what: the API server {cause}."
        raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, message) from None
