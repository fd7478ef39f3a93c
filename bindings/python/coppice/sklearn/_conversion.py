"""The builder that all the steps of one estimator add their nodes to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from coppice import _core
from coppice._builder import Builder, Output
from coppice._error import Code, Error
from coppice._graph import Graph

_MOST_AS_TEXT = 1000


class Conversion(Builder):
    """A `Builder` that knows which step it is at. Nodes and errors are named after that."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []
        self.metadata: dict[str, str] = {}
        self._steps: list[tuple[str, str]] = []
        self._checks: list[Output] = []
        self._calls: list[tuple[_core.Graph, str, str, dict[str, str], dict[str, str]]] = []

    @contextmanager
    def step(self, name: str, estimator: object) -> Iterator[None]:
        self._steps.append((name, type(estimator).__name__))
        try:
            yield
        finally:
            self._steps.pop()

    @property
    def path(self) -> str:
        return "/".join(name for name, _ in self._steps if name)

    @property
    def kind(self) -> str:
        """The name of the step's class."""
        return self._steps[-1][1]

    def refuse(self, reason: str, code: Code = "unsupported") -> NoReturn:
        place = f"the step {self.path!r} ({self.kind})" if self.path else self.kind
        raise Error(f"{place}: {reason}", code)

    def check(self, conditions: Output, subjects: Any, message: str) -> None:
        """Has a run fail where scikit-learn would raise. The arguments are those of `CheckEach`."""
        self._checks.append(self.ops.CheckEach(conditions, subjects, message=message))

    def call(
        self, graph: _core.Graph, signature: str, inputs: Mapping[str, Output]
    ) -> dict[str, Output]:
        """Takes in another graph's nodes. They bypass the text form, as a forest may be large."""
        stand_ins = {
            name: self.ops.Placeholder(dtype="float32") for name in graph.output_names(signature)
        }
        self._calls.append(
            (
                graph,
                signature,
                f"{self.path or self.kind}/",
                {name: self._input(value) for name, value in inputs.items()},
                {name: stand_in.node for name, stand_in in stand_ins.items()},
            )
        )
        return stand_ins

    def finish(self, outputs: Mapping[str, Output]) -> Graph:
        after = [self.ops.NoOp(after=self._checks)] if self._checks else []
        checked = {name: self.ops.Identity(value, after=after) for name, value in outputs.items()}
        linked = _core.link(self._unchecked(checked, ())._core, self._calls, self.metadata)
        _core.Session(linked, {})
        return Graph(linked)

    def _input(self, given: object) -> str:
        if isinstance(given, np.ndarray) and given.dtype.kind == "f" and given.size > _MOST_AS_TEXT:
            part = _core.constant_graph(given.dtype.name, given.shape, given.tobytes())
            given = self.call(part, "", {})["value"]
        return super()._input(given)

    def _new_name(self, op: str) -> str:
        return f"{self.path or self.kind}/{super()._new_name(op)}"
