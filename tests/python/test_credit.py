"""The credit guide's three commands, against pandas and LightGBM themselves."""

import runpy
import subprocess
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/credit"


def command(line):
    subprocess.run([ROOT / "build/release/bin/coppice", *line.split()], check=True)


def test_features_scores_and_reasons_are_those_of_pandas_and_lightgbm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["features.formulas", "decision.formulas", "model.txt"]:
        Path(name).symlink_to(EXAMPLE / name)
    runpy.run_path(str(EXAMPLE / "make_data.py"), run_name="__main__")
    reference = runpy.run_path(str(EXAMPLE / "train_lightgbm.py"))
    night = reference["read"]("night.csv")
    features = reference["features"](night, reference["read"]("train.csv"))
    assert features[["dti", "tenure", "excess"]].isna().any().all()

    command("fit features.formulas --input train.csv -o features.cpg")
    command("convert features.cpg model.txt decision.formulas -o credit.cpg")
    run = "run credit.cpg --input night.csv --keep id --rejects bad.csv"
    command(f"{run} --reasons 3 --output scores.csv")
    made = features.drop(columns="late_payments").astype({"work": str})
    command(f"{run} --output more.csv --fetch prediction --fetch " + " --fetch ".join(made))
    scores, more = (pd.read_csv(name, index_col="id") for name in ["scores.csv", "more.csv"])

    assert pd.read_csv("bad.csv").line.tolist() == [18, 59]
    pd.testing.assert_frame_equal(more[list(made)], made, check_dtype=False, rtol=1e-12, atol=1e-12)

    model = lightgbm.Booster(model_file="model.txt")
    risk = model.predict(features)
    np.testing.assert_allclose(more.prediction, risk, rtol=1e-5)
    score = np.round(600 + 50 * np.log2((1 - risk) / risk / 20))
    np.testing.assert_array_equal(scores.score, score)
    refer = night.income.isna() | (features.dti > 1)
    decision = np.where(score < 500, "decline", np.where(refer, "refer", "approve"))
    assert scores.decision.tolist() == decision.tolist()

    contributions = model.predict(features, pred_contrib=True)[:, :-1]
    for rank, columns in enumerate(np.argsort(-contributions, kind="stable").T[:3], 1):
        pushes = contributions[np.arange(len(night)), columns]
        names = np.where(pushes > 0, features.columns[columns], "")
        assert scores[f"reason_{rank}"].fillna("").tolist() == names.tolist()
        np.testing.assert_allclose(
            scores[f"reason_{rank}_contribution"], np.where(pushes > 0, pushes, np.nan), atol=1e-5
        )
