"""Tell the columns that only keep time: dates, counters, and fields such as the weekday. Pure."""

from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.sources.values import Column, Floats, numbers

_TREND_BLOCKS = 20
_FEWEST_STEPS = 9
_ISO_DATE = r"^\d{4}-\d{2}-\d{2}([T ]\d{2}:.*)?$"


class Clock:
    """The times of some rows on the wall clock. Of longer columns, it reads as many rows."""

    def __init__(self, positions: NDArray[np.int64], zone: ZoneInfo) -> None:
        instants = pa.array(positions, pa.timestamp("us", zone.key))
        self._times = np.asarray(pc.local_timestamp(instants).to_numpy())

    def has_field(self, values: Floats, *, skip_missing: bool = False) -> bool:
        """Return whether the values are their rows' hour, weekday, day, week, month or year."""
        values = values[: len(self._times)]
        agrees = (values == self._fields) | (np.isnan(values) & skip_missing)
        return bool(agrees.all(axis=1).any())

    def is_followed_by(self, values: Floats) -> bool:
        """Return whether one window's values are a field of their rows' times, or a counter."""
        if not len(values) or values[0] % 1 > 0:  # The first value rules most columns out.
            return False
        is_present = ~np.isnan(values[: len(self._times)])
        present = values[: len(self._times)][is_present]
        if not len(present) or (present % 1).any():
            return False
        times = self._times[is_present]
        steps = np.diff(present[np.lexsort((present, times))])
        is_rising = len(steps) >= _FEWEST_STEPS and (steps > 0).all()
        is_counter = is_rising and (times.min() < times.max() or (steps == 1).all())
        return bool(is_counter) or self.has_field(values, skip_missing=True)

    def is_named_by(self, text: str) -> bool:
        """Return whether a category is the English name of the first row's month or weekday."""
        weekday, month = self._times[0].astype("datetime64[s]").item().ctime().lower().split()[:2]
        return text[:3].lower() in (weekday, month)

    @cached_property
    def _fields(self) -> Floats:
        hour, day, month, year = (self._times.astype(f"datetime64[{unit}]") for unit in "hDMY")
        weekday = (day.astype(int) + 3) % 7
        thursday = day - weekday + 3
        week = (thursday - thursday.astype("datetime64[Y]")).astype(int) // 7
        months = (month - year).astype(int)
        fields = [hour - day, weekday, (weekday + 1) % 7, day - month, day - year, week, months]
        found = np.array([f.astype(int) for f in (*fields, months // 3, year.astype(int) + 1970)])
        return np.concatenate([found, found + 1.0])  # Each may be counted from 0, or from 1.


def is_date_text(column: Column) -> bool:
    if column.type != pa.string():
        return False
    return bool(pc.all(pc.match_substring_regex(column, _ISO_DATE)).as_py())


def grows_with_time(column: pa.ChunkedArray, timed: bool) -> bool:
    """Whether the values, given oldest first, are dates or move one way as a counter does."""
    if pa.types.is_timestamp(column.type) or is_date_text(column):
        return True
    if pa.types.is_string(column.type):
        column = column.drop_null()
        values = pc.rank(column, tiebreaker="dense").to_numpy().astype(float)
        if not timed or values.max(initial=0) > len(values) / 2:
            return False  # Text that is new in every row raises no finding as it is.
    else:
        values = numbers(column)
        values = values[~np.isnan(values)]
    if len(values) < 2 * _TREND_BLOCKS:
        return False
    if not timed:
        # A file may just be sorted by a feature, so only a row number counts.
        return bool((np.diff(values) > 0).all() and (values == np.floor(values)).all())
    blocks = values[: len(values) // _TREND_BLOCKS * _TREND_BLOCKS].reshape(_TREND_BLOCKS, -1)
    margin = blocks.shape[1] // 10
    low, high = np.sort(blocks, axis=1)[:, [margin, -1 - margin]].T
    one_way = (low[1:] >= high[:-1]).all() or (high[1:] <= low[:-1]).all()
    return bool(one_way and len(np.unique(low)) >= 5)
