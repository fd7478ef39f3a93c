import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, OneHotEncoder, StandardScaler

import coppice

from .support import NEW, NUMBERS, SEEN, TARGETS, WORDS, assert_same, check, fitted, name_of, target

pytestmark = pytest.mark.filterwarnings("ignore")

XGB = {"n_estimators": 6, "n_jobs": 1}
LGBM = {"n_estimators": 6, "n_jobs": 1, "verbose": -1, "min_child_samples": 5}
CLOSE = 1e-5
COLUMNS = ["age", "city", "balance", "floor", "plan"]
AS_CATEGORIES = dict.fromkeys(["city", "floor", "plan"], "category")


def numbered(kind):
    """XGBoost takes no other labels than 0, 1, 2 and so on."""
    return LabelEncoder().fit_transform(target(SEEN, kind))


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBRegressor(**XGB),
        xgboost.XGBRegressor(**XGB, objective="count:poisson", missing=2.0),
        xgboost.XGBRFRegressor(**XGB),
        lightgbm.LGBMRegressor(**LGBM),
        lightgbm.LGBMRegressor(**LGBM, objective="gamma"),
    ],
    ids=name_of,
)
def test_regressors(model):
    check(model, tolerance=CLOSE)
    model.fit(SEEN[NUMBERS].to_numpy(), target(SEEN, "amount"))
    assert_same(model, NEW[NUMBERS].to_numpy(), CLOSE)


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("sparse_threshold", [0, 1])
def test_the_last_step_of_a_pipeline(kind, sparse_threshold):
    prepare = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), WORDS),
        (StandardScaler(), ["age", "balance"]),
        ("passthrough", ["visits"]),
        sparse_threshold=sparse_threshold,
    )
    check(make_pipeline(prepare, lightgbm.LGBMClassifier(**LGBM)), list(SEEN), kind, True, CLOSE)
    for model in (xgboost.XGBClassifier(**XGB), xgboost.XGBRFClassifier(**XGB)):
        assert_same(make_pipeline(prepare, model).fit(SEEN, numbered(kind)), NEW, CLOSE)


@pytest.mark.parametrize("kind", TARGETS)
def test_their_own_categories(kind):
    seen, new = SEEN.astype(AS_CATEGORIES), NEW.astype(AS_CATEGORIES)
    assert_same(fitted(lightgbm.LGBMClassifier(**LGBM), COLUMNS, kind, seen), new[COLUMNS], CLOSE)
    # XGBoost itself raises at an unknown category.
    model = xgboost.XGBClassifier(**XGB, enable_categorical=True)
    assert_same(model.fit(seen[COLUMNS][:200], numbered(kind)[:200]), seen[COLUMNS][200:], CLOSE)


def test_early_stopping_and_the_objective_that_gives_only_a_class():
    rows, labels = SEEN[NUMBERS], numbered("multiclass")
    model = xgboost.XGBClassifier(objective="multi:softmax", early_stopping_rounds=3, n_jobs=1)
    model.fit(rows[:200], labels[:200], eval_set=[(rows[200:], labels[200:])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    assert_same(model, NEW[NUMBERS], CLOSE, sample=NEW[NUMBERS])

    model = lightgbm.LGBMClassifier(**LGBM | {"n_estimators": 99})
    stop = lightgbm.early_stopping(3, verbose=False)
    model.fit(rows[:200], labels[:200], eval_set=[(rows[200:], labels[200:])], callbacks=[stop])
    assert_same(model, NEW[NUMBERS], CLOSE)


def test_members_of_an_ensemble():
    members = [("x", xgboost.XGBClassifier(**XGB)), ("l", lightgbm.LGBMClassifier(**LGBM))]
    check(VotingClassifier(members, voting="soft"), kind="binary", tolerance=CLOSE)


def test_rankers():
    for model in (xgboost.XGBRanker(**XGB), lightgbm.LGBMRanker(**LGBM)):
        model.fit(SEEN[NUMBERS], numbered("multiclass"), group=[100, 200])
        assert_same(model, NEW[NUMBERS], CLOSE)


def test_plain_boosters():
    rows, labels, new = SEEN[NUMBERS], numbered("binary"), NEW[NUMBERS]
    first = xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(rows, labels), 4)
    second = lightgbm.train(
        {"objective": "binary", "verbose": -1}, lightgbm.Dataset(rows, labels), 4
    )
    for booster, wanted in ((first, first.inplace_predict(new)), (second, second.predict(new))):
        got = coppice.Session(coppice.convert(booster, sample=new)).run(new, outputs=["prediction"])
        np.testing.assert_allclose(got["prediction"][:, 0], wanted, CLOSE)
        coppice.convert(booster, sample=new, trees=2)
