"""Hands trees to the forest builder."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from coppice import _core
from coppice._builder import Output
from coppice.sklearn._columns import Columns


@dataclass(frozen=True)
class Tree:
    """Arrays with an element for each node. A row goes left if its feature <= the threshold."""

    left: NDArray[Any]
    """-1 for a leaf."""
    right: NDArray[Any]
    features: NDArray[Any]
    thresholds: NDArray[Any]
    missing_goes_left: NDArray[Any]
    covers: NDArray[Any]
    values: NDArray[Any]
    """A row for each node."""
    first_output: int = 0
    categories: Mapping[int, list[int]] = field(default_factory=dict)
    """For the nodes that test for a set instead, the categories that go left."""


def tree_of(model: Any, values: NDArray[Any], features: Any = None, first_output: int = 0) -> Tree:
    """The splits of one of `sklearn.tree`'s models, which may have seen only some `features`."""
    tree = model.tree_
    tested = np.maximum(tree.feature, 0)
    return Tree(
        tree.children_left,
        tree.children_right,
        tested if features is None else np.asarray(features)[tested],
        tree.threshold,
        tree.missing_go_to_left,
        tree.weighted_n_node_samples,
        values,
        first_output,
    )


def add_forest(
    x: Columns, trees: Iterable[Tree], base: ArrayLike, precision: DTypeLike = np.float32
) -> tuple[Columns, dict[str, Output]]:
    """The sum of `base` and a row's leaves, and the outputs that every forest has.

    `precision` is what features are rounded to before they are compared.
    """
    start = np.asarray(base, np.float64).ravel()
    graph = _core.forest_graph(len(x), start.tolist(), trees)
    outputs = x.builder.call(graph, "", {"features": x.tensor(precision)})
    return x.wrap(outputs["margin"], len(start), np.float64), outputs
