"""Turn one check's results into the columns that the report's charts draw.

Memory and page size are bounded: past `MAX_WINDOWS` or `MAX_NUMBERS` the oldest windows go, and
rows and scatter plots are kept for a few windows only.
"""

import heapq
from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from driftgauge.api.result import Result, Window
from driftgauge.report.details import details_of, true_labels, with_ids_as_text
from driftgauge.report.spans import AnyWindow, bounds, span_label

MAX_WINDOWS = 2000
MAX_NUMBERS = 4_000_000
MAX_DETAILED_WINDOWS = 31

_ALERT = "!alert"
"""The name of the series that is 1 where a finding with its labels was made."""
_SHARE_UNITS = 10_000

SeriesKey = tuple[str, tuple[tuple[str, str], ...]]
Bins = tuple[list[str], list[float]]
"""The labels of a histogram's bins, and the reference's share of each."""


@dataclass(frozen=True)
class _Frame:
    """What is kept of one window."""

    places: NDArray[np.int32]
    values: NDArray[np.float64]
    bins: dict[str, Bins]
    shares: NDArray[np.int16]
    """The window's histograms end to end, in the order of `bins`, in ten-thousandths."""
    event: str | None
    models: tuple[str | None, str | None]
    """The champion and the challenger, each with its version."""

    @property
    def size(self) -> int:
        return len(self.values) + len(self.shares)


class CheckSeries:
    """One check's measurements by window. Results may come in any order."""

    def __init__(self) -> None:
        self.dropped = 0
        self._places: dict[SeriesKey, int] = {}
        self._frames: dict[AnyWindow, _Frame] = {}
        self._oldest_first: list[AnyWindow] = []
        self._numbers = 0
        self._last_bins: dict[str, Bins] = {}
        self._details: dict[AnyWindow, tuple[bool, dict[str, Any]]] = {}

    def add(self, result: Result) -> None:
        is_full = self.dropped or len(self._frames) >= MAX_WINDOWS
        if is_full and bounds(result.window) < bounds(self._oldest_first[0]):
            self.dropped += 1
            return
        if result.window not in self._frames:
            insort(self._oldest_first, result.window, key=bounds)
        self._forget(result.window)
        frame = self._frames[result.window] = self._frame(result)
        self._numbers += frame.size
        if details := details_of(result):
            self._keep_details(result, details)
        while len(self._frames) > MAX_WINDOWS or (
            self._numbers > MAX_NUMBERS and len(self._frames) > 1
        ):
            self._forget(self._oldest_first.pop(0))
            self.dropped += 1

    def to_wire(self, kind: type, zone: tzinfo) -> dict[str, Any]:
        """Return JSON data for the windows of one kind, since an axis cannot mix time and rows."""
        spans = [span for span in self._oldest_first if type(span) is kind]
        frames = [self._frames[span] for span in spans]
        matrix = np.full((len(self._places), len(spans)), np.nan)
        for column, frame in enumerate(frames):
            matrix[frame.places, column] = frame.values
        details = {span: with_ids_as_text(kept) for span, (_, kept) in self._details.items()}
        series: list[dict[str, Any]] = [
            {"name": name, "labels": dict(labels), "values": _shortened(row)}
            for (name, labels), row in zip(self._places, matrix, strict=True)
            if not np.isnan(row).all()
        ]
        return {
            "windows": [
                {
                    "label": span_label(span, span, zone),
                    "at": axis_bounds(span, zone),
                    "span": bounds(span),
                    "event": frame.event,
                    "models": frame.models,
                    "details": details.get(span),
                }
                for span, frame in zip(spans, frames, strict=True)
            ],
            "series": [one for one in series if one["name"] != _ALERT],
            "alerts": sorted(
                (one for one in series if one["name"] == _ALERT), key=lambda one: str(one["labels"])
            ),
            "histograms": _histograms(frames),
        }

    def _frame(self, result: Result) -> _Frame:
        found: dict[int, float] = {}
        for name, labels, value in _numbers(result):
            place = self._places.setdefault((name, tuple(labels.items())), len(self._places))
            if place not in found or value > found[place]:
                found[place] = value
        shares: list[float] = []
        bins = {}
        for column, histogram in result.details.get("histograms", {}).items():
            own = (histogram["labels"], histogram["reference"])
            if self._last_bins.get(column) != own:
                self._last_bins[column] = own
            bins[column] = self._last_bins[column]
            shares += histogram["window"]
        version = f", version {result.model_version}" if result.model_version else ""
        return _Frame(
            places=np.fromiter(found, np.int32),
            values=np.fromiter(found.values(), np.float64),
            bins=bins,
            shares=np.rint(np.array(shares) * _SHARE_UNITS).astype(np.int16),
            event=result.event,
            models=(result.model and result.model + version, result.details.get("challenger")),
        )

    def _keep_details(self, result: Result, details: dict[str, Any]) -> None:
        """Keep the newest window's, then those of the newest windows that alerted."""
        self._details[result.window] = (bool(result.findings), details)
        newest = max(self._details, key=bounds)
        kept = heapq.nlargest(
            MAX_DETAILED_WINDOWS,
            self._details.items(),
            key=lambda item: (item[0] == newest, item[1][0], bounds(item[0])),
        )
        self._details = dict(kept)

    def _forget(self, span: AnyWindow) -> None:
        self._details.pop(span, None)
        if frame := self._frames.pop(span, None):
            self._numbers -= frame.size


def axis_bounds(span: AnyWindow, zone: tzinfo) -> tuple[float, float]:
    """Return a window's place on a chart. Charts know no zones, so time is the wall clock's."""
    if not isinstance(span, Window):
        return bounds(span)
    start, end = (at.astimezone(zone).replace(tzinfo=UTC) for at in (span.start, span.end))
    return start.timestamp(), end.timestamp()


def _numbers(result: Result) -> Iterator[tuple[str, dict[str, str], float]]:
    """Features times segments is too many series, so a segment keeps only its worst feature."""
    for measurement in result.measurements:
        name, labels = measurement["name"], measurement["labels"]
        if "segment" not in labels or "feature" not in labels:
            yield name, labels, measurement["value"]
        elif name == "jensen_shannon":
            yield "largest_distance", {"segment": labels["segment"]}, measurement["value"]
    for finding in result.findings:
        labels = finding["labels"]
        if "segment" in labels:
            labels = {name: value for name, value in labels.items() if name != "feature"}
        yield _ALERT, labels, 1.0


def _shortened(values: NDArray[np.float64]) -> list[float | None]:
    """Keep whole numbers and four digits, or more where that would flatten the series.

    >>> _shortened(np.array([0.123456, 123456.7, np.nan]))
    [0.1235, 123457.0, None]
    >>> _shortened(np.array([1000.0012345, 1000.0034567]))
    [1000.00123, 1000.00346]
    """
    with np.errstate(all="ignore"):
        spread = np.nanmax(values) - np.nanmin(values)
        resolution = np.minimum(np.abs(values), spread * 10 or np.inf)
        scale = 10.0 ** np.clip(3 - np.floor(np.log10(resolution)), 0, 22)
        rounded = np.rint(values * scale) / scale
    return [None if isnan(value) else value for value in rounded.tolist()]


def _histograms(frames: Sequence[_Frame]) -> list[dict[str, Any]]:
    """Write each column's bins once, and for each window `[which bins, *shares]`."""
    columns: dict[str, dict[str, Any]] = {}
    for place, frame in enumerate(frames):
        shares, offset = frame.shares.tolist(), 0
        for name, bins in frame.bins.items():
            if name not in columns:
                columns[name] = {"feature": name, "bins": [], "windows": [None] * len(frames)}
            known, end = columns[name]["bins"], offset + len(bins[0])
            if not known or known[-1] != bins:
                known.append(bins)
            columns[name]["windows"][place] = [len(known) - 1, *shares[offset:end]]
            offset = end
    for column in columns.values():
        column["bins"] = [(true_labels(labels), shares) for labels, shares in column["bins"]]
    return list(columns.values())
