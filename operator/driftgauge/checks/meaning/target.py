"""What a task's predictions and labels mean."""

from typing import Literal

import numpy as np
import pyarrow as pa
from pydantic import Field

from driftgauge.api.monitor import Task
from driftgauge.rows.classes import class_codes, quantities
from driftgauge.serialization import Array, Plain
from driftgauge.sources.values import Column, Floats
from driftgauge.verdict.wording import quoted_list


class Target(Plain):
    """What the prediction and the label mean."""

    task: Task
    classes: list[str] = Field([])
    """Spelled by `class_name`."""
    named_by: Literal["labels", "predictions"] | None = "labels"
    """What of the reference gave the `classes`. Scores with no labels give none."""
    decoded: dict[str, str] = Field({})
    """The label that each predicted class stands for, where the model knows them by codes."""
    positive: str | None = None
    scored: bool = False
    """Whether the prediction is a binary model's score, and not a class."""
    probability: bool = False
    """Whether that score lies between 0 and 1."""
    lower_wins: bool = False
    """Whether a lower prediction is a better rank, or likelier to be positive."""
    first_is_positive: bool | None = None
    """For a model of two classes, whose computed prediction is the chance of the second."""
    threshold: float | None = None
    """The least of `scores` that counts as positive."""
    typical_label: float = 0.0
    asks_model: bool = False
    """Whether the prediction is a class, and the probabilities behind it are known."""
    mistaken_for: Array = np.empty(0)
    """For each predicted class, how its mistakes are shared among the true classes."""
    assumed: dict[str, str] = Field({})
    """What was taken for each setting, and why, for people."""
    notes: list[str] = Field([])

    def is_flipped(self, *, computed: bool) -> bool:
        """Return whether a logged or a computed prediction falls where `scores` rise."""
        if computed and self.first_is_positive is not None:
            return self.first_is_positive
        return self.lower_wins

    def scores(self, prediction: Column, *, computed: bool) -> Floats:
        """Return the predictions so that higher is better, or likelier to be positive."""
        values = quantities(prediction)
        return 1 - values if self.is_flipped(computed=computed) else values

    def labels_of(self, predicted: list[str]) -> list[str]:
        """Return the label that each of some predicted classes stands for."""
        return [self.decoded.get(name, name) for name in predicted]

    def said(self, prediction: Column) -> Column:
        """Return predicted classes under the names that the labels give them."""
        if not self.decoded:
            return prediction
        names, codes = class_codes(prediction)
        decoded = pa.array(self.labels_of(names), pa.string())
        return decoded.take(pa.array(codes, mask=codes < 0))

    def strange_sentence(self, column: str | None, strange: list[str]) -> str:
        """Return what to tell the user of a column that holds other classes than these."""
        holds = f"{column} holds {quoted_list(strange)}"
        if self.named_by is None:
            return (
                f"{holds}, and the reference lacks labels of both classes to show which is the "
                "positive one; name it in checks.performance.positiveClass."
            )
        classes = "classes" if self.named_by == "labels" else "predicted classes"
        return (
            f"{holds}, and the reference's {classes} are {quoted_list(self.classes)}; map them to "
            "those in the source's query."
        )
