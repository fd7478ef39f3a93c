import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import coppice

from .support import assert_figures, binary_figures, loans, passing, rank_figures

GIVEN = passing()


def scored(rows=2000, shift=-1.0):
    random = np.random.default_rng(1)
    margins = random.normal(shift, 1.5, rows)
    return pd.DataFrame(
        {
            "s": expit(margins),
            "y": random.random(rows) < expit(margins),
            "w": random.exponential(1, rows) * (random.random(rows) < 0.95),
            "g": random.choice(["a", "b", None], rows),
        }
    )


ROWS = scored()


@pytest.mark.parametrize("weight", ["", "w"])
def test_two_classes_as_a_whole_and_by_group(weight):
    report = coppice.evaluate(GIVEN, ROWS, "y", weight=weight, by="g")
    assert [group["group"] for group in report["groups"]] == ["a", "b", None]
    parts = [ROWS, ROWS[ROWS.g == "a"], ROWS[ROWS.g == "b"], ROWS[ROWS.g.isna()]]
    for got, part in zip([report, *report["groups"]], parts, strict=True):
        assert got["rows"] == len(part)
        assert_figures(got, binary_figures(part.y, part.s, part.w if weight else None))


def test_deciles_run_from_the_highest_scores_down():
    ordered = ROWS.sort_values("s", ascending=False)
    scores, rates = (ordered[name].to_numpy().reshape(10, -1).mean(1) for name in ("s", "y"))
    deciles = pd.DataFrame(coppice.evaluate(GIVEN, ROWS, "y")["deciles"])
    np.testing.assert_allclose(deciles.mean_score, scores)
    np.testing.assert_allclose(deciles.rate, rates, atol=1e-12)
    np.testing.assert_allclose(deciles.lift, rates / ROWS.y.mean(), atol=1e-9)
    np.testing.assert_allclose(deciles.gain, rates.cumsum() / rates.sum())


SHAPES = {
    "near 0": lambda margins: expit(margins - 25),
    "near 1": lambda margins: expit(margins + 25),
    "a narrow band with outliers": lambda margins: 0.5 + np.clip(1e-9 * margins**11, -0.5, 0.5),
    "few values": lambda margins: expit(margins.round()),
    "margins": lambda margins: 1000 * margins,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("order", [None, "s", "y"])
def test_ranks_of_more_scores_than_are_kept(shape, order):
    rows = scored(200_000, shift=-6).drop(columns="g")
    rows["s"] = SHAPES[shape](np.log(rows.s) + 6)
    rows = rows.sort_values(order) if order else rows
    report = coppice.evaluate(GIVEN, rows, "y", weight="w", task="binary")
    assert_figures(report, rank_figures(rows.y, rows.s, rows.w), 2e-5)


def test_more_classes():
    random = np.random.default_rng(2)
    scores = softmax(random.normal(size=(500, 3)), axis=1)
    index, weights = random.integers(0, 3, 500), random.random(500)
    words = np.array(["cat", "NA", "ant"])[index]
    for graph, labels, classes in [
        (passing(3), index, ()),
        (passing(3, classes="cat\nNA\nant\n"), words, ()),
        (passing(3), words, ["cat", "NA", "ant"]),
    ]:
        rows = {"s": scores, "y": labels, "w": weights}
        report = coppice.evaluate(graph, rows, "y", weight="w", classes=classes)
        given = {"sample_weight": weights}
        assert report["log_loss"] == pytest.approx(metrics.log_loss(index, scores, **given))
        chosen = scores.argmax(1)
        assert report["accuracy"] == pytest.approx(metrics.accuracy_score(index, chosen, **given))
        np.testing.assert_allclose(
            report["confusion_matrix"], metrics.confusion_matrix(index, chosen, **given)
        )


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_regression_near_and_far_from_zero(offset):
    rows = ROWS.assign(s=ROWS.s + offset, y=ROWS.s**2 + offset)
    given = {"y_true": rows.y, "y_pred": rows.s, "sample_weight": rows.w}
    wanted = {
        "rmse": metrics.root_mean_squared_error(**given),
        "mae": metrics.mean_absolute_error(**given),
        "r2": metrics.r2_score(**given),
    }
    halves = (rows[:700], rows[700:])
    states = [coppice.evaluate_shard(GIVEN, half, "y", weight="w") for half in halves]
    assert_figures(coppice.evaluate(GIVEN, rows, "y", weight="w"), wanted, 1e-6)
    assert_figures(coppice.finish_evaluation(coppice.merge_summaries(states)), wanted, 1e-6)


@pytest.mark.parametrize(
    ("no", "yes", "classes", "options"),
    [
        (0, 1, "", {}),
        (-1.0, 1.0, "", {}),
        ("FALSE", "True", "", {}),
        ("paid", "late", "", {"positive": "late"}),
        ("paid", "late", "0\n1\n", {"positive": "late"}),
        (1, 2, "", {"positive": 2}),
        ("paid", "late", "paid\nlate\n", {}),
        (1, 2, "1.0\n2.0\n", {}),
        (False, True, "False\nTrue\n", {}),
    ],
)
def test_labels_of_any_kind_and_missing_ones(no, yes, classes, options):
    labels = [None if row < 10 else yes if y else no for row, y in enumerate(ROWS.y)]
    rows = pa.table({"s": ROWS.s, "y": labels})
    report = coppice.evaluate(passing(classes=classes), rows, "y", **options)
    assert (report["rows"], report["rows_without_label"]) == (len(ROWS) - 10, 10)
    assert_figures(report, binary_figures(ROWS.y[10:], ROWS.s[10:]))


def test_the_first_class_can_be_the_positive_one():
    report = coppice.evaluate(passing(classes="0\n1\n"), ROWS, "y", positive=0)
    assert_figures(report, binary_figures(~ROWS.y, 1 - ROWS.s))


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"y": np.where(ROWS.y, "late", "paid")}, {}, "'late', 'paid'.*--positive"),
        ({"y": np.where(ROWS.y, "late", "paid")}, {"positive": "Late"}, "names 'Late'"),
        ({"y": ROWS.y + 1}, {}, "--positive, or add --task regression"),
        ({"s": 4 * ROWS.s}, {}, "--task binary or --task regression"),
        ({"y": [*map(str, range(1999)), "n/a"]}, {}, "row 2000, column 'y': 'n/a' is not a number"),
        ({"y": np.nan}, {}, "no rows with a label"),
        ({"s": ROWS.s.mask(ROWS.index == 4)}, {}, "row 5: the model's 'prediction' is nan"),
        ({"w": -1}, {"weight": "w"}, "row 1, column 'w': a weight must be"),
        ({"w": 0}, {"weight": "w"}, "the weight 0"),
        ({"g": ROWS.index}, {"by": "g"}, "at most 1000 groups"),
        ({}, {"require": "auk>0.7"}, "no figure 'auk'"),
    ],
)
def test_what_is_in_doubt_is_refused(changes, options, message):
    with pytest.raises(coppice.Error, match=message):
        coppice.evaluate(GIVEN, ROWS.assign(**changes), "y", **options)


def test_a_gate_never_passes_for_want_of_evidence():
    assert coppice.evaluate(GIVEN, ROWS, "y", require=["auc >= 0.7", "brier<0.25"]).passed
    assert not coppice.evaluate(GIVEN, ROWS, "y", require="auc>0.99").passed
    assert not coppice.evaluate(GIVEN, ROWS, "y", require="rmse<9").passed
    for condition in ("auc>=0", "auc<=1", "average_precision>0", "ks<2"):
        assert not coppice.evaluate(GIVEN, ROWS[ROWS.y], "y", require=condition).passed
    with pytest.raises(coppice.Error, match="no rows"):
        coppice.evaluate(GIVEN, ROWS[:0], "y", require="auc>=0")


def test_shards_merge_though_one_is_empty_and_others_have_one_class():
    parts = [ROWS[:0], ROWS[ROWS.y], ROWS[~ROWS.y]]
    states = [coppice.evaluate_shard(GIVEN, part, "y", by="g") for part in parts]
    report = coppice.finish_evaluation(coppice.merge_summaries(states))
    assert_figures(report, binary_figures(ROWS.y, ROWS.s))
    assert [group["rows"] for group in report["groups"][:2]] == [sum(ROWS.g == g) for g in "ab"]
    assert str(pickle.loads(pickle.dumps(report))) == str(report)
    with pytest.raises(coppice.Error, match="different options"):
        coppice.merge_summaries([states[1], coppice.evaluate_shard(GIVEN, ROWS, "y")])
    with pytest.raises(coppice.Error, match="saved state"):
        coppice.finish_evaluation(states[1][:-9])


def test_a_challenger_that_has_margins_and_no_probabilities():
    rows = loans(1).assign(income=lambda table: np.log(table.income))
    features, late = rows[["income", "debt"]], (rows.default == "yes").to_numpy()
    first, second = (
        each.fit(features, rows.default) for each in (LogisticRegression(), LinearSVC())
    )
    report = coppice.evaluate(
        coppice.convert(first), rows, "default", challenger=coppice.convert(second)
    )
    assert_figures(report, binary_figures(late, first.predict_proba(features)[:, 1]))
    challenger = report["challenger"]
    assert_figures(challenger, rank_figures(late, second.decision_function(features)))
    assert challenger["accuracy"] == second.score(features, rows.default)
    assert challenger["log_loss"] is None


def test_several_targets_are_not_taken_for_classes():
    root = Path(__file__).parents[2] / "import/data/forests"
    rows = pd.read_csv(root / "named.csv").assign(y=lambda table: table.index % 2)
    with pytest.raises(coppice.Error, match="2 values for each row, which are not probabilities"):
        coppice.evaluate(coppice.convert(root / "xgb_two_targets.json"), rows, "y")


def test_the_manual_s_example(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3])
    example = Path("docs/evaluating.md").read_text().split("```python\n")[1].split("```")[0]
    names = {}
    exec(example, names)
    assert names["worst"]["name"] == "bill_length_mm"
