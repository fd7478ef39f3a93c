"""Support vector machines with a kernel."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from coppice._comparison import dense
from coppice.sklearn._columns import Columns
from coppice.sklearn._features import squared_distances
from coppice.sklearn._registry import converter
from coppice.sklearn._scores import Scores

# LIBSVM keeps the chance that one class beats another this far from 0 and from 1.
_LEAST_CHANCE = 1e-7


def _weighted_kernels(model: Any, x: Columns, weights: Any) -> Columns:
    """`weights` has a row for each support vector."""
    if model.kernel not in ("linear", "poly", "rbf", "sigmoid"):
        x.builder.refuse("a kernel that is precomputed or a function is not supported")
    x, vectors = x.finite(), dense(model.support_vectors_)
    if model.kernel == "linear" or len(vectors) == 0:
        return x @ (vectors.T @ weights)
    if model.kernel == "rbf":
        return (squared_distances(x, vectors) * -model._gamma).op("Exp") @ weights
    products = x @ vectors.T * model._gamma + model.coef0
    kernels = products.op("Tanh") if model.kernel == "sigmoid" else products.op("Pow", model.degree)
    return kernels @ weights


def _decision(model: Any, x: Columns) -> Columns:
    return _weighted_kernels(model, x, dense(model.dual_coef_).T) + model.intercept_


@converter(SVR, NuSVR)
def regressor(model: Any, x: Columns) -> Scores:
    return Scores(predict=_decision(model, x))


@converter(OneClassSVM)
def novelty(model: Any, x: Columns) -> Scores:
    decision = _decision(model, x)
    return Scores(predict=(decision > 0).where(1, -1), decision_function=decision)


def _duels(model: Any, x: Columns, pairs: list[tuple[int, int]]) -> Columns:
    """For each pair of classes, a score that is positive if the first wins."""
    owners = np.repeat(np.arange(len(model.classes_)), model.n_support_)
    coefficients = dense(model.dual_coef_)
    weights = [
        coefficients[second - 1] * (owners == first) + coefficients[first] * (owners == second)
        for first, second in pairs
    ]
    duels = _weighted_kernels(model, x, np.transpose(weights)) + model.intercept_
    # With two classes, scikit-learn's attributes have the opposite sign.
    return -duels if len(pairs) == 1 else duels


def _probabilities(model: Any, duels: Columns) -> Columns | None:
    if not hasattr(model, "predict_proba"):
        return None
    chances = (-(duels * model._probA + model._probB)).op("Sigmoid")
    chances = chances.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    return duels.wrap(duels.builder.ops.PairwiseCoupling(chances.tensor()), len(model.classes_))


@converter(SVC, NuSVC)
def classifier(model: Any, x: Columns) -> Scores:
    pairs = list(combinations(range(len(model.classes_)), 2))
    duels = _duels(model, x, pairs)
    firsts, seconds = np.eye(len(model.classes_))[np.transpose(pairs)]
    winner = ((duels > 0) @ (firsts - seconds) + seconds.sum(axis=0)).argmax()
    decision = -duels if len(pairs) == 1 else duels
    if len(pairs) > 1 and model.decision_function_shape == "ovr":
        votes = (duels >= 0) @ (firsts - seconds) + seconds.sum(axis=0)
        lead = duels @ (firsts - seconds)
        decision = votes + lead / ((lead.op("Abs") + 1) * 3)
        winner = decision.argmax() if model.break_ties else winner
    return Scores(winner, _probabilities(model, duels), decision)
