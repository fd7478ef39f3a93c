"""Which function converts which class."""

from collections.abc import Callable
from typing import Any, TypeVar

from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from coppice._boosters import library_of
from coppice.sklearn._columns import Columns
from coppice.sklearn._scores import Scores

Converter = Callable[[Any, Columns], Columns | Scores]
AnyConverter = TypeVar("AnyConverter", bound=Converter)

_converters: dict[tuple[type | str, bool], Converter] = {}


def converter(
    *classes: type | str, inverse: bool = False
) -> Callable[[AnyConverter], AnyConverter]:
    """Registers a function from a fitted estimator and its input to what the estimator gives.

    A transformer's gives `Columns`, and a model's `Scores`. With `inverse` it converts
    `inverse_transform`. A name such as "xgboost.XGBRanker" stands for a class without importing it.
    """

    def register(function: AnyConverter) -> AnyConverter:
        _converters.update({(each, inverse): function for each in classes})
        return function

    return register


def _may_change_answers(subclass: type) -> bool:
    own = {name for name, member in vars(subclass).items() if hasattr(member, "__get__")}
    # scikit-learn writes the methods `set_..._request` into every subclass.
    return any(not name.startswith(("__", "set_")) and name != "fit" for name in own)


def _find(estimator: object, inverse: bool) -> Converter | None:
    for each in type(estimator).__mro__:
        name = f"{each.__module__.partition('.')[0]}.{each.__name__}"
        found = _converters.get((each, inverse)) or _converters.get((name, inverse))
        if found or _may_change_answers(each):
            return found
    return None


def _is_unfitted(estimator: Any) -> bool:
    if library_of(estimator) == "catboost":
        return not estimator.is_fitted()
    # A user's own class need not show that it is fitted, and a pipeline's steps are asked in turn.
    if library_of(estimator) not in ("sklearn", "xgboost", "lightgbm"):
        return False
    try:
        if not hasattr(estimator, "steps") and not hasattr(estimator, "transformer_list"):
            check_is_fitted(estimator)
    except NotFittedError:
        return True
    return False


def is_step(estimator: object) -> bool:
    return estimator is not None and estimator != "passthrough"


def _as_fitted(estimator: Any, x: Columns) -> Columns:
    """The input, under the names by which the estimator knows it."""
    recorded = getattr(estimator, "__dict__", {})
    if (width := recorded.get("n_features_in_") or len(x)) != len(x):
        x.builder.refuse(f"it was fitted on {width} columns, but is given {len(x)}", "invalid")
    names = recorded.get("feature_names_in_")
    return x if names is None else x.renamed(names)


def convert_step(estimator: Any, x: Columns, name: str = "", inverse: bool = False) -> Scores:
    if not is_step(estimator):
        return Scores(transform=x)
    with x.builder.step(name, estimator):
        function = _find(estimator, inverse)
        if function is None:
            what = "its inverse_transform" if inverse else "this class"
            x.builder.refuse(
                f"there is no converter for {what}; register one with coppice.sklearn.converter"
            )
        if _is_unfitted(estimator):
            x.builder.refuse("it is not fitted", "invalid")
        result = function(estimator, x if inverse else _as_fitted(estimator, x))
        return result if isinstance(result, Scores) else Scores(transform=result)


def result_of(scores: Scores, method: str, x: Columns) -> Columns:
    result = scores.of(method)
    if result is None:
        x.builder.refuse(f"its converter gives no {method}")
    return result


def predict(estimator: Any, x: Columns, name: str, method: str = "predict") -> Columns:
    """Converts a model inside another estimator, where errors call it `name`."""
    scores = convert_step(estimator, x, name)
    with x.builder.step(name, estimator):
        return result_of(scores, method, x)


def transform(estimator: Any, x: Columns, name: str) -> Columns:
    """Converts a transformer inside another estimator, where errors call it `name`."""
    return predict(estimator, x, name, "transform")


def inverse_transform(estimator: Any, x: Columns, name: str) -> Columns:
    return result_of(convert_step(estimator, x, name, inverse=True), "transform", x)
