import os
import warnings

from coppice import _core
from coppice._convert import convert
from coppice._graph import Graph, Path


def _graph_of(source: Graph | Path) -> Graph:
    return source if isinstance(source, Graph) else convert(source)


def compose(first: Graph | Path, *others: Graph | Path) -> Graph:
    """Joins graphs or files into one, matching each one's inputs to what comes before it by name.

    A file of formulas takes its inputs' types from the stages before it.
    """
    whole = _graph_of(first)._core
    notes: list[str] = []
    for stage in others:
        if isinstance(stage, Graph):
            core = stage._core
        else:
            core = _core.convert_stage(os.fspath(stage), whole, notes.append)
        whole = whole.add_stage(core, notes.append)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return Graph(whole)


def side_by_side(**models: Graph | Path) -> Graph:
    """Joins models into one graph that gives each the same columns. Outputs are NAME_OUTPUT."""
    return Graph(
        _core.side_by_side([(name, _graph_of(each)._core) for name, each in models.items()])
    )
