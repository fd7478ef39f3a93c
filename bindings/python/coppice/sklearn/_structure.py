"""Estimators that only lead their input to others."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.linear_model import RANSACRegressor
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import FeatureUnion, Pipeline

from coppice.sklearn._columns import Columns, join
from coppice.sklearn._registry import (
    convert_step,
    converter,
    inverse_transform,
    result_of,
    transform,
)
from coppice.sklearn._scores import Scores


@converter(Pipeline)
def pipeline(model: Any, x: Columns) -> Scores:
    *steps, (last_name, last) = model.steps
    for name, step in steps:
        x = transform(step, x, name)
    return convert_step(last, x, last_name)


@converter(Pipeline, inverse=True)
def inverse_pipeline(model: Any, x: Columns) -> Columns:
    for name, step in reversed(model.steps):
        x = inverse_transform(step, x, name)
    return x


def _side_by_side(union: Any, parts: dict[str, Columns], x: Columns) -> Columns:
    weights = union.transformer_weights or {}
    if not parts:
        x.builder.refuse("it gives no columns")
    joined = join(part * weights[name] if name in weights else part for name, part in parts.items())
    # A DataFrame keeps the type of each column, where an array has one for all.
    gives_array = getattr(union, "_sklearn_output_config", {}).get("transform") in (None, "default")
    if not gives_array or joined.dtype == np.float32:
        return joined
    widened = (
        column.astype(np.float64) if column.dtype == np.float32 else column for column in joined
    )
    return join(widened)


@converter(ColumnTransformer)
def column_transformer(model: Any, x: Columns) -> Columns:
    positions = model._transformer_to_input_indices
    parts = {
        name: transform(step, x[positions[name]], name)
        for name, step, _ in model.transformers_
        if step != "drop" and len(positions[name]) > 0
    }
    return _side_by_side(model, parts, x).as_sparse(model.sparse_output_)


@converter(FeatureUnion)
def feature_union(model: Any, x: Columns) -> Columns:
    steps = [(name, step) for name, step in model.transformer_list if step != "drop"]
    return _side_by_side(model, {name: transform(step, x, name) for name, step in steps}, x)


# Importing the halving searches would need scikit-learn's experimental switch.
@converter(
    GridSearchCV, RandomizedSearchCV, "sklearn.HalvingGridSearchCV", "sklearn.HalvingRandomSearchCV"
)
def search(model: Any, x: Columns) -> Scores:
    if not model.refit:
        x.builder.refuse("with refit=False it has no best estimator")
    return convert_step(model.best_estimator_, x, "best_estimator_")


@converter("sklearn.FrozenEstimator")
def frozen(model: Any, x: Columns) -> Scores:
    return convert_step(model.estimator, x, "estimator")


@converter(RANSACRegressor)
def consensus(model: Any, x: Columns) -> Scores:
    return convert_step(model.estimator_, x, "estimator")


@converter(TransformedTargetRegressor)
def transformed_target(model: Any, x: Columns) -> Scores:
    scores = convert_step(model.regressor_, x, "regressor")
    target = inverse_transform(model.transformer_, result_of(scores, "predict", x), "transformer")
    return replace(scores, predict=target, transform=None)
