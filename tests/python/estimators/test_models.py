import numpy as np
import pytest
from sklearn import ensemble, naive_bayes, svm, tree
from sklearn import linear_model as linear
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.isotonic import IsotonicRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import coppice

from .support import NEW, NUMBERS, SEEN, TARGETS, WORDS, assert_same, check, fitted, name_of, target

pytestmark = pytest.mark.filterwarnings("ignore")

FEW = {"n_estimators": 8, "random_state": 0}
LINEAR = """
    ARDRegression BayesianRidge ElasticNet ElasticNetCV GammaRegressor HuberRegressor Lars LarsCV
    Lasso LassoCV LassoLars LassoLarsCV LassoLarsIC LinearRegression OrthogonalMatchingPursuit
    OrthogonalMatchingPursuitCV PassiveAggressiveRegressor PoissonRegressor QuantileRegressor Ridge
    RidgeCV RANSACRegressor SGDOneClassSVM SGDRegressor TweedieRegressor
"""
REGRESSORS = [
    *(getattr(linear, name)() for name in LINEAR.split()),
    linear.LinearRegression(fit_intercept=False),
    linear.TheilSenRegressor(max_subpopulation=50),
    linear.TweedieRegressor(power=1.5),
    svm.LinearSVR(),
    svm.SVR(),
    svm.SVR(epsilon=100),
    svm.NuSVR(kernel="poly", degree=2, coef0=1),
    svm.OneClassSVM(),
    MLPRegressor(hidden_layer_sizes=(5, 4), max_iter=5),
    MLPRegressor(hidden_layer_sizes=5, max_iter=5, activation="identity", loss="poisson"),
    KMeans(4, random_state=0),
    MiniBatchKMeans(3, random_state=0),
    ensemble.GradientBoostingRegressor(**FEW),
    ensemble.GradientBoostingRegressor(**FEW, loss="huber", init="zero"),
    ensemble.GradientBoostingRegressor(**FEW, loss="quantile", init=linear.Ridge()),
    ensemble.AdaBoostRegressor(**FEW),
    ensemble.AdaBoostRegressor(linear.Ridge(), **FEW),
]
CLASSIFIERS = [
    linear.LogisticRegression(),
    linear.LogisticRegressionCV(Cs=2, cv=2),
    linear.RidgeClassifier(),
    linear.RidgeClassifierCV(),
    linear.Perceptron(),
    linear.PassiveAggressiveClassifier(),
    *(linear.SGDClassifier(loss) for loss in ("hinge", "log_loss", "modified_huber")),
    *(LinearDiscriminantAnalysis(solver) for solver in ("svd", "eigen", "lsqr")),
    svm.LinearSVC(),
    svm.SVC(probability=True),
    svm.SVC(kernel="linear", decision_function_shape="ovo"),
    svm.SVC(kernel="sigmoid", coef0=0.5, break_ties=True),
    svm.NuSVC(nu=0.3, kernel="poly", probability=True),
    *(MLPClassifier(6, name, max_iter=5) for name in ("relu", "tanh", "logistic")),
    naive_bayes.GaussianNB(),
    naive_bayes.BernoulliNB(binarize=0.3),
    ensemble.GradientBoostingClassifier(**FEW),
    ensemble.GradientBoostingClassifier(**FEW, init=naive_bayes.GaussianNB()),
    ensemble.AdaBoostClassifier(**FEW),
    ensemble.AdaBoostClassifier(naive_bayes.GaussianNB(), **FEW),
]
TREE_REGRESSORS = [
    tree.DecisionTreeRegressor(),
    tree.ExtraTreeRegressor(max_leaf_nodes=20),
    ensemble.RandomForestRegressor(**FEW),
    ensemble.ExtraTreesRegressor(**FEW),
    ensemble.HistGradientBoostingRegressor(max_iter=8),
    ensemble.HistGradientBoostingRegressor("poisson", max_iter=8),
    ensemble.IsolationForest(**FEW),
    ensemble.IsolationForest(**FEW, max_features=2, contamination=0.2),
    ensemble.IsolationForest(**FEW, max_samples=1),
]
TREE_CLASSIFIERS = [
    tree.DecisionTreeClassifier(max_depth=5, class_weight="balanced"),
    tree.ExtraTreeClassifier(),
    ensemble.RandomForestClassifier(**FEW),
    ensemble.ExtraTreesClassifier(**FEW, min_samples_leaf=3),
    ensemble.HistGradientBoostingClassifier(max_iter=8),
]


def tolerance_of(model):
    """Boosting gives its first model float32, in which sums depend on their order."""
    return 1e-5 if hasattr(getattr(model, "init", None), "fit") else 1e-9


@pytest.mark.parametrize("model", REGRESSORS, ids=name_of)
def test_regressors(model):
    check(make_pipeline(StandardScaler(), model), gaps=False, tolerance=tolerance_of(model))


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("model", CLASSIFIERS, ids=name_of)
def test_classifiers(model, kind):
    pipeline = make_pipeline(StandardScaler(), model)
    check(pipeline, kind=kind, gaps=False, tolerance=tolerance_of(model))


@pytest.mark.parametrize("model", TREE_REGRESSORS, ids=name_of)
def test_regression_trees_with_gaps(model):
    check(model)


@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("model", TREE_CLASSIFIERS, ids=name_of)
def test_classification_trees_with_gaps(model, kind):
    check(model, kind=kind)


@pytest.mark.parametrize(
    "model",
    [
        linear.Ridge(),
        linear.MultiTaskLasso(0.1),
        linear.MultiTaskLassoCV(cv=2),
        linear.MultiTaskElasticNet(0.1),
        linear.MultiTaskElasticNetCV(cv=2),
        MLPRegressor(hidden_layer_sizes=3, max_iter=5),
        ensemble.RandomForestRegressor(**FEW),
    ],
    ids=name_of,
)
def test_several_targets(model):
    check(model, kind="two amounts", gaps=False)


@pytest.mark.parametrize("kind", TARGETS)
def test_models_of_counts(kind):
    encoder = OneHotEncoder(handle_unknown="ignore")
    for model in (naive_bayes.MultinomialNB(), naive_bayes.ComplementNB(), svm.SVC(random_state=0)):
        check(make_pipeline(encoder, model), [*WORDS, "floor"], kind)
    check(naive_bayes.CategoricalNB(min_categories=12), ["visits", "floor"], kind, gaps=False)


def test_two_classes_only():
    check(linear.LogisticRegression(solver="liblinear"), kind="binary", gaps=False)
    check(ensemble.GradientBoostingClassifier(**FEW, loss="exponential"), NUMBERS, "binary", False)


@pytest.mark.parametrize("outside", ["clip", "nan"])
def test_isotonic_regression(outside):
    model = IsotonicRegression(out_of_bounds=outside).fit(SEEN[["balance"]], target(SEEN, "amount"))
    assert_same(model, NEW[["balance"]].to_numpy() * 2, sample=NEW[["balance"]].to_numpy())


@pytest.mark.parametrize("kind", TARGETS)
def test_native_categories(kind):
    columns = ["age", "city", "balance", "floor", "plan"]
    model = ensemble.HistGradientBoostingClassifier(max_iter=10, min_samples_leaf=5)
    types = dict.fromkeys(["city", "floor", "plan"], "category")
    assert_same(fitted(model, columns, kind, SEEN.astype(types)), NEW[columns].astype(types))
    check(model.set_params(categorical_features=["floor", "visits"]), [*NUMBERS, "floor"], kind)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_at_the_thresholds_reach_the_same_leaves(dtype):
    rows = SEEN[NUMBERS].to_numpy(dtype)
    model = make_pipeline(StandardScaler(), ensemble.RandomForestClassifier(**FEW))
    scaler, forest = model.fit(rows, target(SEEN, "binary"))
    splits = forest.estimators_[0].tree_
    edges = []
    for feature, threshold in zip(splits.feature, splits.threshold, strict=True):
        if feature >= 0 and np.isfinite(threshold):
            edge = dtype(threshold * scaler.scale_[feature] + scaler.mean_[feature])
            for steps in (-2, -1, 0, 1, 2):
                edges.append(rows[:40].copy())
                edges[-1][:, feature] = edge + steps * np.spacing(edge)
    edges = np.vstack(edges)
    leaves = coppice.Session(coppice.convert(model)).run(edges, outputs=["leaves"])["leaves"]
    np.testing.assert_array_equal(leaves, forest.apply(scaler.transform(edges)))


def test_contributions_add_up_and_follow_the_columns():
    rows = SEEN.assign(noise=0.0).astype({"city": "category"})
    columns = ["noise", "age", "city"]
    model = fitted(ensemble.HistGradientBoostingRegressor(max_iter=8), columns, rows=rows)
    got = coppice.Session(coppice.convert(model)).run(rows, outputs=["contributions"])
    np.testing.assert_allclose(got["contributions"].sum(axis=2)[:, 0], model.predict(rows[columns]))
    assert (np.abs(got["contributions"]).max(axis=(0, 1)) > 0).tolist() == [False, True, True, True]
