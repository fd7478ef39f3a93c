from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from coppice import _core
from coppice._data import Data, to_tables
from coppice._graph import Graph

_OBJECTIVES = [None, "binary", "multiclass", "regression"]


@dataclass(frozen=True)
class TrainedModel:
    graph: Graph
    rounds: int
    training_loss: float
    """Log loss, or for regression the root mean squared error."""
    validation_loss: float | None
    importances: dict[str, float]
    """Each feature's share of the gain, the most important first."""


def train(
    data: Data | Sequence[Data],
    label: str,
    *,
    objective: Literal["binary", "multiclass", "regression"] | None = None,
    weight: str = "",
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    trees: int = 100,
    depth: int = 6,
    learning_rate: float = 0.1,
    l2: float = 1,
    min_child_weight: float = 1,
    subsample: float = 1,
    validation: Data | None = None,
    validation_split: float = 0,
    early_stopping: int = 0,
    seed: int = 0,
    **settings: int,
) -> TrainedModel:
    """Trains boosted trees as `coppice train` does. Columns of strings are categories."""
    options: dict[str, object] = {
        "label": label,
        "weight": weight,
        "ignore": list(ignore),
        "categorical": list(categorical),
        "objective": _OBJECTIVES.index(objective),
        "trees": trees,
        "depth": depth,
        "learning_rate": learning_rate,
        "l2": l2,
        "min_child_weight": min_child_weight,
        "subsample": subsample,
        "validation_split": validation_split,
        "early_stopping": early_stopping,
        "seed": seed,
    }
    held_out = to_tables([] if validation is None else validation)
    graph, rounds, loss, validation_loss, importances = _core.train(
        to_tables(data), held_out, options, settings
    )
    return TrainedModel(Graph(graph), rounds, loss, validation_loss, dict(importances))
