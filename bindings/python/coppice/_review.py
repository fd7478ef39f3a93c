"""Whether a model is good, and whether its rows are still like those it knew."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from coppice import _core
from coppice._data import Data
from coppice._graph import Graph
from coppice._session import Session, _listed

Rows: TypeAlias = Data | Sequence[Data]


class Report(dict[str, Any]):
    """The object that the command prints with `--json`. `str` gives its text."""

    def __init__(self, text: str, html: str, figures: str) -> None:
        super().__init__(json.loads(figures))
        self._text = text
        self.html = html
        """One offline page with the plots."""

    @property
    def passed(self) -> bool:
        """Whether every gate holds. If not, `report["failures"]` says why."""
        return not self["failures"]

    def __str__(self) -> str:
        return self._text


def evaluate(
    graph: Graph,
    data: Rows,
    label: str,
    *,
    challenger: Graph | None = None,
    require: str | Sequence[str] = (),
    **options: Any,
) -> Report:
    """What `coppice evaluate` gives. The options are those of `evaluate_shard`.

    A challenger reads the data a second time, so it cannot be a stream.
    """
    state = evaluate_shard(graph, data, label, **options)
    rival = None if challenger is None else evaluate_shard(challenger, data, label, **options)
    return finish_evaluation(state, challenger=rival, require=require)


def evaluate_shard(
    graph: Graph,
    data: Rows,
    label: str,
    *,
    weight: str = "",
    by: str = "",
    task: str = "",
    positive: object = "",
    classes: Iterable[object] = (),
    score: str = "",
    signature: str = "",
    keep: Sequence[str] = (),
    **settings: int,
) -> bytes:
    """Evaluates part of the data, and returns a partial state. The options are the command's."""
    session = Session(graph, **settings)
    options = {"label": label, "by": by, "task": task, "positive": str(positive)}
    options |= {"weight": weight, "score": score, "signature": signature}
    lists = {"keep": _listed(keep), "classes": [str(each) for each in classes]}
    return _core.observe(session._core, session._tables(data), options, lists)


def finish_evaluation(
    state: bytes, *, challenger: bytes | None = None, require: str | Sequence[str] = ()
) -> Report:
    """The report of a state from `evaluate_shard` or `merge_summaries`."""
    states = [state] if challenger is None else [state, challenger]
    return Report(*_core.report_evaluation(states, _listed(require)))


def summarize(
    graph: Graph,
    data: Rows,
    *,
    weight: str = "",
    score: str = "",
    signature: str = "",
    keep: Sequence[str] = (),
    **settings: int,
) -> bytes:
    """A state with the spread of each input and of the score, for `drift`."""
    session = Session(graph, **settings)
    options = {"weight": weight, "score": score, "signature": signature}
    return _core.observe(session._core, session._tables(data), options, {"keep": _listed(keep)})


def merge_summaries(states: Iterable[bytes]) -> bytes:
    """Merges states from `evaluate_shard`, or from `summarize`, with one graph and options."""
    return _core.merge_summaries(list(states))


def drift(
    graph: Graph,
    data: Rows | bytes,
    baseline: Rows | bytes | None = None,
    *,
    max_psi: float | None = None,
    **options: Any,
) -> Report:
    """What `coppice drift` gives, by default against the baseline that is stored in the graph.

    The options are those of `summarize`.
    """
    before = None if baseline is None else _summary(graph, baseline, options)
    after = _summary(graph, data, options)
    return Report(*_core.report_drift(graph._core, after, before, max_psi))


def with_baseline(graph: Graph, data: Rows | bytes, **options: Any) -> Graph:
    """The graph with a summary of these rows stored in it. The options are those of `summarize`."""
    return Graph(_core.with_baseline(graph._core, _summary(graph, data, options)))


def _summary(graph: Graph, data: Rows | bytes, options: dict[str, Any]) -> bytes:
    return data if isinstance(data, bytes) else summarize(graph, data, **options)
