"""Trains the tiny XGBoost and LightGBM models in forests/, and records those libraries' answers.

Run it in a Python that has xgboost, lightgbm and pandas. The rows are made up.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost

FOLDER = Path(__file__).parent / "forests"
ROWS = 400
SCORED = 10
ROUNDS = 2
REFUSED = ("lgb_doubtful.txt",)
Settings = dict[str, Any]


def make_table() -> pd.DataFrame:
    random = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "body mass": random.normal(size=ROWS).round(1),
            "seen_at": 1_700_000_000.0 + random.integers(0, 200, ROWS),
            "city": pd.Categorical(random.choice(["Oslo", "New York", "Rome", "Lima"], ROWS)),
            "zip": pd.Categorical(random.choice([90210, 10001, 7], ROWS)),
            "owner": pd.Categorical(random.choice([2**60 + 1, 2**60 + 2], ROWS)),
            "size": pd.Categorical(
                random.choice(["S", "M", "L"], ROWS), ["S", "M", "L"], ordered=True
            ),
        }
    )
    table.loc[1::7, "body mass"] = np.nan
    table.loc[2::9, "body mass"] = 0
    table.loc[3::11, "city"] = np.nan
    return table


TABLE = make_table()
NUMBERS = TABLE[["body mass", "seen_at"]]
MASS = TABLE["body mass"].fillna(2).to_numpy()
LATE = (TABLE["seen_at"] > 1_700_000_100).to_numpy()
AMOUNT = np.exp(MASS / 2) + LATE
FLAG = (np.median(AMOUNT) < AMOUNT).astype(int)
CLASS = np.digitize(AMOUNT, np.quantile(AMOUNT, [0.3, 0.7]))
PAIR = np.stack([AMOUNT, MASS], axis=1)
MIXED = (
    LATE
    + 2.0 * (TABLE["city"] == "New York")
    + 1.5 * (TABLE["zip"] == 10001)
    + 1.8 * (TABLE["owner"] == 2**60 + 1)
    + 1.2 * (TABLE["size"] == "L")
).to_numpy()
# Names and labels that the libraries' files hold in ways of their own.
AWKWARD = pd.DataFrame(
    {
        "dom\\user": TABLE["body mass"],
        "town": TABLE["city"].cat.rename_categories(["Zürich", "東京", "𠮷田", 'a"b']),
        "port": pd.Categorical(np.where(LATE, 60_000, 80).astype(np.uint16)),
        "insured": pd.Categorical(TABLE["zip"] == 7),
        "limit": pd.Categorical(np.where(TABLE["owner"] == 2**60 + 1, np.inf, 2.5)),
        "stops": CLASS,
        "size": TABLE["size"],
        "Column_01": TABLE["seen_at"],
    }
)
ODD = MIXED + 3.0 * (TABLE["zip"] == 7).to_numpy() + CLASS
CASES: list[Settings] = []


def record(file: str, rows: str, options: Settings, **answers: np.ndarray) -> None:
    flat = {name: [float(f"{x:.7g}") for x in each.ravel()] for name, each in answers.items()}
    CASES.append({"model": file, "rows": rows, **options, "answers": flat})


def add_xgboost(
    file: str,
    label: np.ndarray,
    settings: Settings,
    features: Any = NUMBERS,
    rows: str = "named.csv",
    **options: Any,
) -> None:
    def matrix(count: int, **more: Any) -> xgboost.DMatrix:
        missing = options.get("missing", np.nan)
        return xgboost.DMatrix(features[:count], enable_categorical=True, missing=missing, **more)

    objective = settings.get("objective", "")
    train = matrix(ROWS, label=label, group=[20] * (ROWS // 20) if "rank" in objective else None)
    if objective == "survival:aft":
        train.set_info(label_lower_bound=label, label_upper_bound=label)
    stopping: Settings = {}
    if file.startswith("xgb_stopped"):
        stopping = {"evals": [(matrix(ROWS, label=-label), "v")], "early_stopping_rounds": 1}
    settings = {"max_depth": 2, "nthread": 1, **settings}
    model = xgboost.train(settings, train, ROUNDS, verbose_eval=False, **stopping)
    model.save_model(FOLDER / file)
    used = options.get("trees", model.best_iteration + 1 if stopping else 0)

    def predict(**kind: bool) -> np.ndarray:
        return model.predict(matrix(SCORED), iteration_range=(0, used), **kind)

    answers = {"margin": predict(output_margin=True)}
    if settings.get("booster") != "gblinear":
        answers["leaves"] = predict(pred_leaf=True)
    if objective != "multi:softmax":  # XGBoost gives the class, and Coppice the probabilities.
        answers["prediction"] = predict()
    if "multi_strategy" not in settings:
        answers["contributions"] = predict(pred_contribs=True)
    record(file, rows, options, **answers)


def add_lightgbm(
    file: str,
    label: np.ndarray,
    settings: Settings,
    features: Any = NUMBERS,
    rows: str = "named.csv",
    **options: Any,
) -> None:
    group = [20] * (ROWS // 20) if "rank" in settings.get("objective", "") else None
    settings = {"num_leaves": 4, "verbose": -1, "num_threads": 1, **settings}
    model = lightgbm.train(settings, lightgbm.Dataset(features, label, group=group), ROUNDS)
    # Of the long list of training settings, only this one bears on scoring.
    lines = model.model_to_string().splitlines(keepends=True)
    kept = [line for line in lines if line[0] != "[" or line.startswith("[categorical_feature")]
    (FOLDER / file).write_text("".join(kept))
    if file in REFUSED:
        return

    def predict(**kind: bool) -> np.ndarray:
        return model.predict(features[:SCORED], num_iteration=options.get("trees"), **kind)

    answers = {
        "prediction": predict(),
        "margin": predict(raw_score=True),
        "leaves": predict(pred_leaf=True),
    }
    if "linear_tree" not in settings:
        answers["contributions"] = predict(pred_contrib=True)
    record(file, rows, options, **answers)


def make_xgboost() -> None:
    objectives = [
        (AMOUNT, "reg:squarederror reg:squaredlogerror reg:pseudohubererror reg:absoluteerror"),
        (AMOUNT, "count:poisson reg:gamma reg:tweedie survival:cox survival:aft"),
        (FLAG, "binary:logistic reg:logistic binary:logitraw binary:hinge"),
        (FLAG, "rank:pairwise rank:ndcg rank:map"),
    ]
    for label, names in objectives:
        for name in names.split():
            add_xgboost(f"xgb_{name.replace(':', '_')}.json", label, {"objective": name})
    for name in ("softprob", "softmax"):
        add_xgboost(f"xgb_{name}.json", CLASS, {"objective": f"multi:{name}", "num_class": 3})
    quantiles = {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}
    add_xgboost("xgb_quantiles.json", AMOUNT, quantiles)
    crossing = {**quantiles, "quantile_alpha": [0.49, 0.5, 0.51], "subsample": 0.3}
    add_xgboost("xgb_crossing_quantiles.json", AMOUNT, crossing)
    expectiles = {"objective": "reg:expectileerror", "expectile_alpha": [0.1, 0.5, 0.9]}
    add_xgboost("xgb_expectiles.json", AMOUNT, expectiles)
    add_xgboost("xgb_no_positives.json", 0 * FLAG, {"objective": "binary:logistic"})
    linear = {"booster": "gblinear", "objective": "multi:softprob", "num_class": 3}
    add_xgboost("xgb_linear.json", CLASS, linear, AWKWARD[["dom\\user", "stops"]], "awkward.csv")
    words = AWKWARD[["dom\\user", "town", "port"]]
    for form in ("json", "ubj"):
        add_xgboost(f"xgb_awkward.{form}", ODD, {"max_depth": 3}, words, "awkward.csv")
    add_xgboost("xgb_dart.json", AMOUNT, {"booster": "dart", "one_drop": 1})
    add_xgboost("xgb_forest.json", AMOUNT, {"num_parallel_tree": 2, "subsample": 0.5}, trees=1)
    add_xgboost("xgb_two_targets.json", PAIR, {})
    add_xgboost("xgb_vector_leaves.json", PAIR, {"multi_strategy": "multi_output_tree"})
    add_xgboost("xgb_stopped.json", AMOUNT, {})
    add_xgboost("xgb_stopped.json", AMOUNT, {}, trees=0)
    add_xgboost("xgb_zero_missing.json", AMOUNT, {}, missing=0)
    add_xgboost("xgb_single_leaf.json", AMOUNT, {"gamma": 1e9})
    add_xgboost("xgb_categories.ubj", MIXED, {"max_depth": 4}, TABLE)
    add_xgboost("xgb_category_sets.json", MIXED, {"max_depth": 3, "max_cat_to_onehot": 1}, TABLE)
    for rows in ("unnamed.csv", "headless.csv"):
        add_xgboost("xgb_unnamed.json", AMOUNT, {}, NUMBERS.to_numpy(), rows)


def make_lightgbm() -> None:
    objectives = [
        (AMOUNT, "regression regression_l1 huber fair quantile mape poisson gamma tweedie"),
        (FLAG, "binary cross_entropy cross_entropy_lambda lambdarank rank_xendcg"),
    ]
    for label, names in objectives:
        for name in names.split():
            add_lightgbm(f"lgb_{name}.txt", label, {"objective": name, "sigmoid": 0.7})
    for name in ("multiclass", "multiclassova"):
        add_lightgbm(f"lgb_{name}.txt", CLASS, {"objective": name, "num_class": 3, "sigmoid": 2})
    forest = {"objective": "binary", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.5}
    add_lightgbm("lgb_forest.txt", FLAG, forest)
    add_lightgbm("lgb_forest.txt", FLAG, forest, trees=1)
    add_lightgbm("lgb_dart.txt", AMOUNT, {"boosting": "dart", "drop_rate": 1, "skip_drop": 0})
    add_lightgbm("lgb_sqrt.txt", AMOUNT, {"reg_sqrt": True})
    add_lightgbm("lgb_zero_missing.txt", AMOUNT, {"zero_as_missing": True})
    add_lightgbm("lgb_none_missing.txt", AMOUNT, {"use_missing": False})
    add_lightgbm("lgb_single_leaf.txt", AMOUNT, {"min_gain_to_split": 1e9})
    add_lightgbm("lgb_linear.txt", AMOUNT, {"linear_tree": True})
    classes = {"linear_tree": True, "objective": "multiclass", "num_class": 3}
    add_lightgbm("lgb_linear_classes.txt", CLASS, classes)
    categories = {"num_leaves": 12, "min_data_per_group": 5, "min_data_in_leaf": 5}
    add_lightgbm("lgb_categories.txt", MIXED, categories, TABLE.drop(columns="size"))
    add_lightgbm("lgb_ordered.txt", MIXED, categories, TABLE)
    for name, columns in {
        "labels": ["town", "insured", "limit"],
        "labels_or_count": ["stops", "size"],
        "like_defaults": ["Column_01"],
    }.items():
        add_lightgbm(f"lgb_{name}.txt", ODD, categories, AWKWARD[columns], "awkward.csv")
    # Either of these columns could be the one with the labels 1, 2 and 3.
    doubtful = pd.DataFrame(
        {"size": TABLE["size"].cat.rename_categories([1, 2, 3]), "rooms": CLASS}
    )
    add_lightgbm("lgb_doubtful.txt", MIXED, {}, doubtful)
    for rows in ("unnamed.csv", "headless.csv"):
        add_lightgbm("lgb_unnamed.txt", AMOUNT, {}, NUMBERS.to_numpy(), rows)


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    TABLE[:SCORED].iloc[:, ::-1].to_csv(FOLDER / "named.csv", index=False)
    NUMBERS[:SCORED].to_csv(FOLDER / "unnamed.csv", index=False)
    NUMBERS[:SCORED].to_csv(FOLDER / "headless.csv", index=False, header=False)
    shouted = AWKWARD.assign(insured=np.where(AWKWARD["insured"], "TRUE", "false"))
    shouted[:SCORED].to_csv(FOLDER / "awkward.csv", index=False)
    make_xgboost()
    make_lightgbm()
    (FOLDER / "answers.jsonl").write_text("".join(json.dumps(case) + "\n" for case in CASES))


if __name__ == "__main__":
    main()
