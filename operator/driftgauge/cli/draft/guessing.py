"""Guess what columns are for from their names and first rows. Pure, and silent where unsure."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from driftgauge.api.base import MONTH
from driftgauge.errors import DataError
from driftgauge.models.matching import snake_case
from driftgauge.sources.timestamps import DateOrder, parse_timestamps
from driftgauge.sources.values import Column, categories, is_numeric, numbers

# Names are matched as lower-case words joined by `_`. Earlier patterns win.
_TIMESTAMPS = (
    r"ts|timestamp|(event|request|prediction|inference|log)_?(ts|time|timestamp|date)|date_?time",
    r"time|date|dt|day|(created|logged|predicted|scored|served)(_at)?",
    r".*(^|_)(ts|time|timestamp|date|day|at|epoch)(_.*|$)",
)
_OF_A_PERSON = r"birth|dob|sign_?up|regist|join|expir|hire|last_|first_|due"
_PREDICTIONS = (
    r"(y_)?(pred(icted|iction)?_)?(proba?|probability)|(pred(icted|iction)?|model|y)_score",
    r"prediction|predictions|pred|predicted|y_pred|y_hat|yhat|model_output",
    r"(pred|predicted)_.+|.+_(pred|prediction|proba)",
    r"score",
)
_LABELS = (
    r"label|target|y|y_true|true_label|ground_truth|actual",
    r"outcome|converted|clicked|churn(ed)?",
)
_PROBABILITY = r"(?i)(?:p|prob|proba|probability)[_.](.+)"
_MODEL_VERSIONS = (r"(ml_|mlflow_|serving_|served_)?model_?(version|ver|v)(_(id|number|no))?",)
_ID = r"(.*_)?(id|uuid|guid)|index"
_CODE = r"(.*_)?(id|code|zip|zipcode|postcode)"

_FEWEST_TO_TELL = 20
_MOST_CODES = 1000
_ENOUGH_ROWS = 100
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)


@dataclass
class Guess:
    """The role of each column, as `spec.columns` would give it."""

    timestamp: str | None = None
    timestamp_doubt: str | None = None
    """Why a column that holds dates could not be made the timestamp."""
    id: str | None = None
    prediction: str | None = None
    probabilities: dict[str, str] = field(default_factory=dict)
    label: str | None = None
    model_version: str | None = None
    are_registry_versions: bool = False
    """Whether that column holds what a registry calls its versions, such as 7 or v7."""
    categorical: list[str] = field(default_factory=list)
    ignore: dict[str, str] = field(default_factory=dict)
    """Each column to ignore, with the reason."""


def guess_columns(reference: pa.Table, current: pa.Table, inputs: Sequence[str] | None) -> Guess:
    """Guess each column's role from the first rows of both sources.

    `inputs` are the model's: empty if it does not say, and None where there is no model.
    """
    guess = Guess()
    _guess_timestamp(guess, current)
    taken = {guess.timestamp, *(inputs or ()), *guess.ignore}
    _guess_model_version(guess, current.select([n for n in current.column_names if n not in taken]))
    shared = [n for n in current.column_names if n in reference.column_names and n not in taken]
    guess.probabilities = _probabilities(current.select(shared))
    taken |= {guess.model_version, *guess.probabilities.values()}
    in_reference = [name for name in reference.column_names if name not in taken]
    in_current = [name for name in current.column_names if name not in taken]
    # A model can compute the predictions that the reference lacks.
    logged = [name for name in in_current if inputs is not None or name in in_reference]
    times = {f.name for f in current.schema if pa.types.is_timestamp(f.type)}
    guess.prediction = _named([name for name in logged if name not in times], _PREDICTIONS)
    is_predicted = inputs is not None or bool(guess.prediction or guess.probabilities)
    guess.label = _label(in_reference, in_current, is_predicted)
    for name in dict.fromkeys([*in_reference, *in_current]):
        if name in (guess.prediction, guess.label):
            continue
        values = (current if name in in_current else reference)[name]
        is_row_id = re.fullmatch(_ID, snake_case(name)) and _distinct_share(values) == 1
        if is_row_id and name in in_current and not guess.id:
            guess.id = name
        elif inputs:
            continue  # The signature has already left it out.
        elif reason := _reason_to_ignore(name, values, name in in_reference, name in in_current):
            guess.ignore[name] = reason
        elif pa.types.is_integer(values.type) and re.fullmatch(_CODE, snake_case(name)):
            guess.categorical.append(name)
    return guess


def times_of(column: Column) -> NDArray[np.int64]:
    """Return the positions of those values that are times, reading wall times as UTC."""
    order = DateOrder([column])
    at = parse_timestamps(column, zone=ZoneInfo("UTC"), day_first=lambda: order.day_first("It"))
    return np.asarray(at.drop_null().cast(pa.int64()).to_numpy())


def guess_every(rows: int, span: timedelta, step: timedelta) -> str:
    """Return a day, unless the data is too short or too thin. `step` is between distinct times.

    >>> guess_every(50_000, timedelta(hours=20), timedelta(seconds=1))
    '1h'
    >>> guess_every(8760, timedelta(days=365), timedelta(hours=1))
    '1w'
    >>> guess_every(90_000, timedelta(days=700), timedelta(days=31))
    '1mo'
    """
    if span < 2 * _DAY and timedelta(0) < step <= _HOUR and rows >= _ENOUGH_ROWS * (span / _HOUR):
        return "1h" if span >= 2 * _HOUR else "15m"
    months = round(step / MONTH)
    if 1 <= months <= 12 and abs(step - months * MONTH) < 2 * _DAY:
        return f"{months}mo"
    if step > 7 * _DAY:
        return f"{min(-(-step // (7 * _DAY)), 53)}w"
    is_thin = rows < _ENOUGH_ROWS * (span / _DAY) and span >= 28 * _DAY
    return "1w" if is_thin or step > _DAY else "1d"


def _guess_timestamp(guess: Guess, current: pa.Table) -> None:
    """Choose among the columns of times by name, then order, then detail. Ignore the others."""
    ranked = []
    for name in current.column_names:
        column, words = current[name], snake_case(name)
        rank = next((i for i, p in enumerate(_TIMESTAMPS) if re.fullmatch(p, words)), None)
        if rank is None and is_numeric(column.type):
            continue
        try:
            at = times_of(column)
        except DataError as error:
            guess.ignore[name], guess.timestamp_doubt = "dates that read two ways", str(error)
            continue
        if not len(at) or len(at) < 0.9 * (len(column) - column.null_count):
            continue
        is_sorted = bool((np.diff(at) >= 0).all() or (np.diff(at) <= 0).all())
        if is_sorted or not re.search(_OF_A_PERSON, words):
            rank = len(_TIMESTAMPS) if rank is None else rank
            ranked.append((rank, not is_sorted, -len(np.unique(at)), name))
        guess.ignore[name] = "another time"
    if ranked:
        guess.timestamp, guess.timestamp_doubt = min(ranked)[-1], None
        del guess.ignore[guess.timestamp]


def _guess_model_version(guess: Guess, current: pa.Table) -> None:
    guess.model_version = _named(current.column_names, _MODEL_VERSIONS)
    if guess.model_version:
        versions = categories(current[guess.model_version])
        guess.are_registry_versions = bool(
            pc.all(pc.match_substring_regex(versions, r"^[vV]?[1-9]\d{0,4}$")).as_py()
        )


def _probabilities(rows: pa.Table) -> dict[str, str]:
    """Return the column of each class, where such columns sum to one."""
    named = ((re.fullmatch(_PROBABILITY, name), name) for name in rows.column_names)
    columns = {found[1]: name for found, name in named if found}
    sums = np.sum([numbers(rows[name]) for name in columns.values()], axis=0)
    return columns if len(columns) > 1 and np.mean(np.abs(sums - 1) < 0.02) > 0.9 else {}


def _label(in_reference: list[str], in_current: list[str], is_predicted: bool) -> str | None:
    """Return the column that is named as a label, else the only one that serving lacks."""
    words = {name: snake_case(name) for name in in_reference}
    # Beside x, y is a coordinate.
    named = _named([n for n in words if not (words[n] == "y" and "x" in words.values())], _LABELS)
    # What training had and serving lacks is the answer.
    unserved = [n for n in words if n not in in_current and not re.fullmatch(_ID, words[n])]
    return named or (unserved[0] if is_predicted and len(unserved) == 1 else None)


def _reason_to_ignore(
    name: str, values: Column, in_reference: bool, in_current: bool
) -> str | None:
    if not (in_reference and in_current):
        return f"only in {'the reference' if in_reference else 'the current data'}"
    if pa.types.is_timestamp(values.type):
        return "another time"
    if len(values) - values.null_count < _FEWEST_TO_TELL or pa.types.is_nested(values.type):
        return None
    share = _distinct_share(values)
    if re.fullmatch(_ID, snake_case(name)) and (share > 0.5 or share * len(values) > _MOST_CODES):
        return "an id"
    if pa.types.is_string(values.type) and share > 0.95:
        return "new in almost every row"
    return "a counter" if is_numeric(values.type) and _is_counter(numbers(values)) else None


def _is_counter(values: NDArray[np.floating]) -> bool:
    """Return whether they are whole numbers that rise with each row, or number shuffled rows."""
    if not (values == np.floor(values)).all():
        return False
    steps = np.diff(values)
    rises = (steps >= 0).all() and (steps > 0).mean() > 0.9
    return bool(rises or (np.diff(np.sort(values)) == 1).all())


def _distinct_share(values: Column) -> float:
    if pa.types.is_nested(values.type) or values.null_count == len(values):
        return 0
    return float(pc.count_distinct(values).as_py() / (len(values) - values.null_count))


def _named(names: Collection[str], patterns: Sequence[str]) -> str | None:
    """Return the name that fits the earliest pattern, unless several do."""
    for pattern in patterns:
        if fitting := [name for name in names if re.fullmatch(pattern, snake_case(name))]:
            return fitting[0] if len(fitting) == 1 else None
    return None
