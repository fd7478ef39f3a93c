from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import coppice
import coppice.dask

EXAMPLES = Path(__file__).parents[2] / "examples/penguins"
PENGUINS = pd.read_csv(EXAMPLES / "penguins.csv")


@pytest.fixture(scope="module")
def frame():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster):
        yield dd.from_pandas(PENGUINS, npartitions=7)


def test_a_fit_over_workers_agrees_with_one_process(frame):
    graph = coppice.convert(EXAMPLES / "features.json")
    assert graph.passes_left == 2
    want = coppice.Session(coppice.fit(graph, PENGUINS)).run(PENGUINS)
    got = coppice.Session(coppice.dask.fit(graph, frame, fan_in=2)).run(PENGUINS)
    for name, values in want.items():
        np.testing.assert_allclose(got[name], values, atol=1e-5)


def test_scoring_by_partition_keeps_the_rows(frame):
    scores = coppice.dask.score(
        coppice.convert(EXAMPLES / "model"), frame, outputs=["classes", "probabilities"]
    ).compute()
    assert list(scores.columns) == ["classes", *(f"probabilities_{k}" for k in range(3))]
    assert scores.index.equals(PENGUINS.index)
    np.testing.assert_allclose(
        scores.iloc[:, 1:], pd.read_csv(EXAMPLES / "tensorflow_scores.csv"), atol=1e-6
    )


def test_a_review_over_workers_agrees_with_one_process(frame):
    graph = coppice.convert(EXAMPLES / "model")
    want = coppice.evaluate(graph, PENGUINS, "species", by="island")
    got = coppice.dask.evaluate(graph, frame, "species", by="island", challenger=graph, fan_in=2)
    assert got["confusion_matrix"] == want["confusion_matrix"]
    assert got["challenger"]["log_loss"] == pytest.approx(want["log_loss"])
    assert [group["rows"] for group in got["groups"]] == [group["rows"] for group in want["groups"]]

    late = PENGUINS[PENGUINS["year"] > 2008]
    want = coppice.drift(graph, late, PENGUINS)
    got = coppice.dask.drift(graph, frame[frame["year"] > 2008], frame)
    for ours, theirs in zip(got["columns"], want["columns"], strict=True):
        assert ours["psi"] == pytest.approx(theirs["psi"])
        # A score's last bits depend on the size of its batch.
        assert ours["is_score"] or ours == theirs
