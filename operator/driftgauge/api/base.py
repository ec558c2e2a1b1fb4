"""The base class and the field types that every part of the manifest shares."""

from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from string import digits
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)
from pydantic.alias_generators import to_camel

from driftgauge.errors import suggestion

GROUP = "driftgauge.dev"
VERSION = "v1alpha1"
MAX_COLUMNS = 5000
MAX_CLASSES = 1000

DURATION_PATTERN = r"^[0-9]{1,5}(s|m|h|d|w)$"
LENGTH_PATTERN = r"^[0-9]{1,5}(s|m|h|d|w|mo)$"
MOMENT_PATTERN = (
    r"^[0-9]{4}-[0-9]{2}-[0-9]{2}"
    r"([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,6})?)?(Z|[+-][0-9]{2}:[0-9]{2})?)?$"
)
MONTH = timedelta(seconds=2_629_746)
"""The mean length of a month. A length that is a multiple of it means calendar months, because no
duration in another unit comes to such a multiple. Code that only counts windows uses it as is."""
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800, "mo": MONTH.total_seconds()}
_LONGEST = timedelta(days=3660)


class Document(BaseModel):
    """Immutable, and camelCase on the wire. Generated files quote each field's docstring."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    def to_wire(self) -> dict[str, Any]:
        """Return the document as JSON data, without the fields that have no value."""
        return self.model_dump(mode="json", exclude_none=True)


class Spec(Document):
    """A part of the manifest. An unknown field is an error that names the nearest known one."""

    @model_validator(mode="before")
    @classmethod
    def _known_fields_only(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known and key not in cls.model_fields:
                hint = suggestion(str(key), known) or f"; the fields are {', '.join(known)}"
                raise ValueError(f"unknown field {key!r}{hint}")
        return given

    def _require_one_of(self, *fields: str) -> Self:
        """Return the spec, or raise a `ValueError` unless exactly one of `fields` is set."""
        if sum(getattr(self, name) is not None for name in fields) != 1:
            names = (type(self).model_fields[name].alias or name for name in fields)
            raise ValueError(f"set exactly one of {', '.join(names)}")
        return self


def require_distinct(names: Iterable[str], plural: str) -> None:
    """Raise a `ValueError` if a name repeats. `plural` says what is named, such as "KPIs"."""
    for name, uses in Counter(names).items():
        if uses > 1:
            raise ValueError(f"{uses} {plural} are named {name!r}; give each its own name")


def duration(text: str) -> timedelta:
    """Read a `Duration` or a `WindowLength`.

    >>> duration("36h")
    datetime.timedelta(days=1, seconds=43200)
    """
    unit = text.lstrip(digits)
    return timedelta(seconds=int(text.removesuffix(unit)) * _UNIT_SECONDS[unit])


def _within_ten_years(text: str) -> str:
    if duration(text) > _LONGEST:
        raise ValueError("must be at most ten years")
    return text


def _at_least_a_minute(text: str) -> str:
    if duration(text) < timedelta(minutes=1):
        raise ValueError("must be at least 1m")
    return text


def _yaml_date_as_text(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _yaml_scalar_as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, int | float) else value


def on_the_calendar(text: str) -> str:
    """Return `text`, or raise a `ValueError` where it is no ISO date or time in a sane year."""
    if not 1900 <= datetime.fromisoformat(text).year <= 2200:
        raise ValueError("must lie between the years 1900 and 2200")
    return text


Duration = Annotated[
    str, Field(pattern=DURATION_PATTERN, max_length=6), AfterValidator(_within_ten_years)
]
WindowLength = Annotated[
    str,
    Field(pattern=LENGTH_PATTERN, max_length=6),
    AfterValidator(_within_ten_years),
    AfterValidator(_at_least_a_minute),
]
Moment = Annotated[
    str,
    Field(pattern=MOMENT_PATTERN, max_length=32),
    BeforeValidator(_yaml_date_as_text),
    AfterValidator(on_the_calendar),
]
Name = Annotated[str, StringConstraints(min_length=1, max_length=256)]
ClassName = Annotated[Name, BeforeValidator(_yaml_scalar_as_text)]
Names = Annotated[list[Name], Field(max_length=MAX_COLUMNS)]
Uri = Annotated[str, StringConstraints(min_length=1, max_length=2048)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=128)]
Sql = Annotated[str, StringConstraints(min_length=1, max_length=16384)]
