import numpy as np
import pandas as pd
import pytest
from sklearn import feature_selection as fs
from sklearn import preprocessing as pre
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import Lasso, Ridge
from sklearn.pipeline import make_pipeline

from coppice.sklearn import _functions

from .support import (
    NEW,
    NEW_WHOLE,
    NUMBERS,
    SEEN,
    WHOLE,
    WORDS,
    assert_same,
    check,
    fitted,
    name_of,
)

pytestmark = pytest.mark.filterwarnings("ignore")

EXACT = [
    pre.StandardScaler(),
    pre.StandardScaler(with_mean=False),
    pre.StandardScaler(with_std=False),
    pre.MinMaxScaler(),
    pre.MinMaxScaler((-1, 3), clip=True),
    pre.MaxAbsScaler(),
    pre.MaxAbsScaler(clip=True),
    pre.RobustScaler(unit_variance=True),
    pre.RobustScaler(with_centering=False),
    pre.RobustScaler(with_scaling=False),
    pre.QuantileTransformer(n_quantiles=50),
    pre.QuantileTransformer(n_quantiles=1),
    SimpleImputer(),
    SimpleImputer(strategy="median", add_indicator=True),
    SimpleImputer(strategy="most_frequent"),
    SimpleImputer(strategy="constant", fill_value=-1),
    SimpleImputer(missing_values=pd.NA),
    MissingIndicator(),
    MissingIndicator(features="all"),
    fs.VarianceThreshold(5),
]
EXACT_WITHOUT_GAPS = [
    pre.Binarizer(threshold=2),
    pre.Normalizer("max"),
    pre.KBinsDiscretizer(4),
    pre.KBinsDiscretizer([2, 3, 12, 5], encode="ordinal"),
    pre.KBinsDiscretizer(strategy="uniform", encode="onehot-dense", dtype=np.float32),
    pre.KBinsDiscretizer(3, strategy="kmeans"),
    pre.PolynomialFeatures(3),
    pre.PolynomialFeatures((2, 4), include_bias=False),
    pre.PolynomialFeatures(3, interaction_only=True),
    pre.PolynomialFeatures(0),
    SimpleImputer(missing_values=0, add_indicator=True),
    fs.SelectKBest(fs.f_regression, k=2),
    fs.SelectPercentile(fs.f_regression, percentile=50),
    fs.SelectFpr(fs.f_regression),
    fs.SelectFdr(fs.f_regression),
    fs.SelectFwe(fs.f_regression),
    fs.GenericUnivariateSelect(fs.f_regression, mode="k_best", param=3),
    fs.SelectFromModel(Lasso(0.2)),
    fs.SequentialFeatureSelector(Ridge(), cv=2),
]
CLOSE = [
    pre.Normalizer(),
    pre.Normalizer("l1"),
    PCA(2),
    PCA(whiten=True),
    IncrementalPCA(3),
    TruncatedSVD(2),
    fs.RFE(Ridge()),
    fs.RFECV(Ridge(), cv=2),
]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("model", EXACT + EXACT_WITHOUT_GAPS, ids=name_of)
def test_gives_the_same_bits_in_either_precision(model, dtype):
    seen, new = (SEEN, NEW) if model in EXACT else (WHOLE, NEW_WHOLE)
    seen, new = (rows.astype(dict.fromkeys(NUMBERS, dtype)) for rows in (seen, new))
    assert_same(fitted(model, rows=seen), new[NUMBERS], 0)


def test_a_sample_gives_each_column_its_own_precision():
    seen, new = (rows.astype({"age": np.float32, "floor": np.int8}) for rows in (SEEN, NEW))
    scaler = pre.StandardScaler()
    model = make_column_transformer((scaler, ["age", "floor"]), (scaler, ["age", "income"]))
    assert_same(model.fit(seen), new, 0, sample=seen[:5])


@pytest.mark.parametrize("model", CLOSE, ids=name_of)
def test_agrees_within_rounding(model):
    check(model, gaps=False)


@pytest.mark.parametrize("standardize", [False, True])
def test_powers_and_normal_quantiles(standardize):
    check(pre.PowerTransformer(standardize=standardize))
    check(pre.PowerTransformer("box-cox", standardize=standardize), ["age", "income"])
    check(pre.QuantileTransformer(n_quantiles=99, output_distribution="normal"))


def test_the_powers_whose_formulas_have_a_hole():
    model = fitted(pre.PowerTransformer(standardize=False))
    model.lambdas_[:] = [0, 2, 0, 2]
    assert_same(model, NEW[NUMBERS] - 3)


@pytest.mark.parametrize("function", [*_functions._OPS, *_functions._FORMULAS], ids=name_of)
def test_ufuncs(function):
    rows = np.append(np.linspace(-3, 3, 25), [8, 27, 1000, 0.001, np.nan, np.inf])[:, None]
    model = pre.FunctionTransformer(function).fit(rows)
    assert_same(model, rows, 1e-14)


def test_logarithms_of_round_numbers_are_whole():
    for function, base in ((np.log10, 10.0), (np.log2, 2.0)):
        rows = base ** np.arange(20)[:, None]
        assert_same(pre.FunctionTransformer(function).fit(rows), rows, 0)


@pytest.mark.parametrize("keep", [False, True])
def test_an_imputer_drops_or_keeps_an_empty_column(keep):
    model = SimpleImputer(keep_empty_features=keep, add_indicator=True)
    assert_same(fitted(model, rows=SEEN.assign(income=np.nan)), NEW[NUMBERS], 0)


CATEGORIES = [*WORDS, "floor", "member", "visits"]
ENCODERS = [
    pre.OneHotEncoder(handle_unknown="ignore"),
    pre.OneHotEncoder(handle_unknown="ignore", drop="first", sparse_output=False, dtype=np.int8),
    pre.OneHotEncoder(handle_unknown="ignore", drop="if_binary", min_frequency=20),
    pre.OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=3, drop="first"),
    pre.OneHotEncoder(handle_unknown="warn", min_frequency=0.1, dtype=np.float32),
    pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan),
    pre.OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2, dtype=int
    ),
    pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=99, max_categories=3),
    pre.TargetEncoder(),
]


@pytest.mark.parametrize("model", ENCODERS, ids=name_of)
def test_encoders_with_gaps_and_unknown_categories(model):
    check(model, CATEGORIES, tolerance=0)
    assert_same(fitted(model, CATEGORIES, rows=WHOLE), NEW[CATEGORIES], 0)


@pytest.mark.parametrize("kind", ["binary", "multiclass"])
def test_target_encoders_of_classes(kind):
    check(pre.TargetEncoder(smooth=3), CATEGORIES, kind, tolerance=0)


def test_encoders_that_know_every_category():
    given = [["Rome", "Oslo", "Lima", "Pune", "Zürich"], ["paid", "free"]]
    for model in (pre.OrdinalEncoder(categories=given), pre.OneHotEncoder(drop=["Oslo", "free"])):
        check(model, WORDS, gaps=False, tolerance=0)


def test_a_column_whose_only_category_is_dropped():
    model = pre.OneHotEncoder(drop="first", handle_unknown="ignore")
    assert_same(fitted(model, WORDS, rows=SEEN.assign(plan="free")), NEW[WORDS], 0)


def test_identifiers_that_float64_cannot_tell_apart():
    rows = pd.DataFrame({"id": [2**60, 2**60 + 1, 7]})
    assert_same(pre.OneHotEncoder(handle_unknown="ignore").fit(rows[1:]), rows, 0)


@pytest.mark.parametrize("strategy", ["most_frequent", "constant"])
def test_imputers_of_words(strategy):
    imputer = SimpleImputer(strategy=strategy)
    check(imputer, WORDS)
    encoder = pre.OneHotEncoder(handle_unknown="ignore")
    check(make_pipeline(imputer.set_params(add_indicator=True), encoder), WORDS, tolerance=0)


def test_an_imputer_of_words_and_numbers_together():
    encoder = pre.OneHotEncoder(handle_unknown="ignore")
    model = fitted(
        make_pipeline(SimpleImputer(strategy="constant"), encoder), CATEGORIES, rows=WHOLE
    )
    assert_same(model, NEW[CATEGORIES], 0)
    check(make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), CATEGORIES, tolerance=0)


@pytest.mark.parametrize(
    "step",
    [
        pre.StandardScaler(with_mean=False),
        pre.MaxAbsScaler(),
        pre.QuantileTransformer(n_quantiles=9, output_distribution="normal"),
        pre.Normalizer(),
        pre.PolynomialFeatures(),
        TruncatedSVD(3),
    ],
    ids=name_of,
)
def test_steps_after_a_sparse_matrix(step):
    check(make_pipeline(pre.OneHotEncoder(handle_unknown="ignore"), step), WORDS)
