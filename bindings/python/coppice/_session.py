from collections.abc import Sequence

from coppice import _core
from coppice._data import Data, Results, Value, from_parts, to_tables
from coppice._gaps import mark_gaps, marked_columns
from coppice._graph import Graph


class Session:
    """A graph that is ready to run, from any number of threads.

    The settings are `threads` and the limits, such as `max_run_bytes`.
    """

    def __init__(self, graph: Graph, **settings: int) -> None:
        self.graph = graph
        self._core = _core.Session(graph._core, settings)
        self._marked = marked_columns(graph.metadata)

    def predict(
        self, data: Data, signature: str = "", timeout: float | None = None
    ) -> dict[str, Value]:
        """Gives what `coppice run` does, without holding the GIL.

        That is a model's `prediction` and `label`, without the costly outputs that explain them,
        and any other graph's outputs. Columns are matched and converted as a file's are, and are
        not copied if they have their input's type.
        """
        return self._run(data, signature, [], timeout)

    def run(
        self,
        data: Data,
        signature: str = "",
        outputs: Sequence[str] = (),
        timeout: float | None = None,
    ) -> dict[str, Value]:
        """The same for the named outputs, or for all of the signature's."""
        names = _listed(outputs) or self.graph._core.output_names(signature)
        return self._run(data, signature, names, timeout)

    def stream(self, data: Data, signature: str = "", outputs: Sequence[str] = ()) -> Results:
        """What `predict` gives, or the named outputs, as an Arrow stream.

        A batch is read and run only when its results are asked for, so memory stays constant.
        """
        return Results(self._core.stream(self._tables([data]), signature, _listed(outputs)))

    def verify(self) -> None:
        """Runs the rows that are stored in the graph, and raises if an answer has changed."""
        _core.verify(self._core)

    def _run(
        self, data: Data, signature: str, outputs: list[str], timeout: float | None
    ) -> dict[str, Value]:
        results = self._core.run(self._tables(data), signature, outputs, timeout)
        return {name: from_parts(*parts) for name, parts in results.items()}

    def _tables(self, data: Data | Sequence[Data]) -> _core.Tables:
        return to_tables(mark_gaps(data, self._marked))


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
