"""Linear models, and the networks that stack them."""

from typing import Any

import numpy as np
from sklearn import linear_model as linear
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import LinearSVC, LinearSVR

from coppice._comparison import dense
from coppice.sklearn._columns import Columns
from coppice.sklearn._registry import converter
from coppice.sklearn._scores import Scores, both_classes, shares, softmax

_ACTIVATIONS = {"logistic": "Sigmoid", "relu": "Relu", "tanh": "Tanh", "exp": "Exp"}


def _affine(model: Any, x: Columns) -> Columns:
    return x.finite() @ dense(model.coef_).T + model.intercept_


def refuse_many_labels(binarizer: Any, x: Columns) -> None:
    if binarizer.y_type_.startswith("multilabel"):
        x.builder.refuse("several labels for one row are not supported")


@converter(
    linear.ARDRegression,
    linear.BayesianRidge,
    linear.ElasticNet,
    linear.ElasticNetCV,
    linear.HuberRegressor,
    linear.Lars,
    linear.LarsCV,
    linear.Lasso,
    linear.LassoCV,
    linear.LassoLars,
    linear.LassoLarsCV,
    linear.LassoLarsIC,
    linear.LinearRegression,
    linear.MultiTaskElasticNet,
    linear.MultiTaskElasticNetCV,
    linear.MultiTaskLasso,
    linear.MultiTaskLassoCV,
    linear.OrthogonalMatchingPursuit,
    linear.OrthogonalMatchingPursuitCV,
    linear.QuantileRegressor,
    linear.Ridge,
    linear.RidgeCV,
    linear.SGDRegressor,
    linear.TheilSenRegressor,
    LinearSVR,
    "sklearn.PassiveAggressiveRegressor",
)
def regression(model: Any, x: Columns) -> Scores:
    return Scores(predict=_affine(model, x))


@converter(linear.GammaRegressor, linear.PoissonRegressor, linear.TweedieRegressor)
def generalized(model: Any, x: Columns) -> Scores:
    is_log = type(model._base_loss.link).__name__ == "LogLink"
    return Scores(predict=_affine(model, x).op("Exp") if is_log else _affine(model, x))


@converter(LinearSVC, linear.Perceptron, "sklearn.PassiveAggressiveClassifier")
def separating_planes(model: Any, x: Columns) -> Scores:
    return Scores(decision_function=_affine(model, x))


@converter(linear.RidgeClassifier, linear.RidgeClassifierCV)
def ridge_classifier(model: Any, x: Columns) -> Scores:
    refuse_many_labels(model._label_binarizer, x)
    return separating_planes(model, x)


@converter(linear.LogisticRegression, linear.LogisticRegressionCV)
def logistic(model: Any, x: Columns) -> Scores:
    scores = _affine(model, x)
    # Releases before 1.8 could fit each class against the rest, or two classes as many.
    scheme = getattr(model, "multi_class", None)
    if scheme == "multinomial":
        probabilities = softmax(scores * 2 if len(scores) == 1 else scores)
    elif scheme == "ovr" or model.solver == "liblinear":
        probabilities = shares(scores.op("Sigmoid"))
    else:
        probabilities = softmax(scores)
    return Scores(decision_function=scores, predict_proba=probabilities)


@converter(linear.SGDClassifier)
def gradient_descent(model: Any, x: Columns) -> Scores:
    scores = _affine(model, x)
    if not hasattr(model, "predict_proba"):
        return Scores(decision_function=scores)
    chances = scores.op("Sigmoid") if model.loss == "log_loss" else (scores.clip(-1, 1) + 1) / 2
    return Scores(decision_function=scores, predict_proba=shares(chances))


@converter(linear.SGDOneClassSVM)
def novelty(model: Any, x: Columns) -> Scores:
    decision = x.finite() @ model.coef_ - model.offset_
    return Scores(predict=(decision >= 0).where(1, -1), decision_function=decision)


@converter(LinearDiscriminantAnalysis)
def discriminant(model: Any, x: Columns) -> Scores:
    scores, projected = _affine(model, x), None
    if model.solver != "lsqr":
        centered = x - model.xbar_ if model.solver == "svd" else x
        projected = centered @ model.scalings_[:, : model._max_components]
    return Scores(decision_function=scores, predict_proba=softmax(scores), transform=projected)


def _network(model: Any, x: Columns) -> Columns:
    x = x.finite()
    activations = [model.activation] * (len(model.coefs_) - 1) + [model.out_activation_]
    for weights, biases, name in zip(model.coefs_, model.intercepts_, activations, strict=True):
        x = x @ weights + np.asarray(biases)
        x = x if name == "identity" else x.op(_ACTIVATIONS.get(name, "Softmax"))
    return x


@converter(MLPRegressor)
def network_regressor(model: Any, x: Columns) -> Scores:
    return Scores(predict=_network(model, x))


@converter(MLPClassifier)
def network_classifier(model: Any, x: Columns) -> Scores:
    refuse_many_labels(model._label_binarizer, x)
    y = _network(model, x)
    return Scores(predict_proba=both_classes(y) if len(y) == 1 else y)
