"""How many rows to put in each call of a model whose speed is not known, until time is up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf
from time import monotonic

_FIRST_ROWS = 64
_MOST_ROWS = 16_384
_MOST_CELLS = 500_000
_GROWTH = 4


@dataclass(frozen=True)
class Pace:
    """Sizes grow by a fixed rule, so a search that ends by itself ends the same way each time."""

    seconds: float
    columns: int
    clock: Callable[[], float] = monotonic

    def __iter__(self) -> Iterator[int]:
        """Yield at least one size. Only a slow model keeps them small."""
        most = min(_MOST_ROWS, max(_FIRST_ROWS, _MOST_CELLS // self.columns))
        rows, started, took_smaller = _FIRST_ROWS, self.clock(), inf
        deadline = started + self.seconds
        while True:
            yield rows
            now = self.clock()
            took, started = now - started, now
            if now + took > deadline:
                return
            # Where a call takes long whatever its size, more rows come almost for free.
            affordable = self.seconds / (2 if took < 2 * took_smaller else 4)
            if took * _GROWTH < min(affordable, deadline - now):
                rows, took_smaller = min(most, rows * _GROWTH), took
