"""Builds graphs from the same ops as C++ does, by writing the text form."""

import base64
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from coppice import _core
from coppice._data import to_array
from coppice._expansion import Expansion, Lowered
from coppice._graph import Graph
from coppice._operators import Formula, Functions, Operand

_NARROW = {"float64": "float32", "int64": "int32"}


@dataclass(frozen=True, eq=False)
class Output(Operand):
    """A node's first output. The others are `output[1]`, or go by the names that the op gives."""

    node: str
    position: int = 0
    names: tuple[str, ...] = ()

    def __getitem__(self, position: int) -> "Output":
        return Output(self.node, position)

    def __getattr__(self, name: str) -> "Output":
        if name not in self.__dict__.get("names", ()):
            raise AttributeError(name)
        return self[self.names.index(name)]

    def _identity(self) -> object:
        return self.node, self.position, self.names

    # An op may have any number of outputs, so `__getitem__` must not make this look like a list.
    __iter__ = None


def _reference(output: Output) -> str:
    return f"{output.node}:{output.position}"


def _to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _tensor(to_array(value))
    if isinstance(value, np.generic):
        return _to_json(value.item())
    if isinstance(value, bytes):
        return {"b64": base64.b64encode(value).decode()}
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return [_to_json(item) for item in value] if isinstance(value, list | tuple) else value


def _tensor(array: NDArray[Any]) -> dict[str, Any]:
    dtype = "string" if array.dtype.kind == "O" else array.dtype.name
    values = array.ravel().tolist()
    is_plain = array.dtype.kind != "O" and np.isfinite(array).all()
    return {
        "dtype": dtype,
        "shape": array.shape,
        "values": values if is_plain else _to_json(values),
    }


class _Ops:
    def __init__(self, add: Callable[..., Output], prefix: str) -> None:
        self._add = add
        self._prefix = prefix

    def __getattr__(self, name: str) -> Callable[..., Output]:
        if name.startswith("_") or _core.describe_op(self._prefix + name) is None:
            raise AttributeError(f"there is no op {name!r}")
        return partial(self._add, self._prefix + name)


class Builder:
    """Has a function for each op, as `builder.ops.ReduceJoin` or `builder.tft.mean`.

    Inputs are positional, a list of them is a list, and attributes are keywords. An input that is
    not an `Output` is a constant: a NumPy value of its own type, or a float32 or int32.

    Values also have the operators of formulas, whose functions are `builder.fn.clip` and so on.
    """

    def __init__(self) -> None:
        self.ops = _Ops(self._add, "")
        self.tft = _Ops(self._add, "tft.")
        self.fn = Functions()
        self._inputs: dict[str, Any] = {}
        self._nodes: list[dict[str, Any]] = []
        self._expansion = Expansion(self._nodes, self._describe)

    def input(
        self,
        name: str,
        dtype: str,
        shape: Sequence[int] = (-1,),
        layout: Literal["dense", "sparse", "ragged"] = "dense",
    ) -> Output:
        self._inputs[name] = {"dtype": dtype, "shape": list(shape), "layout": layout}
        return Output(name)

    def build(
        self, outputs: Mapping[str, Output | Formula], initializer: Sequence[Output] = ()
    ) -> Graph:
        """Checks the graph and returns it. The `initializer` runs once, when a session starts."""
        graph = self._unchecked(outputs, initializer)
        _core.Session(graph._core, {})
        return graph

    def _unchecked(
        self, outputs: Mapping[str, Output | Formula], initializer: Sequence[Output]
    ) -> Graph:
        references = {
            name: self._expansion.as_output(value)
            if isinstance(value, Formula)
            else _reference(value)
            for name, value in outputs.items()
        }
        text = {
            "inputs": self._inputs,
            "nodes": self._nodes,
            "outputs": references,
            "initializer": [_reference(output) for output in initializer],
        }
        return Graph.from_text(json.dumps(text))

    def _describe(self, output: Output) -> Lowered:
        if output.node in self._inputs:
            return Lowered(_reference(output), self._inputs[output.node]["dtype"], "", output.node)
        (signature,) = self._unchecked({"value": output}, ()).describe()["signatures"].values()
        return Lowered(_reference(output), signature["outputs"]["value"]["dtype"])

    def _new_name(self, op: str) -> str:
        return f"{op}_{len(self._nodes)}"

    def _input(self, given: object) -> str:
        if isinstance(given, Output):
            return _reference(given)
        if isinstance(given, Formula):
            return self._expansion.lower(given).reference
        array = to_array(given)
        if not isinstance(given, np.ndarray | np.generic) and array.dtype.name in _NARROW:
            array = np.array(given, dtype=_NARROW[array.dtype.name])
        return _reference(self._add("Const", value=array))

    def _add(
        self,
        op: str,
        *arguments: Any,
        name: str = "",
        after: Sequence[Output] = (),
        **attrs: object,
    ) -> Output:
        declaration = json.loads(_core.describe_op(op) or "")
        kinds = {attr["name"]: attr["kind"] for attr in declaration["attrs"]}
        if len(arguments) > len(declaration["inputs"]):
            raise TypeError(
                f"{op} takes {len(declaration['inputs'])} inputs; give attributes by name"
            )
        inputs: list[str] = []
        for argument, declared in zip(arguments, declaration["inputs"], strict=False):
            length, star, _ = declared["type"].partition(" * ")
            if star:
                attrs.setdefault(length, len(argument))
            is_list = bool(star) or kinds.get(declared["type"]) == "types"
            inputs += map(self._input, argument if is_list else [argument])
        name = name or self._new_name(op)
        self._nodes.append(
            {
                "name": name,
                "op": op,
                "inputs": inputs,
                "control_inputs": [_reference(output) for output in after],
                "attrs": {key: _to_json(value) for key, value in attrs.items()},
            }
        )
        outputs = declaration["outputs"]
        has_lists = any(
            "*" in each["type"] or kinds.get(each["type"]) == "types" for each in outputs
        )
        return Output(name, 0, () if has_lists else tuple(each["name"] for each in outputs))
