"""`FunctionTransformer` of one of NumPy's functions of a number."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special
from sklearn.preprocessing import FunctionTransformer

from coppice.sklearn._columns import Columns
from coppice.sklearn._registry import converter

_OPS = {
    np.absolute: "Abs",
    np.arccos: "Acos",
    np.arccosh: "Acosh",
    np.arcsin: "Asin",
    np.arcsinh: "Asinh",
    np.arctan: "Atan",
    np.arctanh: "Atanh",
    np.ceil: "Ceil",
    np.cos: "Cos",
    np.cosh: "Cosh",
    np.exp: "Exp",
    np.expm1: "Expm1",
    np.fabs: "Abs",
    np.floor: "Floor",
    np.isfinite: "IsFinite",
    np.isnan: "IsNan",
    np.log: "Log",
    np.log1p: "Log1p",
    np.negative: "Neg",
    np.positive: "Identity",
    np.reciprocal: "Reciprocal",
    np.rint: "Rint",
    np.sign: "Sign",
    np.sin: "Sin",
    np.sinh: "Sinh",
    np.sqrt: "Sqrt",
    np.square: "Square",
    np.tan: "Tan",
    np.tanh: "Tanh",
    special.erf: "Erf",
    special.expit: "Sigmoid",
}


def _logarithm(x: Columns, base: int) -> Columns:
    """As in NumPy, a whole power of the base gives a whole number."""
    wide = x.astype(np.float64)
    y = wide.op("Log") / np.log(base)
    whole = y.op("Rint")
    return raised(base, whole).op("Equal", wide).where(whole, y).astype(x.dtype)


def raised(base: int, x: Columns) -> Columns:
    return x.wrap(x.builder.ops.Pow(x.dtype.type(base), x.tensor()))


def _cube_root(x: Columns) -> Columns:
    y = x.astype(np.float64).op("Abs").op("Pow", 1 / 3) * x.op("Sign")
    whole = y.op("Rint")
    return (whole * whole * whole).op("Equal", x).where(whole, y).astype(x.dtype)


_FORMULAS: dict[Any, Callable[[Columns], Columns]] = {
    np.cbrt: _cube_root,
    np.deg2rad: lambda x: x * (np.pi / 180),
    np.degrees: lambda x: x * (180 / np.pi),
    np.exp2: lambda x: raised(2, x),
    np.isinf: lambda x: x.op("Abs").op("Equal", np.inf),
    np.log10: lambda x: _logarithm(x, 10),
    np.log2: lambda x: _logarithm(x, 2),
    np.rad2deg: lambda x: x * (180 / np.pi),
    np.radians: lambda x: x * (np.pi / 180),
    np.trunc: lambda x: x.op("Abs").op("Floor") * x.op("Sign"),
    special.logit: lambda x: (x / (1 - x)).op("Log"),
}


def _apply_function(function: Any, arguments: Any, x: Columns) -> Columns:
    name = getattr(function, "__name__", type(function).__name__)
    if function is None:
        return x
    if arguments:
        x.builder.refuse(f"the function {name} is given the arguments {sorted(arguments)}")
    if function in _OPS:
        return x.op(_OPS[function])
    if function not in _FORMULAS:
        x.builder.refuse(
            f"the function {name} is not a supported ufunc; make it a class with a converter"
        )
    return _FORMULAS[function](x)


@converter(FunctionTransformer)
def function(model: Any, x: Columns) -> Columns:
    return _apply_function(model.func, model.kw_args, x.finite() if model.validate else x)


@converter(FunctionTransformer, inverse=True)
def inverse_function(model: Any, x: Columns) -> Columns:
    return _apply_function(model.inverse_func, model.inv_kw_args, x)
