"""Open any fsspec file system with bounded waits, and explain its failures in one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from driftgauge.api.environment import expand
from driftgauge.errors import DataError, DriftgaugeError, first_line, needs_extra


def open_filesystem(uri: str) -> tuple[Any, str]:
    """Return the fsspec file system of `uri`, and the path in it."""
    from fsspec.core import url_to_fs

    options: dict[str, Any] = {}
    if uri.startswith(("s3://", "s3a://")):
        with needs_extra("s3", "Reading from S3"):
            import s3fs  # noqa: F401
        options = {"use_listings_cache": False}
    filesystem, path = url_to_fs(expand(uri), **options)
    return filesystem, path


@contextmanager
def storage_errors(what: str, error_type: type[DriftgaugeError] = DataError) -> Iterator[None]:
    """Turn a failure of storage into "Cannot <what>: <cause>.", with `what` such as "read X"."""
    try:
        yield
    except OSError as error:
        raise error_type(f"Cannot {what}: {first_line(error)}.") from error
