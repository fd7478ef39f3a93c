"""Transformers that reshape the distribution of each column."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.preprocessing import PowerTransformer, QuantileTransformer

from coppice.sklearn._columns import Columns
from coppice.sklearn._registry import converter, inverse_transform, transform

# How near to an end scikit-learn takes a value to be at it.
_NEAR_END = 1e-7


def interpolate(x: Columns, knots: ArrayLike, heights: ArrayLike) -> Columns:
    """`numpy.interp` in float64, with a row of knots for each column."""
    xs, ys = np.broadcast_arrays(
        np.atleast_2d(np.asarray(knots, float)), np.asarray(heights, float)
    )
    with np.errstate(all="ignore"):
        slopes = np.nan_to_num(np.diff(ys) / np.diff(xs), posinf=0, neginf=0)
    # Piece i starts at knot i - 1. The pieces before the first knot and after the last are flat.
    starts, levels = (np.pad(each, ((0, 0), (1, 0)), "edge") for each in (xs, ys))
    slopes = np.pad(slopes, ((0, 0), (1, 1)))
    ops, offsets = x.builder.ops, np.arange(len(x), dtype=np.int64) * starts.shape[1]
    piece = ops.AddV2(ops.AssignBuckets(x.tensor(np.float64), xs), offsets)
    start, level, slope = (
        x.wrap(ops.GatherV2(each.ravel(), piece, 0), dtype=np.float64)
        for each in (starts, levels, slopes)
    )
    return slope * (x.clip(xs[:, 0], xs[:, -1]) - start) + level


def _normal_cdf(z: Columns) -> Columns:
    return (z.astype(np.float64) * -np.sqrt(0.5)).op("Erfc") / 2


def _pin_ends(model: Any, x: Columns, y: Columns, ends: Any, results: Any) -> Columns:
    if model.output_distribution == "normal":
        at_low, at_high = x - _NEAR_END < ends[0], x + _NEAR_END > ends[1]
    else:
        at_low, at_high = x.op("Equal", ends[0]), x.op("Equal", ends[1])
    return at_low.where(results[0], at_high.where(results[1], y))


@converter(QuantileTransformer)
def quantile(model: Any, x: Columns) -> Columns:
    knots, levels = model.quantiles_.T, model.references_
    # A value that many quantiles share gets the middle of their levels.
    y = (interpolate(x, knots, levels) - interpolate(-x, -knots[:, ::-1], -levels[::-1])) * 0.5
    y = _pin_ends(model, x, y.astype(x.dtype), model.quantiles_[[0, -1]], (0, 1))
    if model.output_distribution == "normal":
        least = _NEAR_END - np.spacing(1)
        y = y.astype(np.float64).clip(least, 1 - least).op("Ndtri").astype(x.dtype)
    return x.op("Equal", 0).where(0, y) if x.sparse else y


@converter(QuantileTransformer, inverse=True)
def inverse_quantile(model: Any, x: Columns) -> Columns:
    x = _normal_cdf(x) if model.output_distribution == "normal" else x
    y = interpolate(x, model.references_, model.quantiles_.T)
    return _pin_ends(model, x, y, (0, 1), model.quantiles_[[0, -1]])


def _off_zero(powers: Any) -> Any:
    """The formulas divide by the power. So near to 0, they give their limit to the last bit."""
    return np.where(np.abs(powers) < np.spacing(1), 2.0**-80, powers).astype(powers.dtype)


def _power(logarithm: Columns, powers: Any) -> Columns:
    return (logarithm * _off_zero(powers)).op("Expm1") / _off_zero(powers)


def _root(x: Columns, powers: Any) -> Columns:
    return (x * _off_zero(powers)).op("Log1p") / _off_zero(powers)


@converter(PowerTransformer)
def power(model: Any, x: Columns) -> Columns:
    powers = model.lambdas_
    if model.method == "box-cox":
        (x <= 0).op("Equal", 0).require("is not positive, as Box-Cox needs it to be")
        y = _power(x.astype(np.float64).op("Log"), powers)
    else:
        size = x.op("Abs").op("Log1p")
        y = (x >= 0).where(_power(size, powers), -_power(size, 2 - powers))
    y = y.astype(x.dtype)
    return transform(model._scaler, y, "standardize") if model.standardize else y


@converter(PowerTransformer, inverse=True)
def inverse_power(model: Any, x: Columns) -> Columns:
    powers = model.lambdas_
    x = inverse_transform(model._scaler, x, "standardize") if model.standardize else x
    if model.method == "box-cox":
        return _root(x, powers).op("Exp")
    return (x >= 0).where(_root(x, powers).op("Expm1"), -_root(-x, 2 - powers).op("Expm1"))
