"""Models of ONNX's standard ops, in the oldest and newest forms of each."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from onnx import TensorProto, helper
from onnx_model import Model, floats, ints, strings, tensor

NAN, INF = np.nan, np.inf
CUBE = floats([[[1, -2, 3], [0.5, 3, 3]], [[-4, 0.25, -4], [2, 1, 0]]])
REDUCTIONS = ["L1", "L2", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"]


def ramp(*shape: int) -> Any:
    return floats(np.arange(np.prod(shape)) * 7 % 11 / 4 - 1).reshape(shape)


def elementwise() -> Iterator[Model]:
    m = Model(
        "elementwise",
        21,
        x=floats([[-2.5, 0, 0.5], [1.5, 3, -0.25]]),
        odd=floats([NAN, INF, -INF, 1e-9, 123456.789]),
        i=ints([[-7, 7, 0], [5, -1, 2]]),
        u=np.uint8([0, 200]),
        b=np.array([[True], [False]]),
    )
    unary = ["Abs", "Ceil", "Cos", "Erf", "Exp", "Floor", "Log", "Neg", "Reciprocal", "Round"]
    unary += ["Sign", "Sin", "Sqrt", "Elu", "Gelu", "LeakyRelu", "Relu", "Selu", "Sigmoid"]
    for op in [*unary, "Softplus", "Tanh"]:
        m.add(op, "x")
    comparisons = ["Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"]
    for op in ["Add", "Div", *comparisons, "Mul", "Pow", "Sub"]:
        m.add(op, "x", floats([2, -1, 0.5]))
        m.add(op, "i", ints([3]))
    for op in ("Max", "Min", "Mean", "Sum"):
        m.add(op, "x", floats([[1], [0]]), "x")
    for op in ("And", "Or", "Xor"):
        m.add(op, "b", np.array([True, False]))
    m.add("Where", m.add("Not", "b"), "x", floats(9))
    m.add("Elu", "x", alpha=0.5)
    m.add("Selu", "x", alpha=2.0, gamma=3.0)
    m.add("Gelu", "x", approximate="tanh")
    m.add("PRelu", "x", floats([0.1, 0.2, 0.3]))
    m.add("Abs", "u")
    m.add("Sign", "u")
    m.add("Mod", "u", np.uint8(7), fmod=1)
    m.add("Mod", "x", floats(-2), fmod=1)
    m.add("Mod", "i", ints([3, -3, 3]))
    m.add("Mod", "i", ints([3, -3, 3]), fmod=1)
    m.add("Pow", "x", ints(2))
    m.add("Pow", m.add("Abs", "i"), floats(1.5))
    m.add("Pow", ints(2), "i")
    for op in ("IsNaN", "IsInf", "Clip", "Relu", "Sign"):
        m.add(op, "odd")
    m.add("Max", "odd", floats(0))
    m.add("IsInf", "odd", detect_negative=0)
    m.add("Clip", "odd", "", floats(1))
    m.add("Clip", "i", ints(3), ints(1))
    for name in ("odd", "i", "b"):
        m.add("Cast", name, to=TensorProto.STRING)
    for to in (TensorProto.INT32, TensorProto.BOOL, TensorProto.FLOAT16):
        m.add("Cast", "x", to=to)
    m.add("CastLike", strings(["1e-3", "-INF", "NaN", "7"]), "x")
    m.add("CastLike", strings(["-12", "100.5"]), "i")
    yield m


def reductions() -> Iterator[Model]:
    m = Model("reductions", 21, x=CUBE, i=ints(CUBE * 4), axes=ints([-1]), none=ints([]))
    for name in REDUCTIONS:
        m.add("Reduce" + name, "x")
        m.add("Reduce" + name, "x", ints([2, 0]), keepdims=0)
        m.add("Reduce" + name, "i", "axes")
    m.add("ReduceSum", "x", "none")
    m.add("ReduceSum", "x", "none", noop_with_empty_axes=1)
    m.add("ReduceSumSquare", "x", noop_with_empty_axes=1)
    m.add("ReduceLogSumExp", floats([[1000, 1000], [-INF, 1]]), ints([1]))
    m.add("ReduceMin", m.add("Greater", "x", floats(0)), ints([1]))
    for op, last in product(("ArgMax", "ArgMin"), (0, 1)):
        m.add(op, "x", axis=-1, select_last_index=last, keepdims=last)
    m.add("ArgMax", "i")
    m.add("CumSum", "x", np.int32(1))
    m.add("CumSum", "i", ints(-1), exclusive=1, reverse=1)
    m.add("TopK", "x", ints([2]), outputs=2)
    m.add("TopK", "x", ints([2]), outputs=2, largest=0)
    m.add("TopK", "i", ints([1]), outputs=2, axis=0, largest=0)
    yield m


def layers() -> Iterator[Model]:
    m = Model("layers", 21, x=ramp(2, 3), cube=CUBE, half=np.float16(ramp(2, 2)))
    for a, b in [
        ("x", ramp(3, 2)),
        ("x", ramp(3)),
        (ramp(2), "cube"),
        (ramp(3), ramp(3)),
        ("cube", ramp(2, 1, 3, 2)),
        ("half", "half"),
    ]:
        m.add("MatMul", a, b)
    m.add("Gemm", "x", ramp(2, 3), ramp(2), transB=1)
    m.add("Gemm", "x", ramp(2, 2), ramp(3, 1), transA=1, alpha=0.5, beta=-2.0)
    m.add("Gemm", "x", ramp(3, 1))
    m.add("Einsum", "x", equation="ji")
    m.add("Einsum", "cube", "x", equation="...k, jk")
    m.add("Einsum", "x", ramp(3, 2), "cube", equation="bi,ij,bjk->kb")
    for op, axis in product(("Softmax", "LogSoftmax"), (None, 0, 1)):
        m.add(op, "cube", axis=axis)
    m.add("BatchNormalization", "x", ramp(3), ramp(3), ramp(3), floats([1, 2, 0.5]))
    statistics = [ramp(2), floats([1, 2]), ramp(2), floats([4, 0.5])]
    m.add("BatchNormalization", "cube", *statistics, epsilon=0.1)
    m.add("BatchNormalization", "cube", *statistics, training_mode=1, outputs=3)
    m.add("LayerNormalization", "x", ramp(3))
    m.add("LayerNormalization", "cube", ramp(2, 3), ramp(2, 3), axis=1, outputs=3)
    m.add("Dropout", "x", floats(0.5), np.array(False), outputs=2)
    yield m


def shapes() -> Iterator[Model]:
    m = Model("shapes", 21, x=CUBE, sizes=ints([0, -1]), axes=ints([-1, 1]), fixed=ints([0, 6]))
    shape = m.add("Shape", "x")
    m.add("Shape", "x", start=-2)
    m.add("Shape", "x", start=1, end=-1)
    m.add("Size", "x")
    rows = m.add("Unsqueeze", m.add("Gather", shape, ints(0)), ints([0]))
    m.add("Reshape", "x", m.add("Concat", rows, ints([3, -1]), axis=0))
    for sizes in (ints([0, -1]), ints([-1, 0, 1]), "sizes", "fixed"):
        m.add("Reshape", "x", sizes)
    m.add("Reshape", floats([[]]), ints([0, 4]), allowzero=1)
    for axis in (0, 1, -1, 3):
        m.add("Flatten", "x", axis=axis)
    m.add("Flatten", m.add("Transpose", "x"))
    wide = m.add("Unsqueeze", "x", ints([-1, 1]))
    m.add("Unsqueeze", "x", "axes")
    m.add("Squeeze", wide)
    m.add("Squeeze", wide, ints([1]))
    m.add("Squeeze", wide, "axes")
    m.add("Transpose", "x", perm=[1, 0, 2])
    m.add("Expand", floats([[1], [2]]), shape)
    m.add("Expand", "x", ints([1, 1]))
    m.add("Tile", "x", ints([1, 2, 1]))
    m.add("ConstantOfShape", shape)
    m.add("ConstantOfShape", rows, value=tensor([7], np.int8))
    m.add("Range", ints(5), m.add("Size", "x"), ints(3))
    m.add("Range", floats(1), floats(0), floats(-0.25))
    m.add("Range", np.int16(3), np.int16(1), np.int16(1))
    for key, value in {"float": 1.5, "ints": [1, -2], "strings": ["a", ""], "int": 0}.items():
        attribute: dict[str, Any] = {f"value_{key}": value}
        m.add("Constant", **attribute)
    for dtype in (TensorProto.FLOAT16, TensorProto.INT8, TensorProto.DOUBLE, TensorProto.BOOL):
        m.add("Constant", value=helper.make_tensor("listed", dtype, [2], [-1, 0]))
    sparse = helper.make_sparse_tensor(tensor([5], np.float32), tensor([[1, 0]], np.int64), [2, 3])
    sparse.values.name = "sparse"
    m.proto.graph.sparse_initializer.append(sparse)
    m.add("Add", "x", "sparse")
    yield m


def indexing() -> Iterator[Model]:
    m = Model("indexing", 21, x=CUBE, picks=ints([[-1, 0], [1, -2]]), one=ints([1]))
    m.add("Concat", "x", "x", axis=-2)
    m.add("Gather", "x", "picks", axis=2)
    m.add("Gather", "x", np.int32(-1))
    m.add("Gather", strings(["a", "b"]), "picks")
    m.add("GatherElements", "x", ints([[[2, -3, 0, 1]], [[1, 1, -1, 0]]]), axis=2)
    m.add("GatherElements", ramp(2, 3), "picks")
    m.add("OneHot", "picks", ints(3), floats([2, 5]))
    m.add("OneHot", floats([1, 7, -9]), floats([2]), floats([0, 1]), axis=-2)
    m.add("Slice", "x", ints([1]), ints([2**63 - 1]), ints([-1]))
    m.add("Slice", "x", ints([-1, 0]), ints([-(2**63), 9]), ints([2, 0]), ints([-2, 1]))
    m.add("Slice", "x", np.int32([0, 1]), np.int32([1, 0]))
    m.add("Slice", "x", "one", ints([5]), "one")
    m.add("Split", "x", ints([1, 2]), axis=2, outputs=2)
    m.add("Split", "x", axis=-1, num_outputs=2, outputs=2)
    m.add("Split", "x", num_outputs=2, outputs=2)
    yield m


def old_opsets() -> Iterator[Model]:
    m = Model("opset_9", 9, x=CUBE)
    for name in REDUCTIONS:
        m.add("Reduce" + name, "x", axes=[1])
    m.add("Softmax", "x")
    m.add("LogSoftmax", "x", axis=0)
    m.add("Clip", "x", min=0.0)
    m.add("Slice", "x", starts=[1, 0], ends=[9, -1], axes=[1, 2])
    m.add("Split", "x", axis=2, split=[2, 1], outputs=2)
    m.add("Split", "x", outputs=2)
    m.add("Squeeze", m.add("Unsqueeze", "x", axes=[0, 2]), axes=[2])
    m.add("TopK", "x", k=1, axis=1, outputs=2)
    m.add("Dropout", "x", ratio=0.3)
    m.add("BatchNormalization", "x", ramp(2), ramp(2), ramp(2), floats([1, 2]))
    yield m
    m = Model("opset_13", 13, x=CUBE)
    m.add("ReduceSum", "x", ints([1]))
    m.add("ReduceMean", "x", axes=[-1], keepdims=0)
    m.add("Softmax", "x", axis=1)
    m.add("Split", "x", axis=2, outputs=3)
    yield m


def text() -> Iterator[Model]:
    m = Model(
        "text",
        21,
        x=strings(["a b a, b c", "", "née\nb  aa"]),
        fixed=strings([["The", "Straße", "ΟΔΟΣ İ", "the"]]),
        ids=ints([[1, 2, 3, 1, 2], [3, 9, 1, 9, 2]]),
    )
    m.add("StringConcat", "x", strings([["!"], ["?"]]))
    for action, exact in (("LOWER", 0), ("UPPER", 1)):
        settings = {"case_change_action": action, "is_case_sensitive": exact}
        m.add("StringNormalizer", "fixed", stopwords=["the"], locale="C.UTF-8", **settings)
    m.add("StringNormalizer", strings(["a"]), stopwords=["A"], locale="C.UTF-8")
    plain: dict[str, Any] = {"mark": 0, "mincharnum": 1, "pad_value": "#"}
    words = m.add("Tokenizer", "x", tokenexp=r"a|\pL+", **plain)
    m.add("Tokenizer", "x", tokenexp=".", **plain)
    m.add("Tokenizer", "x", tokenexp="z*", **plain)
    m.add("Tokenizer", "x", separators=[" ", ","], mark=1, mincharnum=2, pad_value="")
    pool: dict[str, Any] = {"ngram_counts": [0, 2, 6], "ngram_indexes": [4, 0, 2, 1, 3]}
    for skips, mode in enumerate(["TF", "IDF", "TFIDF"]):
        grams = pool | {"mode": mode, "max_skip_count": skips, "weights": [1.0, 2, 3, 4, 5]}
        grams |= {"min_gram_length": 1 + skips % 2, "max_gram_length": 3 - skips // 2}
        m.add("TfIdfVectorizer", words, pool_strings=list("abbaaaabc"), **grams)
        m.add("TfIdfVectorizer", "ids", pool_int64s=[1, 2, 1, 2, 3, 1, 3, 1, 2], **grams)
    yield m


def standard_models() -> Iterator[Model]:
    for models in (elementwise, reductions, layers, shapes, indexing, old_opsets, text):
        yield from models()
