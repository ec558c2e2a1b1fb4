"""The text that `/metrics` serves for the monitors.

A collector that built 400,000 samples on each scrape would take seconds. So a monitor's lines are
rendered when they change, only their bytes are kept, and a scrape joins them by metric. The lines
are written here, since prometheus-client would spend a fifth of the operator's time on checking
names that `series` has made valid.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from threading import Lock

from prometheus_client.utils import floatToGoString

from driftgauge.export.metrics import Metric
from driftgauge.export.series import Sample

Labels = tuple[tuple[str, str], ...]

_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", '"': r"\""})


def header(metric: Metric) -> bytes:
    """Return the two lines that come before a gauge's samples."""
    return f"# HELP {metric.name} {metric.help}\n# TYPE {metric.name} gauge\n".encode()


@lru_cache(maxsize=1024)  # A feature's measurements share their labels.
def in_braces(namespace: str, monitor: str, labels: Labels) -> str:
    """Return the labels of one of a monitor's series as Prometheus reads them.

    >>> in_braces("ads", "cvr", (("feature", "age"),))
    '{feature="age",monitor="cvr",namespace="ads"}'
    """
    every = sorted((dict(labels) | {"namespace": namespace, "monitor": monitor}).items())
    return "{" + ",".join(f'{name}="{text.translate(_ESCAPES)}"' for name, text in every) + "}"


class Exposition:
    """Every monitor's series. A scrape sees a monitor before a change or after it, never half."""

    def __init__(self) -> None:
        self._lines: dict[Metric, dict[tuple[str, str], bytes]] = defaultdict(dict)
        self._lock = Lock()

    def replace(self, namespace: str, monitor: str, samples: Iterable[Sample]) -> None:
        """Make these samples all that the monitor has. With none, it leaves no trace."""
        lines = defaultdict(list)
        for metric, labels, value in samples:
            braces = in_braces(namespace, monitor, tuple(labels.items()))
            lines[metric].append(f"{metric.name}{braces} {floatToGoString(value)}\n")  # type: ignore[no-untyped-call]
        texts = {metric: "".join(own).encode() for metric, own in lines.items()}
        with self._lock:
            for metric, text in texts.items():
                self._lines[metric][namespace, monitor] = text
            for metric in self._lines.keys() - texts.keys():
                self._lines[metric].pop((namespace, monitor), None)
                if not self._lines[metric]:
                    del self._lines[metric]

    def chunks(self) -> list[bytes]:
        """Return the text in pieces, which are shared rather than copied."""
        with self._lock:
            return [
                chunk
                for metric, by_monitor in sorted(self._lines.items())
                for chunk in (header(metric), *by_monitor.values())
            ]
