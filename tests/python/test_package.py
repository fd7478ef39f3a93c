import pickle
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import coppice

EXAMPLES = Path(__file__).parents[2] / "examples/penguins"
PENGUINS = pd.read_csv(EXAMPLES / "penguins.csv")
SCORES = pd.read_csv(EXAMPLES / "tensorflow_scores.csv").to_numpy()


@pytest.fixture(scope="module")
def session():
    return coppice.Session(coppice.convert(EXAMPLES / "model"))


def identity(dtype, shape=(-1,), layout="dense"):
    builder = coppice.Builder()
    return coppice.Session(builder.build({"x": builder.input("x", dtype, shape, layout)}))


TABLES = {
    "dict": lambda: {name: column.tolist() for name, column in PENGUINS.items()},
    "pandas": lambda: PENGUINS,
    "categorical": lambda: PENGUINS.astype({"island": "category", "sex": "category"}),
    "polars": lambda: pl.read_csv(EXAMPLES / "penguins.csv", null_values="NA"),
    "chunks": lambda: pa.Table.from_batches(pa.table(PENGUINS).to_batches(max_chunksize=50)),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gets_tensorflows_scores(session, kind):
    outputs = session.run(TABLES[kind]())
    np.testing.assert_allclose(outputs["probabilities"], SCORES, atol=1e-6)
    assert outputs["classes"][0, 0] == "Adelie"


def test_a_slice_of_parquet_with_an_unused_date_column(session, tmp_path):
    PENGUINS.assign(day=pd.Timestamp("2020-01-01")).to_parquet(tmp_path / "p.parquet")
    table = pq.read_table(tmp_path / "p.parquet").slice(3, 100)
    scores = session.run(table, outputs=["probabilities"])
    np.testing.assert_allclose(scores["probabilities"], SCORES[3:103], atol=1e-6)


def test_graphs_save_load_and_pickle(session, tmp_path):
    session.graph.save(tmp_path / "m.cpg")
    for copy in (coppice.load(tmp_path / "m.cpg"), pickle.loads(pickle.dumps(session.graph))):
        assert copy.fingerprint == session.graph.fingerprint
    assert session.graph.describe()["forests"][0]["trees"] == 51


def test_errors_name_their_cause(session):
    with pytest.raises(coppice.Error, match="no column 'sex'"):
        session.run(PENGUINS.drop(columns="sex"))
    with pytest.raises(coppice.Error) as caught:
        session.run(PENGUINS, timeout=0)
    assert pickle.loads(pickle.dumps(caught.value)).code == "cancelled"


def test_strings_and_groups_come_back_as_they_went():
    words = [b"\xff\x00", "Zürich, a long way from the penguins", ""]
    got = identity("string").run({"x": words})["x"]
    assert [word.encode("utf-8", "surrogateescape") for word in got] == [
        words[0],
        words[1].encode(),
        b"",
    ]
    lists = pl.DataFrame({"x": [[1, 2], [], [3]]})
    assert identity("int64", (-1, -1), "ragged").run(lists)["x"].row_splits[0].tolist() == [
        0,
        2,
        2,
        3,
    ]
    sparse = identity("int64", (-1, -1), "sparse").run(lists)["x"]
    assert sparse.indices.tolist() == [[0, 0], [0, 1], [2, 0]]
    assert identity("int64", (-1, -1), "sparse").run({"x": sparse})["x"].values.tolist() == [
        1,
        2,
        3,
    ]
    matrix = np.arange(6, dtype=np.float32).reshape(2, 3).T
    np.testing.assert_array_equal(identity("float32", (-1, 2)).run(matrix)["x"], matrix)


def test_built_graphs_fit_and_compose_with_a_trained_model():
    builder = coppice.Builder()
    mass = builder.input("body_mass_g", "float32")
    centered = builder.ops.Sub(mass, builder.tft.mean(mass))
    words = builder.ops.Pack(
        [builder.input("island", "string"), builder.input("sex", "string")], axis=1
    )
    place = builder.ops.ReduceJoin(words, [1], separator="/")
    features = coppice.fit(builder.build({"centered": centered, "place": place}), PENGUINS)
    table = coppice.Session(features).run(PENGUINS)
    np.testing.assert_allclose(
        table["centered"], PENGUINS.body_mass_g - PENGUINS.body_mass_g.mean(), atol=1e-3
    )
    assert table["place"][0] == "Torgersen/male"

    model = coppice.train(table | {"species": PENGUINS.species}, "species", trees=10)
    assert model.graph.class_labels == ["Adelie", "Chinstrap", "Gentoo"]
    assert sum(model.importances.values()) == pytest.approx(1)
    joined = coppice.Session(coppice.compose(features, model.graph)).run(PENGUINS)
    np.testing.assert_array_equal(
        joined["margin"], coppice.Session(model.graph).run(table)["margin"]
    )
    assert (joined["label"] == PENGUINS.species).mean() > 0.8


def test_other_threads_run_while_a_graph_does():
    endless = """{
      "inputs": {"go": {"dtype": "bool", "shape": []}},
      "nodes": [
        {"name": "loop", "op": "While", "inputs": ["go"], "attrs": {"cond": "same", "body": "same"}}
      ],
      "outputs": {"y": "loop"},
      "functions": {"same": {
        "nodes": [{"name": "x", "op": "Argument", "attrs": {"index": 0}}], "results": ["x"]
      }}
    }"""
    session = coppice.Session(coppice.Graph.from_text(endless), max_loop_turns=2**62)
    thread = threading.Thread(
        target=lambda: pytest.raises(coppice.Error, session.run, {"go": True}, timeout=1)
    )
    thread.start()
    turns = 0
    while thread.is_alive():
        thread.join(0.001)
        turns += 1
    assert turns > 10


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    root = EXAMPLES.parents[1]
    (tmp_path / "examples").symlink_to(root / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    # The checks of a release run Spark's.
    page = (root / "docs/python.md").read_text().partition("## Spark")[0]
    for block in ((root / "README.md").read_text() + page).split("```python\n")[1:]:
        exec(block.partition("```")[0], names)
    assert names["answers"]["probabilities"].shape == (344, 3)
    assert names["scores"].shape == names["features"].shape == (344, 3)
