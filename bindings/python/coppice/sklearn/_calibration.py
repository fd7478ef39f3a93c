"""From a classifier's scores to probabilities that can be trusted."""

from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.isotonic import IsotonicRegression

from coppice.sklearn._columns import Columns, join
from coppice.sklearn._distributions import interpolate
from coppice.sklearn._ensembles import mean, placement
from coppice.sklearn._registry import converter, predict
from coppice.sklearn._scores import Scores, shares, softmax


@converter(IsotonicRegression)
def isotonic(model: Any, x: Columns) -> Scores:
    knots = model.X_thresholds_
    x = x.finite().astype(knots.dtype)
    y = interpolate(x, knots, model.y_thresholds_).astype(knots.dtype)
    if model.out_of_bounds != "clip" and len(knots) > 1:
        is_inside = x.op("Equal", x.clip(knots[0], knots[-1]))
        if model.out_of_bounds == "raise":
            is_inside.require("is outside the range that IsotonicRegression was fitted on")
        y = is_inside.where(y, np.nan)
    return Scores(predict=y, transform=y)


def _tempered(scores: Columns, are_chances: bool, sharpness: Any) -> Columns:
    if are_chances:
        scores = (scores + 1e-12).op("Log")
    return softmax((join([-scores, scores]) if len(scores) == 1 else scores) * sharpness)


def _calibrated(fold: Any, x: Columns, name: str) -> Columns:
    has_decision = hasattr(fold.estimator, "decision_function")
    method = "decision_function" if has_decision else "predict_proba"
    scores = predict(fold.estimator, x, name, method)
    if fold.method == "temperature":
        return _tempered(scores, not has_decision, fold.calibrators[0].beta_)
    is_binary = len(fold.classes) == 2
    columns = zip(scores[-1] if is_binary else scores, fold.calibrators, strict=False)
    if fold.method == "sigmoid":
        chances = join((-(score * each.a_ + each.b_)).op("Sigmoid") for score, each in columns)
    elif fold.method == "isotonic":
        chances = join(predict(each, score, name) for score, each in columns)
    else:
        x.builder.refuse(f"method={fold.method!r} is not supported")
    chances = chances.astype(np.float64)
    if is_binary:
        return shares(chances)
    return shares(chances @ placement(fold.estimator, fold.classes)[: len(chances)])


@converter(CalibratedClassifierCV)
def calibrated(model: Any, x: Columns) -> Scores:
    folds = enumerate(model.calibrated_classifiers_)
    parts = [_calibrated(fold, x, f"calibrated_classifiers_[{i}]") for i, fold in folds]
    return Scores(predict_proba=mean(parts))
