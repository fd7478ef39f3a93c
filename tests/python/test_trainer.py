"""The trainer against LightGBM with the same settings, and against scikit-learn's metrics."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import coppice


def table(seed, rows=6000):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, 6)), columns=list("abcdef")).astype(np.float32)
    signal = 0.6 * x.a + 0.4 * np.sin(3 * x.a) - 0.5 * x.b + 0.4 * x.c * x.d
    x.loc[random.random(rows) < 0.1, "b"] = np.nan
    labels = {
        "class": (signal + random.logistic(size=rows) > 2).astype(int),
        "count": random.poisson(np.exp(0.6 * signal - 1)),
        "amount": signal + random.exponential(np.exp(0.3 * x.e)),
    }
    return x, labels


def balanced_log_loss(y, p):
    return metrics.log_loss(y, p, sample_weight=np.where(y, 1 / y.mean(), 1 / (1 - y.mean())))


def pinball(y, p):
    return metrics.mean_pinball_loss(y, p, alpha=0.9)


MONOTONE = {"a": "+", "b": "-"}
CASES = {
    "monotone": (
        "class",
        {"monotone": MONOTONE},
        {"objective": "binary", "monotone_constraints": [1, -1, 0, 0, 0, 0]},
        metrics.log_loss,
    ),
    "balanced": (
        "class",
        {"class_weight": "balanced"},
        {"objective": "binary", "class_weight": "balanced"},
        balanced_log_loss,
    ),
    "colsample": (
        "class",
        {"colsample": 0.5},
        {"objective": "binary", "colsample_bytree": 0.5},
        metrics.log_loss,
    ),
    "poisson": (
        "count",
        {"objective": "poisson"},
        {"objective": "poisson"},
        metrics.mean_poisson_deviance,
    ),
    "quantile": (
        "amount",
        {"objective": "quantile:0.9"},
        {"objective": "quantile", "alpha": 0.9},
        pinball,
    ),
}


def predictions(model, rows):
    return coppice.Session(model.graph).predict(rows)["prediction"][:, 0]


@pytest.mark.parametrize("case", CASES)
def test_the_held_out_loss_is_within_a_hundredth_of_lightgbms(case):
    label, ours, theirs, loss = CASES[case]
    same = {"max_depth": 4, "reg_lambda": 1, "min_child_weight": 1, "min_child_samples": 0}
    ratios = []
    for seed in range(4):
        (x, y), (held_x, held_y) = table(seed), table(100 + seed, 20000)
        model = coppice.train(x.assign(y=y[label]), "y", trees=60, depth=4, **ours)
        assert model.training_loss == pytest.approx(loss(y[label], predictions(model, x)), 1e-4)
        kind = lightgbm.LGBMClassifier if label == "class" else lightgbm.LGBMRegressor
        peer = kind(n_estimators=60, n_jobs=1, verbose=-1, **same, **theirs).fit(x, y[label])
        ratios.append(
            loss(held_y[label], predictions(model, held_x))
            / loss(held_y[label], peer.booster_.predict(held_x))
        )
    assert np.mean(ratios) < 1.01


@pytest.mark.parametrize(
    ("label", "objective"), [("class", None), ("count", "poisson"), ("amount", "quantile:0.2")]
)
def test_monotone_features_hold_for_any_rows(label, objective):
    x, y = table(0, 2000)
    rows = x.assign(y=y[label], word=np.where(x.c > 0, "p", "q"))
    steps = np.r_[-np.inf, np.linspace(-4, 4, 200), np.inf]
    starts = table(1, 100)[0].mul(2).assign(word=["p", "q", "new", None] * 25)

    def falls(monotone, name, sign):
        model = coppice.train(rows, "y", objective=objective, trees=40, monotone=monotone)
        sweep = starts.loc[starts.index.repeat(len(steps))].assign(**{name: np.tile(steps, 100)})
        return (sign * np.diff(predictions(model, sweep).reshape(100, -1)) < 0).sum()

    assert falls(None, "a", 1) > 0
    assert falls(MONOTONE, "a", 1) == falls(MONOTONE, "b", -1) == 0


def test_early_stopping_by_auc_keeps_the_round_with_the_best():
    (x, y), (held_x, held_y) = table(0, 1000), table(1, 1000)
    rows, held = x.assign(y=y["class"]), held_x.assign(y=held_y["class"])
    settings = {"learning_rate": 0.4, "depth": 2, "validation": held}
    model = coppice.train(rows, "y", early_stopping=20, metric="auc", **settings)
    aucs = [
        metrics.roc_auc_score(
            held.y, predictions(coppice.train(rows, "y", trees=n, **settings), held)
        )
        for n in range(1, model.rounds + 21)
    ]
    assert model.rounds == np.argmax(aucs) + 1
    by_loss = coppice.train(rows, "y", early_stopping=20, **settings)
    assert by_loss.rounds != model.rounds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": {"z": "+"}}, "no feature 'z'"),
        ({"monotone": {"word": "+"}}, "'word' is categorical"),
        ({"objective": "poisson"}, "row 2: a count cannot be -1"),
        ({"objective": "quantile:1"}, "above 0 and below 1"),
        ({"class_weight": "balanced"}, "a label of classes"),
        ({"metric": "auc", "validation_split": 0.5}, "two classes"),
    ],
)
def test_options_that_do_not_suit_the_table_are_refused(options, message):
    with pytest.raises(coppice.Error, match=message):
        coppice.train({"x": [1, 2, 3], "word": ["a", "b", "a"], "y": [2, -1, 5]}, "y", **options)


@pytest.mark.parametrize("spelling", [None, "%Y-%m-%d", "%d %b %Y"])
def test_a_column_of_dates_is_read_as_dates(spelling):
    days = pd.Series(pd.date_range("2020-01-01", periods=600))
    late = days >= "2021-03-01"
    column = days if spelling is None else days.dt.strftime(spelling)
    rows = pd.DataFrame({"day": column.mask(days.dt.day == 20), "y": late})[::2]
    unseen = pd.DataFrame({"day": ["1999-05-05", "2021-02-20", "2021-03-10", "2030-01-01"]})
    model = coppice.train(rows, "y", trees=20, monotone={"day": "+"})
    assert list(predictions(model, unseen) > 0.5) == [False, False, True, True]
    assert model.training_loss == pytest.approx(
        metrics.log_loss(rows.y, predictions(model, rows)), 1e-4
    )
    as_labels = coppice.train(rows, "y", trees=20, categorical=["day"])
    assert predictions(as_labels, unseen)[0] == predictions(as_labels, unseen)[3]
    with pytest.raises(coppice.Error, match="row 2, column 'day': '2021-02-30' is not a date"):
        coppice.train({"day": ["2021-02-03", "2021-02-30"], "y": [0, 1]}, "y")
