import json
import os
import warnings
from typing import Any, TypeAlias

from coppice import _core

Path: TypeAlias = str | os.PathLike[str]


class Graph:
    """Everything that a graph file holds. It never changes, and it pickles."""

    def __init__(self, core: _core.Graph) -> None:
        self._core = core

    @classmethod
    def from_bytes(cls, data: bytes) -> "Graph":
        return cls(_core.Graph.from_bytes(data))

    @classmethod
    def from_text(cls, text: str) -> "Graph":
        return cls(_core.Graph.from_text(text))

    @classmethod
    def from_formulas(cls, text: str) -> "Graph":
        """What `convert` makes of a .formulas file with this text."""
        return cls(_core.from_formulas(text, warnings.warn))

    def to_bytes(self) -> bytes:
        return self._core.to_bytes()

    def to_text(self) -> str:
        return self._core.to_text()

    def save(self, path: Path) -> None:
        """Writes a .cpg file whole, or leaves `path` as it was."""
        self._core.save(os.fspath(path))

    @property
    def fingerprint(self) -> str:
        return self._core.fingerprint()

    @property
    def metadata(self) -> dict[str, str]:
        return self._core.metadata

    @property
    def class_labels(self) -> list[str]:
        return self._core.class_labels()

    @property
    def passes_left(self) -> int:
        """How many passes over a dataset the graph still needs before it can run."""
        return self._core.passes_left()

    @property
    def has_sample(self) -> bool:
        """Whether it holds rows for `Session.verify`."""
        return _core.has_sample(self._core)

    def with_reasons(self, count: int, *, down: bool = False, signature: str = "") -> "Graph":
        """This graph with the outputs that `--reasons` adds, from `reason_1` on."""
        return Graph(self._core.with_reasons(count, down, signature))

    def describe(self) -> dict[str, Any]:
        """What `coppice inspect --json` prints."""
        return dict(json.loads(self._core.describe()))

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Graph.from_bytes, (self.to_bytes(),)


def load(path: Path) -> Graph:
    """Reads and verifies a .cpg file."""
    return Graph(_core.load(os.fspath(path)))
