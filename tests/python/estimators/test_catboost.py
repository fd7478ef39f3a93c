import catboost
import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder, StandardScaler

import coppice

from .support import NEW, NUMBERS, SEEN, TARGETS, WORDS, assert_same, target

OPTIONS = {"iterations": 8, "thread_count": 1, "verbose": False, "allow_writing_files": False}
CLOSE = 1e-5
COLUMNS = ["age", "city", "balance", "floor", "plan"]


def filled(rows):
    """CatBoost takes no gap among categories."""
    return rows[COLUMNS].fillna({"city": "none"})


@pytest.mark.parametrize("kind", TARGETS)
def test_a_classifier_alone_or_as_the_only_step(kind):
    model = catboost.CatBoostClassifier(**OPTIONS, cat_features=["city", "floor", "plan"])
    model.fit(filled(SEEN), target(SEEN, kind))
    if kind == "binary":
        model.set_probability_threshold(0.6)
    for each in (model, make_pipeline(model)):
        assert_same(each, filled(NEW), CLOSE, sample=filled(SEEN))


@pytest.mark.parametrize("loss", ["RMSE", "Poisson", "RMSEWithUncertainty"])
def test_regressors(loss):
    model = catboost.CatBoostRegressor(**OPTIONS, loss_function=loss)
    rows = NEW[NUMBERS].to_numpy()
    model.fit(SEEN[NUMBERS].to_numpy(), target(SEEN, "amount"))
    for each in (model, make_pipeline(model)):
        assert_same(each, rows, CLOSE, sample=rows)


def test_a_ranker_and_the_plain_class():
    rows, labels = SEEN[NUMBERS], target(SEEN, "binary") == "yes"
    ranker = catboost.CatBoostRanker(**OPTIONS).fit(rows, labels * 1, group_id=np.arange(300) // 10)
    assert_same(ranker, NEW[NUMBERS], CLOSE, sample=rows)
    plain = catboost.CatBoost(OPTIONS | {"loss_function": "Logloss"}).fit(rows, labels)
    got = coppice.Session(coppice.convert(plain, sample=rows)).predict(NEW)
    wanted = plain.predict(NEW[NUMBERS], "Probability")[:, 1:]
    np.testing.assert_allclose(got["prediction"], wanted, CLOSE)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_the_last_step_of_a_pipeline(output):
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1, dtype=int)
    prepare = make_column_transformer(
        (SimpleImputer(strategy="constant"), WORDS), (codes, ["floor"]), (StandardScaler(), NUMBERS)
    ).set_output(transform=output)
    model = make_pipeline(prepare, catboost.CatBoostClassifier(**OPTIONS, cat_features=[0, 1, 2]))
    assert_same(model.fit(SEEN, target(SEEN, "binary")), NEW, CLOSE, sample=NEW)


def test_booleans_as_categories():
    columns = ["age", "member"]
    model = catboost.CatBoostRegressor(**OPTIONS, cat_features=["member"])
    for each in (model.fit(SEEN[columns], SEEN["member"] * 1.0), make_pipeline(model)):
        assert_same(each, NEW[columns], CLOSE)


def test_a_matrix_of_words_and_numbers():
    model = catboost.CatBoostRegressor(**OPTIONS, cat_features=[1, 3, 4])
    model.fit(filled(SEEN).to_numpy(), target(SEEN, "amount"))
    assert_same(model, filled(NEW).to_numpy(), CLOSE)


def test_one_that_is_not_fitted():
    with pytest.raises(coppice.Error, match="not fitted"):
        coppice.convert(catboost.CatBoostRegressor())
