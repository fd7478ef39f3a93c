"""From a whole estimator to a graph: its inputs, its outputs and its metadata."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import sklearn

from coppice import _core
from coppice._boosters import library_of
from coppice._builder import Output
from coppice._comparison import has_names
from coppice._error import Error
from coppice._gaps import MARKS, MEANINGS, METADATA_KEY, NAN
from coppice._graph import Graph
from coppice.sklearn._blocks import WORDS, Block, Column
from coppice.sklearn._columns import Columns
from coppice.sklearn._conversion import Conversion
from coppice.sklearn._registry import convert_step, is_step, result_of
from coppice.sklearn._scores import Scores

MATRIX = "features"


def _steps(estimator: Any) -> list[Any]:
    if not hasattr(estimator, "steps"):
        return [estimator]
    return [each for _, step in estimator.steps for each in _steps(step) if is_step(each)]


def _recorded_columns(step: Any) -> list[str] | int:
    """The names of the columns that it was fitted on, or else their number, or else 0."""
    library = library_of(step)
    names = getattr(step, "feature_names_" if library == "catboost" else "feature_names_in_", None)
    if names is None:
        return int(getattr(step, "n_features_in_", None) or 0)
    # These libraries make up names for the columns of a matrix.
    made_up = ([f"{stem}{i}" for i in range(len(names))] for stem in ("", "Column_"))
    if library in ("catboost", "lightgbm") and list(names) in made_up:
        return len(names)
    return [str(name) for name in names]


def _input_columns(estimator: Any, sample: Any) -> list[str] | int:
    """A user's own first step may keep no record. The sample then tells, or else a later step."""
    recorded = [_recorded_columns(step) for step in _steps(estimator)]
    if sample is not None:
        shown = list(sample.columns) if has_names(sample) else int(np.shape(sample)[1])
        recorded.insert(1, shown)
    return next((each for each in recorded if each), 0)


def _input_block(name: str, sample: Any) -> Block:
    """Numbers are float64, unless the sample shows that scikit-learn gets another type."""
    block = Block(Output(name), None, "", np.dtype(np.float64))
    if name in getattr(sample, "columns", ()):
        cells = np.asarray(sample[name])
        if cells.dtype.kind in "biuf":
            block.dtype = cells.dtype
        elif any(isinstance(cell, str) for cell in cells):
            block.stored = WORDS
    return block


def class_labels(estimator: Any) -> list[str]:
    return [str(label) for label in getattr(estimator, "classes_", ())]


def is_classifier(estimator: Any) -> bool:
    return hasattr(estimator, "predict") and len(getattr(estimator, "classes_", ())) > 0


def _classifier_outputs(estimator: Any, scores: Scores, x: Columns) -> dict[str, Output]:
    ops = x.builder.ops
    position = result_of(scores, "predict", x).vector(np.int64)
    labels = np.array(class_labels(estimator), dtype=object)
    if any("\n" in label for label in labels):
        x.builder.refuse("a class's label has a line break")
    if hasattr(estimator, "predict_proba"):
        probabilities = result_of(scores, "predict_proba", x)
        prediction = (probabilities[1] if len(probabilities) == 2 else probabilities).tensor()
    else:
        classes = np.asarray(estimator.classes_)
        classes = classes.astype(np.float64) if classes.dtype.kind in "biuf" else labels
        prediction = ops.GatherV2(classes[:, None], position, 0)
    return {"prediction": prediction, "label": ops.GatherV2(labels, position, 0)}


def _outputs(estimator: Any, scores: Scores, x: Columns) -> dict[str, Output]:
    outputs = {}
    if is_classifier(estimator):
        outputs = _classifier_outputs(estimator, scores, x)
    elif scores.predict is not None or scores.transform is None:
        outputs["prediction"] = result_of(scores, "predict", x).tensor()
    if scores.decision_function is not None:
        outputs["margin"] = scores.decision_function.tensor()
    if (table := scores.transform) is not None:
        if table.has_words and any(item.block.stored not in (WORDS, "") for item in table.items):
            x.builder.refuse("it gives both words and numbers, which one output cannot hold")
        outputs["transformed"] = table.tensor(WORDS if table.has_words else None)
    return outputs | dict(scores.outputs)


def _convert(estimator: Any, inputs: Mapping[str, Block], sparse: bool) -> tuple[Graph, list[str]]:
    builder = Conversion()
    items = [
        Column(block, index, name if block.width is None else f"feature {index}")
        for name, block in inputs.items()
        for index in range(1 if block.width is None else block.width)
    ]
    x = Columns(builder, items, sparse)
    scores = convert_step(estimator, x)
    metadata = builder.metadata
    metadata["source"] = f"scikit-learn {sklearn.__version__}, {type(estimator).__name__}"
    if is_classifier(estimator):
        metadata["class_labels"] = "".join(f"{label}\n" for label in class_labels(estimator))
    with builder.step("", estimator):
        outputs = _outputs(estimator, scores, x)
        for name, block in inputs.items():
            if block.stored:
                builder.input(name, block.stored, (-1, block.width) if block.width else (-1,))
        if meanings := {
            name: MEANINGS[block.gap]
            for name, block in inputs.items()
            if block.stored == WORDS and block.takes_marks
        }:
            metadata[METADATA_KEY] = json.dumps(meanings)
        return builder.finish(outputs), builder.notes


def _choose_gaps(inputs: Mapping[str, Block], note: Callable[[str], None]) -> bool:
    """Has the empty string stand for the gaps that each column had. Says if one is not NaN."""
    for name, block in inputs.items():
        kinds = [mark for mark in MARKS if mark in block.gaps_fitted]
        block.gap = kinds[0] if kinds else NAN
        if len(kinds) > 1:
            note(
                f"the column {name!r} was fitted with more than one of None, NaN and ''. Only "
                f"pandas and NumPy tell them apart; elsewhere all mean {MEANINGS[block.gap]}"
            )
    return any(block.gap != NAN for block in inputs.values())


def _in_float32(inputs: Mapping[str, Block]) -> dict[str, Block]:
    single = np.dtype(np.float32)
    return {
        name: replace(block, stored=single.name, dtype=single)
        if block.stored == "float64"
        else block
        for name, block in inputs.items()
    }


def convert_estimator(estimator: Any, sample: Any, note: Callable[[str], None]) -> Graph:
    columns = _input_columns(estimator, sample)
    sparse = hasattr(sample, "toarray")
    if isinstance(columns, int):
        inputs = {MATRIX: Block(Output(MATRIX), columns, "", np.dtype(np.float64))}
    else:
        inputs = {name: _input_block(name, sample) for name in columns}
    graph, notes = _convert(estimator, inputs, sparse)
    if _choose_gaps(inputs, note):
        graph, _ = _convert(estimator, inputs, sparse)
    for text in notes:
        note(text)
    has_float64 = any(block.stored == "float64" for block in inputs.values())
    if not has_float64 or (sample is not None and not isinstance(columns, int)):
        return graph

    # scikit-learn computes in float32 when it is given that, and may then reach other leaves.
    try:
        single, _ = _convert(estimator, _in_float32(inputs), sparse)
    except Error as error:
        note(f"rows of float32 will be computed in float64, as a converter needs that: {error}")
        return graph
    if isinstance(columns, int):
        # A matrix has the signatures that it has for the other forests.
        return Graph(_core.add_variant(single._core, graph._core, "predict_float64"))
    return Graph(_core.add_variant(graph._core, single._core, "predict_float32"))
