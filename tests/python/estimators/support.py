"""Made-up rows, and the comparison of a graph with the estimator that it came from."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier

import coppice

NUMBERS = ["age", "income", "visits", "balance"]
WORDS = ["city", "plan"]
TARGETS = ["binary", "multiclass"]


def customers(seed: int, gaps: bool = True, unknown: bool = False, rows: int = 300) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    cities = ["Lima", "Oslo", "Rome", "Zürich", "Pune"] + ["Kyiv"] * unknown
    weights = np.array([8, 6, 4, 1, 0.5, 2][: len(cities)])
    table = pd.DataFrame(
        {
            "age": random.normal(40, 12, rows).round(1),
            "income": random.lognormal(3, 0.7, rows),
            "visits": random.poisson(2, rows).astype(float),
            "balance": random.normal(0, 3, rows),
            "city": random.choice(cities, rows, p=weights / weights.sum()),
            "plan": random.choice(["free", "paid"] + ["trial"] * unknown, rows),
            "floor": random.integers(1, 5 + unknown, rows),
            "member": random.random(rows) < 0.4,
        }
    )
    for name in ["age", "visits", "city"] * gaps:
        table[name] = table[name].mask(random.random(rows) < 0.12)
    return table


def target(table: pd.DataFrame, kind: str) -> NDArray[Any]:
    noise = np.random.default_rng(0).normal(0, 1, len(table))
    effects = table["age"].fillna(70) / 12 + table["balance"] / 2 + 2 * (table["city"] == "Oslo")
    amount = np.exp((effects.to_numpy(float) + noise) / 4)
    if kind == "binary":
        return np.where(amount > np.median(amount), "yes", "no")
    if kind == "multiclass":
        return 10 * np.digitize(amount, np.quantile(amount, [0.3, 0.55, 0.8])) - 5
    return np.column_stack([amount, noise]) if kind == "two amounts" else amount


SEEN, NEW = customers(1), customers(2, unknown=True)
WHOLE, NEW_WHOLE = customers(3, gaps=False), customers(4, gaps=False)


def assert_close(got: Any, wanted: Any, tolerance: float) -> None:
    wanted = np.asarray(wanted.toarray() if hasattr(wanted, "toarray") else wanted)
    wanted = wanted.reshape(len(wanted), -1)
    if got.dtype == object:
        assert got.tolist() == wanted.tolist()
    else:
        np.testing.assert_allclose(got, wanted.astype(float), tolerance, tolerance, strict=False)
        assert got.shape == wanted.shape


def assert_same(model: Any, rows: Any, tolerance: float = 1e-9, **options: Any) -> coppice.Graph:
    """Compares every output that the model has a method for, after a trip through a file."""
    graph = coppice.Graph.from_bytes(coppice.convert(model, **options).to_bytes())
    names = set(graph.describe()["signatures"]["predict"]["outputs"]) - {"contributions", "leaves"}
    got = coppice.Session(graph, threads=1).run(rows, outputs=sorted(names))
    if hasattr(model, "predict") and hasattr(model, "predict_proba") or is_classifier(model):
        assert got["label"].tolist() == [str(each) for each in np.ravel(model.predict(rows))]
        assert graph.class_labels == [str(each) for each in model.classes_]
    if hasattr(model, "predict_proba"):
        chances = model.predict_proba(rows)
        wanted = chances[:, 1] if len(model.classes_) == 2 else chances
        assert_close(got["prediction"], wanted, tolerance)
    elif hasattr(model, "predict"):
        assert_close(got["prediction"], model.predict(rows), tolerance)
    if hasattr(model, "decision_function"):
        decision = got.get("decision_function", got["margin"])
        assert_close(decision, model.decision_function(rows), tolerance)
    if "transformed" in got or not hasattr(model, "predict"):
        assert_close(got["transformed"], model.transform(rows), tolerance)
    return graph


def fitted(model: Any, columns: Any = NUMBERS, kind: str = "amount", rows: Any = SEEN) -> Any:
    return clone(model).fit(rows[columns], target(rows, kind))


def check(
    model: Any,
    columns: Any = NUMBERS,
    kind: str = "amount",
    gaps: bool = True,
    tolerance: float = 1e-9,
) -> coppice.Graph:
    """Fits a model on some rows, and compares it with its graph on others."""
    seen, new = (SEEN, NEW) if gaps else (WHOLE, NEW_WHOLE)
    return assert_same(fitted(model, columns, kind, seen), new[columns], tolerance)


def name_of(value: Any) -> str:
    return "".join(repr(value).split())[:80]
