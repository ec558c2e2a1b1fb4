"""Decide the type of a column that is written as text, from all of its cells. Pure.

A `Tally` counts the cells that show each `_Sign`, and `typings` decides from the counts alone.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from driftgauge.sources.kinds import INSTANT, WALL_TIME, common
from driftgauge.sources.numerals import (
    WHOLE,
    fits_int64,
    is_missing,
    plain_numerals,
    quick_cast,
    quick_numbers,
)
from driftgauge.sources.timestamps import DATED, DateOrder, written_as
from driftgauge.sources.values import Column, is_numeric

MIXED = {b"mixed": b""}
"""Field metadata for JSON values of several types, which are given as text as in a CSV file."""

_ENOUGH = 0.9
"""The share of its cells that give a column their type. The others are reported as unreadable."""
_FEW_CODES = 20
"""Quoted whole numbers with more values than this are quantities: writers quote an int64."""
_ENOUGH_BANDS = 0.01
"""The share of cells such as 3+ that makes a column of numbers below 100 one of categories."""
_GLANCE = 1024
_MAY_BE_VALUE = r"(?i)^[^a-z]*\d[^a-z]*([a-z]{1,8}[^a-z]*)?$|^(.?inf(inity)?|true|false)$"
_EVIDENT_FRACTION = r"\d[.,](\d\d?|\d{4,})\s*$|^\s*-?0[.,]\d"
_LOSSLESS = r"^(-?(0|[1-9]\d{0,14})(\.0+|\.\d{0,14}[1-9])?|-?[1-9]\d*)$"


class _Sign(Enum):
    """What a cell that is not missing may show."""

    FILLED = auto()
    FLAG = auto()
    DATE = auto()
    NUMBER_BY_POINT = auto()  # A number if the point is the decimal mark.
    NUMBER_BY_COMMA = auto()
    ONLY_BY_POINT = auto()  # And no number if the comma is.
    ONLY_BY_COMMA = auto()
    DOUBT = auto()  # Another number by each mark, as 1,234 is.
    FRACTION = auto()
    HUNDREDS = auto()  # At least three digits.
    CODE = auto()  # Whole, with a leading zero or too many digits for an int64.
    LOSSY = auto()  # Not written as its number would be, as 1.10 and 1e5 are.
    LONG = auto()  # More digits than a float keeps.
    BAND = auto()  # Such as 3+ or 18-25.
    UNIT = auto()  # Such as 1.5 kg.


_NUMBER_BY = {".": _Sign.NUMBER_BY_POINT, ",": _Sign.NUMBER_BY_COMMA}
_ONLY_BY = {".": _Sign.ONLY_BY_POINT, ",": _Sign.ONLY_BY_COMMA}


@dataclass(frozen=True)
class Typing:
    """How to read one column."""

    kind: pa.DataType
    decimal: str = "."
    doubt: str | None = None
    """A cell whose value depends on a decimal mark that nothing settles."""
    with_unit: str | None = None
    """A cell of a column that is text only because its numbers carry a unit."""
    has_numerals: bool = False
    """Whether it is text that is mainly numbers, as where one file has words in their place."""


class Tally:
    """What one column's cells show. An `exact` column loses no cell and no digit to its type."""

    def __init__(self, *, exact: bool, decimal: str | None) -> None:
        self._exact, self._decimal = exact, decimal
        self._seen: Counter[_Sign] = Counter()
        self._examples: dict[_Sign, str] = {}
        self._typed: Counter[pa.DataType] = Counter()
        self._date_kinds: set[pa.DataType] = set()
        self._is_bare = self._has_many_values = False
        self.order = DateOrder()

    def add(self, cells: Column, *, is_bare: bool) -> Column:
        """Count `cells`. Return them as numbers if they are all plain ones, else as they are.

        Text `is_bare` where its format writes numbers and words alike, as CSV does.
        """
        self._is_bare |= is_bare
        if not (filled := len(cells) - cells.null_count):
            return cells
        if cells.type != pa.string():
            self._typed[cells.type] += filled
            self._count(filled, *(_NUMBER_BY.values() if is_numeric(cells.type) else ()))
            return cells
        if not is_bare:
            self._has_many_values |= len(pc.unique(cells.slice(0, _GLANCE))) > _FEW_CODES
        if self._exact:
            self._seen[_Sign.LONG] += pc.max(pc.binary_length(cells)).as_py() > 15
        if (numbers := self._plain_numbers(cells)) is not None:
            self._count(len(numbers) - numbers.null_count, *_NUMBER_BY.values())
            return numbers if is_bare and not (self._exact or self._seen[_Sign.CODE]) else cells
        for kind in (pa.date32(), WALL_TIME, INSTANT):
            if quick_cast(cells, kind) is not None:
                self._date_kinds.add(kind)
                self._count(filled, _Sign.DATE)
                return cells
        self._add_distinct(cells.drop_null())
        return cells

    def _count(self, cells: int, *signs: _Sign) -> None:
        self._seen.update(dict.fromkeys([_Sign.FILLED, *signs], cells))

    def _plain_numbers(self, cells: Column) -> Column | None:
        """The quick way, which marks only the signs that such numbers can show."""
        if (whole := quick_numbers(cells, pa.int64(), ".")) is not None:
            from_zero = cells.filter(pc.starts_with(pc.ascii_ltrim(cells, " \t-"), "0"))
            self._seen[_Sign.CODE] += _any_match(pc.unique(from_zero), r"^\W*0\w")
            self._seen[_Sign.HUNDREDS] += (pc.max(whole).as_py() or 0) >= 100
            return whole
        for mark in "" if self._exact else self._decimal or ".,":
            glance = cells.slice(0, _GLANCE)
            glance = glance.filter(pc.match_substring(glance, mark))
            # One cell usually shows that the mark cannot be one for thousands.
            is_decimal = self._seen[_ONLY_BY[mark]] or _any_match(glance, _EVIDENT_FRACTION)
            if glance and is_decimal and (read := quick_numbers(cells, pa.float64(), mark)):
                self._seen.update([_Sign.FRACTION, _ONLY_BY[mark]])
                return read
        return None

    def _add_distinct(self, column: Column) -> None:
        """The thorough way, which looks for every sign in each distinct cell."""
        found = pc.value_counts(column)
        cells, counts = found.filter(pc.invert(is_missing(found.field("values")))).flatten()
        self._count(pc.sum(counts).as_py() or 0)
        cells = pc.utf8_trim_whitespace(cells)
        dated = pc.match_substring_regex(cells, DATED)
        if dates := cells.filter(dated):
            self._seen[_Sign.DATE] += pc.sum(counts.filter(dated)).as_py()
            self._date_kinds.add(written_as(dates))
            self.order.add(dates)
        values = pc.and_not(pc.match_substring_regex(cells, _MAY_BE_VALUE), dated)
        cells, counts = cells.filter(values), counts.filter(values)
        for sign, shown in _signs(cells).items() if cells else ():
            if total := pc.sum(counts.filter(shown)).as_py():
                self._seen[sign] += total
                self._examples.setdefault(sign, cells.filter(shown)[0].as_py())

    @property
    def own_mark(self) -> str | None:
        """The decimal mark that the cells show."""
        marks = [mark for mark, sign in _ONLY_BY.items() if self._seen[sign]]
        return max(marks, key=lambda mark: self._seen[_NUMBER_BY[mark]], default=None)

    @property
    def is_numbers(self) -> bool:
        """Whether the column is numeric: mostly numbers, which are neither codes nor bands."""
        seen, has_fraction = self._seen, bool(self._seen[_Sign.FRACTION])
        # JSON writers quote codes, but also quantities, to keep their digits.
        is_quantity = (has_fraction or self._has_many_values) and not self._exact
        may_be = self._is_bare or is_quantity or any(map(is_numeric, self._typed))
        is_small = not (has_fraction or seen[_Sign.HUNDREDS])
        has_bands = is_small and seen[_Sign.BAND] > _ENOUGH_BANDS * seen[_Sign.FILLED]
        return may_be and not (self._has_codes or has_bands) and self._is_mostly(self._numbers)

    def typing(self, mark: str | None, *, point_is_usual: bool) -> Typing:
        """With no `mark`, 1.234 is a fraction only where `point_is_usual`, and 1,234 in doubt."""
        seen, filled = self._seen, self._seen[_Sign.FILLED]
        if self.is_numbers:
            own = pa.float64() if seen[_Sign.FRACTION] else pa.int64()
            doubt = self._examples.get(_Sign.DOUBT)
            if mark is None and doubt and ("," in doubt or not point_is_usual):
                return Typing(own, doubt=doubt)
            numeric = {kind: count for kind, count in self._typed.items() if is_numeric(kind)}
            return Typing(common({own: 1, **numeric}, exact=False), mark or ".")
        if not filled:
            return Typing(pa.null())
        if self._is_bare and self._is_mostly(seen[_Sign.FLAG] + self._typed[pa.bool_()]):
            return Typing(pa.bool_())
        if not self._exact and 2 * seen[_Sign.DATE] >= filled and self.order.is_settled:
            finest = (kind for kind in (INSTANT, WALL_TIME) if kind in self._date_kinds)
            return Typing(next(finest, pa.date32()))
        texts = filled - self._typed.total()
        kind = common({**self._typed, pa.string(): texts}, exact=self._exact)
        if not (is_numeric(kind) or kind == pa.string()):
            return Typing(kind)
        if self._exact:
            return Typing(pa.string())
        if self._is_bare and not self._has_codes and 2 * self._numbers >= filled:
            return Typing(pa.string(), mark or ".", has_numerals=True)
        has_units = self._is_mostly(seen[_Sign.UNIT])
        return Typing(pa.string(), with_unit=self._examples[_Sign.UNIT] if has_units else None)

    @property
    def _numbers(self) -> int:
        return max(self._seen[sign] for sign in _NUMBER_BY.values())

    @property
    def _has_codes(self) -> bool:
        """Whether reading the cells as numbers would lose something that matters."""
        code, fraction = self._seen[_Sign.CODE], self._seen[_Sign.FRACTION]
        if self._exact:
            return bool(code or self._seen[_Sign.LOSSY] or (fraction and self._seen[_Sign.LONG]))
        return bool(code and not fraction)

    def _is_mostly(self, cells: int) -> bool:
        return cells > 0 and cells >= (1 if self._exact else _ENOUGH) * self._seen[_Sign.FILLED]


def typings(
    tallies: Mapping[str, Tally], decimal: str | None, *, point_is_usual: bool
) -> dict[str, Typing]:
    """Return each column's type. One that leaves its decimal mark open follows the others."""
    marks = {tally.own_mark for tally in tallies.values() if tally.is_numbers} - {None}
    shared = marks.pop() if len(marks) == 1 else None
    return {
        name: tally.typing(decimal or tally.own_mark or shared, point_is_usual=point_is_usual)
        for name, tally in tallies.items()
    }


def _signs(cells: Column) -> dict[_Sign, Column]:
    """Return which of the trimmed `cells` show each sign."""
    matching = partial(pc.match_substring_regex, cells)
    by_point, by_comma = plain_numerals(cells, "."), plain_numerals(cells, ",")
    numerals = pc.coalesce(by_point, by_comma)
    has_doubt = pc.not_equal(by_point, by_comma)
    is_whole = pc.match_substring_regex(numerals, WHOLE)
    is_padded = pc.match_substring_regex(numerals, r"^-?0\d")
    return {
        _Sign.FLAG: matching("(?i)^(true|false)$"),
        _Sign.NUMBER_BY_POINT: by_point.is_valid(),
        _Sign.NUMBER_BY_COMMA: by_comma.is_valid(),
        _Sign.ONLY_BY_POINT: pc.and_(by_point.is_valid(), by_comma.is_null()),
        _Sign.ONLY_BY_COMMA: pc.and_(by_comma.is_valid(), by_point.is_null()),
        _Sign.DOUBT: has_doubt,
        _Sign.FRACTION: pc.or_kleene(pc.invert(is_whole), has_doubt),
        _Sign.HUNDREDS: pc.match_substring_regex(by_point, r"\d{3}"),
        _Sign.CODE: pc.and_(is_whole, pc.or_(is_padded, pc.invert(fits_int64(numerals)))),
        _Sign.LOSSY: pc.and_not(numerals.is_valid(), matching(_LOSSLESS)),
        _Sign.BAND: matching(r"^([<>≤≥]=? ?\d+|\d+ ?\+|\d+ ?(-|to) ?\d+)$"),
        _Sign.UNIT: matching(r"^-?\d+[.,]\d+ ?[^\d\s.,]{1,8}$"),
    }


def _any_match(cells: Column, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())
