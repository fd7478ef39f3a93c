"""Checks a graph against the object that it was made from."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coppice._boosters import booster_predictions, is_booster
from coppice._error import Error
from coppice._graph import Graph
from coppice._session import Session

# Steps in float32 may add in another order than the library's own.
_TOLERANCE = 1e-5


def dense(array: Any) -> Any:
    return array.toarray() if hasattr(array, "toarray") else array


def has_names(table: Any) -> bool:
    return hasattr(table, "columns") and all(isinstance(name, str) for name in table.columns)


def graph_rows(graph: Graph, sample: Any) -> Any:
    """A sample as `Session.run` takes it."""
    takes_matrix = all(
        list(each["inputs"]) == ["features"] and len(each["inputs"]["features"]["shape"] or ()) == 2
        for each in graph.describe()["signatures"].values()
    )
    if isinstance(sample, dict) or (has_names(sample) and not takes_matrix):
        return sample
    return np.asarray(dense(sample))


def _estimator_answers(estimator: Any, sample: Any, outputs: list[str]) -> dict[str, Any]:
    answers = {}
    if "label" in outputs:
        names = {label: str(label) for label in estimator.classes_}
        answers["label"] = [names[label] for label in np.ravel(estimator.predict(sample))]
    if "label" in outputs and hasattr(estimator, "predict_proba"):
        chances = estimator.predict_proba(sample)
        answers["prediction"] = chances[:, 1] if chances.shape[1] == 2 else chances
    elif "prediction" in outputs:
        answers["prediction"] = estimator.predict(sample)
    if "transformed" in outputs:
        answers["transformed"] = dense(estimator.transform(sample))
    return answers


def _agree(got: NDArray[Any], wanted: NDArray[Any]) -> NDArray[np.bool_]:
    if got.dtype == object:
        return np.asarray(got == np.array([[_as_word(cell) for cell in row] for row in wanted]))
    wanted = wanted.astype(np.float64)
    sizes = np.abs(np.where(np.isfinite(wanted), wanted, 0)).mean(axis=0)
    return np.isclose(got, wanted, _TOLERANCE, _TOLERANCE * sizes, equal_nan=True)


def _as_word(cell: object) -> str:
    return cell if isinstance(cell, str) else ""


def compare(
    graph: Graph, source: Any, sample: Any, trees: int | None, missing: float | None
) -> None:
    if np.shape(sample)[0] == 0:
        raise Error("the sample has no rows")
    if is_booster(source):
        answers = {"prediction": booster_predictions(source, sample, trees, missing)}
    else:
        outputs = list(graph.describe()["signatures"]["predict"]["outputs"])
        answers = _estimator_answers(source, sample, outputs)
    results = Session(graph).run(graph_rows(graph, sample), outputs=list(answers))
    for name, answer in answers.items():
        got, wanted = (
            np.asarray(each).reshape(len(answer), -1) for each in (results[name], answer)
        )
        differs = f"the graph's {name} differs from that of {type(source).__name__}"
        if got.shape != wanted.shape:
            raise Error(f"{differs}: it has {got.shape[1]} columns, not {wanted.shape[1]}")
        rows, columns = np.nonzero(~_agree(got, wanted))
        if len(rows) > 0:
            first = rows[0], columns[0]
            raise Error(
                f"{differs} in {len(set(rows))} of {len(got)} rows. The first is at position "
                f"{first[0]}, column {first[1]}: {got[first]}, not {wanted[first]}"
            )
