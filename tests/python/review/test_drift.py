import json

import lightgbm
import numpy as np
import pandas as pd
import pytest

import coppice

from .support import loans, passing

BEFORE, FRESH = loans(1), loans(2)
MODEL = coppice.train(BEFORE, "default", trees=10, threads=1).graph
WORDS = coppice.Graph.from_text(
    json.dumps(
        {
            "inputs": {"word": {"dtype": "string", "shape": [-1]}},
            "nodes": [{"name": "length", "op": "StringLength", "inputs": ["word"]}],
            "outputs": {"length": "length"},
        }
    )
)


def columns(report):
    return {column["name"]: column for column in report["columns"]}


def psi(before, after):
    before, after = (np.maximum(np.divide(side, np.sum(side)), 1e-4) for side in (before, after))
    return np.sum((after - before) * np.log(after / before))


@pytest.mark.parametrize(("rows", "tolerance"), [(1500, 1e-6), (200_000, 0.01)])
@pytest.mark.parametrize("weight", ["", "w"])
def test_the_figures_of_a_number_are_numpy_s(rows, tolerance, weight):
    random = np.random.default_rng(3)
    before, after = (
        pd.DataFrame({"s": random.normal(mean, 1, rows), "w": random.random(rows) if weight else 1})
        for mean in (5, 5.5)
    )
    after.loc[::10, "s"] = np.nan

    def quantiles(side, shares):
        side = side.dropna()
        return np.quantile(side.s, shares, weights=side.w, method="inverted_cdf")

    ends = quantiles(before, np.arange(1, 10) / 10 - 1e-12)
    counts = [
        np.bincount(np.where(side.s.isna(), 10, np.searchsorted(ends, side.s)), side.w, 11)
        for side in (before, after)
    ]
    got = columns(coppice.drift(passing(), after, before, weight=weight))["s"]
    assert got["psi"] == pytest.approx(psi(*counts), tolerance)
    assert got["missing"] == pytest.approx(counts[1][10] / counts[1].sum())
    for name, side in (("before", before), ("after", after)):
        shares, values = zip(*got[name]["quantiles"].items(), strict=True)
        wanted = quantiles(side, np.array(shares, float) - 1e-12)
        np.testing.assert_allclose(values, wanted, tolerance)


def test_the_figures_of_labels():
    before = ["a"] * 60 + ["b"] * 39 + [None]
    after = ["a"] * 20 + ["b"] * 50 + ["c"] * 20 + [None] * 10
    got = columns(coppice.drift(WORDS, {"word": after}, {"word": before}))["word"]
    assert got["psi"] == pytest.approx(psi([60, 39, 0, 1], [20, 50, 20, 10]))
    assert (got["before"]["missing"], got["missing"], got["unseen"]) == (0.01, 0.1, 0.2)
    assert got["after"]["commonest"][0] == {"label": "b", "share": 0.5}


@pytest.mark.parametrize(
    "change",
    [
        {"income": FRESH.income * 2 / 3},
        {"debt": FRESH.debt.mask(FRESH.index % 5 == 0)},
        {"insured": FRESH.index % 2},
        {"region": FRESH.region.replace("west", "West")},
    ],
)
def test_a_drifted_column_fails_the_gate_and_a_fresh_sample_passes(change):
    graph = coppice.with_baseline(MODEL, BEFORE)
    assert coppice.drift(graph, FRESH, max_psi=0.02).passed
    report = coppice.drift(graph, FRESH.assign(**change), max_psi=0.2)
    [name] = change
    assert report["columns"][0]["name"] == name
    assert f"'{name}'" in report["failures"][0]
    assert report == coppice.drift(MODEL, FRESH.assign(**change), BEFORE, max_psi=0.2)


@pytest.mark.parametrize(("rows", "labels"), [(3000, 300), (3000, 10**9), (60_000, 10**9)])
def test_many_labels_and_ids_are_no_drift_until_one_takes_over(rows, labels):
    random = np.random.default_rng(4)
    before, after = ({"word": random.integers(labels, size=rows).astype(str)} for _ in range(2))
    assert coppice.drift(WORDS, after, before, max_psi=0.1).passed
    after["word"][::2] = "7"
    got = columns(coppice.drift(WORDS, after, before))["word"]
    assert got["after"]["commonest"][0]["share"] == pytest.approx(0.5, abs=0.01)
    assert got["psi"] > 0.2
    assert len(coppice.with_baseline(WORDS, before).to_bytes()) < 200_000


def test_a_matrix_of_codes_is_compared_with_columns_of_labels():
    features = BEFORE[["debt", "region"]].astype({"region": "category"})
    dataset = lightgbm.Dataset(features, BEFORE.income)
    graph = coppice.convert(lightgbm.train({"verbose": -1, "num_threads": 1}, dataset, 3))
    codes = np.column_stack([features.debt, features.region.cat.codes])
    report = coppice.drift(graph, codes, BEFORE)
    assert columns(report)["region"]["psi"] == 0


def test_shards_merge():
    parts = [FRESH[:0], FRESH[:1000], FRESH[1000:]]
    merged = coppice.merge_summaries(coppice.summarize(MODEL, part) for part in parts)
    whole, joined = (columns(coppice.drift(MODEL, rows, BEFORE)) for rows in (FRESH, merged))
    for name, column in whole.items():
        assert joined[name]["psi"] == pytest.approx(column["psi"], abs=1e-3)


def test_a_baseline_survives_the_text_form_but_not_composing():
    graph = coppice.with_baseline(MODEL, BEFORE)
    again = coppice.Graph.from_text(graph.to_text())
    assert coppice.drift(again, FRESH) == coppice.drift(graph, FRESH)
    assert graph.describe()["metadata"]["drift_baseline"] == "4000 rows, 5 columns"
    after = coppice.Graph.from_text(passing().to_text().replace('"s"', '"margin"'))
    with pytest.raises(coppice.Error, match="no baseline"):
        coppice.drift(coppice.compose(graph, after), FRESH)


def test_no_rows_are_no_evidence():
    for rows, baseline in [(FRESH[:0], BEFORE), (FRESH, BEFORE[:0])]:
        with pytest.raises(coppice.Error, match="no rows"):
            coppice.drift(MODEL, rows, baseline, max_psi=0.2)
