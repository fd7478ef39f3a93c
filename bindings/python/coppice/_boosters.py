"""Objects of XGBoost, LightGBM and CatBoost, which go through the importers of their files."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from coppice import _core
from coppice._error import Error

_CATBOOST_PREDICTIONS = {
    "CrossEntropy": "Probability",
    "Poisson": "Exponent",
    "RMSEWithUncertainty": "RMSEWithUncertainty",
    "Tweedie": "Exponent",
}


def library_of(model: object) -> str:
    return type(model).__module__.partition(".")[0]


def is_booster(model: object) -> bool:
    """Whether its file says all that there is to say. The other estimators know more."""
    is_plain = library_of(model) in ("xgboost", "lightgbm") and type(model).__name__ == "Booster"
    return is_plain or (library_of(model) == "catboost" and hasattr(model, "save_model"))


def import_booster(
    booster: Any,
    note: Callable[[str], None],
    trees: int | None = None,
    missing: float | None = None,
) -> _core.Graph:
    extension = {"xgboost": "ubj", "lightgbm": "txt", "catboost": "cbm"}[library_of(booster)]
    if library_of(booster) == "catboost" and not booster.is_fitted():
        raise Error(f"{type(booster).__name__}: it is not fitted")
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / f"model.{extension}")
        booster.save_model(path)
        try:
            return _core.convert(path, [], [], trees, missing, [], note)
        except Error as error:
            raise Error(str(error).removeprefix(f"{path}: "), error.code) from None


def booster_predictions(booster: Any, rows: Any, trees: int | None, missing: float | None) -> Any:
    """What the library itself gives for the graph's `prediction`."""
    if library_of(booster) == "lightgbm":
        return booster.predict(rows, num_iteration=trees)
    if library_of(booster) == "xgboost":
        rounds = trees or int(booster.attr("best_iteration") or -1) + 1
        gap = float("nan") if missing is None else missing
        return booster.inplace_predict(rows, iteration_range=(0, rounds), missing=gap)
    loss = booster.get_all_params().get("loss_function", "").partition(":")[0]
    kind = _CATBOOST_PREDICTIONS.get(loss, "RawFormulaVal")
    if booster.classes_ is not None and len(booster.classes_) > 0:
        kind = "Probability"
    # CatBoostRanker's own method takes no kind.
    base = next(each for each in type(booster).__mro__ if each.__name__ == "CatBoost")
    predictions = vars(base)["predict"](booster, rows, kind)
    is_binary = kind == "Probability" and not loss.startswith("Multi") and predictions.shape[1] == 2
    return predictions[:, 1] if is_binary else predictions
