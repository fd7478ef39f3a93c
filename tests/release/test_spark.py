"""Real Spark, with two Python worker processes."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession

import coppice
import coppice.spark
from coppice._cluster import worker_session

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/penguins"
PENGUINS = pd.read_csv(EXAMPLES / "penguins.csv")
MODEL = coppice.convert(EXAMPLES / "model")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    os.environ |= {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    builder = SparkSession.builder.master("local[2]").config(
        map={
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "20",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
    )
    with builder.getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def frame(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("rows") / "penguins.parquet"
    PENGUINS.reset_index(names="id").to_parquet(path)
    return spark.read.parquet(str(path)).repartition(5).cache()


def test_scores_stay_with_their_rows(frame):
    scored = coppice.spark.score(MODEL, frame, outputs=["classes", "probabilities"])
    wide = [f"probabilities_{k}" for k in range(3)]
    assert scored.columns == [*frame.columns, "classes", *wide]
    got = scored.toPandas().sort_values("id")
    assert list(got["species"]) == list(PENGUINS["species"])
    np.testing.assert_allclose(
        got[wide], pd.read_csv(EXAMPLES / "tensorflow_scores.csv"), atol=1e-6
    )


def test_each_worker_plans_a_graph_once(spark):
    def uses_by_worker():
        def report(batches):
            list(batches)
            uses = worker_session.cache_info()
            yield pa.record_batch(
                {"pid": [os.getpid()], "hits": [uses.hits], "plans": [uses.misses]}
            )

        reports = spark.range(8, numPartitions=8).mapInArrow(
            report, "pid long, hits long, plans long"
        )
        return reports.toPandas().groupby("pid").max()

    before = uses_by_worker()
    graph = coppice.Graph.from_formulas("twice = 2 * id")
    scored = coppice.spark.score(graph, spark.range(800, numPartitions=8))
    assert all(row.twice == 2 * row.id for row in scored.collect())
    uses = uses_by_worker().sub(before, fill_value=0)
    assert uses["plans"].max() == 1 < uses["plans"].sum()
    assert uses["plans"].sum() + uses["hits"].sum() == 8


def test_a_fit_over_workers_agrees_with_one_process(frame):
    graph = coppice.convert(EXAMPLES / "features.json")
    assert graph.passes_left == 2
    want = coppice.Session(coppice.fit(graph, PENGUINS)).run(PENGUINS)
    # One of the partitions has no rows.
    rows = frame.union(frame.coalesce(1).filter("id < 0"))
    got = coppice.Session(coppice.spark.fit(graph, rows, fan_in=2)).run(PENGUINS)
    for name, values in want.items():
        np.testing.assert_allclose(got[name], values, atol=1e-5)
    with pytest.raises(coppice.Error, match="no rows"):
        coppice.spark.fit(graph, frame.limit(0))


def test_a_matrix_takes_the_columns_that_are_not_kept(spark):
    builder = coppice.Builder()
    x = builder.input("x", "float32", [-1, 2])
    graph = builder.build({"Id": builder.ops.Cast(x, DstT="uint8"), "a": builder.ops.Sum(x, 1)})
    rows = spark.createDataFrame([(7, 1.0, 200.0)], ["a", "b.c", "d e"])
    scored = coppice.spark.score(graph, rows, keep=["a"])
    assert scored.first().asDict() == {"input_a": 7, "Id_0": 1, "Id_1": 200, "a": 201}


def test_columns_pass_through_in_their_types(spark):
    rows = spark.sql(
        "select 1.25 as price, date '2020-05-06' as day, timestamp '2020-05-06 07:08:09' as moment,"
        " array(1, null) as list, named_struct('a', 'b') as record, cast(null as int) as gap"
    )
    scored = coppice.spark.score(coppice.Graph.from_formulas("y = price + year(date(day))"), rows)
    assert scored.dtypes == [*rows.dtypes, ("y", "double")]
    assert tuple(scored.first()) == (*rows.first(), 2021.25)


def test_mistakes_are_named(spark, frame):
    with pytest.raises(coppice.Error, match="there is no column 'island'"):
        coppice.spark.score(MODEL, frame.drop("island"))
    with pytest.raises(coppice.Error, match="no column 'name' to keep"):
        coppice.spark.score(MODEL, frame, keep=["name"])
    rows = spark.createDataFrame([("1",), ("one",)], ["x"])
    with pytest.raises(PythonException, match="column 'x': 'one' is not a number"):
        coppice.spark.score(coppice.Graph.from_formulas("y = x + 1"), rows).collect()


def test_the_manuals_example(spark, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/python.md").read_text().split("## Spark")[1]
    names = {"coppice": coppice, "table": PENGUINS}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["features"].count() == len(PENGUINS)
