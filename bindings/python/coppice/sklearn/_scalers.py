"""Each keeps scikit-learn's order of operations, as a last bit can decide a tree's split."""

from typing import Any

import numpy as np
from sklearn.preprocessing import (
    Binarizer,
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    RobustScaler,
    StandardScaler,
)

from coppice.sklearn._columns import Columns
from coppice.sklearn._registry import converter
from coppice.sklearn._release import RELEASE


def _divide(x: Columns, scale: Any) -> Columns:
    """As `x /= scale`, except that a sparse matrix is multiplied by the reciprocal."""
    return (x * (1 / scale) if x.sparse else x / scale).astype(x.dtype)


@converter(StandardScaler)
def standard(scaler: Any, x: Columns) -> Columns:
    # Later releases first round the means and scales to the type of the rows.
    dtype = x.dtype if RELEASE >= (1, 8) and not x.sparse else np.float64
    x = (x - scaler.mean_.astype(dtype)).astype(x.dtype) if scaler.with_mean else x
    return _divide(x, scaler.scale_.astype(dtype)) if scaler.with_std else x


@converter(StandardScaler, inverse=True)
def inverse_standard(scaler: Any, x: Columns) -> Columns:
    x = x * scaler.scale_.astype(x.dtype) if scaler.with_std else x
    return x + scaler.mean_.astype(x.dtype) if scaler.with_mean else x


@converter(RobustScaler)
def robust(scaler: Any, x: Columns) -> Columns:
    x = (x - scaler.center_).astype(x.dtype) if scaler.with_centering else x
    return _divide(x, scaler.scale_) if scaler.with_scaling else x


@converter(RobustScaler, inverse=True)
def inverse_robust(scaler: Any, x: Columns) -> Columns:
    x = x * scaler.scale_ if scaler.with_scaling else x
    return x + scaler.center_ if scaler.with_centering else x


@converter(MinMaxScaler)
def min_max(scaler: Any, x: Columns) -> Columns:
    x = ((x * scaler.scale_).astype(x.dtype) + scaler.min_).astype(x.dtype)
    return x.clip(*scaler.feature_range) if scaler.clip else x


@converter(MinMaxScaler, inverse=True)
def inverse_min_max(scaler: Any, x: Columns) -> Columns:
    return (x - scaler.min_) / scaler.scale_


@converter(MaxAbsScaler)
def max_abs(scaler: Any, x: Columns) -> Columns:
    x = _divide(x, scaler.scale_)
    return x.clip(-1, 1) if getattr(scaler, "clip", False) else x


@converter(MaxAbsScaler, inverse=True)
def inverse_max_abs(scaler: Any, x: Columns) -> Columns:
    return x * scaler.scale_


@converter(Normalizer)
def normalizer(scaler: Any, x: Columns) -> Columns:
    if scaler.norm == "l2":
        norm = x.finite().op("Square").reduce("Sum").op("Sqrt")
    else:
        norm = x.finite().op("Abs").reduce("Sum" if scaler.norm == "l1" else "Max")
    is_zero = norm <= 0 if x.sparse else norm < 10 * np.finfo(x.dtype).eps
    return x / is_zero.where(1, norm)


@converter(Binarizer)
def binarizer(model: Any, x: Columns) -> Columns:
    return (x.finite() > model.threshold).astype(x.dtype)
