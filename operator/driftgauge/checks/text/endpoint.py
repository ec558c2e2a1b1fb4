"""Talk to a server that speaks the OpenAI protocol. Its client retries and backs off."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from driftgauge.api.environment import expand
from driftgauge.errors import DriftgaugeError, needs_extra

if TYPE_CHECKING:
    from openai import OpenAI

_RETRIES = 3


class EndpointError(DriftgaugeError):
    """A call failed for good. The message is a clause that starts with what the server did."""


def connect(base_url: str, key_variable: str | None, seconds: float) -> "OpenAI":
    """Return a client whose every try waits at most `seconds`."""
    with needs_extra("text", "Calling an OpenAI-compatible server"):
        from openai import OpenAI
    key = expand(f"${{{key_variable}}}") if key_variable else os.environ.get("OPENAI_API_KEY")
    # The client insists on a key, and servers that need none ignore it.
    return OpenAI(
        base_url=expand(base_url), api_key=key or "none", timeout=seconds, max_retries=_RETRIES
    )


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failed call into an `EndpointError`. Replies are never quoted: they can echo keys."""
    import openai

    try:
        yield
    except openai.APITimeoutError:
        raise EndpointError("did not answer in time") from None
    except openai.APIConnectionError:
        raise EndpointError("could not be reached") from None
    except openai.APIStatusError as error:
        hint = ", so check its API key" if error.status_code in (401, 403) else ""
        raise EndpointError(f"answered with HTTP {error.status_code}{hint}") from None
    # The client does not validate replies, so a wrong shape shows only when it is read.
    except (openai.APIError, ValueError, TypeError, AttributeError, LookupError):
        raise EndpointError("gave a malformed answer") from None
