import numpy as np
import pytest
from sklearn import ensemble
from sklearn import preprocessing as pre
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import (
    ColumnTransformer,
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.decomposition import PCA
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.frozen import FrozenEstimator
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    HalvingRandomSearchCV,
    RandomizedSearchCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import coppice

from .support import NEW, NUMBERS, SEEN, TARGETS, WORDS, assert_same, check, fitted, name_of, target

pytestmark = pytest.mark.filterwarnings("ignore")

ALL = list(SEEN.columns)
TREE = DecisionTreeClassifier(max_depth=4, random_state=0)
VOTERS = [("line", LogisticRegression()), ("gone", "drop"), ("tree", TREE), ("bayes", GaussianNB())]
GUESSERS = [("line", Ridge()), ("tree", DecisionTreeRegressor(max_depth=3))]


def prepare(**options):
    numbers = make_pipeline(SimpleImputer(), pre.StandardScaler())
    words = pre.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("numbers", numbers, NUMBERS), ("words", words, WORDS)], **options)


CLASSIFIERS = [
    ensemble.VotingClassifier(VOTERS),
    ensemble.VotingClassifier(VOTERS, weights=[1, 9, 2, 1]),
    ensemble.VotingClassifier(VOTERS, voting="soft", weights=[3, 9, 2, 1]),
    ensemble.StackingClassifier(VOTERS, cv=2),
    ensemble.StackingClassifier([("svm", LinearSVC()), ("tree", TREE)], TREE, cv=2),
    ensemble.StackingClassifier(VOTERS, cv=2, stack_method="predict", passthrough=True),
    ensemble.BaggingClassifier(n_estimators=4, max_features=0.6, random_state=0),
    ensemble.BaggingClassifier(TREE, 6, max_samples=5, bootstrap_features=True, random_state=0),
    ensemble.BaggingClassifier(LogisticRegression(), 3, max_features=0.7, random_state=0),
    ensemble.BaggingClassifier(RidgeClassifier(), 4, random_state=0),
    OneVsRestClassifier(LogisticRegression()),
    OneVsRestClassifier(LinearSVC()),
    OneVsRestClassifier(TREE),
    *(
        CalibratedClassifierCV(model, method=method, cv=2)
        for model in (LinearSVC(), TREE)
        for method in ("sigmoid", "isotonic", "temperature")
    ),
    CalibratedClassifierCV(cv=2, ensemble=False),
    GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, cv=2),
]
REGRESSORS = [
    ensemble.VotingRegressor(GUESSERS, weights=[1, 3]),
    ensemble.StackingRegressor(GUESSERS, cv=2, passthrough=True),
    ensemble.BaggingRegressor(n_estimators=3, max_features=0.5),
    ensemble.BaggingRegressor(Ridge(), 3),
    RandomizedSearchCV(Ridge(), {"alpha": [1, 100]}, n_iter=2, cv=2),
    HalvingGridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=2),
    HalvingRandomSearchCV(Ridge(), {"alpha": [1, 100]}, cv=2),
    TransformedTargetRegressor(),
    TransformedTargetRegressor(GUESSERS[1][1], func=np.log1p, inverse_func=np.expm1),
    *(
        TransformedTargetRegressor(Ridge(), transformer=transformer)
        for transformer in (
            make_pipeline(pre.MinMaxScaler(), pre.RobustScaler(), pre.MaxAbsScaler()),
            pre.PowerTransformer(),
            pre.PowerTransformer("box-cox"),
            pre.QuantileTransformer(n_quantiles=30),
            pre.QuantileTransformer(n_quantiles=30, output_distribution="normal"),
        )
    ),
]


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("model", CLASSIFIERS, ids=name_of)
def test_classifiers(model, kind):
    check(make_pipeline(prepare(), model), ALL, kind)


@pytest.mark.parametrize("model", REGRESSORS, ids=name_of)
def test_regressors(model):
    check(make_pipeline(prepare(), model), ALL)


def test_members_with_preprocessing_of_their_own():
    first = fitted(make_pipeline(prepare(), LinearSVC()), ALL, "binary")
    check(CalibratedClassifierCV(FrozenEstimator(first)), ALL, "binary")
    members = [(name, make_pipeline(prepare(), model)) for name, model in GUESSERS]
    check(ensemble.StackingRegressor(members, cv=2), ALL)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_columns_chosen_in_every_way(output):
    first = make_column_transformer(
        (SimpleImputer(strategy="constant", fill_value="none"), ["city"]),
        (SimpleImputer(), make_column_selector("age|visits")),
        ("drop", ["plan"]),
        (pre.StandardScaler(), []),
        (pre.MinMaxScaler(), slice("floor", "floor")),
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    encoder = pre.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    second = make_column_transformer(
        (encoder, [0]), (PCA(1), np.arange(7) % 3 == 1), ("passthrough", [-1, 2])
    )
    model = Pipeline([("a", "passthrough"), ("b", first), ("c", second), ("d", None)])
    check(model.set_output(transform=output), ALL)


def test_weights_and_unions():
    check(prepare(transformer_weights={"words": 3}, remainder="passthrough"), ALL, tolerance=0)
    parts = [("pca", PCA(2)), ("same", "passthrough"), ("none", "drop")]
    check(FeatureUnion([*parts, ("no gaps", MissingIndicator())]), gaps=False)
    check(FeatureUnion(parts, transformer_weights={"pca": 0.5}), gaps=False)


def test_only_the_columns_that_are_used_are_inputs():
    graph = check(make_pipeline(prepare(), LogisticRegression()), ALL, "binary")
    inputs = graph.describe()["signatures"]["predict"]["inputs"]
    assert {name: each["dtype"] for name, each in inputs.items()} == {
        **dict.fromkeys(NUMBERS, "float64"),
        **dict.fromkeys(WORDS, "string"),
    }
    assert graph.metadata["source"].startswith("scikit-learn")
    assert coppice.Graph.from_text(graph.to_text()).fingerprint == graph.fingerprint


def test_columns_may_have_the_names_of_outputs():
    names = dict(zip(NUMBERS, ["prediction", "label", "a b:0", "features"], strict=True))
    model = TREE.fit(SEEN[NUMBERS].rename(columns=names), target(SEEN, "binary"))
    assert_same(model, NEW[NUMBERS].rename(columns=names))


def test_matrices_of_numbers_and_of_words():
    model = make_column_transformer((SimpleImputer(), [2, 0]), remainder=pre.StandardScaler())
    for dtype in (np.float32, np.float64):
        assert_same(model.fit(SEEN[NUMBERS].to_numpy(dtype)), NEW[NUMBERS].to_numpy(dtype), 0)
    encoder = pre.OneHotEncoder(handle_unknown="ignore").fit(SEEN[WORDS].to_numpy())
    assert_same(encoder, NEW[WORDS].to_numpy(), 0)


def test_the_variant_for_float32_shares_the_trees():
    forest = fitted(ensemble.RandomForestRegressor(5))
    one = coppice.convert(forest, sample=SEEN[NUMBERS])
    two = coppice.convert(forest)
    assert [len(each.describe()["signatures"]) for each in (one, two)] == [1, 2]
    assert len(two.to_bytes()) < 1.1 * len(one.to_bytes())
