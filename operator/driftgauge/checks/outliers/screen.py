"""Find the candidates for a large window's strangest rows, at a small cost for each row.

A detector is too slow for a million rows and a sample would miss a single wild one. So every row
gets a rough score, and only the highest are kept for the detector. Memory holds one batch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from driftgauge.outlier_detection.detectors import Scores, whitening
from driftgauge.outlier_detection.domain import Domain
from driftgauge.outlier_detection.encoding import Encoding, Number
from driftgauge.profile.accumulator import Accumulator, Batch
from driftgauge.sources.periods import positions

_BREACH = 1e4


@dataclass(frozen=True)
class Candidates:
    """The `count` rows of a window that score highest."""

    rows: pa.Table
    scores: Scores
    count: int

    def highest(self) -> "Candidates":
        chosen = np.lexsort((positions(self.rows), -self.scores))[: self.count]
        return Candidates(self.rows.take(chosen), self.scores[chosen], self.count)

    def merge(self, other: "Candidates") -> "Candidates":
        rows = pa.concat_tables([self.rows, other.rows], promote_options="permissive")
        return Candidates(rows, np.r_[self.scores, other.scores], self.count).highest()


class Screen(Accumulator[Candidates]):
    """The squared Mahalanobis distance of a row's numbers, plus much for each breach."""

    def __init__(self, domain: Domain, columns: Sequence[str], count: int) -> None:
        super().__init__(columns)
        self._count = count
        self._encoding = domain.encoding
        numeric = [feature for feature in domain.encoding.features if isinstance(feature, Number)]
        self._numbers = Encoding(features=numeric or domain.encoding.features)
        points = self._numbers.encode(domain.rows)
        self._centre, self._whitening = points.mean(axis=0), whitening(points)

    def score(self, rows: pa.Table) -> Scores:
        """Return the rough score of each row."""
        points = self._numbers.encode(rows)
        points -= self._centre
        white = self._whitening.T @ points.T
        distance = np.einsum("cr,cr->r", white, white).round(6)
        return np.asarray(distance + _BREACH * self._encoding.breaches(rows).sum(axis=1))

    def summarize(self, batch: Batch) -> dict[int, Candidates]:
        scores = self.score(batch.encoded.rows)
        return {
            index: Candidates(rows, scores[slice(*batch.bounds[index])], self._count).highest()
            for index, rows in batch.windows(self.columns)
        }

    def finish(self) -> Mapping[int, pa.Table]:
        return {index: candidates.rows for index, candidates in self.parts.items()}
