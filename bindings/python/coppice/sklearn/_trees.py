"""Trees, and the ensembles that are made of nothing else."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble, tree
from sklearn.dummy import DummyRegressor

from coppice.sklearn._columns import Columns, join
from coppice.sklearn._forest import Tree, add_forest, tree_of
from coppice.sklearn._functions import raised
from coppice.sklearn._registry import converter, predict, transform
from coppice.sklearn._release import RELEASE
from coppice.sklearn._scores import Scores, softmax

TREES = (
    tree.DecisionTreeClassifier,
    tree.DecisionTreeRegressor,
    tree.ExtraTreeClassifier,
    tree.ExtraTreeRegressor,
)


@converter(
    tree.DecisionTreeRegressor,
    tree.ExtraTreeRegressor,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesRegressor,
)
def averaged_trees(model: Any, x: Columns) -> Scores:
    members = getattr(model, "estimators_", [model])
    trees = (tree_of(each, each.tree_.value[:, :, 0] / len(members)) for each in members)
    mean, outputs = add_forest(x, trees, np.zeros(model.n_outputs_))
    return Scores(predict=mean, outputs=outputs)


@converter(
    tree.DecisionTreeClassifier,
    tree.ExtraTreeClassifier,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
)
def voting_trees(model: Any, x: Columns) -> Scores:
    if model.n_outputs_ > 1:
        x.builder.refuse("several labels for one row are not supported")
    members = getattr(model, "estimators_", [model])
    # Votes often tie, and only the same sums in the same order break each tie the same way.
    trees = (tree_of(each, each.tree_.value[:, 0]) for each in members)
    votes, outputs = add_forest(x, trees, np.zeros(model.n_classes_))
    return Scores(predict_proba=votes / len(members), outputs=outputs)


def _first_guess(model: Any, x: Columns) -> Columns:
    """The margin that boosting starts from, if a model of the user's gives it."""
    if not hasattr(model, "classes_"):
        return predict(model.init_, x, "init")
    least = float(np.finfo(np.float64 if RELEASE >= (1, 8) else np.float32).eps)
    chances = predict(model.init_, x, "init", "predict_proba").astype(np.float64)
    logs = chances.clip(least, 1 - least).op("Log")
    if len(logs) > 2:
        return logs - logs.reduce("Mean")
    return (logs[1] - logs[0]) * (0.5 if model.loss == "exponential" else 1)


@converter(ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
def gradient_boosting(model: Any, x: Columns) -> Scores:
    x = x.finite().astype(np.float32)
    trees = (
        tree_of(each, model.learning_rate * each.tree_.value[:, 0], first_output=output)
        for (_, output), each in np.ndenumerate(model.estimators_)
    )
    if model.init is None or model.init == "zero" or type(model.init) is DummyRegressor:
        margin, outputs = add_forest(x, trees, model._raw_predict_init(np.zeros((1, len(x)))))
    else:
        margin, outputs = add_forest(x, trees, np.zeros(model.estimators_.shape[1]))
        margin = margin + _first_guess(model, x)
        outputs = {"margin": margin.tensor(), "leaves": outputs["leaves"]}
    if not hasattr(model, "classes_"):
        return Scores(predict=margin, outputs=outputs)
    return Scores(
        predict=margin >= 0 if len(margin) == 1 else margin.argmax(),
        predict_proba=softmax(margin * 2 if model.loss == "exponential" else margin),
        decision_function=margin,
        outputs=outputs,
    )


def _histogram_tree(predictor: Any, features: NDArray[Any], output: int) -> Tree:
    nodes = predictor.nodes
    bits = np.unpackbits(predictor.raw_left_cat_bitsets.view(np.uint8), axis=1, bitorder="little")
    return Tree(
        np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int32)),
        nodes["right"],
        features[nodes["feature_idx"]],
        nodes["num_threshold"],
        nodes["missing_go_to_left"],
        nodes["count"],
        nodes["value"][:, None],
        output,
        {
            int(node): np.flatnonzero(bits[nodes["bitset_idx"][node]]).tolist()
            for node in np.flatnonzero(nodes["is_categorical"])
        },
    )


@converter(ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)
def histogram_boosting(model: Any, x: Columns) -> Scores:
    # Its trees number the categorical features first. The forest keeps the columns' own order.
    features = np.arange(len(x))
    if (is_category := model.is_categorical_) is not None:
        features = np.argsort(~is_category, kind="stable")
        codes = transform(model._preprocessor.named_transformers_["encoder"], x[is_category], "")
        x = join([codes, x[~is_category]])[np.argsort(features)]
    trees = (
        _histogram_tree(predictor, features, output)
        for predictors in model._predictors
        for output, predictor in enumerate(predictors)
    )
    margin, outputs = add_forest(x, trees, model._baseline_prediction, np.float64)
    link = type(model._loss.link).__name__
    if link in ("LogitLink", "MultinomialLogit") and hasattr(model, "classes_"):
        return Scores(predict_proba=softmax(margin), decision_function=margin, outputs=outputs)
    if link not in ("IdentityLink", "LogLink"):
        x.builder.refuse(f"a loss with a {link} is not supported")
    return Scores(predict=margin.op("Exp") if link == "LogLink" else margin, outputs=outputs)


def _usual_depth(rows: Any) -> Any:
    """How deep a row lies, on average, in a random tree that isolates so many."""
    many = np.maximum(rows, 2)
    depth = 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many
    return np.where(rows > 2, depth, np.maximum(rows - 1, 0))


@converter(ensemble.IsolationForest)
def isolation_forest(model: Any, x: Columns) -> Scores:
    trees = []
    for each, features in zip(model.estimators_, model.estimators_features_, strict=True):
        depths = each.tree_.compute_node_depths() + _usual_depth(each.tree_.n_node_samples) - 1
        trees.append(tree_of(each, depths[:, None], features if len(features) < len(x) else None))
    depth, outputs = add_forest(x, trees, [0])
    usual = len(trees) * _usual_depth(model.max_samples_)
    oddness = raised(2, -(depth / usual if usual else depth * 0 + 1))
    decision = -oddness - model.offset_
    outputs["decision_function"] = decision.tensor()
    return Scores(predict=(decision < 0).where(-1, 1), decision_function=decision, outputs=outputs)
