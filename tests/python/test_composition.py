"""Stages, models side by side, and reasons, against LightGBM and XGBoost."""

import json
import subprocess
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost

import coppice

COMMAND = Path(__file__).parents[2] / "build/release/bin/coppice"
RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "debt": RANDOM.uniform(0, 9, 300).round(2),
        "income": RANDOM.uniform(1, 9, 300).round(2),
        "code": RANDOM.choice(["A", "B", "C"], 300),
        "age": np.where(RANDOM.random(300) < 0.2, np.nan, RANDOM.integers(18, 80, 300)),
    }
)
FEATURES = pd.DataFrame(
    {
        "dti": ROWS.debt / ROWS.income,
        "gap": ROWS.debt - ROWS.income,
        "code_a": (ROWS.code == "A").astype(float),
        "code_b": (ROWS.code == "B").astype(float),
        "age": ROWS.age,
    }
)
RISK = FEATURES.dti + FEATURES.code_a - FEATURES.code_b + ROWS.age.isna() + RANDOM.normal(size=300)


def boosted(labels, **settings):
    settings |= {"verbose": -1, "num_threads": 1, "num_leaves": 6}
    return lightgbm.train(settings, lightgbm.Dataset(FEATURES, labels), 15)


@pytest.fixture(scope="module")
def model():
    return boosted(RISK > 1.2, objective="binary")


def features():
    builder = coppice.Builder()
    ops, code = builder.ops, builder.input("code", "string")
    debt, income = (builder.input(name, "float64") for name in ("debt", "income"))
    outputs = {"dti": ops.RealDiv(debt, income), "gap": ops.Sub(debt, income)}
    for name, word in (("code_a", "A"), ("code_b", "B")):
        outputs[name] = ops.Cast(ops.Equal(code, word), DstT="float64")
    return builder.build(outputs)


def composed(model):
    builder = coppice.Builder()
    prediction, dti = (builder.input(name, "float64") for name in ("prediction", "dti"))
    decision = builder.build({"load": builder.ops.Mul(prediction, dti)})
    with pytest.warns(match="inputs of the whole: 'age'"):
        return coppice.compose(features(), coppice.convert(model), decision)


def by_column(contributions):
    table = pd.DataFrame(contributions[:, :-1], columns=FEATURES.columns)
    return table.assign(code=table.code_a + table.code_b).drop(columns=["code_a", "code_b"])


def command(*arguments):
    return subprocess.check_output([COMMAND, *map(str, arguments)], text=True)


def test_a_later_stage_sees_all_earlier_ones(model):
    session = coppice.Session(composed(model))
    assert list(session.predict(ROWS)) == ["load"]
    got = session.run(ROWS, "predict", ["load", "margin", "contributions"])
    np.testing.assert_allclose(got["load"], model.predict(FEATURES) * FEATURES.dti, atol=1e-5)
    wanted = model.predict(FEATURES, pred_contrib=True)
    np.testing.assert_allclose(got["contributions"][:, 0], wanted, atol=1e-5)
    np.testing.assert_allclose(got["margin"][:, 0], wanted.sum(axis=1), atol=1e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_reasons_are_lightgbms_largest_contributions(model, sign):
    graph = composed(model).with_reasons(1).with_reasons(3, down=sign < 0)
    got = coppice.Session(coppice.Graph.from_text(graph.to_text())).predict(ROWS)
    assert len(got) == 10
    values = FEATURES.assign(code=ROWS.code)
    for row, pushes in (sign * by_column(model.predict(FEATURES, pred_contrib=True))).iterrows():
        for rank, (name, push) in enumerate(pushes.nlargest(3).items(), 1):
            reason, value, amount = (
                got[f"reason_{rank}{part}"][row] for part in ("", "_value", "_contribution")
            )
            if push <= 0:
                assert (reason, value, np.isnan(amount)) == ("", "", True)
                continue
            assert (reason, amount) == (name, pytest.approx(sign * push, abs=1e-5))
            wanted = values[name][row]
            assert value == "" if pd.isna(wanted) else type(wanted)(value) == wanted


def test_the_reasons_of_several_classes_are_for_the_likeliest():
    model = boosted(np.digitize(RISK, [0.5, 2]), objective="multiclass", num_class=3)
    session = coppice.Session(coppice.convert(model).with_reasons(1))
    every = model.predict(FEATURES, pred_contrib=True).reshape(300, 3, 6)
    own = every[np.arange(300), model.predict(FEATURES).argmax(axis=1), :-1]
    wanted = np.where(own.max(axis=1) > 0, FEATURES.columns[own.argmax(axis=1)], "")
    for rows in (FEATURES, FEATURES.to_numpy()):
        np.testing.assert_array_equal(session.predict(rows)["reason_1"], wanted)


def test_the_command_gives_reasons_and_explains_by_the_stages_names(model, tmp_path):
    graph, rows = tmp_path / "whole.cpg", tmp_path / "rows.csv"
    composed(model).save(graph)
    ROWS.to_csv(rows, index=False)
    header = command("run", graph, "-i", rows, "--reasons", 1, "--fetch", "prediction")
    assert header.startswith("prediction,reason_1,reason_1_value,reason_1_contribution\n")
    said = command("explain", graph, "-i", rows, "--row", 2).split()
    assert said[said.index("dti") + 1] == f"{FEATURES.dti[1]:.4g}"
    account = json.loads(command("explain", graph, "-i", rows, "--row", 2, "--json", "--paths"))
    wanted = by_column(model.predict(FEATURES, pred_contrib=True)).iloc[1].to_dict()
    got = {each["name"]: each["contribution"] for each in account["features"]}
    assert got == pytest.approx(wanted, abs=1e-5)
    assert account["prediction"] == pytest.approx(model.predict(FEATURES)[1], abs=1e-6)
    assert sum(path["value"] for path in account["paths"]) == pytest.approx(account["margin"], 1e-4)
    columns = json.loads(command("explain", graph, "-i", rows, "--json"))["columns"]
    assert {each["name"]: each["missing"] for each in columns} == ROWS.isna().sum().to_dict()


def test_models_side_by_side_each_give_their_own_answers(model, tmp_path):
    other = xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(FEATURES, RISK > 1.2)
    one, two, both = (tmp_path / name for name in ("one.txt", "two.json", "both.cpg"))
    model.save_model(one)
    other.save_model(two)
    command("convert", f"a={one}", f"b={two}", "-o", both)
    graph = coppice.side_by_side(a=one, b=two)
    assert coppice.load(both).fingerprint == graph.fingerprint
    session = coppice.Session(graph)
    got = session.predict(FEATURES)
    assert list(got) == ["a_prediction", "b_prediction"]
    np.testing.assert_allclose(got["a_prediction"][:, 0], model.predict(FEATURES), atol=1e-6)
    wanted = other.predict_proba(FEATURES)[:, 1]
    np.testing.assert_allclose(got["b_prediction"][:, 0], wanted, atol=1e-6)
    assert session.run(FEATURES, outputs="b_contributions")["b_contributions"].shape == (300, 1, 6)
    with pytest.raises(coppice.Error, match="this graph has 2"):
        graph.with_reasons(1)
