from collections.abc import Callable, Iterable, Sequence

from coppice import _core
from coppice._data import Data, to_tables
from coppice._graph import Graph


def fit(graph: Graph, data: Data | Sequence[Data] | Callable[[], Data], **settings: int) -> Graph:
    """Returns the graph with its analyzers replaced by what they learn from the data.

    A stream is held in memory if the graph needs several passes. To avoid that, pass a function
    that opens it anew.
    """
    if callable(data):
        return Graph(_core.fit(graph._core, lambda: to_tables(data()), settings))
    tables = to_tables(data)
    if graph.passes_left > 1:
        tables.remember()
    return Graph(_core.fit(graph._core, lambda: tables, settings))


def fit_shard(graph: Graph, data: Data | Sequence[Data], **settings: int) -> bytes:
    """Makes the graph's next pass over part of the data, and returns a partial state."""
    return _core.fit_shard(graph._core, lambda: to_tables(data), settings)


def merge_states(graph: Graph, states: Iterable[bytes]) -> bytes:
    """Merges partial states of one pass into one."""
    return _core.merge_states(graph._core, list(states))


def finish_pass(graph: Graph, states: Iterable[bytes]) -> Graph:
    """Returns the graph with that pass's analyzers replaced. See `Graph.passes_left`."""
    return Graph(_core.finish_pass(graph._core, list(states)))
