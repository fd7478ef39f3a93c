"""Fitting and scoring over Dask DataFrames. Only partial states travel between workers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe import DataFrame
from dask.delayed import delayed

import coppice

__all__ = ["fit", "score"]


def fit(graph: coppice.Graph, frame: DataFrame, *, fan_in: int = 8) -> coppice.Graph:
    """Fits each partition on its own, and merges the states in a tree, once for each pass."""
    if fan_in < 2:
        raise ValueError("fan_in must be at least 2")
    while graph.passes_left:
        shared = delayed(graph, traverse=False)
        states = [
            delayed(coppice.fit_shard)(shared, part, threads=1) for part in frame.to_delayed()
        ]
        while len(states) > 1:
            starts = range(0, len(states), fan_in)
            states = [
                delayed(coppice.merge_states)(shared, states[start : start + fan_in])
                for start in starts
            ]
        graph = coppice.finish_pass(graph, [states[0].compute()])
    return graph


def score(
    graph: coppice.Graph, frame: DataFrame, signature: str = "", outputs: Sequence[str] = ()
) -> DataFrame:
    """Runs the graph on each partition. A wide output becomes the columns NAME_0 onwards."""
    data = graph.to_bytes()
    empty = _score_partition(frame._meta, data, signature, outputs)
    scored: DataFrame = frame.map_partitions(_score_partition, data, signature, outputs, meta=empty)
    return scored


@lru_cache(maxsize=4)
def _session(data: bytes) -> coppice.Session:
    # Dask's own workers and threads supply the parallelism.
    return coppice.Session(coppice.Graph.from_bytes(data), threads=1)


def _score_partition(
    part: pd.DataFrame, data: bytes, signature: str, outputs: Sequence[str]
) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, value in _session(data).run(part, signature, outputs).items():
        if not isinstance(value, np.ndarray) or value.shape[:1] != (len(part),):
            raise coppice.Error(
                f"the output {name!r} is not dense with a row for each of the frame's"
            )
        width = int(np.prod(value.shape[1:]))
        for place, column in enumerate(value.reshape(len(part), width).T):
            columns[name if width == 1 else f"{name}_{place}"] = column
    return pd.DataFrame(columns, index=part.index)
