"""Trains model.txt on make_data.py's train.csv, with pandas and LightGBM alone."""

import lightgbm
import numpy as np
import pandas as pd

WORK = {"A": "salaried", "B": "own business"}


def read(name: str) -> pd.DataFrame:
    """Leaves out the rows with an impossible date."""
    rows = pd.read_csv(name, index_col="id")
    for column, spelling in [("applied", "%Y-%m-%d"), ("opened", "%m/%d/%Y")]:
        dates = pd.to_datetime(rows[column], format=spelling, errors="coerce")
        rows = rows.assign(**{column: dates})[dates.notna() | rows[column].isna()]
    return rows


def features(rows: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "dti": (rows.debt / rows.income).clip(0, 3),
            "tenure": (rows.applied - rows.opened).dt.days,
            "weekday": rows.applied.dt.dayofweek,
            "work": rows.code.map(WORK).fillna("other").astype("category"),
            "excess": np.log1p(rows.income) - np.log1p(train.income).mean(),
            "late_payments": rows.late_payments,
        }
    )


def main() -> None:
    train = read("train.csv")
    settings = {"objective": "binary", "num_leaves": 6, "learning_rate": 0.25, "verbose": -1}
    model = lightgbm.train(settings, lightgbm.Dataset(features(train, train), train.defaulted), 20)
    model.save_model("model.txt")


if __name__ == "__main__":
    main()
