"""The accumulator that counts each window's rows on the reference's layout."""

from collections.abc import Container, Iterable
from functools import reduce

from driftgauge.profile.accumulator import Accumulator, Batch
from driftgauge.profile.counting import count, shape_of
from driftgauge.profile.summary import Counts, Profile, Shape

_ROWS_WORTH_A_SHAPE = 5000


class Profiler(Accumulator[Profile]):
    """Keeps a whole profile of each window."""

    takes_codes = True

    def summarize(self, batch: Batch) -> dict[int, Profile]:
        found = {}
        for index, bounds in batch.bounds.items():
            shape = Shape.empty(batch.encoded.layout, sketched=True)
            counts = count(batch.encoded, slice(*bounds), by_segment=True, shape=shape)
            found[index] = Profile(counts, shape)
        return found


class ReferenceProfiler(Accumulator[Profile]):
    """Keeps each window's counts, and one shape for them all. The windows must not overlap."""

    takes_codes = True
    POOLED = -1
    """The part whose shape is that of all windows."""

    def __init__(self, columns: Iterable[str], sliced: Container[int]) -> None:
        """Buckets are counted by segment only in the windows `sliced`."""
        super().__init__(columns)
        self._sliced = sliced

    def summarize(self, batch: Batch) -> dict[int, Profile]:
        encoded, ranges, found = batch.encoded, list(batch.bounds.values()), {}
        # A shape costs as much for a few rows as for many, so small windows share one.
        are_large = len(encoded.rows) >= _ROWS_WORTH_A_SHAPE * len(ranges)
        shapes = [] if are_large else [shape_of(encoded, slice(*rows)) for rows in _joined(ranges)]
        for index, bounds in batch.bounds.items():
            shape = Shape.empty(encoded.layout) if are_large else None
            counts = count(encoded, slice(*bounds), by_segment=index in self._sliced, shape=shape)
            found[index] = Profile(counts, None)
            shapes += filter(None, [shape])
        no_counts = Counts.empty(encoded.layout, sliced=False)
        return found | {self.POOLED: Profile(no_counts, reduce(Shape.merge, shapes))}


def _joined(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined = ranges[:1]
    for start, end in ranges[1:]:
        if start == joined[-1][1]:
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return joined
