"""The settings of the `text` check."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from driftgauge.api.base import Duration, Name, Spec, Uri
from driftgauge.api.checks.base import CheckSpec

Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=128)]
Example = Annotated[str, StringConstraints(min_length=1, max_length=1024)]


class EmbeddingSpec(Spec):
    """Where each text's vector comes from. Default: all-MiniLM-L6-v2, run in the process."""

    column: Name | None = None
    """A column that already holds the vectors, as lists of numbers."""
    base_url: Uri | None = None
    """An OpenAI-compatible server that computes them. Every text is sent to it."""
    model: Uri | None = None
    """With `baseUrl`, the server's model. Without, an ONNX encoder on the Hugging Face hub."""
    uri: Uri | None = None
    """A local folder with an encoder's `tokenizer.json` and `onnx/model.onnx`, for offline use."""
    api_key_env: Variable | None = None
    """The environment variable with the server's key. Default: `OPENAI_API_KEY`, if it is set."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.column, self.model, self.uri))) > 1:
            raise ValueError("column, model and uri each name the vectors' source; keep one")
        if self.base_url and not self.model:
            raise ValueError("baseUrl needs model")
        if self.api_key_env and not self.base_url:
            raise ValueError("apiKeyEnv needs baseUrl")
        return self


class ReviewSpec(Spec):
    """A language model that confirms or rejects the flagged items."""

    base_url: Uri
    """An OpenAI-compatible server. Flagged texts and a few typical ones are sent to it."""
    model: Name
    """The server's model. It must be able to call tools."""
    context: str = Field("", max_length=4096)
    """What the reviewer should know about the groups, and about what counts as misplaced."""
    examples: list[Example] = Field([], max_length=20)
    """Past decisions for the reviewer to follow, one sentence each."""
    api_key_env: Variable | None = None
    """The environment variable with the server's key. Default: `OPENAI_API_KEY`, if it is set."""
    max_calls: int = Field(50, ge=1, le=1000)
    """The most items reviewed in one window, one to a call. Flags beyond them stand, unreviewed."""
    timeout: Duration = "30s"
    """How long to wait for one answer."""


class TextSpec(CheckSpec):
    """Text items that do not belong in their group, and drift in what the texts are about.

    `minChange` is the smallest `drift` that matters, 0.1 by default.
    """

    column: Name
    """The column that holds the texts."""
    group_by: Name | None = None
    """The column whose values are the groups. Default: all texts are one group."""
    embedding: EmbeddingSpec = EmbeddingSpec()
    """Where each text's vector comes from."""
    review: ReviewSpec | None = None
    """A language model that confirms or rejects the flagged items."""
    top: int = Field(20, ge=0, le=20_000)
    """How many of the strangest items a result lists."""
