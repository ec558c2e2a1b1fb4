"""`${NAME}` in a URI: where its value comes from, and keeping that value out of every output."""

import os
import re
from urllib.parse import quote, unquote

from driftgauge.api.base import Document
from driftgauge.errors import DriftgaugeError

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_URL_PASSWORD = re.compile(r"(://[^/:@\s]*:)(?!\$\{\w+\}@)[^\s/]+@")
_CREDENTIAL_NAME = re.compile(r"PASSWORD|SECRET|TOKEN|API_KEY|ACCESS_KEY")
_SHORTEST_CREDENTIAL = 6


def expand(uri: str) -> str:
    """Replace each `${NAME}` with its value in the environment.

    A value in the user or password part of a URL is percent-encoded, so that any password works.
    """
    credentials = re.match(r"[\w+.-]+://[^/]*@", uri)

    def value(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise DriftgaugeError(
                f"The environment variable {match[1]} is not set, and the manifest needs it."
            )
        is_credential = credentials and match.end() <= credentials.end()
        return quote(os.environ[match[1]], safe="") if is_credential else os.environ[match[1]]

    return _VARIABLE.sub(value, uri)


def redact(text: str, spec: Document) -> str:
    """Hide URL passwords, credentials, and the value of each variable that the spec names."""
    named = set(_VARIABLE.findall(spec.model_dump_json()))
    hidden = {
        spelling: f"${{{name}}}"
        for name, value in os.environ.items()
        if name in named or (_CREDENTIAL_NAME.search(name) and len(value) >= _SHORTEST_CREDENTIAL)
        for spelling in (value, quote(value, safe=""), unquote(value))
        if spelling
    }
    if hidden:
        longest_first = sorted(hidden, key=len, reverse=True)
        text = re.sub("|".join(map(re.escape, longest_first)), lambda m: hidden[m[0]], text)
    return _URL_PASSWORD.sub(r"\1***@", text)
