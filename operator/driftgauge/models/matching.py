"""Tell which of a model's several numbers is its prediction. Pure.

The logged prediction settles it, and so does a name that leaves no doubt. Otherwise the labels
rule out what does not fit them, and weaker names choose among the rest.
"""

import re
from collections.abc import Mapping

import numpy as np

from driftgauge.models.hints import Hints
from driftgauge.sources.values import Floats, numbers

CLEAR_DEVIATIONS = 3
"""A correlation this many standard errors from zero is taken for real."""
SHARE_LIKE_THE_LOGGED = 0.9
"""An output that equals the logged prediction in more of the rows than this is that prediction."""

_SURE_NAMES = r"y_?hat|y_pred|pred|predictions?|predicted|forecast|output"
_LIKELY_NAMES = (r"prob", r"score", r"predict|forecast|y_?hat", r"(^|_)(mean|median|[pq]50)($|_)")
_COMPANIONS = r"(^|_)(lower|upper|low|high|lo|hi|min|max|std|stddev|sd|se|var|variance)($|_)"
_WORSE_FIT = 2
"""An output with this many times the best one's error, or that much less correlation, is not the
prediction. A forecast's bounds and a network's related heads are closer, and stay in doubt."""


def matching(candidates: Mapping[str, Floats], hints: Hints) -> tuple[list[str], str]:
    """Return the names that may be the prediction, and what ruled out the others.

    >>> columns = dict.fromkeys(["trend", "yhat_lower", "yhat"], np.zeros(1))
    >>> matching(columns, Hints())
    (['yhat'], 'by its name')
    """
    if len(same := _like_the_logged(candidates, hints)) == 1:
        return same, "as it equals the logged prediction"
    own = [
        re.escape(snake_case(name)) for name in (hints.prediction_name, hints.label_name) if name
    ]
    for pattern in (*own, _SURE_NAMES):
        if len(named := [n for n in candidates if re.fullmatch(pattern, snake_case(n))]) == 1:
            return named, "by its name"
    left = _fitting_the_labels(candidates, hints)
    if len(left) == 1:
        return left, "as it alone fits the labels"
    left = [name for name in left if not re.search(_COMPANIONS, snake_case(name))] or left
    of_label = [rf"(^|_){re.escape(snake_case(hints.label_name))}($|_)"] if hints.label_name else []
    for pattern in (*of_label, *_LIKELY_NAMES):
        left = [name for name in left if re.search(pattern, snake_case(name))] or left
    return left, "by its name"


def correlation(values: Floats, others: Floats) -> float:
    """Return Pearson's correlation times √rows, which is about standard normal by chance."""
    both = ~np.isnan(values + others)
    values, others = values[both], others[both]
    if len(values) < 2 or not (np.ptp(values) and np.ptp(others)):
        return 0.0
    return float(np.corrcoef(values, others)[0, 1] * np.sqrt(len(values)))


def label_numbers(hints: Hints) -> Floats | None:
    """Return the labels as numbers, with two classes as 0 and 1 in either order."""
    if hints.labels is None:
        return None
    if hints.label_classes == 2:
        return numbers(hints.labels.dictionary_encode().indices)
    values = numbers(hints.labels)
    return None if np.isnan(values).all() else values


def _like_the_logged(candidates: Mapping[str, Floats], hints: Hints) -> list[str]:
    if hints.logged is None:
        return []
    logged = numbers(hints.logged)
    # Logs often round to a few decimals.
    return [
        name
        for name, values in candidates.items()
        if np.isclose(values, logged, rtol=1e-3, atol=1e-3).mean() > SHARE_LIKE_THE_LOGGED
    ]


def _fitting_the_labels(candidates: Mapping[str, Floats], hints: Hints) -> list[str]:
    """Return the names that fit the labels about as well as the best, or all where none fits."""
    labels = label_numbers(hints)
    if labels is None:
        return list(candidates)
    if hints.label_classes == 2 or hints.task == "ranking":
        fits = {name: abs(correlation(values, labels)) for name, values in candidates.items()}
        best = max(fits.values())
        least = min(best / _WORSE_FIT, best - CLEAR_DEVIATIONS)
        return [name for name, fit in fits.items() if fit >= least]
    errors = {name: _mean_error(values, labels) for name, values in candidates.items()}
    best = min(errors.values())
    if best >= _mean_error(float(np.nanmedian(labels)), labels):
        return list(candidates)
    return [name for name, error in errors.items() if error <= _WORSE_FIT * best]


def _mean_error(values: Floats | float, labels: Floats) -> float:
    errors = np.abs(values - labels)
    return np.inf if np.isnan(errors).all() else float(np.nanmean(errors))


def snake_case(name: str) -> str:
    """Return a name as lower-case words joined by `_`.

    >>> snake_case("request.userId")
    'request_user_id'
    """
    return re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).lower().strip("_")
