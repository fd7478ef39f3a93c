"""Graphs whose scores are given, made-up loans, and scikit-learn's figures."""

import json
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp
from sklearn import metrics

import coppice


def passing(width: int = 1, op: str = "Identity", classes: str = "") -> coppice.Graph:
    """Its prediction is its input `s`, after that op."""
    graph = {
        "inputs": {"s": {"dtype": "float64", "shape": [-1] if width == 1 else [-1, width]}},
        "nodes": [{"name": "p", "op": op, "inputs": ["s"]}],
        "outputs": {"prediction": "p"},
        "metadata": {"class_labels": classes} if classes else {},
    }
    return coppice.Graph.from_text(json.dumps(graph))


def loans(seed: int, rows: int = 4000) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "income": random.lognormal(10.5, 0.5, rows).round(),
            "debt": random.beta(2, 5, rows),
            "insured": (random.random(rows) < 0.95).astype(float),
            "region": random.choice(["north", "south", "west"], rows, p=[0.5, 0.3, 0.2]),
        }
    )
    risk = 5 * table["debt"] - 2 * np.log(table["income"] / 36000) - 2.5
    table["default"] = np.where(risk + random.logistic(size=rows) > 0, "yes", "no")
    return table


def rank_figures(labels: Any, scores: Any, weights: Any = None) -> dict[str, float]:
    false, true, _ = metrics.roc_curve(labels, scores, sample_weight=weights)
    ks = np.abs(true - false).max()
    if weights is None:
        assert np.isclose(ks, ks_2samp(scores[labels], scores[~labels], method="asymp").statistic)
    return {
        "auc": metrics.auc(false, true),
        "average_precision": metrics.average_precision_score(labels, scores, sample_weight=weights),
        "ks": ks,
    }


def binary_figures(labels: Any, scores: Any, weights: Any = None) -> dict[str, float]:
    labels, scores = np.asarray(labels), np.asarray(scores, np.float64)
    return rank_figures(labels, scores, weights) | {
        "log_loss": metrics.log_loss(labels, scores, sample_weight=weights),
        "brier": metrics.brier_score_loss(labels, scores, sample_weight=weights),
        "accuracy": metrics.accuracy_score(labels, scores > 0.5, sample_weight=weights),
    }


def assert_figures(got: dict[str, Any], wanted: dict[str, float], tolerance: float = 1e-9) -> None:
    for name, value in wanted.items():
        assert abs(got[name] - value) <= tolerance * max(1, abs(value)), (name, got[name], value)
