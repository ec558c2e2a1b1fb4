"""Find the nearest of a few thousand points, by comparing with all of them. Pure.

This is most of what `outliers` costs. It takes a third of the time of scikit-learn's search,
because it works in single precision and skips the zeros among the indicators of categories.
"""

from functools import partial

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

from driftgauge.outlier_detection.encoding import Matrix
from driftgauge.sources.batching import in_parallel
from driftgauge.sources.values import Flags, Floats
from driftgauge.threads import one_blas_thread

_ROWS_AT_ONCE = 64
"""Keeps their distances in the processor's cache."""
_ROWS_OF_A_THREAD = 512
_RESOLUTION = 0.03
"""Single precision orders distances that are at least this share of a point's own length."""


class NearestPoints:
    """Searches `points`. The columns that are not `continuous` are mostly zero."""

    def __init__(self, points: Matrix, continuous: Flags) -> None:
        self._points, self._continuous = np.ascontiguousarray(points), continuous
        # |x - y|² is |y|² - 2x·y, plus a |x|² that is the same for every y.
        self._dense = np.vstack([-2 * points[:, continuous].T, (points**2).sum(axis=1)])
        self._sparse = np.ascontiguousarray(-2 * points[:, ~continuous].T)

    @one_blas_thread()
    def find(self, points: Matrix, count: int) -> tuple[NDArray[np.intp], Floats]:
        """Return the indices of each point's `count` nearest, and its distances from them."""
        indices, distances = self._search(points, count, np.float32)
        farthest = distances.max(axis=1)
        is_blurred = (farthest > 0) & (farthest < _RESOLUTION * np.linalg.norm(points, axis=1))
        if is_blurred.any():
            indices[is_blurred], distances[is_blurred] = self._search(
                points[is_blurred], count, float
            )
        return indices, distances

    def _search(
        self, points: Matrix, count: int, precision: DTypeLike
    ) -> tuple[NDArray[np.intp], Floats]:
        dense, sparse = self._dense.astype(precision), self._sparse.astype(precision)
        parts = np.split(points, range(_ROWS_OF_A_THREAD, len(points), _ROWS_OF_A_THREAD))
        found = in_parallel(partial(self._search_part, dense, sparse, count), parts)
        indices, distances = map(np.concatenate, zip(*found, strict=True))
        return indices, distances

    def _search_part(
        self, dense: Matrix, sparse: Matrix, count: int, points: Matrix
    ) -> tuple[NDArray[np.intp], Floats]:
        numbers = np.c_[points[:, self._continuous], np.ones(len(points))].astype(dense.dtype)
        indicators = csr_array(points[:, ~self._continuous].astype(dense.dtype))
        indices, distances = np.empty((len(points), count), np.intp), np.empty((len(points), count))
        for first in range(0, len(points), _ROWS_AT_ONCE):
            some = slice(first, first + _ROWS_AT_ONCE)
            squares = numbers[some] @ dense
            if len(sparse):
                squares += indicators[some] @ sparse
            for rank in range(count):
                indices[some, rank] = nearest = squares.argmin(axis=1)
                squares[np.arange(len(squares)), nearest] = np.inf
            # The products leave duplicates apart by noise, so the distances are taken afresh.
            gaps = self._points[indices[some]] - points[some, None]
            distances[some] = np.sqrt(np.einsum("pnc,pnc->pn", gaps, gaps))
        return indices, distances
