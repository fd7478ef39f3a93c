"""Models of the ops of ai.onnx.ml. Their numbers are random."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from onnx_model import Model, floats, ints, strings, tensor

Attributes = dict[str, Any]
NAN = np.nan
MODES = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"]
TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]
WORDS = ["oak", "ash", "elm"]
ROWS = floats([[1, -2], [0, 0], [0.5, 3], [-1.5, 0.25]])
# Each threshold of the trees, and what lies around it.
EDGES = floats([[-1, 0.5], [0.5, 2], [2, -1], [NAN, 2.5], [-0.0, NAN], [2.5, 0]])
random = np.random.default_rng(3)


def numbers(count: int, low: float = -1, high: float = 1) -> list[float]:
    return [float(number) for number in random.uniform(low, high, count).round(2)]


def preprocessing() -> Iterator[Model]:
    words = strings([["ash"], ["fir"]])
    m = Model("preprocessing", 21, 4, x=ROWS, gaps=EDGES, words=words, i=ints([[3, 0], [-1, 7]]))
    m.add("ArrayFeatureExtractor", "x", ints([[1], [1], [0]]))
    m.add("ArrayFeatureExtractor", strings(WORDS), ints([2, 0]))
    m.add("Binarizer", "x", threshold=0.5)
    for name in ("words", "i"):
        m.add("CategoryMapper", name, cats_strings=WORDS, cats_int64s=[7, 3, 5])
    m.add("FeatureVectorizer", "x", "x", "x", inputdimensions=[1, 2, 3])
    m.add("Imputer", "gaps", imputed_value_floats=[8.0, 9.0], replaced_value_float=NAN)
    m.add("Imputer", "i", imputed_value_int64s=[4])
    m.add("LabelEncoder", "gaps", keys_floats=[0.0, NAN, 2.0], values_strings=WORDS)
    m.add("LabelEncoder", "words", keys_strings=WORDS, values_floats=[1.0, 2, 3])
    small = {"values_tensor": tensor([1, 2, 3], np.int16), "default_tensor": tensor([9], np.int16)}
    m.add("LabelEncoder", "words", keys_strings=WORDS, **small)
    m.add("LabelEncoder", "i", keys_int64s=[3, 7, 3], values_strings=WORDS)
    for norm in ("MAX", "L1", "L2"):
        m.add("Normalizer", "x", norm=norm)
    m.add("Normalizer", "gaps")
    m.add("OneHotEncoder", "words", cats_strings=["ash", "oak", "ash"])
    m.add("OneHotEncoder", "x", cats_int64s=[0, -1])
    m.add("OneHotEncoder", "i", cats_int64s=[7, 3, 0, -1], zeros=0)
    m.add("Scaler", "i", offset=[0.5, 1], scale=[2.0, -1])
    yield m
    m = Model("ml_opset_1", 9, 1, words=words)
    m.add(
        "LabelEncoder", m.add("LabelEncoder", "words", classes_strings=WORDS), classes_strings=WORDS
    )
    yield m
    m = Model("ml_opset_2", 9, 2, gaps=EDGES)
    m.add("LabelEncoder", "gaps", keys_floats=[2.0, NAN, 2.0], values_int64s=[1, 2, 3])
    yield m


def linear_models() -> Iterator[Model]:
    m = Model("linear_models", 21, x=ROWS)
    for transform, count in product(TRANSFORMS, (1, 3)):
        linear: Attributes = {"coefficients": numbers(2 * count), "post_transform": transform}
        linear["intercepts"] = [*numbers(1), 0.0, 0.5][:count]
        m.add("LinearRegressor", "x", targets=count, **linear)
        m.add("LinearClassifier", "x", outputs=2, classlabels_strings=WORDS[: count + 1], **linear)
    for kernel, transform in zip(["LINEAR", "POLY", "RBF", "SIGMOID"], TRANSFORMS, strict=True):
        machine: Attributes = {"kernel_type": kernel, "kernel_params": [0.4, 0.25, 3.0]}
        machine |= {"support_vectors": numbers(8), "post_transform": transform}
        single = machine | {"coefficients": numbers(4), "rho": [0.1]}
        m.add("SVMRegressor", "x", n_supports=4, one_class=int(kernel == "POLY"), **single)
        m.add(
            "SVMClassifier",
            "x",
            outputs=2,
            classlabels_ints=[4, 9],
            vectors_per_class=[1, 3],
            **single,
        )
        machine |= {"coefficients": numbers(8), "rho": numbers(3), "classlabels_strings": WORDS}
        machine["vectors_per_class"] = [1, 2, 1]
        m.add("SVMClassifier", "x", outputs=2, **machine)
        m.add("SVMClassifier", "x", outputs=2, prob_a=numbers(3), prob_b=numbers(3), **machine)
    primal: Attributes = {"rho": [0.25], "kernel_params": [0.0] * 3}
    m.add("SVMRegressor", "x", coefficients=numbers(2), **primal)
    for classes, low in ((3, -1), (2, -1), (2, 0)):
        model = primal | {"coefficients": numbers(2 * classes, low)}
        m.add("SVMClassifier", "x", outputs=2, classlabels_strings=WORDS[:classes], **model)
    yield m
    # ONNX Runtime only approximates the probit.
    m = Model("probit", 21, x=floats([[0.01], [0.5], [0.8]]))
    m.add("LinearRegressor", "x", coefficients=[1.0], post_transform="PROBIT")
    m.tolerance = 5e-3
    yield m


def columns(prefix: str, keys: str, rows: Sequence[Sequence[Any]]) -> Attributes:
    named = zip(keys.split(), zip(*rows, strict=True), strict=True)
    return {f"{prefix}_{key}": list(column) for key, column in named}


def by_ids(
    prefix: str, nodes: Sequence[Sequence[Any]], leaves: Sequence[Sequence[Any]]
) -> Attributes:
    keys = "treeids nodeids modes featureids values missing_value_tracks_true"
    return columns("nodes", keys + " truenodeids falsenodeids", nodes) | columns(
        prefix, "treeids nodeids ids weights", leaves
    )


def trees(
    prefix: str, targets: Sequence[Sequence[int]], low: float = -1, high: float = 1
) -> Attributes:
    """Two trees of three leaves, which take their targets from the list in turn."""
    nodes, leaves = [], []
    for tree, node in product(range(2), range(5)):
        if node < 2:
            test = f"BRANCH_{random.choice(MODES)}", node, float(random.choice([-1, 0, 0.5, 2]))
            nodes.append((tree, node, *test, int(random.integers(2)), 2 * node + 1, 2 * node + 2))
        else:
            nodes.append((tree, node, "LEAF", 0, 0.0, 0, 0, 0))
            own = targets[(tree + node) % len(targets)]
            leaves += [(tree, node, target, *numbers(1, low, high)) for target in own]
    return by_ids(prefix, nodes, leaves)


def tree_ensembles() -> Iterator[Model]:
    whole = ints([[2, 0], [-1, 2], [0, -1]])
    m = Model("tree_ensembles", 21, x=EDGES, wide=np.float64(EDGES) + 1e-12, i=whole)
    for mode, missing in product(MODES, (0, 1)):
        stump = [(0, 0, f"BRANCH_{mode}", 0, 0.5, missing, 1, 2)]
        stump += [(0, leaf, "LEAF", 0, 0.0, 0, 0, 0) for leaf in (1, 2)]
        model = by_ids("target", stump, [(0, 1, 0, 1.0), (0, 2, 0, 2.0)])
        m.add("TreeEnsembleRegressor", "x", n_targets=1, **model)
    for feature, members in enumerate([[2.0, 0.0, 7.0], [-1.0, 0.0, 2.5]]):
        chain = [(0, i, "BRANCH_EQ", feature, x, i % 2, 4, i + 1) for i, x in enumerate(members)]
        chain += [(0, leaf, "LEAF", 0, 0.0, 0, 0, 0) for leaf in (3, 4)]
        model = by_ids("target", chain, [(0, 3, 0, 1.0), (0, 4, 0, 2.0)])
        m.add("TreeEnsembleRegressor", "x", n_targets=1, **model)
    for aggregate, transform in zip(["SUM", "AVERAGE", "MIN", "MAX"], TRANSFORMS, strict=True):
        model = trees("target", [[0, 2], [0], [1]]) | {"aggregate_function": aggregate}
        m.add("TreeEnsembleRegressor", "x", n_targets=3, base_values=numbers(3), **model)
        model = trees("target", [[0]]) | {"aggregate_function": aggregate}
        m.add("TreeEnsembleRegressor", "wide", n_targets=1, post_transform=transform, **model)
        model = trees("class", [[0, 1, 2]]) | {"post_transform": transform}
        m.add("TreeEnsembleClassifier", "i", outputs=2, classlabels_strings=WORDS, **model)
    model = trees("class", [[0], [2], [1]], high=-0.1)
    m.add("TreeEnsembleClassifier", "x", outputs=2, classlabels_int64s=[5, 1, 3], **model)
    yield m

    m = Model("two_classes", 21, x=EDGES)
    for classes, bases, low in product(([0], [1], [0, 1]), range(3), (-1, 0)):
        model = trees("class", [classes], low, 0.5) | {
            "base_values": numbers(bases, 0, 0.3) or None
        }
        model["post_transform"] = "LOGISTIC" if low < 0 or bases == 1 else "NONE"
        m.add("TreeEnsembleClassifier", "x", outputs=2, classlabels_strings=WORDS[:2], **model)
    yield m

    m = Model("ml_opset_5", 21, 5, x=EDGES, wide=np.float64(EDGES))
    for aggregate, (name, dtype) in product(range(4), [("x", np.float32), ("wide", np.float64)]):
        keys = "featureids missing_value_tracks_true truenodeids trueleafs falsenodeids falseleafs"
        model = columns("nodes", keys, [(0, 0, 1, 0, 0, 1), (1, 1, 1, 1, 2, 1), (1, 0, 3, 1, 4, 1)])
        model |= {
            "nodes_modes": tensor([aggregate, 6, 6], np.uint8),
            "nodes_splits": tensor([0.5, 0, 0], dtype),
            "membership_values": tensor(
                [0, 2, NAN, 0, 2, 40, NAN] if aggregate else [0.5, NAN, -1, 2, NAN], dtype
            ),
            "leaf_weights": tensor(numbers(5), dtype),
            "leaf_targetids": [0, 1, 0, 1, 1],
            "aggregate_function": aggregate,
            "post_transform": aggregate,
        }
        m.add("TreeEnsemble", name, n_targets=2, tree_roots=[0, 2], **model)
    yield m


def ml_models() -> Iterator[Model]:
    for models in (preprocessing, linear_models, tree_ensembles):
        yield from models()
