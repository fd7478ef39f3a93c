"""Steps that choose features, or make new ones from several."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import feature_selection as selection
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.preprocessing import PolynomialFeatures

from coppice.sklearn._columns import Columns, join
from coppice.sklearn._registry import convert_step, converter
from coppice.sklearn._scores import Scores


@converter(
    selection.GenericUnivariateSelect,
    selection.SelectFdr,
    selection.SelectFpr,
    selection.SelectFromModel,
    selection.SelectFwe,
    selection.SelectKBest,
    selection.SelectPercentile,
    selection.SequentialFeatureSelector,
    selection.VarianceThreshold,
)
def selector(model: Any, x: Columns) -> Columns:
    return x[model.get_support()]


@converter(selection.RFE, selection.RFECV)
def elimination(model: Any, x: Columns) -> Scores:
    kept = selector(model, x)
    return replace(convert_step(model.estimator_, kept, "estimator"), transform=kept)


@converter(PolynomialFeatures)
def polynomial(model: Any, x: Columns) -> Columns:
    ones = x.wrap(x.builder.ops.OnesLike(x.finite()[0].tensor(x.dtype)), 1)
    terms = join([x.astype(x.dtype), ones])
    # scikit-learn multiplies from the last factor to the first. Ones fill the shorter products.
    factors = np.full((len(model.powers_), max(1, model.powers_.sum(axis=1).max())), len(x))
    for row, powers in zip(factors, model.powers_, strict=True):
        row[: powers.sum()] = np.repeat(np.arange(len(x)), powers)[::-1]
    terms = terms.wrap(terms.tensor())
    product = terms[factors[:, 0]]
    for further in factors.T[1:]:
        product = product * terms[further]
    return product


@converter(PCA, IncrementalPCA)
def principal_components(model: Any, x: Columns) -> Columns:
    y = x.finite() @ model.components_.T - model.mean_ @ model.components_.T
    spread = np.sqrt(model.explained_variance_)
    return y / np.maximum(spread, np.finfo(spread.dtype).eps) if model.whiten else y


@converter(TruncatedSVD)
def singular_vectors(model: Any, x: Columns) -> Columns:
    return x.finite() @ model.components_.T


def squared_distances(x: Columns, points: Any) -> Columns:
    """A product does the work. Moving the origin among the points keeps it accurate."""
    origin = points.mean(axis=0, dtype=np.float64)
    x, points = x - origin, points - origin
    squares = x @ (-2 * points.T) + (points**2).sum(axis=1) + x.op("Square").reduce("Sum")
    return squares.op("Maximum", 0)


@converter(KMeans, MiniBatchKMeans)
def k_means(model: Any, x: Columns) -> Scores:
    squares = squared_distances(x.finite(), model.cluster_centers_)
    return Scores(predict=(-squares).argmax(), transform=squares.op("Sqrt").astype(x.dtype))
