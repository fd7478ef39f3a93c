"""Adds to releases/ the tiny models of the XGBoost or LightGBM at hand, with its answers.

Run it once in a Python of each release: XGBoost 0.90, 1.2, 1.7 and 3.2, and LightGBM 2.2.1.
"""

import importlib.util
import json
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent / "releases"
SCORED = 8
RANDOM = np.random.RandomState(1)
ROWS = RANDOM.normal(size=(400, 3)).round(2)
AMOUNT = ROWS[:, 0] + np.sin(2 * ROWS[:, 1]) + RANDOM.normal(size=400) / 2
FLAG = AMOUNT > 0
CLASS = np.digitize(AMOUNT, [-0.7, 0.7])
ROWS[1::5, 0] = np.nan
ROWS[2::7, 0] = 0


def record(file: str, **answers: np.ndarray) -> None:
    path = FOLDER / "answers.jsonl"
    cases = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    flat = {name: [float(f"{x:.7g}") for x in each.ravel()] for name, each in answers.items()}
    by_file = {case["model"]: case for case in cases}
    by_file[file] = {"model": file, "rows": "rows.csv", "answers": flat}
    path.write_text("".join(json.dumps(by_file[name]) + "\n" for name in sorted(by_file)))


def add_xgboost(name: str, label: np.ndarray, stops: bool = False, **settings: Any) -> None:
    import xgboost

    watch = [(xgboost.DMatrix(ROWS[300:], label[300:]), "v")]
    model: Any = xgboost.train(
        {"max_depth": 1, "nthread": 1, "eta": 1, **settings},
        xgboost.DMatrix(ROWS[:300], label[:300]),
        20 if stops else 2,
        verbose_eval=False,
        **({"evals": watch, "early_stopping_rounds": 1} if stops else {}),
    )
    file = f"xgb_{xgboost.__version__}_{name}"
    model.save_model(str(FOLDER / file))
    # Without a limit, the old DART drops trees when it predicts too.
    limit = {"ntree_limit": model.best_ntree_limit} if stops or "one_drop" in settings else {}
    rows = xgboost.DMatrix(ROWS[:SCORED])
    margin = model.predict(rows, output_margin=True, **limit)
    record(file, margin=margin, prediction=model.predict(rows, **limit))


def add_wrapper() -> None:
    import xgboost

    model = xgboost.XGBRegressor(n_estimators=2, max_depth=2, missing=0, n_jobs=1)
    file = f"xgb_{xgboost.__version__}_wrapper.json"
    model.fit(ROWS.clip(-9, 9)[::5], AMOUNT[::5]).save_model(FOLDER / file)
    record(file, prediction=model.predict(ROWS[:SCORED]))


def add_cut_labels() -> None:
    import pandas as pd
    import xgboost

    table = pd.DataFrame({"town": pd.Categorical.from_codes(CLASS, ["Bern", "Olé", "Zürich"])})
    rows = xgboost.DMatrix(table, AMOUNT, enable_categorical=True)
    xgboost.train({"max_depth": 1}, rows, 1).save_model(FOLDER / "xgb_cut_labels.json")


def make_xgboost() -> None:
    import xgboost

    release = xgboost.__version__[:3]
    classes: dict[str, Any] = {"objective": "multi:softprob", "num_class": 3}
    if release != "3.2":
        add_xgboost("logistic.bin", FLAG, objective="binary:logistic", base_score=0.3)
        add_xgboost("dart.bin", AMOUNT, booster="dart", one_drop=1)
        add_xgboost("linear.bin", CLASS, booster="gblinear", **classes)
        add_xgboost("stopped_classes.bin", CLASS, True, num_parallel_tree=2, **classes)
    if release in ("1.2", "1.7"):
        add_xgboost("logitraw.json", FLAG, objective="binary:logitraw", base_score=0.3)
    if release == "1.2":
        add_xgboost("stopped.json", AMOUNT, True, subsample=0.8)
        add_xgboost("stopped_twins.json", AMOUNT, True, num_parallel_tree=2, colsample_bytree=0.7)
        samples: Any = {"num_parallel_tree": 3, "subsample": 0.8, "max_depth": 3, "eta": 0.6}
        add_xgboost("stopped_samples.json", AMOUNT, True, **samples)
    if release == "1.7":
        add_xgboost("targets.bin", np.stack([AMOUNT, CLASS], axis=1))
        add_wrapper()
    if release == "3.2":
        quantiles = {"quantile_alpha": [0.9, 0.1]}
        add_xgboost("quantiles.json", AMOUNT, False, objective="reg:quantileerror", **quantiles)
        add_xgboost("linear.json", CLASS, booster="gblinear", **classes)
        add_cut_labels()


def add_lightgbm(name: str, label: np.ndarray, **settings: Any) -> None:
    import lightgbm

    settings = {"num_leaves": 3, "verbose": -1, "num_threads": 1, **settings}
    model = lightgbm.train(settings, lightgbm.Dataset(ROWS, label), 2)
    file = f"lgb_{lightgbm.__version__}_{name}.txt"
    lines = model.model_to_string().splitlines(keepends=True)
    (FOLDER / file).write_text("".join(line for line in lines if line[0] != "["))
    record(file, prediction=np.asarray(model.predict(ROWS[:SCORED])))


def make_lightgbm() -> None:
    for objective in ("xentropy", "xentlambda"):
        add_lightgbm(objective, FLAG, objective=objective)
    bagging = {"bagging_freq": 1, "bagging_fraction": 0.5, "feature_fraction": 0.9}
    add_lightgbm("forest", FLAG, objective="binary", boosting="rf", **bagging)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    np.savetxt(FOLDER / "rows.csv", ROWS[:SCORED], "%g", ",")
    if importlib.util.find_spec("xgboost"):
        make_xgboost()
    if importlib.util.find_spec("lightgbm"):
        make_lightgbm()


if __name__ == "__main__":
    main()
