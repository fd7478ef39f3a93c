"""What the converter of a model gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from coppice._builder import Output
from coppice.sklearn._columns import Columns, join


@dataclass(frozen=True)
class Scores:
    """The result of each method that the model has. A vector is one column."""

    predict: Columns | None = None
    """For a classifier, the position in `classes_`. By default the best score decides it."""
    predict_proba: Columns | None = None
    """A column for each class."""
    decision_function: Columns | None = None
    transform: Columns | None = None
    outputs: Mapping[str, Output] = field(default_factory=dict)
    """Further outputs of the graph, such as a forest's `leaves`."""

    def of(self, method: str) -> Columns | None:
        if method != "predict" or self.predict is not None:
            result: Columns | None = getattr(self, method)
            return result
        if (scores := self.decision_function) is not None:
            return scores > 0 if len(scores) == 1 else scores.argmax()
        return None if self.predict_proba is None else self.predict_proba.argmax()


def both_classes(second: Columns) -> Columns:
    return join([1 - second, second])


def softmax(scores: Columns) -> Columns:
    """One score is that of the second class against the first."""
    return both_classes(scores.op("Sigmoid")) if len(scores) == 1 else scores.op("Softmax")


def shares(chances: Columns) -> Columns:
    """From each class's chance against the rest. Where all are 0, the shares are equal."""
    if len(chances) == 1:
        return both_classes(chances)
    total = chances.reduce("Sum")
    return total.op("Equal", 0).where(1 / len(chances), chances / total)
