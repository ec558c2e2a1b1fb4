"""The text that `/metrics` serves for the monitors.

A collector that built 400,000 samples on each scrape would take seconds. So a monitor's lines are
rendered when they change, only their bytes are kept, and a scrape joins them by metric.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from threading import Lock

from prometheus_client import generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily
from prometheus_client.registry import Collector

from driftgauge.export.series import Sample


@dataclass
class _Family:
    header: bytes
    lines: dict[tuple[str, str], bytes] = field(default_factory=dict)


class _Gauge(Collector):
    """One monitor's samples of one metric, in the shape that prometheus-client renders."""

    def __init__(self, sample: Sample) -> None:
        self.family = GaugeMetricFamily(*sample.metric)

    def collect(self) -> list[GaugeMetricFamily]:
        return [self.family]


class Exposition:
    """Every monitor's series. A scrape sees a monitor before a change or after it, never half."""

    def __init__(self) -> None:
        self._families: dict[str, _Family] = {}
        self._lock = Lock()

    def replace(self, namespace: str, monitor: str, samples: Iterable[Sample]) -> None:
        """Make these samples all that the monitor has. With none, it leaves no trace."""
        gauges: dict[str, _Gauge] = {}
        for sample in samples:
            name = sample.metric.name
            if name not in gauges:
                gauges[name] = _Gauge(sample)
            labels = {**sample.labels, "namespace": namespace, "monitor": monitor}
            gauges[name].family.add_sample(name, labels, sample.value)
        texts = {name: generate_latest(gauge).split(b"\n", 2) for name, gauge in gauges.items()}
        with self._lock:
            for name, (help_line, type_line, lines) in texts.items():
                family = _Family(b"%s\n%s\n" % (help_line, type_line))
                self._families.setdefault(name, family).lines[namespace, monitor] = lines
            for name in self._families.keys() - texts.keys():
                self._families[name].lines.pop((namespace, monitor), None)
                if not self._families[name].lines:
                    del self._families[name]

    def chunks(self) -> list[bytes]:
        """Return the text in pieces, which are shared rather than copied."""
        with self._lock:
            return [
                chunk
                for _, family in sorted(self._families.items())
                for chunk in (family.header, *family.lines.values())
            ]
