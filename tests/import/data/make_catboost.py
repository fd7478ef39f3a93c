"""Trains the tiny CatBoost models in catboost/, and records CatBoost's answers.

Run it in a Python that has catboost and pandas. The rows are made up.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import catboost
import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "catboost"
ROWS = 600
SCORED = 10
RANDOM = np.random.default_rng(1)
TABLE = pd.DataFrame(
    {
        "mass": RANDOM.normal(size=ROWS).round(1),
        "city": RANDOM.choice(["Oslo", "Zürich", "", "Lima"], ROWS),
        "paid": RANDOM.choice(["yes", "no"], ROWS),
        "floor": RANDOM.choice([-1, 7, 12], ROWS),
    }
)
AMOUNT = (
    TABLE["mass"] / 4
    + 2.0 * ((TABLE["city"] == "Oslo") ^ (TABLE["floor"] == 7))
    + 2.0 * ((TABLE["city"] == "Lima") ^ (TABLE["mass"] > 0))
    + 2.0 * ((TABLE["floor"] == 12) ^ (TABLE["paid"] == "yes"))
    + (TABLE["paid"] == "yes")
    + 1
).to_numpy()
CLASS = np.digitize(AMOUNT, np.quantile(AMOUNT, [0.3, 0.7]))
TABLE.loc[1::7, "mass"] = np.nan
SCORED_ROWS = TABLE[:SCORED].assign(city=["Paris", *TABLE["city"][1:SCORED]])
CATEGORIES = ["city", "paid", "floor"]
CASES: list[dict[str, Any]] = []


def train(label: Any, loss: str, table: Any, categories: list[Any], **settings: Any) -> Any:
    settings = {"iterations": 3, "depth": 3, "learning_rate": 0.5, "border_count": 4, **settings}
    quiet = {"logging_level": "Silent", "thread_count": 1, "allow_writing_files": False}
    model = catboost.CatBoost({"loss_function": loss, **quiet, **settings})
    return model.fit(table, label, cat_features=categories)


def save(model: Any, file: str) -> None:
    # Of the long record of training, only the loss and the classes bear on scoring.
    metadata = model.get_metadata()
    metadata["params"] = json.dumps(
        {"loss_function": json.loads(metadata["params"])["loss_function"]}
    )
    for key in set(metadata) - {"params", "class_params", "binclass_probability_threshold"}:
        del metadata[key]
    path = FOLDER / file
    model.save_model(str(path), format=path.suffix[1:])
    if path.suffix == ".json":
        path.write_text(json.dumps(json.loads(path.read_text()), separators=(",", ":")))


def record(file: str, rows: str, **answers: np.ndarray) -> None:
    flat = {
        name: ["-Infinity" if x == -np.inf else float(f"{x:.7g}") for x in each.ravel()]
        for name, each in answers.items()
    }
    CASES.append({"model": file, "rows": rows, "answers": flat})


def add_explained(name: str, **settings: Any) -> None:
    """The two forms number the leaves of uneven trees differently, so each has its own."""
    model = train(AMOUNT, "RMSE", TABLE, CATEGORIES, **settings)
    pool = catboost.Pool(SCORED_ROWS, cat_features=CATEGORIES)
    for form in ("json", "cbm"):
        save(model, f"cat_{name}.{form}")
        loaded = catboost.CatBoost().load_model(str(FOLDER / f"cat_{name}.{form}"), form)
        if form == "json":
            contributions = loaded.get_feature_importance(pool, type="ShapValues")
        record(
            f"cat_{name}.{form}",
            "named.csv",
            margin=model.predict(pool),
            leaves=loaded.calc_leaf_indexes(pool),
            contributions=contributions,
        )


def add_scored(name: str, model: Any, kind: str, table: Any, rows: str = "named.csv") -> None:
    save(model, f"cat_{name}.cbm")
    margin = model.predict(table, prediction_type="RawFormulaVal")
    prediction = model.predict(table, prediction_type=kind)
    is_binary = kind == "Probability" and margin.ndim == 1
    record(
        f"cat_{name}.cbm",
        rows,
        margin=margin,
        prediction=prediction[:, 1] if is_binary else prediction,
    )


def make_losses() -> None:
    words = np.array(["low", "high", "mid"])[CLASS]
    losses: dict[str, tuple[Any, str, dict[str, Any]]] = {
        "Logloss": (np.where(CLASS > 0, "ok", "bad"), "Probability", {}),
        "MultiClass": (words, "Probability", {"class_names": ["mid", "unseen", "low", "high"]}),
        "MultiClassOneVsAll": (CLASS, "Probability", {}),
        "MultiLogloss": (np.stack([CLASS > 0, CLASS > 1], axis=1) * 1, "Probability", {}),
        "Poisson": (AMOUNT, "Exponent", {}),
        "RMSEWithUncertainty": (AMOUNT, "RMSEWithUncertainty", {}),
    }
    for loss, (label, kind, settings) in losses.items():
        model = train(label, loss, TABLE[["mass"]], [], depth=2, **settings)
        if loss == "Logloss":
            model.get_metadata()["binclass_probability_threshold"] = "0.7"
            model.set_scale_and_bias(0.5, 0.25)
        add_scored(loss.lower(), model, kind, SCORED_ROWS[["mass"]])


def make_others() -> None:
    kinds = [
        "Buckets:TargetBorderCount=2",
        "BinarizedTargetMeanValue:TargetBorderCount=3",
        "Counter",
    ]
    for kind in kinds:
        model = train(AMOUNT, "RMSE", TABLE, CATEGORIES, simple_ctr=[kind], max_ctr_complexity=1)
        add_scored(kind.split(":")[0].lower(), model, "RawFormulaVal", SCORED_ROWS)
    model = train(AMOUNT, "RMSE", TABLE[["mass", "floor"]].astype(object).to_numpy(), [1])
    SCORED_ROWS[["mass", "floor"]].to_csv(FOLDER / "headless.csv", index=False, header=False)
    matrix = SCORED_ROWS[["mass", "floor"]].astype(object).to_numpy()
    add_scored("unnamed", model, "RawFormulaVal", matrix, "headless.csv")

    photos = pd.DataFrame({"mass": TABLE["mass"], "photo": list(RANDOM.normal(size=(ROWS, 2)))})
    model = train(
        CLASS > 0, "Logloss", photos, [], embedding_features=["photo"], embedding_calcers=["LDA"]
    )
    save(model, "cat_embedding.cbm")


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    SCORED_ROWS.iloc[:, ::-1].to_csv(FOLDER / "named.csv", index=False)
    combinations = {"max_ctr_complexity": 3, "model_size_reg": 0, "random_strength": 0}
    add_explained("combinations", iterations=6, depth=4, nan_mode="Max", **combinations)
    add_explained(
        "number_tests", iterations=8, depth=5, ignored_features=["paid", "floor"], **combinations
    )
    add_explained("one_hot", one_hot_max_size=5)
    add_explained("lossguide", grow_policy="Lossguide", max_leaves=5, depth=4)
    make_losses()
    make_others()
    (FOLDER / "answers.jsonl").write_text("".join(json.dumps(case) + "\n" for case in CASES))


if __name__ == "__main__":
    main()
