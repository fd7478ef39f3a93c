from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from coppice import _core
from coppice._data import Data, to_tables
from coppice._graph import Graph


@dataclass(frozen=True)
class TrainedModel:
    graph: Graph
    rounds: int
    training_loss: float
    """Log loss, the root mean squared error, the mean Poisson deviance or the pinball loss."""
    validation_loss: float | None
    importances: dict[str, float]
    """Each feature's share of the gain, the most important first."""


def train(
    data: Data | Sequence[Data],
    label: str,
    *,
    objective: str | None = None,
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
    monotone: Mapping[str, Literal["+", "-"]] | None = None,
    class_weight: Literal["balanced"] | None = None,
    colsample: float = 1,
    metric: Literal["loss", "auc"] = "loss",
    **settings: int,
) -> TrainedModel:
    """Trains boosted trees as `coppice train` does. Columns of strings are dates or categories.

    `objective` is "binary", "multiclass", "regression", "poisson" or, say, "quantile:0.9".
    """
    options: dict[str, object] = {
        "label": label,
        "weight": weight,
        "objective": objective or "auto",
        "trees": trees,
        "depth": depth,
        "learning_rate": learning_rate,
        "l2": l2,
        "min_child_weight": min_child_weight,
        "subsample": subsample,
        "validation_split": validation_split,
        "early_stopping": early_stopping,
        "seed": seed,
        "class_weight": class_weight or "none",
        "colsample": colsample,
        "metric": metric,
    }
    texts = [
        *((name, str(value)) for name, value in options.items()),
        *(("ignore", name) for name in ignore),
        *(("categorical", name) for name in categorical),
        *(("monotone", f"{name}={sign}") for name, sign in (monotone or {}).items()),
    ]
    held_out = to_tables([] if validation is None else validation)
    graph, rounds, loss, validation_loss, importances = _core.train(
        to_tables(data), held_out, texts, settings
    )
    return TrainedModel(Graph(graph), rounds, loss, validation_loss, dict(importances))
