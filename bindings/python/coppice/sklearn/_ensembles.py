"""Ensembles of any models. Members that are plain trees become one forest."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.multiclass import OneVsRestClassifier

from coppice.sklearn._columns import Columns, join
from coppice.sklearn._encoders import one_hot
from coppice.sklearn._forest import add_forest, tree_of
from coppice.sklearn._linear import refuse_many_labels
from coppice.sklearn._registry import convert_step, converter, predict, result_of
from coppice.sklearn._release import RELEASE
from coppice.sklearn._scores import Scores, both_classes, softmax
from coppice.sklearn._trees import TREES


def mean(parts: list[Columns], weights: Any = None) -> Columns:
    if weights is not None:
        parts = [part * np.float64(weight) for part, weight in zip(parts, weights, strict=True)]
    return sum(parts[1:], parts[0]) / (len(parts) if weights is None else np.sum(weights))


def placement(member: Any, classes: Any) -> Any:
    """Takes a column for each class that a member has seen to one for each of all `classes`."""
    return np.equal.outer(member.classes_, classes).astype(np.float64)


def _vote(member: Any, x: Columns, name: str, classes: Any) -> Columns:
    """1 for the class that a member predicts, and 0 for the others."""
    position = predict(member, x, name)
    own = one_hot(position, position.vector(np.int64), len(member.classes_), np.float64)
    return own @ placement(member, classes)


def _numbered(model: Any) -> list[tuple[str, Any]]:
    return [(f"estimators_[{i}]", member) for i, member in enumerate(model.estimators_)]


def _named(model: Any) -> list[tuple[str, Any]]:
    return [(name, each) for name, each in model.named_estimators_.items() if each != "drop"]


def _are_trees(model: Any) -> bool:
    return all(type(member) in TREES for member in model.estimators_)


@converter(ensemble.VotingRegressor)
def voting_regressor(model: Any, x: Columns) -> Scores:
    parts = [predict(member, x, name) for name, member in _named(model)]
    return Scores(predict=mean(parts, model._weights_not_none))


@converter(ensemble.VotingClassifier)
def voting_classifier(model: Any, x: Columns) -> Scores:
    if model.voting == "soft":
        parts = [predict(member, x, name, "predict_proba") for name, member in _named(model)]
        return Scores(predict_proba=mean(parts, model._weights_not_none))
    classes = np.arange(len(model.classes_))
    votes = [_vote(member, x, name, classes) for name, member in _named(model)]
    return Scores(predict=mean(votes, model._weights_not_none).argmax())


@converter(ensemble.StackingClassifier, ensemble.StackingRegressor)
def stacking(model: Any, x: Columns) -> Scores:
    if isinstance(getattr(model, "_label_encoder", None), list):
        x.builder.refuse("several labels for one row are not supported")
    methods = [method for method in model.stack_method_ if method != "drop"]
    parts = []
    for (name, member), method in zip(_named(model), methods, strict=True):
        part = predict(member, x, name, method)
        part = part[1] if method == "predict_proba" and len(part) == 2 else part
        parts.append(part.renamed([name] * len(part)))
    features = join([*parts, x] if model.passthrough else parts)
    return replace(
        convert_step(model.final_estimator_, features, "final_estimator"), transform=None
    )


def _bagged(model: Any) -> list[tuple[str, Any, Any]]:
    pairs = zip(_numbered(model), model.estimators_features_, strict=True)
    return [(name, member, features) for (name, member), features in pairs]


@converter(ensemble.BaggingRegressor)
def bagging_regressor(model: Any, x: Columns) -> Scores:
    bags = _bagged(model)
    if not _are_trees(model):
        return Scores(predict=mean([predict(each, x[seen], name) for name, each, seen in bags]))
    trees = [tree_of(each, each.tree_.value[:, :, 0] / len(bags), seen) for _, each, seen in bags]
    average, outputs = add_forest(x, trees, np.zeros(trees[0].values.shape[1]))
    return Scores(predict=average, outputs=outputs)


@converter(ensemble.BaggingClassifier)
def bagging_classifier(model: Any, x: Columns) -> Scores:
    bags, classes = _bagged(model), np.arange(model.n_classes_)
    if _are_trees(model):
        trees = (
            tree_of(each, each.tree_.value[:, 0] @ placement(each, classes), seen)
            for _, each, seen in bags
        )
        votes, outputs = add_forest(x, trees, np.zeros(len(classes)))
        return Scores(predict_proba=votes / len(bags), outputs=outputs)
    chances = mean(
        [
            predict(each, x[seen], name, "predict_proba") @ placement(each, classes)
            if hasattr(each, "predict_proba")
            else _vote(each, x[seen], name, classes)
            for name, each, seen in bags
        ]
    )
    if not hasattr(model, "decision_function"):
        return Scores(predict_proba=chances)
    decisions = [predict(each, x[seen], name, "decision_function") for name, each, seen in bags]
    return Scores(chances.argmax(), chances, mean(decisions))


@converter(ensemble.AdaBoostClassifier)
def adaptive_classifier(model: Any, x: Columns) -> Scores:
    if getattr(model, "algorithm", "") == "SAMME.R":
        x.builder.refuse("algorithm='SAMME.R' is not supported")
    count, classes = model.n_classes_, model.classes_
    weights = model.estimator_weights_[: len(model.estimators_)] / model.estimator_weights_.sum()
    # A vote counts for its class and against the others. Two classes share one score.
    worth = np.array([[-2.0], [2.0]]) if count == 2 else np.where(np.eye(count), 1, 1 / (1 - count))
    outputs: dict[str, Any] = {}
    if _are_trees(model):
        trees = []
        for each, weight in zip(model.estimators_, weights, strict=True):
            votes = placement(each, classes)[each.tree_.value[:, 0].argmax(axis=1)]
            trees.append(tree_of(each, weight * votes @ worth))
        decision, outputs = add_forest(x.finite(), trees, np.zeros(worth.shape[1]))
    else:
        ballots = [_vote(each, x, name, classes) for name, each in _numbered(model)]
        decision = mean(ballots, weights) @ worth
    return Scores(None, softmax(decision / (count - 1)), decision, outputs=outputs)


@converter(ensemble.AdaBoostRegressor)
def adaptive_regressor(model: Any, x: Columns) -> Scores:
    count, ops = len(model.estimators_), x.builder.ops
    if _are_trees(model):
        members = enumerate(model.estimators_)
        trees = (tree_of(each, each.tree_.value[:, 0], first_output=i) for i, each in members)
        guesses, _ = add_forest(x.finite(), trees, np.zeros(count))
    else:
        guesses = join(predict(each, x, name) for name, each in _numbered(model))
    # The weighted median is the least guess that has half of the weight at or below it.
    rising = ops.TopKV2((-guesses).tensor(np.float64), count)
    weights = ops.GatherV2(model.estimator_weights_, rising.indices, 0)
    below = guesses.wrap(ops.Cumsum(weights, 1), dtype=np.float64)
    negated = guesses.wrap(rising.values, dtype=np.float64)
    return Scores(predict=-(below >= below[-1] * 0.5).where(negated, -np.inf).reduce("Max"))


def _winner(scores: Columns, threshold: float) -> Columns:
    if len(scores) == 1:
        return scores > threshold
    # Earlier releases give a tie to the last class.
    return scores.argmax() if RELEASE >= (1, 8) else len(scores) - 1 - scores[::-1].argmax()


@converter(OneVsRestClassifier)
def one_versus_rest(model: Any, x: Columns) -> Scores:
    refuse_many_labels(model.label_binarizer_, x)
    members = [convert_step(each, x, name) for name, each in _numbered(model)]
    chances = probabilities = None
    if hasattr(model, "predict_proba"):
        chances = join(result_of(each, "predict_proba", x)[1] for each in members)
        probabilities = (
            both_classes(chances)
            if len(members) == 1
            else chances.op("DivNoNan", chances.reduce("Sum"))
        )
    if hasattr(model, "decision_function"):
        decision = join(result_of(each, "decision_function", x) for each in members)
        return Scores(_winner(decision, 0), probabilities, decision)
    best = join(result_of(each, "predict", x) for each in members) if chances is None else chances
    return Scores(_winner(best, 0.5), probabilities)
