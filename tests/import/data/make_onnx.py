"""Writes the tiny ONNX models in onnx/, and records ONNX Runtime's answers."""

import shutil
from collections.abc import Iterator
from typing import Any

from onnx import TensorProto
from onnx_ml_models import ROWS, WORDS, by_ids, ml_models, trees
from onnx_model import FOLDER, Model, floats, ints
from onnx_standard_models import ramp, standard_models


def without_answers() -> Iterator[Model]:
    m = Model("classifier", 21, **{"x:0": ROWS})
    model = trees("class", [[0, 1, 2]]) | {"classlabels_strings": WORDS}
    label = m.add("TreeEnsembleClassifier", m.add("Neg", "x:0"), outputs=2, **model)
    m.add("ZipMap", label + "'", classlabels_strings=WORDS)
    del m.proto.graph.output[2], m.proto.graph.output[0]
    m.proto.graph.node.reverse()
    yield m

    m = Model("unsupported", 6, 6, x=ROWS)
    for op in ("Det", "Det", "FastGelu", "Normalizer", "Dropout"):
        m.add(op, "x")
    m.add("Relu", "x", leak=0.5)
    yield m
    m = Model("bfloat16", 21, x=ROWS)
    m.add("Cast", "x", to=TensorProto.BFLOAT16)
    yield m

    m = Model("endless_skips", 21, x=ints([[1, 2]]))
    grams: dict[str, Any] = {"pool_int64s": [1, 2], "ngram_counts": [0, 0], "ngram_indexes": [0]}
    grams |= {"min_gram_length": 2, "max_gram_length": 2, "max_skip_count": 2**40}
    m.add("TfIdfVectorizer", "x", mode="TF", **grams)
    yield m

    m = Model("node_cycle", 21, x=ROWS)
    m.add("Neg", m.add("Add", "x", "Neg_1"))
    yield m
    m = Model("tree_cycle", 21, x=ROWS)
    nodes = [(0, 0, "BRANCH_LT", 0, 0.5, 0, 1, 0), (0, 1, "LEAF", 0, 0.0, 0, 0, 0)]
    m.add("TreeEnsembleRegressor", "x", n_targets=1, **by_ids("target", nodes, [(0, 1, 0, 1.0)]))
    yield m
    m = Model("strict_encoder", 21, x=ROWS)
    m.add("OneHotEncoder", "x", cats_int64s=[0, 1], zeros=0)
    yield m


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    models = [*standard_models(), *ml_models()]
    for model in [*models, *without_answers()]:
        model.save()
    external = Model("external", 21, x=floats([[1, 2]]))
    external.add("Gemm", "x", ramp(2, 3), ramp(3))
    external.save(save_as_external_data=True, location="weights.data", size_threshold=0)
    lines = [model.record() for model in [*models, external]]
    (FOLDER / "answers.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
