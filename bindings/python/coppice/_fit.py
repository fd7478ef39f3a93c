from collections.abc import Iterable, Sequence

from coppice import _core
from coppice._data import Data, to_table
from coppice._graph import Graph


def fit(graph: Graph, data: Data | Sequence[Data], **settings: int) -> Graph:
    """Returns the graph with its analyzers replaced by what they learn from the data."""
    return Graph(_core.fit(graph._core, to_table(data, graph._core.input_names("")), settings))


def fit_shard(graph: Graph, data: Data | Sequence[Data], **settings: int) -> bytes:
    """Makes the graph's next pass over part of the data, and returns a partial state."""
    return _core.fit_shard(graph._core, to_table(data, graph._core.input_names("")), settings)


def merge_states(graph: Graph, states: Iterable[bytes]) -> bytes:
    """Merges partial states of one pass into one."""
    return _core.merge_states(graph._core, list(states))


def finish_pass(graph: Graph, states: Iterable[bytes]) -> Graph:
    """Returns the graph with that pass's analyzers replaced. See `Graph.passes_left`."""
    return Graph(_core.finish_pass(graph._core, list(states)))
