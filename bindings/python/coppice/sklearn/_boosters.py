"""The scikit-learn interfaces of XGBoost, LightGBM and CatBoost, through the importers."""

from typing import Any

import numpy as np

from coppice._boosters import import_booster
from coppice._error import Error
from coppice._graph import Graph
from coppice.sklearn._blocks import WORDS, Block, Column
from coppice.sklearn._columns import Columns, join
from coppice.sklearn._registry import converter
from coppice.sklearn._scores import Scores, both_classes


def _scores(
    booster: Any, x: Columns, dtype: Any, has_labels: bool, **options: Any
) -> tuple[Columns, Columns, dict[str, Any]]:
    """The prediction and the margin in the library's `dtype`, and a forest's other outputs.

    With `has_labels`, some features are categories that the model itself looks up.
    """
    try:
        graph = Graph(import_booster(booster, x.builder.notes.append, **options))
    except Error as error:
        x.builder.refuse(str(error), error.code)
    if has_labels and "refuses_rows" in graph.metadata:
        x.builder.refuse(graph.metadata["refuses_rows"])
    if "booleans_as_digits" in graph.metadata:
        x.builder.metadata["booleans_as_digits"] = "yes"
    signatures = graph.describe()["signatures"]
    if has_labels and "predict_columns" in signatures:
        name = "predict_columns"
        wanted = zip(signatures[name]["inputs"].items(), x, strict=True)
        inputs = {key: column.vector(each["dtype"]) for (key, each), column in wanted}
    else:
        name, inputs = "predict_float64", {"features": x.tensor(np.float64)}
    outputs = x.builder.call(graph._core, name, inputs)
    prediction, margin = (
        x.wrap(
            x.builder.ops.Cast(outputs[key], DstT=np.dtype(dtype).name),
            signatures[name]["outputs"][key]["shape"][1],
            dtype,
        )
        for key in ("prediction", "margin")
    )
    others = {key: value for key, value in outputs.items() if key not in ("prediction", "label")}
    return prediction, margin, others


def _per_class(prediction: Columns) -> Columns:
    return both_classes(prediction) if len(prediction) == 1 else prediction


@converter(
    "xgboost.XGBClassifier",
    "xgboost.XGBRanker",
    "xgboost.XGBRegressor",
    "xgboost.XGBRFClassifier",
    "xgboost.XGBRFRegressor",
)
def xgboost(model: Any, x: Columns) -> Scores:
    booster = model.get_booster()
    if x.sparse:
        # To XGBoost, what a sparse matrix leaves out is missing, and not 0.
        x = x.op("Equal", 0).where(np.nan, x)
    missing = None if model.missing is None or np.isnan(model.missing) else model.missing
    has_labels = "c" in (booster.feature_types or ()) and booster.feature_names is not None
    prediction, margin, outputs = _scores(booster, x, np.float32, has_labels, missing=missing)
    if not hasattr(model, "predict_proba"):
        return Scores(predict=prediction, outputs=outputs)
    if len(margin) > 1 and not str(model.objective).startswith("multi:") and model.n_classes_ == 2:
        x.builder.refuse("several labels for one row are not supported")
    chances = margin.op("Softmax") if model.objective == "multi:softmax" else prediction
    return Scores(predict_proba=_per_class(chances), outputs=outputs)


@converter("lightgbm.LGBMClassifier", "lightgbm.LGBMRanker", "lightgbm.LGBMRegressor")
def lightgbm(model: Any, x: Columns) -> Scores:
    booster = model.booster_
    prediction, margin, outputs = _scores(booster, x, np.float64, bool(booster.pandas_categorical))
    if not hasattr(model, "predict_proba"):
        return Scores(predict=prediction, outputs=outputs)
    if callable(model.objective):
        x.builder.refuse("with an objective of its own it gives neither probabilities nor labels")
    chances = _per_class(prediction)
    return Scores(chances.argmax(), chances, margin, outputs=outputs)


def _as_words(column: Columns) -> Columns:
    """CatBoost knows a category that is a whole number by its digits."""
    (item,) = column.items
    if column.has_words or (not item.block.stored and item.block.width is None):
        return column
    column.op("Equal", column.op("Rint")).require("is not a whole number, so it is no category")
    digits = column.builder.ops.AsString(column.vector(np.int64))
    return Columns(column.builder, [Column(Block(digits, None, WORDS, column.dtype), 0, item.name)])


@converter("catboost.CatBoostClassifier", "catboost.CatBoostRanker", "catboost.CatBoostRegressor")
def catboost(model: Any, x: Columns) -> Scores:
    categories = set(model.get_cat_feature_indices())
    if categories:
        # Only a model with names has an input for each column.
        model = model.copy()
        model.set_feature_names([f"feature {i}" for i in range(len(x))])
        x = join(_as_words(column) if i in categories else column for i, column in enumerate(x))
    prediction, margin, outputs = _scores(model, x, np.float64, bool(categories))
    if not hasattr(model, "predict_proba"):
        return Scores(predict=prediction, outputs=outputs)
    if model.get_all_params().get("loss_function") in ("MultiLogloss", "MultiCrossEntropy"):
        x.builder.refuse("several labels for one row are not supported")
    best = prediction > model.get_probability_threshold() if len(margin) == 1 else margin.argmax()
    return Scores(best, _per_class(prediction), outputs=outputs)
