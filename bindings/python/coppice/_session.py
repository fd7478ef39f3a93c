from collections.abc import Sequence

from coppice import _core
from coppice._data import Data, Value, from_parts, to_table
from coppice._graph import Graph


class Session:
    """A graph that is ready to run, from any number of threads.

    The settings are `threads` and the limits, such as `max_run_bytes`.
    """

    def __init__(self, graph: Graph, **settings: int) -> None:
        self.graph = graph
        self._core = _core.Session(graph._core, settings)

    def run(
        self,
        data: Data,
        signature: str = "",
        outputs: Sequence[str] = (),
        timeout: float | None = None,
    ) -> dict[str, Value]:
        """Computes the named outputs, or all of the signature's, without holding the GIL.

        Each input takes the column of its name, and other columns are ignored. Numbers are
        converted to the input's type, and are not copied if they have it already.
        """
        table = to_table(data, self.graph._core.input_names(signature))
        names = [outputs] if isinstance(outputs, str) else list(outputs)
        results = self._core.run(table, signature, names, timeout)
        return {name: from_parts(*parts) for name, parts in results.items()}
