"""Where a monitor's rows come from."""

from typing import Literal, Self

from pydantic import Field, model_validator

from driftgauge.api.base import Duration, Moment, Name, Spec, Sql, Uri


class Format(Spec):
    """How to read a file. Set a field only where the file leaves it open."""

    type: Literal["parquet", "csv", "json", "xlsx"] | None = None
    """The kind of file. Default: by its name."""
    delimiter: str | None = Field(None, min_length=1, max_length=4)
    """What separates the fields of a CSV file."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of numbers written as text."""
    date_format: Name | None = None
    """How timestamps are written, in strptime codes such as `%d/%m/%Y`."""
    encoding: Name | None = None
    """The text encoding. Default: UTF-8."""
    header: bool | None = None
    """Whether a row names the columns."""
    sheet: Name | None = None
    """The sheet of a workbook."""
    null_values: list[str] | None = Field(None, max_length=32)
    """Cell texts that stand for a missing value."""


class SourceOptions(Spec):
    """What every source may set beside its URI."""

    query: Sql | None = None
    """SQL that runs before windowing. It may use `:start` and `:end`. Over files, the table is
    `source`."""
    partition: Name | None = None
    """How folders map to time, such as `dt=%Y-%m-%d/hour=%H`, so that others are not opened."""
    format: Format = Format()
    """How to read the files."""


class Source(SourceOptions):
    """A table of rows."""

    uri: Uri
    """A file, folder or glob, local or at any fsspec URL, or a SQLAlchemy URL. `${NAME}` comes
    from the environment."""


class ReferenceSource(SourceOptions):
    """The rows that count as normal: a source, an artifact of the model, or a stretch of time."""

    uri: Uri | None = None
    """A file, folder or glob, local or at any fsspec URL, or a SQLAlchemy URL."""
    artifact: Uri | None = None
    """A file of the run that made the model version, so that it moves with the alias."""
    start: Moment | None = Field(None, alias="from")
    """The start of a stretch of `current`, or of `uri` where that is given."""
    end: Moment | None = Field(None, alias="to")
    """The end of that stretch, exclusive."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.artifact and (self.uri or self.start or self.end):
            raise ValueError("artifact cannot be combined with uri, from or to")
        if not (self.uri or self.artifact):
            if not (self.start and self.end):
                raise ValueError("set uri, or artifact, or both from and to")
            if self.query or self.partition or self.format != Format():
                raise ValueError("a stretch of current takes no query, partition or format")
        return self


class LabelSource(Source):
    """Labels that arrive late, joined on `columns.id`."""

    maturity: Duration = "0s"
    """A window's labels are complete this long after its end."""
    default: bool | int | float | str | None = None
    """The label of a mature row that has none. Default: unknown."""


class Data(Spec):
    """The monitor's sources."""

    reference: ReferenceSource | None = None
    """The rows that count as normal. Only `text` and KPIs with set bounds work without them."""
    current: Source | None = None
    """The rows to monitor. Only `invert` works without them."""
    labels: LabelSource | None = None
    """Labels that arrive late, joined on `columns.id`."""
