"""Choose a layout from a sample of the reference. Pure."""

from collections.abc import Collection, Mapping
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from driftgauge.profile.encoding import shortened
from driftgauge.profile.layout import LONE, RARE, ColumnLayout, Layout
from driftgauge.profile.timekeeping import Clock, grows_with_time
from driftgauge.rows.roles import Roles
from driftgauge.rows.slices import Slices
from driftgauge.sources.periods import positions
from driftgauge.sources.values import Floats, categories, numbers

MAX_COMMON_CATEGORIES = 50

# No bin then holds much over 1/768 of the reference, which bounds the error of `ks`.
_FINE_LEVELS = np.linspace(0, 1, 769)
_LOW_LEVELS = np.array([0.0005, 0.01, 0.05, 0.1, 0.25])
_BUCKET_LEVELS = np.r_[_LOW_LEVELS, 0.4, 0.5, 0.6, 1 - _LOW_LEVELS[::-1]]
_BARS = 20
_GAP_PARTS = 8
_CLOCK_ROWS = 500


def choose_layout(
    sample: pa.Table,
    periods: NDArray[np.intp],
    features: Mapping[str, str],
    roles: Roles,
    slices: Slices,
    *,
    declared: Collection[str] = (),
    zone: ZoneInfo | None = None,
) -> Layout:
    """Return the layout of the columns in `features`, which gives the feature behind each.

    `periods` says which window of the reference each row of the sample is in. A column that the
    manifest has `declared` categorical is judged even if it looks like a date or a counter. `zone`
    is None where the rows have no time.
    """
    in_order = np.argsort(positions(sample.slice(0, 4000)), kind="stable")
    columns, clock = [], Clock(positions(sample[:_CLOCK_ROWS]), zone or ZoneInfo("UTC"))
    for name, feature in features.items():
        values = np.empty(0) if name in roles.categorical else numbers(sample[name])
        if np.isnan(values).all():
            texts = shortened(categories(sample[name]).combine_chunks())
            column = _categorical(name, feature, texts, periods)
        else:
            column = _numeric(name, feature, np.sort(values[~np.isnan(values)]))
        is_exempt = name == roles.prediction or name in declared
        if not is_exempt and grows_with_time(sample[name].take(in_order), zone is not None):
            column = column.model_copy(update={"judged": False})
        elif zone and len(values) and clock.has_field(values):
            column = column.model_copy(update={"is_calendar": True})
        columns.append(column)
    return Layout(columns=columns, slices=slices)


def _numeric(name: str, feature: str, ordered: Floats) -> ColumnLayout:
    """Return the layout of a column whose sampled numbers are `ordered`."""

    def at(levels: Floats) -> Floats:
        return ordered[np.minimum((levels * len(ordered)).astype(np.intp), len(ordered) - 1)]

    def copies(values: Floats) -> NDArray[np.intp]:
        return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")

    def just_above(values: Floats) -> Floats:
        return np.nextafter(values, np.inf)

    # A value that many rows share gets a bin, or a bucket, to itself.
    fine = np.unique(at(_FINE_LEVELS))
    shared = fine[copies(fine) > len(ordered) / 2000]
    coarse = at(_BUCKET_LEVELS)
    heavy = coarse[copies(coarse) >= max(5, 0.05 * len(ordered))]
    cuts = np.unique(np.r_[coarse[_BUCKET_LEVELS < 0.5], just_above(coarse[_BUCKET_LEVELS >= 0.5])])
    cuts = np.union1d(cuts, np.r_[heavy, just_above(heavy)])
    # No weather takes a value this far out, but a change of unit or a sentinel does.
    reach = (coarse[-1] - coarse[0]) / 2
    cuts = np.union1d(cuts, [coarse[0] - reach, just_above(coarse[-1] + reach)])
    distinct = ordered[np.r_[True, ordered[1:] > ordered[:-1]]]
    if len(distinct) <= _BARS:
        bars = np.union1d(distinct, just_above(distinct))
    else:
        low, high = at(np.array([0.005, 0.995]))
        bars = _round_steps(low, high) if high > low else np.r_[low, just_above(np.r_[low])]
    # Few values leave wide gaps, into which a window's values may fall.
    parts = min(_GAP_PARTS, len(_FINE_LEVELS) // len(fine))
    gaps = (fine[:-1] + np.diff(fine) * np.arange(parts)[:, None] / parts).ravel()
    edges = np.unique(np.r_[fine, gaps, just_above(np.r_[shared, fine[-1]]), bars])
    return ColumnLayout(
        name=name, feature=feature, kind="numeric", edges=edges, cuts=cuts, bars=bars
    )


def _round_steps(low: float, high: float) -> Floats:
    """Return evenly spaced round numbers that cover the range."""
    exponent = int(np.floor(np.log10((high - low) / _BARS)))
    factor = next(f for f in (1, 2, 5, 10) if f * 10.0**exponent * _BARS * 1.01 >= high - low)
    step = factor * 10.0**exponent
    multiples = np.arange(np.floor(low / step), np.floor(high / step) + 2) * factor
    return np.unique([float(f"{multiple:.0f}e{exponent}") for multiple in multiples])


def _categorical(
    name: str, feature: str, values: pa.Array, periods: NDArray[np.intp]
) -> ColumnLayout:
    """Return the layout of a column of categories. `periods` gives each value's window."""
    seen = (
        pa.table({"value": values, "period": periods})
        .drop_null()
        .group_by("value", use_threads=False)
        .aggregate([("period", "count"), ("period", "count_distinct")])
        .sort_by([("period_count", "descending"), ("value", "ascending")])
    )
    counts = seen["period_count"].to_numpy()
    least = 3 if len(counts) <= MAX_COMMON_CATEGORIES else max(10, len(values) / 500)
    common = min(int((counts >= least).sum()), MAX_COMMON_CATEGORIES)
    lone = (seen["period_count_distinct"].to_numpy() if periods.any() else counts) == 1
    buckets = common + np.where(lone, LONE, RARE)
    buckets[:common] = np.arange(common)
    return ColumnLayout(
        name=name,
        feature=feature,
        kind="categorical",
        common=seen["value"][:common].to_pylist(),
        known=pa.table({"value": seen["value"], "bucket": buckets.astype(np.uint8)}),
    )
