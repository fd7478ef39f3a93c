import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from coppice import _core
from coppice._boosters import import_booster, is_booster
from coppice._comparison import compare, graph_rows
from coppice._graph import Graph, Path
from coppice._session import Session

_METHODS = ("fit", "predict", "transform")


def _convert_estimator(estimator: Any, sample: Any, note: Callable[[str], None]) -> Graph:
    if isinstance(estimator, type) or not any(hasattr(estimator, name) for name in _METHODS):
        raise TypeError(f"expected a path or a fitted model, got {type(estimator).__name__}")
    # Only this needs scikit-learn, which takes a second to import.
    from coppice.sklearn._estimator import convert_estimator

    return convert_estimator(estimator, sample, note)


def convert(
    source: Path | Any,
    *,
    signatures: Sequence[str] = (),
    fetch: Sequence[str] = (),
    tags: Sequence[str] = (),
    trees: int | None = None,
    missing: float | None = None,
    sample: Any = None,
    keep_sample: bool = False,
) -> Graph:
    """Makes a graph of a fitted estimator or booster, or of a file as `coppice convert` does.

    The command's flags are arguments. With some rows as `sample`, it fails unless the graph gives
    the object's own answers for them. `keep_sample` stores the first 16 for `Session.verify`.
    """
    notes: list[str] = []
    is_file = isinstance(source, str | bytes | os.PathLike)
    if keep_sample and sample is None:
        raise TypeError("keep_sample needs a sample")
    if is_file and sample is not None and not keep_sample:
        raise TypeError("a file has no answers to compare a sample with; keep_sample stores it")
    if is_file:
        path, names = os.fspath(source), list(signatures)
        core = _core.convert(path, names, list(fetch), trees, missing, list(tags), notes.append)
        graph = Graph(core)
    elif signatures or fetch or tags:
        raise TypeError("signatures, fetch and tags are for files")
    elif is_booster(source):
        graph = Graph(import_booster(source, notes.append, trees, missing))
    elif trees is not None or missing is not None:
        raise TypeError("trees and missing are for files and boosters; an estimator has its own")
    else:
        graph = _convert_estimator(source, sample, notes.append)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    if sample is not None and not is_file:
        compare(graph, source, sample, trees, missing)
    if not keep_sample:
        return graph
    session = Session(graph)
    tables = session._tables(sample if is_file else graph_rows(graph, sample))
    return Graph(_core.with_sample(session._core, tables, signatures[0] if signatures else ""))
