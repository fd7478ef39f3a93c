"""Python's operators on a builder's values. They only write formulas, which C++ then lowers."""

import datetime
import json
import numbers
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from coppice import _core


def _binary(symbol: str) -> Callable[["Operand", object], "Formula"]:
    return lambda x, y: Formula(f"{{}} {symbol} {{}}", x, y)


def _reflected(symbol: str) -> Callable[["Operand", object], "Formula"]:
    return lambda y, x: Formula(f"{{}} {symbol} {{}}", x, y)


def _unary(template: str) -> Callable[["Operand"], "Formula"]:
    return lambda x: Formula(template, x)


class Operand:
    """A value that has the operators of formulas, with `&`, `|` and `~` for and, or and not."""

    __add__, __radd__ = _binary("+"), _reflected("+")
    __sub__, __rsub__ = _binary("-"), _reflected("-")
    __mul__, __rmul__ = _binary("*"), _reflected("*")
    __truediv__, __rtruediv__ = _binary("/"), _reflected("/")
    __floordiv__, __rfloordiv__ = _binary("//"), _reflected("//")
    __mod__, __rmod__ = _binary("%"), _reflected("%")
    __pow__, __rpow__ = _binary("**"), _reflected("**")
    __and__, __rand__ = _binary("&"), _reflected("&")
    __or__, __ror__ = _binary("|"), _reflected("|")
    __lt__, __le__ = _binary("<"), _binary("<=")
    __gt__, __ge__ = _binary(">"), _binary(">=")
    __neg__, __pos__ = _unary("-{}"), _unary("+{}")
    __invert__, __abs__ = _unary("~{}"), _unary("abs({})")
    # This has a NumPy number on the left leave the operator to us.
    __array_ufunc__ = None

    def __round__(self, decimals: int | None = None) -> "Formula":
        return Formula("round({}, {})", self, decimals)

    def _identity(self) -> object:
        return id(self)

    def _compare(self, symbol: str, other: object) -> Any:
        is_same = isinstance(other, Operand) and self._identity() == other._identity()
        try:
            return Formula(f"{{}} {symbol} {{}}", self, other, truth=is_same == (symbol == "=="))
        except TypeError:
            return NotImplemented

    def __eq__(self, other: object) -> Any:
        return self._compare("==", other)

    def __ne__(self, other: object) -> Any:
        return self._compare("!=", other)

    def __hash__(self) -> int:
        return hash(self._identity())


class Formula(Operand):
    """What an operator or a function of `Builder.fn` gives. It becomes nodes when it is used."""

    def __init__(self, template: str, *arguments: object, truth: bool | None = None) -> None:
        # In the expression, these are `_0`, `_1` and so on.
        self._operands: list[Operand] = []
        self._expression = template.format(*(_spell(each, self._operands) for each in arguments))
        # Lists and dicts ask `==` whether two values are the same one.
        self._truth = truth

    def __bool__(self) -> bool:
        if self._truth is None:
            raise TypeError("a formula is neither true nor false yet: use &, |, ~ or fn.where")
        return self._truth


def _spell(value: object, operands: list[Operand]) -> str:
    if isinstance(value, Operand):
        operands.append(value)
        return f"_{len(operands) - 1}"
    if isinstance(value, datetime.date | np.datetime64):
        return f'date("{value}")'
    if isinstance(value, np.ndarray | np.generic):
        return _spell(value.tolist(), operands)
    if value is None or isinstance(value, numbers.Real):
        return f"({value})"
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        pairs = (f"{_spell(key, operands)}: {_spell(value[key], operands)}" for key in value)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(_spell(item, operands) for item in value) + "]"
    raise TypeError(f"a formula cannot hold a {type(value).__name__}")


def _call(function: str, /, *arguments: object, **keywords: object) -> Formula:
    slots = ["{}"] * len(arguments) + [f"{keyword}={{}}" for keyword in keywords]
    return Formula(f"{function}({', '.join(slots)})", *arguments, *keywords.values())


@cache
def _function_names() -> list[str]:
    return [name for name in _core.formula_functions() if name.isidentifier()]


class Functions:
    """The functions of formulas, such as `clip`, `date` and `mean`."""

    def __getattr__(self, name: str) -> Callable[..., Formula]:
        if name not in _function_names():
            raise AttributeError(f"formulas have no function {name!r}")
        return partial(_call, name)

    def __dir__(self) -> list[str]:
        return list(_function_names())
