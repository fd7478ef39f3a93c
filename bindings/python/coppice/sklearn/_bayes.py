"""Naive Bayes. Each works out the logarithm of how likely a row is together with each class."""

from typing import Any

import numpy as np
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

from coppice.sklearn._columns import Columns, join
from coppice.sklearn._encoders import one_hot
from coppice.sklearn._registry import converter
from coppice.sklearn._scores import Scores


def _posterior(joint: Columns) -> Scores:
    return Scores(predict=joint.argmax(), predict_proba=joint.op("Softmax"))


@converter(GaussianNB)
def gaussian(model: Any, x: Columns) -> Scores:
    x = x.finite()
    distances = join(
        ((x - means).op("Square") / variances).reduce("Sum")
        for means, variances in zip(model.theta_, model.var_, strict=True)
    )
    peaks = np.log(model.class_prior_) - np.log(2 * np.pi * model.var_).sum(axis=1) / 2
    return _posterior(distances * -0.5 + peaks)


@converter(MultinomialNB)
def multinomial(model: Any, x: Columns) -> Scores:
    return _posterior(x.finite() @ model.feature_log_prob_.T + model.class_log_prior_)


@converter(ComplementNB)
def complement(model: Any, x: Columns) -> Scores:
    return _posterior(x.finite() @ model.feature_log_prob_.T)


@converter(BernoulliNB)
def bernoulli(model: Any, x: Columns) -> Scores:
    x = x.finite() if model.binarize is None else x.finite() > model.binarize
    absent = np.log(1 - np.exp(model.feature_log_prob_))
    start = model.class_log_prior_ + absent.sum(axis=1)
    return _posterior(x @ (model.feature_log_prob_ - absent).T + start)


@converter(CategoricalNB)
def categorical(model: Any, x: Columns) -> Scores:
    counts = np.array([table.shape[1] for table in model.feature_log_prob_])
    (x > -1).where(x < counts, 0).require("is not a category that CategoricalNB was fitted on")
    codes = x.clip(0, counts - 1)
    indicators = join(
        one_hot(column, column.vector(np.int64), int(count), np.float64)
        for column, count in zip(codes, counts, strict=True)
    )
    return _posterior(indicators @ np.hstack(model.feature_log_prob_).T + model.class_log_prior_)
