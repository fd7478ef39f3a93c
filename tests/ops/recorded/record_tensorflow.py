"""Records some of the files in tensorflow/. Run it with TensorFlow 2.8."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from google.protobuf import text_format

Case = dict[str, Any]
ops = tf.raw_ops


def encode(array: Any) -> Case:
    array = np.asarray(array)
    dtype = "string" if array.dtype.kind == "U" else array.dtype.name
    return {"dtype": dtype, "shape": array.shape, "values": array.ravel().tolist()}


def record(name: str, build: Callable[..., Any], *arrays: Any) -> Case:
    """`build` takes a placeholder for each array, and gives one tensor or several."""
    feeds = {f"x{i}": np.asarray(array) for i, array in enumerate(arrays)}
    with tf.Graph().as_default() as graph, tf.Session() as session:
        inputs = [tf.placeholder(tf.as_dtype(x.dtype), None, key) for key, x in feeds.items()]
        fetch = [tensor.name for tensor in tf.nest.flatten(build(*inputs))]
        case: Case = {
            "name": name,
            "graphdef": text_format.MessageToString(graph.as_graph_def(), as_one_line=True),
            "fetch": fetch,
            "inputs": {key: encode(x) for key, x in feeds.items()},
        }
        try:
            answers = session.run(
                {name: name for name in fetch}, {f"{k}:0": x for k, x in feeds.items()}
            )
        except tf.errors.InvalidArgumentError:
            return case | {"error": True}
    return case | {"expect": {key: encode(answer) for key, answer in answers.items()}}


def einsum() -> Iterator[Case]:
    def build(equation: str, *inputs: Any) -> Any:
        return ops.Einsum(inputs=inputs, equation=equation)

    random = np.random.default_rng(1)
    for equation, dtype, *shapes in [
        ("abc,cde->abde", "float32", (2, 2, 3), (3, 2, 2)),
        ("aecd,abcd->acbe", "float32", (2, 3, 2, 2), (2, 2, 2, 2)),
        ("...ij,...jk->...ik", "float64", (2, 1, 2, 3), (3, 3, 2)),
        ("i...j,j->j...", "int32", (2, 3, 2), (2,)),
        ("ab,cd->ca", "int64", (2, 3), (4, 2)),
        ("iij,j->i", "float16", (3, 3, 2), (2,)),
        ("ii->", "float32", (3, 3)),
        ("ijk->ki", "float32", (2, 3, 4)),
        (",i->i", "float32", (), (3,)),
        ("ij,jk->ik", "float32", (2, 0), (0, 3)),
        ("ij,ij->i", "float32", (2, 1), (2, 3)),
        ("ij->i", "float32", (2, 3, 4)),
        ("...i->i", "float32", (2, 3)),
    ]:
        arrays = [random.integers(-4, 5, shape).astype(dtype) for shape in shapes]
        yield record(equation, partial(build, equation), *arrays)


def sparse_counts() -> Iterator[Case]:
    def dense(values: Any, weights: Any, **attrs: Any) -> Any:
        return ops.DenseCountSparseOutput(
            values=values, weights=weights, **{"binary_output": False} | attrs
        )

    def sparse(values: Any) -> Any:
        where = [[0, 0], [0, 1], [2, 0], [2, 1]]
        return tf.sparse.bincount(tf.SparseTensor(where, values, [3, 2]), axis=-1).indices

    def ragged(values: Any) -> Any:
        return ops.RaggedCountSparseOutput(
            splits=[0, 0, 3, 4], values=values, weights=[1.0, 2, 4, 8], binary_output=False
        )

    matrix = np.array([[5, 1, 5], [2**30, 1, 0]])
    none = np.zeros(0, "int64")
    yield record("matrix", dense, matrix, none)
    yield record("weights", dense, matrix, np.arange(6, dtype="float32").reshape(2, 3))
    yield record("binary", partial(dense, binary_output=True, maxlength=6), matrix, none)
    yield record("vector", partial(dense, minlength=9), matrix[0].astype("int32"), none)
    yield record("too_few_weights", dense, matrix, np.ones(2))
    yield record("sparse", sparse, [4, 4, 9, 3])
    yield record("ragged", ragged, [4, 2, 4, 3])


def pop_back() -> Iterator[Case]:
    def pop(handle: Any) -> Any:
        return ops.TensorListPopBack(input_handle=handle, element_shape=[2], element_dtype="int64")

    def twice(rows: Any) -> Any:
        rest, last = pop(ops.TensorListFromTensor(tensor=rows, element_shape=[2]))
        rest, pushed = pop(ops.TensorListPushBack(input_handle=rest, tensor=-last))
        return last, pushed, ops.TensorListLength(input_handle=rest)

    def unset() -> Any:
        return pop(ops.TensorListReserve(element_shape=-1, num_elements=1, element_dtype="int64"))[
            1
        ]

    yield record("twice", twice, [[1, 2], [3, 4], [5, 6]])
    yield record("empty", twice, np.zeros((0, 2), "int64"))
    yield record("unset", unset)


def assign_add() -> Iterator[Case]:
    def chained(x: Any) -> Any:
        variable = ops.VariableV2(shape=[2], dtype="float64")
        return tf.assign_sub(tf.assign_add(tf.assign(variable, x), x * x), [1, 1])

    def read_afterwards(x: Any) -> Any:
        variable = ops.VariableV2(shape=[2], dtype="float64")
        first = tf.assign(variable, x * 1)
        with tf.control_dependencies([tf.assign_add(first, x)]):
            return -first

    yield record("chained", chained, [2.0, 3.0])
    yield record("read_afterwards", read_afterwards, [2.0, 3.0])


def hash_table() -> Iterator[Case]:
    def fixed(words: Any) -> Any:
        table = ops.HashTable(key_dtype="string", value_dtype="int32")
        fill = ops.InitializeTable(table_handle=table, keys=["a", "b"], values=[1, 2])
        with tf.control_dependencies([fill]):
            found = ops.LookupTableFind(table_handle=table, keys=words, default_value=-1)
            return found, ops.LookupTableSize(table_handle=table)

    def mutable(words: Any) -> Any:
        table = ops.MutableHashTable(key_dtype="string", value_dtype="int32")
        fill = ops.LookupTableInsert(table_handle=table, keys=["z"], values=[7])
        with tf.control_dependencies([fill]):
            return ops.LookupTableFind(table_handle=table, keys=words, default_value=-1)

    yield record("fixed", fixed, ["b", "z"])
    yield record("mutable", mutable, ["b", "z"])


def main() -> None:
    for name, cases in {
        "AssignAdd": assign_add,
        "DenseCountSparseOutput": sparse_counts,
        "Einsum": einsum,
        "HashTable": hash_table,
        "TensorListPopBack": pop_back,
    }.items():
        lines = [json.dumps(case, separators=(",", ":")) + "\n" for case in cases()]
        (Path(__file__).parent / "tensorflow" / f"{name}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
