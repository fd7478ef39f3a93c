"""Builds an ONNX model of many independent nodes, and records ONNX Runtime's answers for it."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

FOLDER = Path(__file__).parent / "onnx"
ML = "ai.onnx.ml"


def floats(values: Any) -> Any:
    return np.array(values, np.float32)


def ints(values: Any) -> Any:
    return np.array(values, np.int64)


def strings(values: Any) -> Any:
    return np.array(values, object)


def tensor(values: Any, dtype: Any) -> Any:
    return numpy_helper.from_array(np.array(values, dtype))


def encode(array: Any) -> dict[str, Any]:
    def element(value: Any) -> Any:
        if not isinstance(value, np.floating):
            return value.item() if isinstance(value, np.generic) else value
        return float(str(value)) if math.isfinite(value) else json.dumps(float(value))

    dtype = "string" if array.dtype == object else array.dtype.name
    return {"dtype": dtype, "shape": array.shape, "values": list(map(element, array.ravel()))}


class Model:
    """An input's first size is left open, unless its name starts with `fixed`."""

    def __init__(self, name: str, opset: int, ml_opset: int = 3, **inputs: Any) -> None:
        self.path = FOLDER / f"{name}.onnx"
        self.inputs = inputs
        self.tolerance = 1e-5
        opsets = {"": opset, ML: ml_opset, "com.microsoft": 1}
        self.proto = helper.make_model(
            helper.make_graph([], name, [], []),
            opset_imports=[helper.make_opsetid(*pair) for pair in opsets.items()],
            ir_version=10,
        )
        for key, value in inputs.items():
            is_fixed = key.startswith("fixed") or value.ndim == 0
            shape = value.shape if is_fixed else ["rows", *value.shape[1:]]
            dtype = helper.np_dtype_to_tensor_dtype(value.dtype)
            self.proto.graph.input.append(helper.make_tensor_value_info(key, dtype, shape))

    def add(self, op: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> str:
        """An input is a value's name or an array. Every output becomes one of the model's."""
        graph = self.proto.graph
        names = []
        for value in inputs:
            names.append(value if isinstance(value, str) else f"w{len(graph.initializer)}")
            if not isinstance(value, str):
                graph.initializer.append(numpy_helper.from_array(value, names[-1]))
        results = [f"{op}_{len(graph.node)}" + "'" * i for i in range(outputs)]
        domain = "" if onnx.defs.has(op) else ML if onnx.defs.has(op, ML) else "com.microsoft"
        graph.node.append(helper.make_node(op, names, results, domain=domain, **attributes))
        graph.output.extend(map(helper.make_empty_tensor_value_info, results))
        return results[0]

    def save(self, **options: Any) -> None:
        onnx.save(self.proto, self.path, **options)

    def record(self) -> str:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(self.path, options)
        answers = zip(self.proto.graph.output, session.run(None, self.inputs), strict=True)
        case = {
            "name": self.path.stem,
            "path": self.path.name,
            "inputs": {name: encode(value) for name, value in self.inputs.items()},
            "expect": {output.name: encode(answer) for output, answer in answers},
            "rtol": self.tolerance,
            "atol": self.tolerance,
        }
        return json.dumps(case, separators=(",", ":")) + "\n"
