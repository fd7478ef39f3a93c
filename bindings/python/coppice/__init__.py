"""A small, fast runtime for tabular machine-learning graphs."""

from coppice._builder import Builder, Output
from coppice._compose import compose, side_by_side
from coppice._convert import convert
from coppice._data import Data, Ragged, Results, Sparse
from coppice._error import Error
from coppice._fit import finish_pass, fit, fit_shard, merge_states
from coppice._graph import Graph, load
from coppice._operators import Formula
from coppice._review import (
    Report,
    drift,
    evaluate,
    evaluate_shard,
    finish_evaluation,
    merge_summaries,
    summarize,
    with_baseline,
)
from coppice._session import Session
from coppice._train import TrainedModel, train

__all__ = [
    "Builder",
    "Data",
    "Error",
    "Formula",
    "Graph",
    "Output",
    "Ragged",
    "Report",
    "Results",
    "Session",
    "Sparse",
    "TrainedModel",
    "compose",
    "convert",
    "drift",
    "evaluate",
    "evaluate_shard",
    "finish_evaluation",
    "finish_pass",
    "fit",
    "fit_shard",
    "load",
    "merge_states",
    "merge_summaries",
    "side_by_side",
    "summarize",
    "train",
    "with_baseline",
]
