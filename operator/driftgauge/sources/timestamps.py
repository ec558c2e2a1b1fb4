"""Read a column of any type as instants. What is not a time becomes null."""

import re
from calendar import month_name
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.errors import DataError
from driftgauge.sources.conversion import convert, decoded
from driftgauge.sources.kinds import INSTANT, WALL_TIME, is_moment, simple
from driftgauge.sources.numerals import quick_cast
from driftgauge.sources.source import DAY, Span, position_of
from driftgauge.sources.values import Column, categories, numbers

CALENDAR = Span(
    position_of(datetime(1900, 1, 1, tzinfo=UTC)), position_of(datetime(2201, 1, 1, tzinfo=UTC))
)
"""Where real rows lie. Dates outside it, such as 9999-12-31, are placeholders."""

EPOCH_UNITS = ((10**17, 1e-3), (10**14, 1), (10**11, 10**3), (10**8, 10**6))
"""For ns, µs, ms and s: the least number read in that unit (in 1973), and its microseconds."""

_TIME = (
    r"(?:[T ,]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d{1,6})?)\d*)?"
    r"(?: ?(?P<half>[AaPp])[Mm])?(?: ?(?P<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?)?"
)
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAMED = rf"(?:\w{{3}},? )?(?:\d{{1,2}}[ -]{_MONTH}|{_MONTH} \d{{1,2}},?)[ -]\d{{4}}"
_DATE = rf"\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}}|{_NAMED}"
_YEAR_LAST = r"^(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](?P<year>\d{4}|\d\d)\b"
_BASIC = r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)"
DATED = rf"^(?:{_DATE}){_TIME}$"
"""Matches text that is evidently a date, with or without a time of day."""

_SPREADSHEET_DAYS_TO_1970 = 25569


class DateOrder:
    """What a column's values say about whether 03/04/2026 is in April or in March."""

    def __init__(self, columns: Iterable[Column] = ()) -> None:
        self._orders: set[bool] = set()
        self._doubtful: str | None = None
        for column in columns:
            self.add(column)

    def add(self, column: Column) -> None:
        if simple(column.type) != pa.string():
            return
        parts = pc.extract_regex(pc.utf8_trim_whitespace(decoded(column)), _YEAR_LAST)
        dates = pc.binary_join_element_wise(*parts.drop_null().flatten(), "/")
        for date in pc.unique(dates).to_pylist():
            first, second, _ = map(int, date.split("/"))
            if (first > 12) != (second > 12):
                self._orders.add(first > 12)
            elif first != second and first <= 12:
                self._doubtful = self._doubtful or date

    def follow(self, date_format: str | None) -> None:
        """Take the order of these strptime codes, where the values leave it open."""
        if not self._orders and (first := re.match(r"%([dm])", date_format or "")):
            self._orders.add(first[1] == "d")

    @property
    def is_settled(self) -> bool:
        return len(self._orders) == 1 or not (self._orders or self._doubtful)

    def day_first(self, subject: str) -> bool:
        """Return the order, or raise an error about `subject` that names both readings."""
        if self.is_settled:
            return False not in self._orders
        if self._orders:
            problem = "has some dates with the day first and some with the month first"
        else:
            first, second, year = (self._doubtful or "").split("/")
            problem = (
                f"has dates such as {self._doubtful}, which may be {_spelled(first, second, year)} "
                f"({year}-{second:0>2}-{first:0>2}) or {_spelled(second, first, year)} "
                f"({year}-{first:0>2}-{second:0>2})"
            )
        raise DataError(
            f"{subject} {problem}; set format.dateFormat to %d/%m/%Y or %m/%d/%Y, with the "
            "file's own separators."
        )


def parse_timestamps(
    column: Column,
    *,
    zone: ZoneInfo,
    day_first: bool | Callable[[], bool],
    date_format: str | None = None,
) -> Column:
    """Return `column` in UTC. A time with no offset is in `zone`, and a date is its midnight.

    A function in `day_first` is asked only where a value needs it.

    >>> column = pa.array(["2026-03-01 09:00", "2026-03-01T00:00Z", "1772323200", "soon"])
    >>> read = parse_timestamps(column, zone=ZoneInfo("Asia/Tokyo"), day_first=False)
    >>> read.cast(pa.int64()).to_pylist()
    [1772323200000000, 1772323200000000, 1772323200000000, None]
    """
    column = decoded(column)
    if is_moment(column.type):
        return _from_moments(column, zone)
    if pa.types.is_nested(column.type) or simple(column.type) in (pa.null(), pa.bool_()):
        return pa.nulls(len(column), INSTANT)
    if date_format in ("%s", "excel"):
        return _from_counts(column, zone, date_format)
    if date_format:
        return _from_format(pc.utf8_trim_whitespace(categories(column)), zone, date_format)
    if simple(column.type) != pa.string():
        return _from_numbers(column, zone)
    return _from_text(column, zone, day_first)


def written_as(texts: Column) -> pa.DataType:
    """Return whether times in text have an offset, only a time of day, or only a date."""
    for kind, sign in (
        (INSTANT, r"(:\d\d|T\d{6})([.,]\d+)?( ?[AaPp][Mm])? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)$"),
        (WALL_TIME, ":"),
        (pa.date32(), DATED),
    ):
        if pc.any(pc.match_substring_regex(texts, sign)).as_py():
            return kind
    return INSTANT


def _spelled(day: str, month: str, year: str) -> str:
    return f"{int(day)} {month_name[int(month)]} {year}"


def _from_moments(column: Column, zone: ZoneInfo) -> Column:
    is_wall_time = simple(column.type) != INSTANT
    if is_wall_time and zone.key != "UTC":
        wall = _on_calendar(column.cast(WALL_TIME, safe=False))
        column = pc.assume_timezone(wall, zone.key, ambiguous="earliest", nonexistent="latest")
    return _on_calendar(column.cast(INSTANT, safe=False))


def _on_calendar(column: Column) -> Column:
    at = column.cast(pa.int64())
    first, last = pc.min_max(at).as_py().values()
    if first is None or (first >= CALENDAR.start and last < CALENDAR.end):
        return column
    inside = pc.and_(pc.greater_equal(at, CALENDAR.start), pc.less(at, CALENDAR.end))
    return pc.if_else(inside, column, None)


def _microseconds(values: np.ndarray, kind: pa.DataType) -> pa.Array:
    usable = CALENDAR.holds(values)
    return pa.array(np.where(usable, values, 0).round().astype(np.int64), kind, mask=~usable)


def _from_counts(column: Column, zone: ZoneInfo, date_format: str | None) -> Column:
    if date_format == "%s":
        return _microseconds(numbers(column) * 1e6, INSTANT)
    # A fraction of a day cannot hold a whole hour exactly.
    wall = ((numbers(column) - _SPREADSHEET_DAYS_TO_1970) * DAY).round(-3)
    return _from_moments(_microseconds(wall, WALL_TIME), zone)


def _from_numbers(column: Column, zone: ZoneInfo) -> Column:
    values = numbers(column)
    scale = np.select(
        [values >= least for least, _ in EPOCH_UNITS], [s for _, s in EPOCH_UNITS], np.nan
    )
    read = _microseconds(values * scale, INSTANT)
    if (scale < 1).any():
        # A float cannot hold nanoseconds, and rounding up would cross into the next window.
        exact = pc.divide(convert(column, pa.int64(), "."), 1000).cast(INSTANT)
        read = pc.if_else(scale < 1, _on_calendar(exact), read)
    for digits, codes in ((8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")):
        year = values / 10 ** (digits - 4)
        packed = (year >= 1900) & (year < 2201)
        if packed.any():
            read = pc.if_else(packed, _from_format(categories(column), zone, codes), read)
    return read


def _from_format(texts: Column, zone: ZoneInfo, codes: str) -> Column:
    if not re.search("%[HI]", codes):
        # The codes only settle the date, and the time of day that follows is read as usual.
        return _from_parts(texts, zone, ".+?", lambda date: _day_number(date, codes))
    import pandas as pd

    read = pa.array(pd.to_datetime(texts.to_pandas(), format=codes, errors="coerce", utc=True))
    kind = INSTANT if re.search("%[zZ]|Z$", codes) else WALL_TIME
    return _from_moments(read.cast(kind, safe=False), zone)


def _from_text(texts: Column, zone: ZoneInfo, day_first: bool | Callable[[], bool]) -> Column:
    def day_number(date: str) -> float:
        # What is left is three numbers, or two and a month's first letters.
        words = re.findall(r"\d+|(?<![A-Za-z])[A-Za-z]{3}", date)[-3:]
        codes = ["%Y %m %d", "%d %b %Y", "%b %d %Y"]
        if re.match(_YEAR_LAST, date):
            is_day_first = day_first() if callable(day_first) else day_first
            codes = ["%d %m %Y", "%d %m %y"] if is_day_first else ["%m %d %Y", "%m %d %y"]
        return _day_number(" ".join(words), *codes)

    for kind in (INSTANT, WALL_TIME):
        if (moments := quick_cast(texts, kind)) is not None:
            return _from_moments(moments, zone)
    distinct = pc.unique(texts)
    tidy = pc.replace_substring_regex(
        pc.utf8_trim_whitespace(distinct), _BASIC, r"\1-\2-\3 \4:\5:\6"
    )
    dated = _from_parts(tidy, zone, rf"{_DATE}|\d{{1,2}}[-/.]\d{{1,2}}[-/.]\d\d", day_number)
    return pc.coalesce(dated, _from_numbers(tidy, zone)).take(pc.index_in(texts, distinct))


def _from_parts(
    texts: Column, zone: ZoneInfo, dates: str, day_number: Callable[[str], float]
) -> Column:
    """Read a date that matches `dates`, and then any time of day and offset."""
    parts = pc.extract_regex(texts, f"^(?P<date>{dates}){_TIME}$")
    date, hour, minute, second, half, offset = parts.flatten()
    clock = (hour, minute, pc.replace_substring(second, ",", "."))
    hours, minutes, seconds = (np.nan_to_num(numbers(part)) for part in clock)
    afternoon = _each_distinct(half, lambda mark: {"a": 0, "p": 12}.get(mark.lower(), np.nan))
    hours = np.where(np.isnan(afternoon) | (hours > 12), hours, hours % 12 + afternoon)
    exists = (hours < 24) & (minutes < 60) & (seconds < 60)
    time = np.where(exists, (hours * 3600 + minutes * 60 + seconds) * 1e6, np.nan).round()
    wall = _each_distinct(date, day_number) * DAY + time
    instants = _microseconds(wall - _each_distinct(offset, _minutes_ahead) * 60e6, INSTANT)
    return pc.coalesce(instants, _from_moments(_microseconds(wall, WALL_TIME), zone))


def _each_distinct(texts: Column, read: Callable[[str], float]) -> np.ndarray:
    """Return what `read` gives for each text, or NaN for an empty one. It sees each only once."""
    distinct = pc.unique(texts)
    values = np.array([read(text) if text else np.nan for text in distinct.to_pylist()], float)
    return values.take(np.asarray(pc.index_in(texts, distinct), np.intp))


def _day_number(date: str, *layouts: str) -> float:
    """Return the days since 1970 by the first of the strptime `layouts` that fits, or NaN."""
    for codes in layouts:
        with suppress(ValueError):
            return position_of(datetime.strptime(date, codes).replace(tzinfo=UTC)) // DAY
    return np.nan


def _minutes_ahead(offset: str) -> float:
    digits = re.sub(r"\D", "", offset).ljust(4, "0")
    return (-1 if offset[0] == "-" else 1) * (60 * int(digits[:2]) + int(digits[2:]))
