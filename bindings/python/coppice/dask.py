"""Fitting, scoring and reviewing over Dask DataFrames. Only partial states travel."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe import DataFrame
from dask.delayed import delayed

import coppice
from coppice._cluster import check_fan_in, column_names, worker_session

__all__ = ["drift", "evaluate", "fit", "score", "summarize"]


def fit(graph: coppice.Graph, frame: DataFrame, *, fan_in: int = 8) -> coppice.Graph:
    """Fits each partition on its own, and merges the states in a tree, once for each pass."""
    while graph.passes_left:
        shared = delayed(graph, traverse=False)
        states = [
            delayed(coppice.fit_shard)(shared, part, threads=1) for part in frame.to_delayed()
        ]
        merged = _merged(states, partial(delayed(coppice.merge_states), shared), fan_in)
        graph = coppice.finish_pass(graph, [merged])
    return graph


def evaluate(
    graph: coppice.Graph,
    frame: DataFrame,
    label: str,
    *,
    challenger: coppice.Graph | None = None,
    require: str | Sequence[str] = (),
    fan_in: int = 8,
    **options: Any,
) -> coppice.Report:
    """What `coppice.evaluate` gives, with the same options."""
    shard = partial(coppice.evaluate_shard, label=label, **options)
    state = _summed(shard, graph, frame, fan_in)
    rival = None if challenger is None else _summed(shard, challenger, frame, fan_in)
    return coppice.finish_evaluation(state, challenger=rival, require=require)


def summarize(graph: coppice.Graph, frame: DataFrame, *, fan_in: int = 8, **options: Any) -> bytes:
    """What `coppice.summarize` gives, with the same options."""
    return _summed(partial(coppice.summarize, **options), graph, frame, fan_in)


def drift(
    graph: coppice.Graph,
    frame: DataFrame,
    baseline: DataFrame | coppice.Data | bytes | None = None,
    *,
    max_psi: float | None = None,
    fan_in: int = 8,
    **options: Any,
) -> coppice.Report:
    """What `coppice.drift` gives, with the same options."""
    if isinstance(baseline, DataFrame):
        baseline = summarize(graph, baseline, fan_in=fan_in, **options)
    state = summarize(graph, frame, fan_in=fan_in, **options)
    return coppice.drift(graph, state, baseline, max_psi=max_psi, **options)


def score(
    graph: coppice.Graph, frame: DataFrame, signature: str = "", outputs: Sequence[str] = ()
) -> DataFrame:
    """Runs the graph on each partition. A wide output becomes the columns NAME_0 onwards."""
    data = graph.to_bytes()
    empty = _score_partition(frame._meta, data, signature, outputs)
    scored: DataFrame = frame.map_partitions(_score_partition, data, signature, outputs, meta=empty)
    return scored


def _merged(states: list[Any], merge: Callable[[list[Any]], Any], fan_in: int) -> bytes:
    """Merges delayed states in a tree."""
    check_fan_in(fan_in)
    while len(states) > 1:
        starts = range(0, len(states), fan_in)
        states = [merge(states[start : start + fan_in]) for start in starts]
    return bytes(states[0].compute())


def _summed(
    shard: Callable[..., bytes], graph: coppice.Graph, frame: DataFrame, fan_in: int
) -> bytes:
    shared = delayed(graph, traverse=False)
    states = [delayed(shard)(shared, part, threads=1) for part in frame.to_delayed()]
    return _merged(states, delayed(coppice.merge_summaries), fan_in)


def _score_partition(
    part: pd.DataFrame, data: bytes, signature: str, outputs: Sequence[str]
) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for name, value in worker_session(data).run(part, signature, outputs).items():
        if not isinstance(value, np.ndarray) or value.shape[:1] != (len(part),):
            raise coppice.Error(
                f"the output {name!r} is not dense with a row for each of the frame's"
            )
        width = int(np.prod(value.shape[1:]))
        columns.update(
            zip(column_names(name, width), value.reshape(len(part), width).T, strict=True)
        )
    return pd.DataFrame(columns, index=part.index)
