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
