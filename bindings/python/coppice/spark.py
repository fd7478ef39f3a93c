"""Scoring and fitting over Spark DataFrames, whose partitions come as Arrow batches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

import coppice
from coppice._cluster import check_fan_in, column_names, worker_session

__all__ = ["fit", "score"]

# What holds the values of the types that Spark lacks.
_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20),
    pa.float16(): pa.float32(),
}


def score(
    graph: coppice.Graph,
    frame: DataFrame,
    signature: str = "",
    outputs: Sequence[str] = (),
    *,
    keep: Sequence[str] | None = None,
) -> DataFrame:
    """The columns to `keep`, by default all, and then what `Session.predict` gives, or `outputs`.

    A wide output becomes the columns NAME_0 onwards. A mistake that the frame's schema shows is
    raised here, before any job runs.
    """
    data = graph.to_bytes()
    kept = _places(frame.columns, keep)
    no_rows = pa.RecordBatch.from_pylist([], to_arrow_schema(frame.schema))

    def results(data: bytes, rows: Any) -> Any:
        return pa.RecordBatchReader.from_stream(
            worker_session(data).stream(rows, signature, outputs)
        )

    given = _given_columns(no_rows, kept, partial(results, data))
    no_results = next(results(data, no_rows.select(given)))
    schema = from_arrow_schema(_joined(no_rows.select(kept), no_results).schema)
    shared = frame.sparkSession.sparkContext.broadcast(data)

    def score_partition(batches: Any) -> Iterator[Any]:
        pending: deque[Any] = deque()

        def features() -> Iterator[Any]:
            for batch in batches:
                pending.append(batch.select(kept))
                yield batch.select(given)

        rows = pa.RecordBatchReader.from_batches(
            pa.schema([batches.schema.field(place) for place in given]), features()
        )
        for scores in results(shared.value, rows):
            yield _joined(pending.popleft(), scores)

    return _map_partitions(frame, score_partition, schema)


def fit(graph: coppice.Graph, frame: DataFrame, *, fan_in: int = 8) -> coppice.Graph:
    """Fits each partition on its own, and merges the states in a tree, once for each pass."""
    check_fan_in(fan_in)
    while graph.passes_left:
        states = _pass_states(graph, frame, fan_in)
        if not states:
            raise coppice.Error("the frame has no rows to learn from")
        graph = coppice.finish_pass(graph, states)
    return graph


def _pass_states(graph: coppice.Graph, frame: DataFrame, fan_in: int) -> list[bytes]:
    """At most `fan_in` states. They merge in the partitions' order, so a result can be repeated."""
    shared = frame.sparkSession.sparkContext.broadcast(graph)

    def fit_partition(batches: Any) -> Iterator[Any]:
        yield pa.record_batch({"state": [coppice.fit_shard(shared.value, batches, threads=1)]})

    def merge(numbered: Iterable[tuple[int, bytes]]) -> bytes:
        return coppice.merge_states(shared.value, _in_order(numbered))

    states = _map_partitions(frame, fit_partition, "state binary").rdd.mapPartitionsWithIndex(
        lambda number, rows: [(number, bytes(row.state)) for row in rows]
    )
    while (count := states.getNumPartitions()) > fan_in:
        groups = states.keyBy(lambda numbered: numbered[0] // fan_in)
        states = groups.groupByKey(-(-count // fan_in)).mapValues(merge)
    try:
        return _in_order(states.collect())
    finally:
        shared.destroy()


def _in_order(numbered: Iterable[tuple[int, bytes]]) -> list[bytes]:
    return [state for _, state in sorted(numbered)]


def _map_partitions(
    frame: DataFrame, work: Callable[[Any], Iterator[Any]], schema: Any
) -> DataFrame:
    """Gives `work` a reader of the batches of each partition that has rows. None is empty."""
    names = frame.columns

    def run(given: Iterable[Any]) -> Iterator[Any]:
        batches = (batch.rename_columns(names) for batch in given if batch.num_rows)
        if (first := next(batches, None)) is not None:
            yield from work(
                pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
            )

    # Spark would take a name such as Sepal.Length for a field of a struct.
    return frame.toDF(*(f"_{place}" for place in range(len(names)))).mapInArrow(run, schema)


def _places(columns: list[str], names: Sequence[str] | None) -> list[int]:
    if names is None:
        return list(range(len(columns)))
    names = [names] if isinstance(names, str) else names
    for name in names:
        if name not in columns:
            raise coppice.Error(f"there is no column {name!r} to keep; the frame has {columns}")
    return [columns.index(name) for name in names]


def _given_columns(no_rows: Any, kept: list[int], run: Callable[[Any], object]) -> list[int]:
    """All of them, unless a matrix takes them by position and has no room for the kept ones."""
    places = list(range(no_rows.num_columns))
    try:
        run(no_rows)
    except coppice.Error:
        others = [place for place in places if place not in kept]
        with suppress(coppice.Error):
            run(no_rows.select(others))
            return others
        raise
    return places


def _joined(kept: Any, results: Any) -> Any:
    """As in the command, a kept column with an output's name becomes input_NAME."""
    scores = [
        named
        for output, column in zip(results.schema.names, results.columns, strict=True)
        for named in _spread(output, column)
    ]
    # Spark ignores letter case.
    taken = {name.lower() for name, _ in scores}
    names = []
    for name in kept.schema.names:
        while name.lower() in taken:
            name = f"input_{name}"
        names.append(name)
    return pa.record_batch(
        [*kept.columns, *(column for _, column in scores)], [*names, *(name for name, _ in scores)]
    )


def _spread(output: str, column: Any) -> Iterator[tuple[str, Any]]:
    width = 1
    while pa.types.is_fixed_size_list(column.type):
        width *= column.type.list_size
        column = column.flatten()
    column = column.cast(_spark_type(column.type))
    for place, name in enumerate(column_names(output, width)):
        yield name, column if width == 1 else column.take(np.arange(place, len(column), width))


def _spark_type(given: Any) -> Any:
    if pa.types.is_list(given) or pa.types.is_fixed_size_list(given):
        return pa.list_(_spark_type(given.value_type))
    return _WIDER.get(given, given)
