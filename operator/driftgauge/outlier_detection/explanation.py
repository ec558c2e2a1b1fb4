"""Say what sets a row apart, by comparing it with the reference rows that are most like it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from driftgauge.outlier_detection.domain import Domain
from driftgauge.outlier_detection.encoding import Category, Number, column_of
from driftgauge.outlier_detection.nearest import NearestPoints
from driftgauge.sources.values import categories, numbers
from driftgauge.verdict.wording import number, quoted

_SIMILAR_ROWS = 5
_MOST_FEATURES = 3
_SHARE_OF_LARGEST_GAP = 0.25
_BREACH_GAP = 25.0


@dataclass(frozen=True)
class Explanation:
    """The features that set a row apart, most telling first, and a sentence on them."""

    features: list[str]
    reason: str


class Explainer:
    """Explains rows for any method, since it looks at the reference and not at the detector."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._nearest = NearestPoints(domain.points, domain.encoding.continuous)

    def explain(self, rows: pa.Table) -> list[Explanation]:
        if not len(rows):
            return []
        encoding = self._domain.encoding
        points, breaches = encoding.encode(rows), encoding.breaches(rows)
        explanations = []
        for at, near in enumerate(self._nearest.find(points, _SIMILAR_ROWS)[0]):
            squares = (np.median(self._domain.points[near], axis=0) - points[at]) ** 2
            gaps = np.bincount(encoding.owners, squares)
            # A breach comes first. Beside it, a gap is worth naming only if it is large itself.
            gaps[breaches[at]] = gaps.max() + _BREACH_GAP
            largest = np.argsort(-gaps, kind="stable")[:_MOST_FEATURES]
            apart = [i for i in largest if gaps[i] > _SHARE_OF_LARGEST_GAP * gaps.max()]
            row, similar = rows.slice(at, 1), self._domain.rows.take(near)
            clauses = [_clause(encoding.features[i], row, similar, breaches[at, i]) for i in apart]
            reason = "; ".join(clauses) or "the reference holds rows like it"
            explanations.append(Explanation([encoding.features[i].name for i in apart], reason))
        return explanations


def _clause(feature: Number | Category, row: pa.Table, similar: pa.Table, is_breach: bool) -> str:
    value = _typical(feature, column_of(row, feature.name))
    if is_breach:
        return f"{feature.name} is {value}, which it never was in the reference"
    usual = _typical(feature, similar[feature.name])
    return f"{feature.name} is {value}, against {usual} in similar reference rows"


def _typical(feature: Number | Category, column: pa.ChunkedArray) -> str:
    """Write the median or the most common value."""
    if isinstance(feature, Category):
        [(value, _)] = Counter(categories(column).to_pylist()).most_common(1)
        return "missing" if value is None else quoted(value)
    values = numbers(column)
    return "missing" if np.isnan(values).mean() > 0.5 else number(float(np.nanmedian(values)), 4)
