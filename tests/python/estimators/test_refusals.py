"""What cannot be converted or scored, and converters of a user's own."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn import preprocessing as pre
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import KNNImputer, MissingIndicator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVR

import coppice
from coppice.sklearn import Scores, converter, predict

from .support import NEW, NEW_WHOLE, NUMBERS, SEEN, WHOLE, WORDS, assert_same, check, fitted


def nested(step):
    numbers = Pipeline([("odd", step), ("scale", pre.StandardScaler())])
    return Pipeline([("prepare", ColumnTransformer([("numbers", numbers, NUMBERS)]))])


class Unheard(TransformerMixin):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X

    def __sklearn_clone__(self):
        return self


class Doubling(pre.StandardScaler):
    def transform(self, X):
        return 2 * super().transform(X)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (nested(KNNImputer()), r"'prepare/numbers/odd' \(KNNImputer\): there is no converter"),
        (make_pipeline(Unheard(), Ridge()), r"'unheard' \(Unheard\): there is no converter"),
        (nested(Doubling()), r"'prepare/numbers/odd' \(Doubling\): there is no converter"),
        (nested(pre.FunctionTransformer(lambda x: x)), "'prepare/numbers/odd'.*function <lambda>"),
        (pre.FunctionTransformer(np.abs, kw_args={"dtype": float}), r"arguments \['dtype'\]"),
        (make_pipeline(SVR(kernel=lambda a, b: np.dot(a, b.T))), "'svr'.*kernel"),
        (
            TransformedTargetRegressor(transformer=pre.KBinsDiscretizer(encode="ordinal")),
            "'transformer'.*its inverse_transform",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_a_refusal_gives_the_path(model, message):
    with pytest.raises(coppice.Error, match=message) as raised:
        coppice.convert(fitted(model, rows=WHOLE))
    assert raised.value.code == "unsupported"


def test_what_is_not_a_fitted_model_of_one_label():
    with pytest.raises(coppice.Error, match="Ridge: it is not fitted"):
        coppice.convert(Ridge())
    with pytest.raises(coppice.Error, match="'ridge'.*not fitted"):
        coppice.convert(make_pipeline(fitted(pre.StandardScaler()), Ridge()))
    with pytest.raises(TypeError, match="a path or a fitted model, got dict"):
        coppice.convert({})
    with pytest.raises(coppice.Error, match="several labels"):
        coppice.convert(RandomForestClassifier(2).fit(WHOLE[NUMBERS], WHOLE[WORDS]))
    with pytest.raises(coppice.Error, match="both words and numbers"):
        coppice.convert(pre.OrdinalEncoder().fit(WHOLE[["city", "floor"]].to_numpy()))


@pytest.mark.parametrize(
    ("model", "columns", "change", "message"),
    [
        (pre.OneHotEncoder(), WORDS, {"plan": "gift"}, "'gift' is not a category of 'plan'"),
        (pre.OrdinalEncoder(), ["floor"], {"floor": 9}, "'9' is not a category of 'floor'"),
        (LogisticRegression(), ["floor", "age"], {"age": np.nan}, "'age' is missing"),
        (GradientBoostingRegressor(n_estimators=2), NUMBERS, {"income": np.inf}, "'income' is"),
        (pre.PowerTransformer("box-cox"), ["income"], {"income": 0.0}, "'income' is not positive"),
        (MissingIndicator(), NUMBERS, {"balance": np.nan}, "'balance' is missing, and had no gaps"),
    ],
)
def test_a_row_that_scikit_learn_refuses_is_an_error(model, columns, change, message):
    seen = SEEN if isinstance(model, MissingIndicator) else WHOLE
    model = fitted(model, columns, "multiclass", seen)
    rows = NEW_WHOLE.assign(**change)[columns]
    with pytest.raises(ValueError):
        (model.predict if hasattr(model, "predict") else model.transform)(rows)
    with pytest.raises(coppice.Error, match=message):
        coppice.Session(coppice.convert(model)).run(rows)


class Ratio(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.floor_ = 1.5
        return self

    def transform(self, X):
        return (X["balance"] / np.maximum(X["income"], self.floor_)).to_frame()


@converter(Ratio)
def ratio(model, x):
    ops = x.builder.ops
    income = ops.Maximum(x["income"].tensor(), x.dtype.type(model.floor_))
    return x.wrap(ops.RealDiv(x["balance"].tensor(), income), width=1)


class Capped(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.inner_, self.n_features_in_ = Ridge().fit(X, y), X.shape[1]
        return self

    def predict(self, X):
        return np.minimum(self.inner_.predict(X), 3)


@converter(Capped)
def capped(model, x):
    return Scores(predict=predict(model.inner_, x, "inner").op("Minimum", 3))


def test_a_users_own_converters():
    check(make_pipeline(nested(Ratio()), Capped()))
    # A first step that keeps no names has them from the sample.
    with pytest.raises(coppice.Error, match="'ratio'.*no column 'income'.*pass rows as `sample`"):
        coppice.convert(fitted(make_pipeline(Ratio(), Ridge())))
    assert_same(fitted(make_pipeline(Ratio(), Ridge())), NEW[NUMBERS], sample=SEEN[NUMBERS])


def test_a_converter_that_knows_only_float64():
    class Wide(Ratio):
        pass

    @converter(Wide)
    def wide(model, x):
        return x["balance"] / x.wrap(x.builder.ops.Maximum(x.tensor(), np.float64(1.5)))["income"]

    with pytest.warns(UserWarning, match="float32 will be computed in float64"):
        check(nested(Wide()))


def test_a_subclass_that_only_fits_in_its_own_way():
    class Sturdy(Ridge):
        def fit(self, X, y):
            return super().fit(X, np.clip(y, 0, 4))

    check(Sturdy(), gaps=False)


def test_a_sample_exposes_a_wrong_converter():
    class Careless(Ratio):
        pass

    converter(Careless)(lambda model, x: x["balance"] / x["income"])
    rows = NEW[NUMBERS][:4].assign(income=[9, 9, 1, 9], balance=3)
    model = fitted(Careless())
    coppice.convert(model, sample=rows[:2])
    with pytest.raises(coppice.Error, match="in 1 of 4 rows.*position 2, column 0: 3.0, not 2.0"):
        coppice.convert(model, sample=rows)


def test_importing_coppice_does_not_import_scikit_learn():
    code = "import sys, coppice; assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
